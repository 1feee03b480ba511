package connpool

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// Priority says whether connections are reserved for a kind of work.
type Priority int

// The priorities.
const (
	Ordinary  Priority = iota // uses only the common connections
	Heavy                     // the same, and few of them, because each of its statements keeps a core of the database busy
	Paced                     // the same, and it rests after each, so that it leaves that core to others most of the time
	Reserved                  // has a connection of its own, and may use common ones too
	Essential                 // the same, and keeps one in a pool that is too small for all the reservations
)

// Kind is a kind of work: statements that tend to wait for the same tables.
type Kind struct {
	Name     string // the label of its metrics
	Priority Priority
}

// Share runs the statements of one kind of work.
type Share struct {
	kind Kind
	pool *Pool

	// Guarded by the limiter's lock.
	held        int
	hasReserved bool // one of those held is a reserved connection
	byCaller    map[caller]int
	queue       []*claim // those that wait, oldest first
	waits       int64
	abandoned   int64
	waited      time.Duration
}

type shareKey struct{}

// Context makes the pool count against this share the connections that a library takes with the returned context.
func (s *Share) Context(ctx context.Context) context.Context {
	return context.WithValue(ctx, shareKey{}, s)
}

// Exec is pgx's, within the share.
func (s *Share) Exec(ctx context.Context, sql string, args ...any) (pgconn.CommandTag, error) {
	return s.pool.pgx.Exec(s.Context(ctx), sql, args...)
}

// Query is pgx's, within the share.
func (s *Share) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	return s.pool.pgx.Query(s.Context(ctx), sql, args...)
}

// QueryRow is pgx's, within the share.
func (s *Share) QueryRow(ctx context.Context, sql string, args ...any) pgx.Row {
	return s.pool.pgx.QueryRow(s.Context(ctx), sql, args...)
}

// BeginTx is pgx's, within the share. Until the transaction ends, its holder must not ask for a second
// connection: that could wait for the first.
func (s *Share) BeginTx(ctx context.Context, options pgx.TxOptions) (pgx.Tx, error) {
	return s.pool.pgx.BeginTx(s.Context(ctx), options)
}
