// Package erasuredb erases members.
//
// An erased id stays in bff.erased_member for good. Every statement that reads a member, or rows that a member wrote, must leave
// those ids out, so that hiding does not depend on rows being deleted. The steps in steps.go then delete the rows in chunks.
package erasuredb

import (
	"context"
	"slices"
	"time"

	"github.com/riverqueue/river"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
	"github.com/homefeed-bff/homefeed/storage/postgres/newsdb"
)

const (
	// A request that found the member active has ended by then, so nothing that it wrote is missed.
	erasureDelay = 10 * time.Second

	finishStep = "finish"

	// A chunk gives way to a lock before PostgreSQL would look for a deadlock, and perhaps fail another system's write.
	// A plan that was made for another member, or for empty tables, could read a whole index.
	beginErasureChunk = `set local lock_timeout = '250ms'; set local idle_in_transaction_session_timeout = '5s';
		set local plan_cache_mode = force_custom_plan`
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
	db    *postgres.DB
	chunk int
}

// New returns the store that erases members, so many rows in a transaction.
func New(db *postgres.DB, chunk int) Erasures { return Erasures{db, chunk} }

// Begin implements member.ErasureStore.
func (s Erasures) Begin(ctx context.Context, e member.Erasure) error {
	_, err := postgres.WithIndexes(ctx, s.db.On(postgres.BackOffice), "begin an erasure", func(tx postgres.Tx) (none struct{}, err error) {
		id, err := tx.BeginErasure(ctx, sqlc.BeginErasureParams{MemberID: e.MemberID, KeepsSources: e.KeepsSources, DelaySeconds: erasureDelay.Seconds()})
		if err != nil {
			return none, err
		}
		_, err = s.db.Queue().InsertTx(ctx, tx.Tx, ErasureJob{id}, nil)
		return none, err
	})
	return err
}

// A database that was filled by replication continues its generated ids above the highest row, and an erased id may lie above that.
// It is written by hand, because sqlc does not know the catalog's functions. bff.repair_after_load explains the range.
const skipErasedIDsSQL = `
select setval(counter, erased.id)
from pg_get_serial_sequence('member', 'id') counter, (select max(id) as id from bff.erased_member where id >= 1::bigint << 40 and id < 1::bigint << 41) erased
where case when has_sequence_privilege(counter, 'update') then erased.id > coalesce(pg_sequence_last_value(counter::regclass), 0) end`

// Resume queues a job for every unfinished erasure, as Publications.Resume does for deliveries.
// It also keeps PostgreSQL from generating an erased id.
func (s Erasures) Resume(ctx context.Context) error {
	if _, err := s.db.On(postgres.Erasing).Exec(ctx, skipErasedIDsSQL); err != nil {
		return postgres.Failure("move the members' ids past the erased ones", err)
	}
	ids, err := s.db.On(postgres.Erasing).ErasureIDs(ctx)
	if err == nil && len(ids) > 0 {
		jobs := core.Map(ids, func(id int64) river.InsertManyParams { return river.InsertManyParams{Args: ErasureJob{id}} })
		_, err = s.db.Queue().InsertMany(s.db.On(postgres.Erasing).Context(ctx), jobs)
	}
	return postgres.Failure("resume erasures", err)
}

// Backlog measures the erasures that have not ended.
func (s Erasures) Backlog(ctx context.Context) (news.Backlog, error) {
	row, err := s.db.On(postgres.Monitoring).ErasureBacklog(ctx)
	return news.Backlog{Size: row.Total, Oldest: postgres.Seconds(row.Oldest)}, postgres.Failure("measure the erasures' backlog", err)
}

// EraseFirstChunk implements member.ErasureStore.
func (s Erasures) EraseFirstChunk(ctx context.Context, e member.Erasure) error {
	_, err := inErasureChunk(ctx, s.db.On(postgres.BackOffice), func(tx postgres.Tx) (erasurePosition, error) {
		return s.eraseChunk(ctx, tx, e, immediateSteps, firstKey)
	})
	return err
}

// Advance implements member.ErasureStore. The chunk commits together with the erasure's position.
func (s Erasures) Advance(ctx context.Context, erasureID int64) (member.ErasureProgress, error) {
	return inErasureChunk(ctx, s.db.On(postgres.Erasing), func(tx postgres.Tx) (member.ErasureProgress, error) {
		row, err := tx.LockErasure(ctx, erasureID)
		if err != nil {
			return member.ErasureProgress{HasEnded: true}, postgres.IfNoRow(err, nil)
		}
		progress := member.ErasureProgress{
			Erasure: member.Erasure{MemberID: row.MemberID, KeepsSources: row.KeepsSources},
			Wait:    postgres.Seconds(row.WaitSeconds), CanFinish: row.Step == finishStep,
		}
		if progress.Wait > 0 || progress.CanFinish {
			return progress, nil
		}
		to := erasurePosition{erasureSteps[0].name(), firstKey}
		if i := slices.IndexFunc(erasureSteps, func(step erasureStep) bool { return step.name() == row.Step }); i >= 0 {
			to, err = s.eraseChunk(ctx, tx, progress.Erasure, erasureSteps[i:], row.NextKey)
		} else { // Before the first step, wait for the publishers that began too early to know of the erasure.
			_, err = tx.Exec(ctx, newsdb.TakePublishingLock)
		}
		if err != nil {
			return progress, err
		}
		return progress, tx.MoveErasure(ctx, sqlc.MoveErasureParams{ID: erasureID, Step: to.step, NextKey: to.key})
	})
}

// erasurePosition is where an erasure goes on.
type erasurePosition struct {
	step string
	key  int64
}

// eraseChunk takes the steps in order, the first of them from a key on, until it has handled a chunk of rows.
func (s Erasures) eraseChunk(ctx context.Context, tx postgres.Tx, e member.Erasure, steps []erasureStep, from int64) (erasurePosition, error) {
	left := s.chunk
	for _, step := range steps {
		if !e.KeepsSources || !slices.Contains(postgres.SourceTableNames, step.table) {
			handled, next, err := step.runChunk(ctx, tx, e.MemberID, from, left)
			if err != nil {
				return erasurePosition{}, err
			}
			if next != nil {
				return erasurePosition{step.name(), *next}, nil
			}
			left = max(left-handled, 1)
		}
		from = firstKey
	}
	return erasurePosition{finishStep, firstKey}, nil
}

// Finish implements member.ErasureStore.
func (s Erasures) Finish(ctx context.Context, erasureID int64, leavesRedis bool) error {
	return postgres.Failure("finish an erasure", s.db.On(postgres.Erasing).FinishErasure(ctx, sqlc.FinishErasureParams{ID: erasureID, Step: finishStep, LeavesRedis: leavesRedis}))
}

// LeftInRedis implements member.ErasureStore.
func (s Erasures) LeftInRedis(ctx context.Context) ([]int64, error) {
	ids, err := s.db.On(postgres.Erasing).RedisErasures(ctx, s.chunk)
	return ids, postgres.Failure("list the erased members who are left in Redis", err)
}

// MarkOutOfRedis implements member.ErasureStore.
func (s Erasures) MarkOutOfRedis(ctx context.Context, memberIDs []int64) error {
	return postgres.Failure("record an erasure from Redis", s.db.On(postgres.Erasing).FinishRedisErasures(ctx, memberIDs))
}

func inErasureChunk[T any](ctx context.Context, on postgres.Share, work func(postgres.Tx) (T, error)) (T, error) {
	return postgres.WithIndexes(ctx, on, "erase a member", func(tx postgres.Tx) (none T, err error) {
		if _, err := tx.Exec(ctx, beginErasureChunk); err != nil {
			return none, err
		}
		return work(tx)
	})
}
