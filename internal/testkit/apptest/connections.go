package apptest

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/homefeed-bff/homefeed/internal/telemetry/requestid"
)

// idleWait is how long background work waits for an idle connection before it opens another.
const idleWait = 250 * time.Millisecond

// reusingTracer is a server's tracer. A server's polls often run together, and each would open a connection, which costs
// PostgreSQL more than most tests do. So they first wait for one that is idle. Requests never wait.
type reusingTracer struct{ *Statements }

// TraceAcquireStart implements pgxpool.AcquireTracer.
func (reusingTracer) TraceAcquireStart(ctx context.Context, pool *pgxpool.Pool, _ pgxpool.TraceAcquireStartData) context.Context {
	for began := time.Now(); requestid.From(ctx) == "" && ctx.Err() == nil && time.Since(began) < idleWait; time.Sleep(2 * time.Millisecond) {
		if stat := pool.Stat(); stat.IdleConns() > 0 || stat.TotalConns() < 2 {
			break
		}
	}
	return ctx
}

// TraceAcquireEnd implements pgxpool.AcquireTracer.
func (reusingTracer) TraceAcquireEnd(context.Context, *pgxpool.Pool, pgxpool.TraceAcquireEndData) {}
