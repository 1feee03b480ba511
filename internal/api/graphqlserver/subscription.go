package graphqlserver

import (
	"context"
	"errors"
	"math"
	"reflect"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/internal/telemetry/tracing"
)

// Why the server ends a stream that is in good health.
var (
	errTokenExpired = core.NewError(core.Unauthenticated, "the token has expired: get a new one")
	errShuttingDown = core.NewError(core.Unavailable, "the server is shutting down: connect again")
)

// subscription is the channel that a subscription's resolver returned.
//
// The server reads that channel itself, and has gqlgen execute each event as if it were the only one.
// gqlgen's own loop would keep a buffer the size of the largest event for as long as the stream is open,
// and would give every event the loaders of the first.
type subscription struct {
	server *Server
	op     prepared
	events reflect.Value
	// endErrors returns what the resolver passed to graphql.AddError before it closed the channel.
	endErrors func() gqlerror.List
}

// subscribe runs the resolver. The subscription lasts until ctx ends, which may be days, so its span covers only this call.
func (s *Server) subscribe(
	ctx context.Context, op prepared, startSpan func(ctx context.Context, kind, name string) (context.Context, tracing.Span),
) (_ *subscription, errs gqlerror.List) {
	ctx, span := startSpan(ctx, string(op.kind()), op.name())
	span.NameClient(op.client.Client, op.client.Name)
	defer func() {
		if len(errs) > 0 {
			tracing.Failed(ctx, codeOf(errs[0]))
		}
		span.End(nil)
	}()
	sub := &subscription{server: s, op: op}
	capture := func(ctx context.Context, resolve graphql.Resolver) (any, error) {
		events, err := resolve(ctx)
		sub.events = reflect.ValueOf(events)
		return events, err
	}
	ctx = graphql.WithOperationContext(s.Scope(ctx), op.context(op.definition, capture))
	ctx = graphql.WithResponseContext(ctx, present, recovered)
	sub.endErrors = func() gqlerror.List { return graphql.GetErrors(ctx) }

	err := onNewStack(func() error { s.Schema.Exec(ctx); return nil })
	switch {
	case err != nil:
		return nil, failure(ctx, err).Errors
	case sub.events.IsValid() && !sub.events.IsNil():
		return sub, nil
	case len(sub.endErrors()) > 0:
		return nil, sub.endErrors()
	default:
		return nil, failure(ctx, errors.New("the subscription's resolver returned no channel")).Errors
	}
}

// each sends every event. It returns nil when the resolver has closed its channel.
func (sub *subscription) each(ctx context.Context, send func(*graphql.Response) error) error {
	cases := []reflect.SelectCase{
		{Dir: reflect.SelectRecv, Chan: sub.events},
		{Dir: reflect.SelectRecv, Chan: reflect.ValueOf(ctx.Done())},
	}
	for {
		_, event, open := reflect.Select(cases)
		if ctx.Err() != nil || !open {
			return context.Cause(ctx)
		}
		if err := sub.sendEvent(ctx, event, send); err != nil {
			return err
		}
	}
}

// sendEvent waits for its turn to render the event, and sends it.
func (sub *subscription) sendEvent(ctx context.Context, event reflect.Value, send func(*graphql.Response) error) error {
	limit := sub.server.limits.PlainEvents
	if sub.op.looksUp {
		limit = sub.server.limits.LoadingEvents
	}
	slot, err := limit.Acquire(ctx)
	if err != nil {
		return err
	}
	defer slot.Release()
	return onNewStack(func() error {
		response, err := sub.render(ctx, event)
		slot.Release() // a slow client must not keep others waiting
		if err != nil {
			return err
		}
		defer releaseData(response)
		sub.server.report(ctx, response.Errors)
		return send(response)
	})
}

// onNewStack runs work on a goroutine of its own. A stack keeps the size that its deepest call needed,
// and an idle stream should not hold on to the executor's or the database driver's.
func onNewStack(work func() error) error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- panicError(cause)
			}
		}()
		done <- work()
	}()
	return <-done
}

func (sub *subscription) render(ctx context.Context, event reflect.Value) (*graphql.Response, error) {
	s := sub.server
	if ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	if s.untilExpiry(ctx) <= 0 {
		return nil, errTokenExpired
	}

	only := reflect.MakeChan(reflect.ChanOf(reflect.BothDir, event.Type()), 1)
	only.Send(event)
	plans, replayed := sub.op.plans(), false
	replay := func(ctx context.Context, resolve graphql.Resolver) (any, error) {
		if replayed {
			value, err := plans.Middleware(ctx, resolve)
			if write, isPlanned := value.(graphql.WriterFunc); isPlanned {
				value = inTurn(ctx, withPooledRoom(write))
			}
			return value, err
		}
		replayed = true // the first field is the subscription's own, and no other has started
		return only.Convert(sub.events.Type()).Interface(), nil
	}
	bounded, cancel := context.WithTimeout(ctx, s.WorkTimeout)
	defer cancel()
	response := s.run(s.Scope(creator.NeedingPurchases(bounded)), sub.op, sub.op.definition, replay)
	return response, context.Cause(ctx)
}

// keepOpen keeps a stream alive until it has to end, and returns why.
func (s *Server) keepOpen(ctx context.Context, closing <-chan struct{}, keepAlive func()) error {
	for {
		left := s.untilExpiry(ctx)
		if left <= 0 {
			return errTokenExpired
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-closing:
			return errShuttingDown
		case <-time.After(min(left, s.settings.KeepAlive)):
			keepAlive()
		}
	}
}

func (s *Server) untilExpiry(ctx context.Context) time.Duration {
	caller := core.CallerFrom(ctx)
	if caller.Kind == core.Anonymous {
		return math.MaxInt64
	}
	return caller.ExpiresAt.Sub(s.Clock.Now())
}
