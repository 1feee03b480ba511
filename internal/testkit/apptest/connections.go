package apptest

import (
	"context"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/homefeed-bff/homefeed/internal/telemetry/requestid"
)

// idleWait is how long background work waits for an idle connection before it opens another.
const idleWait = 250 * time.Millisecond

// tracer reports a pool's statements to the server that has the pool at present.
type tracer struct{ statements atomic.Pointer[Statements] }

func newTracer() *tracer {
	t := new(tracer)
	t.statements.Store(new(Statements))
	return t
}

// TraceQueryStart implements pgx.QueryTracer.
func (t *tracer) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	t.statements.Load().note(ctx, data)
	return ctx
}

// TraceQueryEnd implements pgx.QueryTracer.
func (*tracer) TraceQueryEnd(context.Context, *pgx.Conn, pgx.TraceQueryEndData) {}

// TraceAcquireStart implements pgxpool.AcquireTracer. A server's polls often run together, and each would open a connection,
// which costs PostgreSQL more than most tests do. So they first wait for one that is idle. Requests never wait.
func (*tracer) TraceAcquireStart(ctx context.Context, pool *pgxpool.Pool, _ pgxpool.TraceAcquireStartData) context.Context {
	for began := time.Now(); requestid.From(ctx) == "" && ctx.Err() == nil && time.Since(began) < idleWait; time.Sleep(2 * time.Millisecond) {
		if stat := pool.Stat(); stat.IdleConns() > 0 || stat.TotalConns() < 2 {
			break
		}
	}
	return ctx
}

// TraceAcquireEnd implements pgxpool.AcquireTracer.
func (*tracer) TraceAcquireEnd(context.Context, *pgxpool.Pool, pgxpool.TraceAcquireEndData) {}
