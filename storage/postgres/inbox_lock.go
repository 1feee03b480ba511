package postgres

import (
	"context"
	"errors"

	"github.com/jackc/pgx/v5/pgconn"
)

// One lock orders the writers of inboxes. Deliveries share it, and whatever applies the rule holds it alone.
// Otherwise a delivery could miss a follow that is just arriving while the rule missed the item that is just
// being published, and the member would never get it.
const (
	shareInboxLock = `select pg_advisory_xact_lock_shared(hashtext('homefeed inboxes'), 0)`

	// The holder keeps publishers waiting, so it gives way to any lock that it meets, and before PostgreSQL would
	// look for a deadlock and perhaps fail another system's write. A holder that freezes is cut off.
	takeInboxLock = `set local lock_timeout = '250ms'; set local idle_in_transaction_session_timeout = '5s';
		select pg_advisory_xact_lock(hashtext('homefeed inboxes'), 0)`
)

// useIndexes keeps a plan that was made while the tables were empty fit for after a bulk load.
const useIndexes = `set local enable_seqscan = off; set local jit = off; set local work_mem = '32MB'`

// exclusively is transact with no other writer of inboxes beside it. It tries again for as long as it meets locks.
func exclusively[T any](ctx context.Context, db *DB, doing string, work func(transaction) (T, error)) (T, error) {
	for {
		result, err := withIndexes(ctx, db.on(announcing), doing, func(tx transaction) (none T, err error) {
			if _, err := tx.Exec(ctx, takeInboxLock); err != nil {
				return none, err
			}
			return work(tx)
		})
		if refusal, ok := errors.AsType[*pgconn.PgError](err); !ok || refusal.Code != "55P03" { // lock_not_available
			return result, err
		}
	}
}

// withIndexes is transact under useIndexes.
func withIndexes[T any](ctx context.Context, on share, doing string, work func(transaction) (T, error)) (T, error) {
	return transact(ctx, on, doing, func(tx transaction) (none T, err error) {
		if _, err := tx.Exec(ctx, useIndexes); err != nil {
			return none, err
		}
		return work(tx)
	})
}
