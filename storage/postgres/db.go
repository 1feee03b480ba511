// Package postgres is what all storage on PostgreSQL shares: the pool, the kinds of work, transactions, errors and migrating.
// The packages below it implement the domain's ports, one for each area. Their SQL is in queries/.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"
	"github.com/riverqueue/river/rivertype"

	"github.com/homefeed-bff/homefeed/storage/postgres/internal/connpool"
)

// PrivateSchema holds homefeed's own tables, the job queue's included.
const PrivateSchema = "bff"

const (
	defaultPoolSize       = 16
	defaultConnectTimeout = 5 * time.Second
)

// DB is a pool of connections to homefeed's database.
type DB struct {
	connections  *connpool.Pool // statements reach it through DB.On
	forListeners *pgxpool.Pool
	queue        Queue
	tracer       pgx.QueryTracer
	requests     atomic.Int64 // see PauseForRequests
	changeLogID  atomic.Int64
}

// Queue is the part of River's client that inserts jobs. With the client's own type here, Go would compile
// all of its generic methods again in every package that uses a DB.
type Queue interface {
	InsertTx(ctx context.Context, tx pgx.Tx, job river.JobArgs, options *river.InsertOpts) (*rivertype.JobInsertResult, error)
	InsertMany(ctx context.Context, jobs []river.InsertManyParams) ([]*rivertype.JobInsertResult, error)
	InsertManyTx(ctx context.Context, tx pgx.Tx, jobs []river.InsertManyParams) ([]*rivertype.JobInsertResult, error)
}

// Open connects to the database. The URL's pool_max_conns sets the pool's size. The tracer may be nil.
func Open(ctx context.Context, url string, tracer pgx.QueryTracer) (*DB, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// pgx's message quotes the URL, and cannot always find the password in a malformed one.
		return nil, errors.New("DATABASE_URL is malformed: write it like postgres://user:password@host:5432/database")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = defaultConnectTimeout
	}
	configureConnections(config)

	db := &DB{tracer: tracer}
	if db.forListeners, err = newListenerPool(ctx, config); err == nil {
		db.connections, err = connpool.New(ctx, config, tracer, workKinds)
	}
	if err != nil {
		return nil, fmt.Errorf("create the connection pool: %w", err)
	}
	if err = db.checkServer(ctx); err == nil {
		// The cooldown is also how long River leaves workers untold of further jobs.
		db.queue, err = river.NewClient(riverpgxv5.New(db.Pool()), &river.Config{Schema: PrivateSchema, FetchCooldown: river.FetchCooldownMin})
	}
	if err != nil {
		db.Close()
		return nil, err
	}
	return db, nil
}

// Pool returns the connections, for migrations, metrics and bulk loading. What is taken from it counts as the work "other".
func (db *DB) Pool() *pgxpool.Pool { return db.connections.Pgx() }

// Queue returns the client that inserts jobs. internal/worker/jobs works them.
func (db *DB) Queue() Queue { return db.queue }

// ChangeLogID is the argument for bff.refuse_restored: the id of the change log among the tables that are known to be whole.
// It is 0, which accepts any tables, until it is set.
func (db *DB) ChangeLogID() int64 { return db.changeLogID.Load() }

// SetChangeLogID makes statements refuse the tables of any later restore.
func (db *DB) SetChangeLogID(id int64) { db.changeLogID.Store(id) }

// Close waits for the connections in use and closes the pool.
func (db *DB) Close() {
	db.forListeners.Close()
	db.Pool().Close()
}
