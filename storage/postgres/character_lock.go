package postgres

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/recommendation"
)

const snapshotLockRetry = 40 * time.Millisecond

// The lock is a transaction's, which works behind PgBouncer, and the refresh runs in that transaction.
//
// Read committed lets the holder see what the one before it stored. The three limits make PostgreSQL
// drop a holder that died, even in mid-statement or with its host gone; PostgreSQL on Windows refuses the third.
// Compiling the scoring statement would take longer than running it.
var beginSnapshotSQL = fmt.Sprintf(`
begin isolation level read committed;
set local statement_timeout = %d;
set local idle_in_transaction_session_timeout = '30s';
do $$ begin
	set local client_connection_check_interval = '500ms';
exception when invalid_parameter_value then
end $$;
set local jit = off`, recommendation.RefreshTimeout.Milliseconds())

// Lock tries for the lock until ctx ends. It holds no connection between tries.
func (s *CharacterSnapshots) Lock(ctx context.Context) (recommendation.Lock, error) {
	for {
		tx, err := s.db.pool.BeginTx(ctx, pgx.TxOptions{BeginQuery: beginSnapshotSQL})
		if err != nil {
			return nil, failure("take the snapshot lock", err)
		}
		lock := &snapshotLock{characterActivity: characterActivity{tx}, tx: tx}
		var won bool
		if err = tx.QueryRow(ctx, `select pg_try_advisory_xact_lock(hashtext('homefeed snapshot'), 0)`).Scan(&won); err == nil && won {
			return lock, nil
		}
		lock.Release(ctx)
		if err != nil {
			return nil, failure("take the snapshot lock", err)
		}
		select {
		case <-ctx.Done():
			return nil, failure("wait for another instance's snapshot", ctx.Err())
		case <-time.After(snapshotLockRetry):
		}
	}
}

// snapshotLock implements recommendation.Lock.
type snapshotLock struct {
	characterActivity
	tx pgx.Tx
}

func (l *snapshotLock) LatestStamp(ctx context.Context) (*recommendation.Stamp, error) {
	var stamp recommendation.Stamp
	err := l.tx.QueryRow(ctx, latestStampSQL).Scan(&stamp.SnapshotAt, &stamp.MadeAt)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, nil //nolint:nilnil // no snapshot yet is an ordinary state
	}
	return &stamp, failure("look for an AI character snapshot", err)
}

func (l *snapshotLock) Save(ctx context.Context, snapshot *recommendation.Snapshot, pruneBefore time.Time) error {
	var batch pgx.Batch
	batch.Queue(`delete from bff.character_snapshot where snapshot_at = $1`, snapshot.SnapshotAt)
	batch.Queue(`insert into bff.character_snapshot (snapshot_at, made_at) values ($1, $2)`, snapshot.SnapshotAt, snapshot.MadeAt)
	for i, e := range snapshot.Entries {
		batch.Queue(`
			insert into bff.character_rank (snapshot_at, rank, character_id, ai_chat_count, active_user_count,
			                                follow_increase_count, new_boost, score, total_chat_count)
			values ($1, $2, $3, $4, $5, $6, $7, $8, $9)`,
			snapshot.SnapshotAt, i+1, e.ID, e.AIChats, e.ActiveUsers, e.FollowIncrease, e.Boost.String(), e.Score.String(), e.TotalChats)
	}
	batch.Queue(`
		delete from bff.character_snapshot
		where snapshot_at < $1 and snapshot_at < (select max(snapshot_at) from bff.character_snapshot)`, pruneBefore)
	err := l.tx.SendBatch(ctx, &batch).Close()
	if err == nil {
		err = l.tx.Commit(ctx)
	}
	return failure("store the AI character snapshot", err)
}

// Release needs no error: a rollback that fails closes the connection, which frees the lock too.
func (l *snapshotLock) Release(ctx context.Context) { _ = l.tx.Rollback(ctx) }
