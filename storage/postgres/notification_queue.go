package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/riverqueue/river"
	"github.com/riverqueue/river/rivertype"

	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/domain/notification"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// NotifyQueue is the job queue of notifications. Only instances that have a webhook work it.
const NotifyQueue = "notify"

const (
	jobsPerPoll = 8
	// A notification is kept for longer than it can be sent, so that a worker finds it old and counts it.
	keepNotifications = 2 * notification.MaxAge
)

// NotifyJob asks for whatever is ready to be sent. The tables are the truth, so the job may run
// any number of times, and one that is lost is made up for by the next.
type NotifyJob struct{}

// Kind implements river.JobArgs.
func (NotifyJob) Kind() string { return "send_notifications" }

// InsertOpts allows no retry, since the next poll queues another job.
func (NotifyJob) InsertOpts() river.InsertOpts {
	return river.InsertOpts{Queue: NotifyQueue, MaxAttempts: 1}
}

// Notifications implements notification.Store. It also has the database's switch: events are recorded only while that is on.
// All of it runs on a share of its own, so that a large audience takes no connection from a tab.
type Notifications struct{ db *DB }

// Notifications returns the store of notifications.
func (db *DB) Notifications() Notifications { return Notifications{db} }

// TurnOn turns the switch on, or notes that an instance still wants it on. If it was off, nothing that is visible
// by now will notify. Nor will what a restored database had yet to send.
func (s Notifications) TurnOn(ctx context.Context, now time.Time) error {
	_, err := transact(ctx, s.db.on(notifying), "turn notifications on", func(tx transaction) (none struct{}, err error) {
		was, err := tx.WebhookSwitch(ctx)
		if err != nil {
			return none, err
		}
		pruneBefore := now.Add(-keepNotifications)
		if was.IsACopy {
			if err := tx.TurnOffWebhook(ctx); err != nil {
				return none, err
			}
			pruneBefore = latestTime
		}
		if err := tx.RenewWebhook(ctx); err != nil {
			return none, err
		}
		if err := tx.PruneNotifications(ctx, pruneBefore); err != nil || was.IsOn {
			return none, err
		}
		return none, tx.ExpectScheduledNews(ctx, now)
	})
	return err
}

// TurnOff turns the switch off and drops the events. Notifications under way stay, for an instance that still has the webhook.
func (s Notifications) TurnOff(ctx context.Context, now time.Time) error {
	err := s.db.on(notifying).TurnOffWebhook(ctx)
	if err == nil {
		err = s.db.on(notifying).PruneNotifications(ctx, now.Add(-keepNotifications))
	}
	return failure("turn notifications off", err)
}

// Poll keeps the switch on, and reports whether events are due.
func (s Notifications) Poll(ctx context.Context, now time.Time) (hasEvents bool, err error) {
	state, err := s.db.on(notifying).WebhookState(ctx, now)
	if err == nil && !state.IsRenewed {
		err = s.TurnOn(ctx, now)
	}
	return state.HasEvents, failure("look for events to notify of", err)
}

// QueueJobs queues jobs for what is ready to be sent, unless one waits for a worker already.
func (s Notifications) QueueJobs(ctx context.Context, now time.Time) error {
	const doing = "queue notifications"
	ready, err := s.db.on(notifying).CountReadyNotifications(ctx, sqlc.CountReadyNotificationsParams{Now: now, AtMost: jobsPerPoll})
	if err != nil || ready == 0 {
		return failure(doing, err)
	}
	ctx = s.db.on(notifying).Context(ctx)
	waiting, err := s.db.queue.JobList(ctx, river.NewJobListParams().Queues(NotifyQueue).States(rivertype.JobStateAvailable).First(1))
	if err == nil && len(waiting.Jobs) == 0 {
		_, err = s.db.queue.InsertMany(ctx, slices.Repeat([]river.InsertManyParams{{Args: NotifyJob{}}}, ready))
	}
	return failure(doing, err)
}

// Backlog measures the notifications that are due and not sent to their last follower.
func (s Notifications) Backlog(ctx context.Context, now time.Time) (news.Backlog, error) {
	row, err := s.db.on(monitoring).NotificationBacklog(ctx, now)
	return news.Backlog{Size: row.Total, Oldest: time.Duration(row.Oldest * float64(time.Second))}, failure("measure the notifications' backlog", err)
}
