package graphqlserver

import (
	"context"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/coder/websocket"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/api/concurrency"
	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
)

const maxOperationsPerSocket = 20

// socketOperation is one query, mutation or subscription on a socket.
type socketOperation struct {
	*socket

	id     string
	cancel context.CancelFunc
	// slot counts the operation among those of all sockets. It is released before anything is written, since the client may be slow.
	slot *concurrency.Slot
}

// start begins an operation, or refuses it. Its error closes the socket.
func (k *socket) start(ctx context.Context, msg message) error {
	req, refused := decodeRequest(msg.Payload)
	if refused != nil {
		return errInvalidMessage
	}
	req.client = k.client
	if k.protocol.restartReplaces {
		k.stop(msg.ID)
	}
	k.mu.Lock()
	taken, full := k.operations[msg.ID] != nil, len(k.operations) >= maxOperationsPerSocket
	k.mu.Unlock()
	switch {
	case taken:
		return websocket.CloseError{Code: closeDuplicateID, Reason: "A subscriber for that id already exists"}
	case k.server.untilExpiry(ctx) <= 0:
		return errTokenExpired
	case full:
		return k.writeErrors(ctx, msg.ID, overLimit("the socket is at its limit of %d operations at once: end one first, or open another socket", maxOperationsPerSocket).errors)
	}
	if err := k.server.Limiter.Allow(core.CallerFrom(ctx), httpserver.ClientAddr(ctx)); err != nil {
		return k.writeErrors(ctx, msg.ID, failure(ctx, err).Errors)
	}
	limit := k.server.limits.SocketOperations
	query := req.Query
	if published := k.server.Published.Last().ByID(req.id()); published != nil {
		query = published[0].Text
	}
	if strings.Contains(query, subscriptionKeyword) {
		limit = k.server.limits.SocketOpenings
	}
	// Waiting here, in the reader, makes a client that sends too fast wait too.
	slot, err := limit.Acquire(ctx)
	if err != nil {
		return err
	}

	ctx, cancel := context.WithCancel(ctx)
	op := &socketOperation{socket: k, id: msg.ID, cancel: cancel, slot: slot}
	k.mu.Lock()
	k.operations[op.id] = op
	k.mu.Unlock()
	k.tasks.Go(func() {
		defer cancel()
		if err := op.serve(ctx, req); err != nil && ctx.Err() == nil {
			k.end(err)
		}
	})
	return nil
}

// stop ends an operation at the client's request, and frees its id at once.
func (k *socket) stop(id string) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if op := k.operations[id]; op != nil {
		op.cancel()
		delete(k.operations, id)
	}
}

func (k *socket) writeErrors(ctx context.Context, id string, errs gqlerror.List) error {
	k.server.report(ctx, errs)
	if k.protocol.singleError {
		return k.write(message{ID: id, Type: "error", Payload: mustMarshal(errs[0])})
	}
	return k.write(message{ID: id, Type: "error", Payload: mustMarshal(errs)})
}

func (o *socketOperation) serve(ctx context.Context, req request) (err error) {
	defer o.slot.Release()
	defer func() {
		if cause := recover(); cause != nil {
			err = o.finish(ctx, failure(ctx, panicError(cause)).Errors)
		}
	}()

	var (
		op      prepared
		refused *refusal
	)
	if err := onNewStack(func() error { op, refused = o.server.prepare(ctx, req); return nil }); err != nil {
		return o.finish(ctx, failure(ctx, err).Errors)
	}
	switch {
	case refused != nil:
		return o.finish(ctx, refused.errors)
	case op.kind() == ast.Subscription:
		return o.stream(ctx, op)
	default:
		return o.answer(ctx, op)
	}
}

func (o *socketOperation) answer(ctx context.Context, op prepared) error {
	if !o.answering.TryRLock() {
		return nil // the socket is closing
	}
	defer o.answering.RUnlock()
	ctx, span := o.server.Tracer.SocketOperation(ctx, string(op.kind()), op.name())
	defer span.End(nil) // report gives it the errors
	span.NameClient(op.client.Client, op.client.Name)
	bounded, cancel := context.WithTimeout(ctx, o.server.WorkTimeout)
	defer cancel()
	response := o.server.execute(bounded, op)
	defer releaseData(response)
	o.slot.Release()
	if response.Data == nil || ctx.Err() != nil {
		return o.finish(ctx, response.Errors)
	}
	o.server.report(ctx, response.Errors)
	if err := o.writeResult(o.id, response); err != nil {
		return err
	}
	return o.finish(ctx, nil)
}

func (o *socketOperation) stream(ctx context.Context, op prepared) error {
	// Not a deadline, because the resolver's context outlives the opening.
	opening, cancel := context.WithCancel(ctx)
	defer cancel()
	timeout := time.AfterFunc(o.server.WorkTimeout, cancel)
	sub, errs := o.server.subscribe(opening, op, o.server.Tracer.SocketOperation)
	timeout.Stop()
	o.slot.Release()
	if sub == nil {
		return o.finish(ctx, errs)
	}
	defer o.server.Observer.SubscriptionOpened("websocket")()
	if err := sub.each(ctx, func(response *graphql.Response) error { return o.writeResult(o.id, response) }); err != nil {
		return err
	}
	if isClosed(o.closing) {
		return errShuttingDown
	}
	return o.finish(ctx, sub.endErrors())
}

// finish frees the id and then sends the last message, unless the client has stopped the operation.
func (o *socketOperation) finish(ctx context.Context, errs gqlerror.List) error {
	o.slot.Release()
	o.mu.Lock()
	stopped := ctx.Err() != nil
	if !stopped {
		delete(o.operations, o.id)
	}
	o.mu.Unlock()
	switch {
	case stopped:
		return nil //nolint:nilerr // the client asked for it
	case len(errs) > 0:
		return o.writeErrors(ctx, o.id, errs)
	default:
		return o.write(message{ID: o.id, Type: "complete"})
	}
}
