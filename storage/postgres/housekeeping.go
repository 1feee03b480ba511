package postgres

import (
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"
)

// PruneInboxJob asks for old inbox rows to be removed, and those of the other tables that would only grow.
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
