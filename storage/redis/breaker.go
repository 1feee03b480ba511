package redis

import (
	"context"
	"errors"
	"sync/atomic"
	"time"

	goredis "github.com/redis/go-redis/v9"
)

const (
	probePause = 100 * time.Millisecond
	// A call with less time than fairWait says nothing about the server. Otherwise an overloaded instance, whose requests
	// run out of time, would send all its reads to PostgreSQL.
	fairWait = 50 * time.Millisecond
)

// breaker is a circuit breaker for one server. After a call that got no answer, calls fail at once until the server answers a ping
// from the background, so only the first ones wait for the time-out. It is a hook, because the driver's Limiter is only an
// interface, which its cluster and Sentinel clients do not take.
type breaker struct {
	server  *goredis.Client
	failure atomic.Pointer[refusedError] // nil while the server answers
}

// isProbe is the context key of the ping, and of the commands that set up its connection.
type isProbe struct{}

// addBreakers gives each of the driver's servers a breaker.
func addBreakers(driver driver) {
	add := func(server *goredis.Client) { server.AddHook(&breaker{server: server}) }
	switch driver := driver.(type) {
	case *goredis.ClusterClient:
		driver.OnNewNode(add)
	case *goredis.Client:
		add(driver)
	}
}

func (b *breaker) DialHook(next goredis.DialHook) goredis.DialHook { return next }

func (b *breaker) ProcessHook(next goredis.ProcessHook) goredis.ProcessHook {
	return func(ctx context.Context, command goredis.Cmder) error {
		return b.call(ctx, func() error { return next(ctx, command) })
	}
}

func (b *breaker) ProcessPipelineHook(next goredis.ProcessPipelineHook) goredis.ProcessPipelineHook {
	return func(ctx context.Context, commands []goredis.Cmder) error {
		err := b.call(ctx, func() error { return next(ctx, commands) })
		if isRefused(err) {
			for _, command := range commands {
				command.SetErr(err)
			}
		}
		return err
	}
}

// refusedError does not wrap its cause, or the driver would take it for a network error and try again.
type refusedError struct{ cause error }

func (e *refusedError) Error() string {
	return "the server is not asked until it answers again, after: " + e.cause.Error()
}

func isRefused(err error) bool {
	_, is := errors.AsType[*refusedError](err)
	return is
}

func (b *breaker) call(ctx context.Context, send func() error) error {
	if failure := b.failure.Load(); failure != nil && ctx.Value(isProbe{}) == nil {
		return failure
	}
	deadline, hasDeadline := ctx.Deadline()
	isHurried := hasDeadline && time.Until(deadline) < fairWait
	err := send()
	if !isHurried && isUnanswered(err) && b.failure.CompareAndSwap(nil, &refusedError{err}) {
		go b.probe()
	}
	return err
}

// probe ends when the server answers or the client is closed.
func (b *breaker) probe() {
	ctx := context.WithValue(context.Background(), isProbe{}, true)
	for isUnanswered(b.server.Ping(ctx).Err()) {
		time.Sleep(probePause)
	}
	b.failure.Store(nil)
}

// isUnanswered is false for an error that the server replied with, such as that of a full one, which still serves reads.
func isUnanswered(err error) bool {
	if err == nil || errors.Is(err, context.Canceled) || errors.Is(err, goredis.ErrClosed) || isRefused(err) {
		return false
	}
	_, isReply := errors.AsType[goredis.Error](err)
	return !isReply
}
