package postgres

import (
	"context"
	"math"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// PruneInboxJob asks for old inbox rows to be removed.
type PruneInboxJob struct{}

// Kind implements river.JobArgs.
func (PruneInboxJob) Kind() string { return "prune_inbox" }

// InsertOpts keeps a long pruning from being joined by copies of itself, which would take every worker.
func (PruneInboxJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{UniqueOpts: river.UniqueOpts{ByState: []rivertype.JobState{
		rivertype.JobStatePending, rivertype.JobStateScheduled, rivertype.JobStateAvailable, rivertype.JobStateRunning,
	}}}
}

// PruneChangeLogJob asks for old entries of the change log to be removed.
type PruneChangeLogJob struct{}

// Kind implements river.JobArgs.
func (PruneChangeLogJob) Kind() string { return "prune_change_log" }

// One step covers the members from $1 through about $3 rows, and returns the last of them, or null at the end.
// There is no index on the time alone, because every delivery would pay for it.
const pruneInboxSQL = `
with step as (
    select (select member_id from bff.inbox where member_id >= $1 order by member_id offset $3 limit 1) as last
), pruned as (
    delete from bff.inbox
    where member_id >= $1 and member_id <= (select coalesce(last, 9223372036854775807) from step) and visible_from < $2
)
select last from step`

// Prune implements news.PublishStore. It works in short transactions.
func (s Publications) Prune(ctx context.Context, before time.Time) error {
	for first := int64(math.MinInt64); ; {
		var last *int64
		if err := s.db.pool.QueryRow(ctx, pruneInboxSQL, first, before, s.limits.Chunk*chunksPerJob).Scan(&last); err != nil {
			return failure("prune the inboxes", err)
		}
		if last == nil || *last == math.MaxInt64 {
			return nil
		}
		first = *last + 1
	}
}
