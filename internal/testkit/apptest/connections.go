package apptest

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/homefeed-bff/homefeed/internal/telemetry/requestid"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// pool is the connections of one server at a time.
type pool struct {
	db      *postgres.DB
	tracer  *tracer
	isTaken atomic.Bool
}

func openPool(t testing.TB, databaseURL string) *pool {
	t.Helper()
	p := &pool{tracer: newTracer()}
	var err error
	p.db, err = postgres.Open(context.Background(), databaseURL, p.tracer)
	proctest.Must(t, err)
	return p
}

func openSQL(t testing.TB, databaseURL string) *pgxpool.Pool {
	t.Helper()
	sql, err := pgxpool.New(context.Background(), databaseURL)
	proctest.Must(t, err)
	return sql
}

// awaitIdle gives the running statements a moment to end. Cancelling one closes its connection, which the next server must then open anew.
func (p *pool) awaitIdle() {
	for began := time.Now(); p.db.Pool().Stat().AcquiredConns() > 0 && time.Since(began) < idleWait; {
		time.Sleep(2 * time.Millisecond)
	}
}

// release frees a stopped server's locks and settings, as closing its connections would, and passes those on.
func (p *pool) release() {
	ctx, cancel := context.WithTimeout(context.Background(), proctest.Patience)
	defer cancel()
	if _, err := pgtest.ResetSessions(ctx, p.db.Pool()); err != nil { // the test has ended a session, for one
		p.db.Pool().Reset()
	}
	p.isTaken.Store(false)
}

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
