// Package postgres implements the domain's ports on PostgreSQL, a file per noun. The SQL is in queries/.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/connpool"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// PrivateSchema holds homefeed's own tables, the job queue's included.
const PrivateSchema = "bff"

const (
	defaultPoolSize       = 16
	defaultConnectTimeout = 5 * time.Second
)

// DB is a pool of connections to homefeed's database.
type DB struct {
	connections *connpool.Pool        // statements reach it through DB.on
	queue       *river.Client[pgx.Tx] // inserts jobs; internal/worker/jobs works them

	// The statements of a tab. They are written and scanned by hand, because sqlc cannot type an unnest
	// of several arrays or an array with nulls, and would copy every row on its way to the request that wants it.
	viewers   *sharedQuery[viewerRequest, viewerResult]
	chats     *sharedQuery[int64, pgtype.Text]
	inboxes   *sharedQuery[inboxRequest, inboxResult]
	purchases *sharedQuery[[]creator.Purchase, []bool]

	summaryHits, summaryMisses atomic.Int64
	viewerStatements           atomic.Int64 // see pauseForMembers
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

	connections, err := connpool.New(ctx, config, tracer, workKinds)
	if err != nil {
		return nil, fmt.Errorf("create the connection pool: %w", err)
	}
	db := &DB{connections: connections}
	db.viewers = newSharedQuery("Viewers", tracer, db.readViewers)
	db.chats = newSharedQuery("Chats", tracer, db.readTabChats)
	db.inboxes = newSharedQuery("Inboxes", tracer, db.on(inboxReads).readInboxes)
	db.purchases = newSharedQuery("Purchases", tracer, db.readPurchases)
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

// Close waits for the connections in use and closes the pool.
func (db *DB) Close() { db.Pool().Close() }

var readCommitted = pgx.TxOptions{IsoLevel: pgx.ReadCommitted} // whatever the role's default is

// transaction runs the generated queries, and other statements, in one transaction.
type transaction struct {
	*sqlc.Queries
	pgx.Tx
}

// transact runs work in one transaction, and returns its result only once that has committed.
func transact[T any](ctx context.Context, on share, doing string, work func(transaction) (T, error)) (T, error) {
	var result, none T
	if err := pgx.BeginTxFunc(ctx, on, readCommitted, func(tx pgx.Tx) (err error) {
		result, err = work(transaction{sqlc.New(tx), tx})
		return err
	}); err != nil {
		return none, failure(doing, err)
	}
	return result, nil
}

// ifNoRow replaces the error of a query that found no row.
func ifNoRow(err, instead error) error {
	if errors.Is(err, pgx.ErrNoRows) {
		return instead
	}
	return err
}

// groupBy converts rows, and lists them under the id that convert gives each.
func groupBy[R, T any](rows []R, convert func(R) (int64, T)) map[int64][]T {
	groups := map[int64][]T{}
	for _, row := range rows {
		id, item := convert(row)
		groups[id] = append(groups[id], item)
	}
	return groups
}

// failure says what was being done, and marks the errors of a database that is away or
// overloaded as an outage. Nil stays nil, and a domain error passes unchanged.
func failure(doing string, err error) error {
	if _, isDomain := errors.AsType[*core.Error](err); err == nil || isDomain {
		return err
	}
	err = fmt.Errorf("%s: %w", doing, err)
	if isOutage(err) {
		return core.Outage(err)
	}
	return err
}

func isOutage(err error) bool {
	if _, ok := errors.AsType[*pgconn.ConnectError](err); ok {
		return true
	}
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		switch refusal.Code[:2] {
		case "08", "40", "53", "55", "57": // connection, rollback, resources, locks, shutdown
			return true
		}
		return refusal.Code == "25006" // read_only_sql_transaction, as on a standby
	}
	_, isNetwork := errors.AsType[net.Error](err) // context.DeadlineExceeded is one too
	return isNetwork || pgconn.SafeToRetry(err) || errors.Is(err, pgconn.ErrConnClosed) ||
		errors.Is(err, context.Canceled) || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
}
