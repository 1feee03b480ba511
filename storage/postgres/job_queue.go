package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
)

// QueueDriver returns the driver for a River client that works jobs, and the context to start that client with.
func (db *DB) QueueDriver(ctx context.Context) (context.Context, riverdriver.Driver[pgx.Tx]) {
	return db.On(JobQueue).Context(ctx), queueDriver{riverpgxv5.New(db.Pool()), db.forListeners}
}

// queueDriver keeps River's listener out of the main pool, because it takes its connection for good.
type queueDriver struct {
	*riverpgxv5.Driver
	forListeners *pgxpool.Pool
}

func (d queueDriver) GetListener(params *riverdriver.GetListenenerParams) riverdriver.Listener {
	return riverpgxv5.New(d.forListeners).GetListener(params)
}

// newListenerPool returns a pool that connects only when it is asked to. A listener reads no table, so it needs no search_path.
func newListenerPool(ctx context.Context, main *pgxpool.Config) (*pgxpool.Pool, error) {
	config := main.Copy()
	config.MinConns, config.MinIdleConns, config.AfterConnect, config.ConnConfig.Tracer = 0, 0, nil, nil
	config.ShouldPing = func(context.Context, pgxpool.ShouldPingParams) bool { return true } // River does not retry its first LISTEN
	return pgxpool.NewWithConfig(ctx, config)
}
