package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

const (
	// A request that found the member active has ended by then, so nothing that it wrote is missed.
	erasureDelay = 10 * time.Second
	// By then every instance has read the erasure's entries in the change log, so none reloads its caches when they lose their subject.
	finishDelay = 2 * time.Second

	finishStep = "finish"

	// A chunk gives way to a lock before PostgreSQL would look for a deadlock, and perhaps fail another system's write.
	beginErasureChunk = `set local lock_timeout = '250ms'; set local idle_in_transaction_session_timeout = '5s'`
)

// ErasureQueue is the job queue of erasures.
const ErasureQueue = "erasure"

// ErasureJob asks for a row of bff.erasure to be worked. The row is the truth, so a job may run any number of times.
type ErasureJob struct {
	ErasureID int64 `json:"erasure_id"`
}

// Kind implements river.JobArgs.
func (ErasureJob) Kind() string { return "erase_member" }

// InsertOpts implements river.JobArgsWithInsertOpts.
func (ErasureJob) InsertOpts() river.InsertOpts { return river.InsertOpts{Queue: ErasureQueue} }

// Erasures implements member.ErasureStore.
type Erasures struct {
	db    *DB
	chunk int
}

// Erasures returns the store that erases members, so many rows in a transaction.
func (db *DB) Erasures(chunk int) Erasures { return Erasures{db, chunk} }

// Begin implements member.ErasureStore.
func (s Erasures) Begin(ctx context.Context, e member.Erasure) error {
	_, err := transact(ctx, s.db.on(backOffice), "begin an erasure", func(tx transaction) (none struct{}, err error) {
		// The erasure's row is locked before the member's, as a step does.
		id, err := tx.BeginErasure(ctx, sqlc.BeginErasureParams{
			MemberID: e.MemberID, KeepsSources: e.KeepsSources, RedisFailed: e.RedisFailed, DelaySeconds: erasureDelay.Seconds(),
		})
		if err != nil {
			return none, err
		}
		if !e.KeepsSources {
			if err := tx.BlankMember(ctx, e.MemberID); err != nil {
				return none, err
			}
		}
		if err := tx.MarkMemberErased(ctx, e.MemberID); err != nil {
			return none, err
		}
		_, err = s.db.queue.InsertTx(ctx, tx.Tx, ErasureJob{id}, nil)
		return none, err
	})
	return err
}

// Resume queues a job for every unfinished erasure, as Publications.Resume does for deliveries.
func (s Erasures) Resume(ctx context.Context) error {
	ids, err := s.db.on(erasing).ErasureIDs(ctx)
	if err == nil && len(ids) > 0 {
		jobs := core.Map(ids, func(id int64) river.InsertManyParams { return river.InsertManyParams{Args: ErasureJob{id}} })
		_, err = s.db.queue.InsertMany(s.db.on(erasing).Context(ctx), jobs)
	}
	return failure("resume erasures", err)
}

// Backlog measures the erasures that have not ended.
func (s Erasures) Backlog(ctx context.Context) (news.Backlog, error) {
	row, err := s.db.on(monitoring).ErasureBacklog(ctx)
	return news.Backlog{Size: row.Total, Oldest: time.Duration(row.Oldest * float64(time.Second))}, failure("measure the erasures' backlog", err)
}

// EraseIfShort implements member.ErasureStore. A step gets one chunk for its rows, and one to find that none are left.
func (s Erasures) EraseIfShort(ctx context.Context, e member.Erasure) error {
	for _, step := range stepsFor(e.KeepsSources) {
		next, err := inErasureChunk(ctx, s.db.on(backOffice), func(tx transaction) (*int64, error) {
			next, err := step.runChunk(ctx, tx, []int64{e.MemberID}, firstKey, s.chunk)
			if err != nil || next == nil {
				return next, err
			}
			return step.runChunk(ctx, tx, []int64{e.MemberID}, *next, s.chunk)
		})
		if err != nil || next != nil {
			return err
		}
	}
	return nil
}

// Advance implements member.ErasureStore. The chunk commits together with the erasure's position.
func (s Erasures) Advance(ctx context.Context, erasureID int64) (member.ErasureProgress, error) {
	return inErasureChunk(ctx, s.db.on(erasing), func(tx transaction) (member.ErasureProgress, error) {
		row, err := tx.LockErasure(ctx, erasureID)
		if err != nil {
			return member.ErasureProgress{HasEnded: true}, ifNoRow(err, nil)
		}
		progress := member.ErasureProgress{
			Erasure: member.Erasure{MemberID: row.MemberID, KeepsSources: row.KeepsSources, RedisFailed: row.RedisFailed},
			Wait:    time.Duration(row.WaitSeconds * float64(time.Second)), CanFinish: row.Step == finishStep, IsReused: row.IsReused,
		}
		if progress.Wait > 0 || progress.CanFinish {
			return progress, nil
		}
		return progress, s.advanceTogether(ctx, tx, row)
	})
}

// advanceTogether advances all the erasures that stand where this one does, so that they share the scans of whole tables.
func (s Erasures) advanceTogether(ctx context.Context, tx transaction, at sqlc.LockErasureRow) error {
	members, err := tx.LockErasuresAt(ctx, sqlc.LockErasuresAtParams{ID: at.ID, Step: at.Step, NextKey: at.NextKey, KeepsSources: at.KeepsSources})
	if err != nil {
		return err
	}
	steps := stepsFor(at.KeepsSources)
	i := slices.IndexFunc(steps, func(step erasureStep) bool { return step.name() == at.Step })
	var next *int64
	if i < 0 { // Before the first step, wait for the writers of inboxes that began too early to know of the erasure.
		_, err = tx.Exec(ctx, takeInboxLock)
	} else {
		next, err = steps[i].runChunk(ctx, tx, members, at.NextKey, s.chunk)
	}
	to := sqlc.MoveErasuresParams{MemberIDs: members, NextKey: firstKey}
	switch {
	case err != nil:
		return err
	case next != nil:
		to.Step, to.NextKey = at.Step, *next
	case i+1 < len(steps):
		to.Step = steps[i+1].name()
	default:
		to.Step, to.DelaySeconds = finishStep, finishDelay.Seconds()
	}
	return tx.MoveErasures(ctx, to)
}

// Finish implements member.ErasureStore.
func (s Erasures) Finish(ctx context.Context, erasureID int64) error {
	_, err := inErasureChunk(ctx, s.db.on(erasing), func(tx transaction) (struct{}, error) {
		return struct{}{}, tx.FinishErasure(ctx, sqlc.FinishErasureParams{ID: erasureID, Step: finishStep})
	})
	return err
}

func inErasureChunk[T any](ctx context.Context, on share, work func(transaction) (T, error)) (T, error) {
	return withIndexes(ctx, on, "erase a member", func(tx transaction) (none T, err error) {
		if _, err := tx.Exec(ctx, beginErasureChunk); err != nil {
			return none, err
		}
		return work(tx)
	})
}
