package postgres

import (
	"context"
	"math"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// AnnounceQueue is the job queue of automatic announcing. Only instances that have it on work it.
const AnnounceQueue = "announce"

// AnnounceJob asks for the rule to be applied to the changes that wait. bff.news_change is the truth,
// so the job may run any number of times, and one that is lost is made up for by the next.
type AnnounceJob struct{}

// Kind implements river.JobArgs.
func (AnnounceJob) Kind() string { return "apply_news_changes" }

// InsertOpts allows one retry, whose delay keeps a lasting failure from being repeated at every poll.
func (AnnounceJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: AnnounceQueue, MaxAttempts: 2}
}

// AutoAnnounce is the database's switch for automatic announcing. The triggers record changes while it is on,
// whether or not an instance runs.
type AutoAnnounce struct{ db *DB }

// AutoAnnounce returns the switch.
func (db *DB) AutoAnnounce() AutoAnnounce { return AutoAnnounce{db} }

// TurnOn turns it on, or notes that an instance still wants it on. If it was off, a scan of the tables follows.
func (a AutoAnnounce) TurnOn(ctx context.Context) error {
	err := a.db.on(announcing).RenewAutoAnnounce(ctx)
	if err == nil { // a statement of its own, since writers must already see the switch
		err = a.db.on(announcing).StartScanWhenWritersEnd(ctx, sqlc.StartScanWhenWritersEndParams{ScanTable: string(news.Tables[0]), ScanFrom: math.MinInt64})
	}
	return failure("turn automatic announcing on", err)
}

// TurnOff turns it off and drops the changes that wait, unless an instance has wanted it on within so long.
func (a AutoAnnounce) TurnOff(ctx context.Context, unwantedFor time.Duration) error {
	err := a.db.on(announcing).TurnOffAutoAnnounce(ctx, unwantedFor.Seconds())
	if err == nil {
		err = a.db.on(announcing).DropNewsChanges(ctx)
	}
	return failure("turn automatic announcing off", err)
}

// Poll keeps it on, and queues a job if changes wait and no job does. A running job does not count:
// it may be a killed instance's, which the queue takes many seconds to notice.
func (a AutoAnnounce) Poll(ctx context.Context) error {
	const doing = "look for changes to announce"
	state, err := a.db.on(announcing).AutoAnnounceState(ctx)
	if err == nil && !state.IsRenewed {
		err = a.TurnOn(ctx)
	}
	if err != nil || !state.HasWork {
		return failure(doing, err)
	}
	ctx = a.db.on(announcing).Context(ctx)
	waiting, err := a.db.queue.JobList(ctx, river.NewJobListParams().Queues(AnnounceQueue).States(rivertype.JobStateAvailable).First(1))
	if err == nil && len(waiting.Jobs) == 0 {
		_, err = a.db.queue.Insert(ctx, AnnounceJob{}, nil)
	}
	return failure(doing, err)
}
