package jobs

import (
	"context"
	"errors"
	"time"

	"github.com/riverqueue/river"

	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

const (
	// A job serves a bounded range of followers, and resumes from its last chunk if it runs out of time.
	deliveryTimeout = 20 * time.Second

	pruneInboxEvery   = 6 * time.Hour
	pruneInboxTimeout = time.Hour
	// An entry outlives one such interval. An instance that has not looked for longer reloads its caches.
	pruneChangeLogEvery   = 5 * time.Minute
	pruneChangeLogTimeout = 4 * time.Minute
)

// DeliverNews works queued deliveries with so many workers.
func DeliverNews(r *Runner, publisher *news.Publisher, workers int) {
	r.Queue(postgres.DeliveryQueue, workers)
	Handle(r, deliveryTimeout, func(ctx context.Context, job postgres.DeliveryJob) error {
		return publisher.Deliver(ctx, job.DeliveryID)
	})
}

// PruneTables runs every pruning four times a day, also when another fails.
func PruneTables(r *Runner, prunings ...func(context.Context) error) {
	Handle(r, pruneInboxTimeout, func(ctx context.Context, _ postgres.PruneInboxJob) (err error) {
		for _, prune := range prunings {
			err = errors.Join(err, prune(ctx))
		}
		return err
	})
	r.Schedule(river.PeriodicInterval(pruneInboxEvery), postgres.PruneInboxJob{})
}

// PruneChanges keeps the change log short. It also stops the recording of changes for automatic announcing
// if the last instance that had it on outlived the start of those that have it off.
func PruneChanges(r *Runner, log postgres.ChangeLog, auto postgres.AutoAnnounce) {
	Handle(r, pruneChangeLogTimeout, func(ctx context.Context, _ postgres.PruneChangeLogJob) error {
		return errors.Join(log.Prune(ctx), auto.TurnOff(ctx, pruneChangeLogEvery))
	})
	r.Schedule(river.PeriodicInterval(pruneChangeLogEvery), postgres.PruneChangeLogJob{})
}
