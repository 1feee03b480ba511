package apptest

import (
	"context"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// briefWait is the longest wait for a connection to be given back. One that is held longer is probably stuck on purpose.
const briefWait = 250 * time.Millisecond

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
	const pause = 2 * time.Millisecond
	ctx, cancel := context.WithTimeout(context.Background(), briefWait)
	defer cancel()
	_ = core.Retry(ctx, pause, pause, func() (bool, error) { return p.db.Pool().Stat().AcquiredConns() == 0, nil }) // the rest are cancelled
}

// release frees a stopped server's locks and settings, as closing its connections would, and passes those on.
func (p *pool) release() {
	ctx, cancel := context.WithTimeout(context.Background(), proctest.Patience)
	defer cancel()
	if _, err := pgtest.ResetSessions(ctx, p.db.Pool()); err != nil { // the test has ended a session, for one
		p.db.Pool().Reset()
	}
	p.tracer.statements.Store(nil)
	p.isTaken.Store(false)
}
