package apptest

import (
	"context"
	"sync"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/homefeed-bff/homefeed/internal/telemetry/requestid"
)

// tracer reports a pool's statements to the server that has the pool at present.
//
// It also keeps a server's statements on few connections, because each connection must plan every statement anew, which costs
// PostgreSQL more than most tests do. The statements of one request take turns, and so do those of the background work,
// but none waits longer than briefWait. Separate requests still race with each other and with the background work.
type tracer struct {
	statements atomic.Pointer[Statements] // nil while no server has the pool

	mu    sync.Mutex
	turns map[string]chan struct{} // by request id, which is empty for background work; closed when the turn ends
}

func newTracer() *tracer { return &tracer{turns: map[string]chan struct{}{}} }

// TraceQueryStart implements pgx.QueryTracer.
func (t *tracer) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	if statements := t.statements.Load(); statements != nil {
		statements.note(ctx, data)
	}
	return ctx
}

// TraceQueryEnd implements pgx.QueryTracer.
func (*tracer) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

// The function that ends a turn is in the context until there is a connection, and then in the connection's data.
type endTurnKey struct{}

const endTurnOfConnection = "end of the turn"

// TraceAcquireStart implements pgxpool.AcquireTracer.
func (t *tracer) TraceAcquireStart(ctx context.Context, _ *pgxpool.Pool, _ pgxpool.TraceAcquireStartData) context.Context {
	if t.statements.Load() == nil {
		return ctx
	}
	waiting, cancel := context.WithTimeout(ctx, briefWait)
	defer cancel()
	for {
		end, ahead := t.takeTurn(requestid.From(ctx))
		if end != nil {
			return context.WithValue(ctx, endTurnKey{}, end)
		}
		select {
		case <-ahead:
		case <-waiting.Done():
			return ctx
		}
	}
}

// takeTurn returns the function that ends the new turn, or else the turn to wait for.
func (t *tracer) takeTurn(request string) (end func(), ahead <-chan struct{}) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if turn, isTaken := t.turns[request]; isTaken {
		return nil, turn
	}
	turn := make(chan struct{})
	t.turns[request] = turn
	pass := sync.OnceFunc(func() {
		t.mu.Lock()
		defer t.mu.Unlock()
		delete(t.turns, request)
		close(turn)
	})
	overdue := time.AfterFunc(briefWait, pass)
	return func() { overdue.Stop(); pass() }, nil
}

// TraceAcquireEnd implements pgxpool.AcquireTracer.
func (*tracer) TraceAcquireEnd(ctx context.Context, _ *pgxpool.Pool, data pgxpool.TraceAcquireEndData) {
	switch end, hasTurn := ctx.Value(endTurnKey{}).(func()); {
	case !hasTurn:
	case data.Err != nil:
		end()
	default:
		data.Conn.PgConn().CustomData()[endTurnOfConnection] = end
	}
}

// TraceRelease implements pgxpool.ReleaseTracer.
func (*tracer) TraceRelease(_ *pgxpool.Pool, data pgxpool.TraceReleaseData) {
	if end, hadTurn := data.Conn.PgConn().CustomData()[endTurnOfConnection].(func()); hadTurn {
		end()
	}
}
