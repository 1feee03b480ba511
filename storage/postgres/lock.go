package postgres

import "context"

// Lock is the name of one of homefeed's advisory locks.
type Lock string

// Every advisory lock. A transaction that waits for several takes them in this order, so that no two can deadlock.
const (
	MigrationLock  Lock = "homefeed migrations" // keeps instances that start together apart
	FactsLock      Lock = "homefeed facts"      // held while the facts change
	DocumentsLock  Lock = "homefeed documents"  // held while trusted documents or their use are written
	RelationsLock  Lock = "homefeed relations"  // for each member: held while a follow or a mute is counted and added
	RankingLock    Lock = "homefeed ranking"    // for each period: held while it is published
	PublishingLock Lock = "homefeed publishing" // shared by the calls that publish, and held alone by the background work on items

	// Each of these lets one process at a time do some work. They are only tried for, so their order does not matter.
	MirrorLock      Lock = "homefeed mirror" // the only one that lasts for a session, and not for a transaction
	SnapshotLock    Lock = "homefeed snapshot"
	PlanningLock    Lock = "homefeed notifications"
	ChatSummaryLock Lock = "homefeed chat summaries"
)

// Arguments returns the SQL that names the lock in a call of one of PostgreSQL's advisory lock functions.
func (l Lock) Arguments() string { return "hashtext('" + string(l) + "'), 0" }

// Lock waits for the lock of one subject, such as a member's id, and holds it until the transaction ends.
func (tx Tx) Lock(ctx context.Context, lock Lock, subject string) error {
	_, err := tx.Exec(ctx, `select pg_advisory_xact_lock(hashtext($1), hashtext($2))`, lock, subject)
	return err
}

// TryLock takes a lock until the transaction ends, unless another holds it.
func (tx Tx) TryLock(ctx context.Context, lock Lock) (won bool, err error) {
	err = tx.QueryRow(ctx, `select pg_try_advisory_xact_lock(`+lock.Arguments()+`)`).Scan(&won)
	return won, err
}
