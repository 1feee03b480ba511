package postgres

import (
	"context"
	"slices"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/domain/notification"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// eventsPerPlan is how many lives, and how many items, one transaction plans.
const eventsPerPlan = 250

// expectNews records the events of items that were stored or moved. Each notifies when it becomes visible.
// One that is visible already does so only if its key is among the new ones.
func expectNews(ctx context.Context, tx transaction, itemIDs []int64, now time.Time, newKeys ...string) error {
	if len(itemIDs) == 0 {
		return nil
	}
	return tx.ExpectNews(ctx, sqlc.ExpectNewsParams{
		ItemIDs: itemIDs, Now: now, Since: now.Add(-notification.MaxAge), NewKeys: append([]string{}, newKeys...), // nil would be NULL
	})
}

// Plan implements notification.Store.
func (s Notifications) Plan(ctx context.Context, now, since time.Time, plan func(notification.Pending) []*notification.Notification) error {
	_, err := withIndexes(ctx, s.db.on(notifying), "plan notifications", func(tx transaction) (none struct{}, err error) {
		if isLocked, err := tx.TryLockPlanning(ctx); err != nil || !isLocked {
			return none, err
		}
		events, err := takeEvents(ctx, tx, now)
		if err != nil {
			return none, err
		}
		pending, err := readPending(ctx, tx, events, since)
		if err != nil {
			return none, err
		}
		for _, n := range plan(pending) {
			if err := saveNotification(ctx, tx, n); err != nil {
				return none, err
			}
		}
		return none, nil
	})
	return err
}

// takeEvents leaves out the items that are hidden, so that they start no cooldown.
func takeEvents(ctx context.Context, tx transaction, now time.Time) ([]notification.Event, error) {
	lives, err := tx.TakeLiveEvents(ctx, sqlc.TakeLiveEventsParams{Now: now, Size: eventsPerPlan})
	if err != nil {
		return nil, err
	}
	items, err := tx.TakeNewsEvents(ctx, sqlc.TakeNewsEventsParams{Now: now, Size: eventsPerPlan})
	if err != nil {
		return nil, err
	}
	sources, err := newsSources(ctx, tx.Queries, core.Map(items, func(r sqlc.TakeNewsEventsRow) int64 { return r.ID }))

	var events []notification.Event
	add := func(r sqlc.TakeNewsEventsRow, isLive bool) {
		events = append(events, notification.Event{
			Topic: notification.Topic{CreatorID: r.CreatorID, IsLive: isLive}, Subject: notification.Subject{ID: r.ID, VisibleAt: r.VisibleAt},
		})
	}
	for _, live := range lives {
		add(sqlc.TakeNewsEventsRow(live), true)
	}
	for _, item := range items {
		if slices.ContainsFunc(sources, func(s news.Source) bool { return s.ItemID == item.ID }) {
			add(item, false)
		}
	}
	return events, err
}

func readPending(ctx context.Context, tx transaction, events []notification.Event, since time.Time) (notification.Pending, error) {
	pending := notification.Pending{Events: events, Recent: map[notification.Topic][]*notification.Notification{}}
	var creatorIDs, liveIDs []int64
	for _, event := range events {
		if creatorIDs = append(creatorIDs, event.CreatorID); event.IsLive {
			liveIDs = append(liveIDs, event.ID)
		}
	}
	recent, err := tx.LockRecentNotifications(ctx, sqlc.LockRecentNotificationsParams{CreatorIDs: creatorIDs, Since: since})
	if err != nil {
		return pending, err
	}
	for _, row := range recent {
		n := toNotification(row)
		if pending.Recent[n.Topic] = append(pending.Recent[n.Topic], n); n.IsLive {
			liveIDs = append(liveIDs, row.Subjects...)
		}
	}
	pending.Lives, err = livesByID(ctx, tx.Queries, liveIDs)
	return pending, err
}

func livesByID(ctx context.Context, q *sqlc.Queries, ids []int64) (map[int64]*creator.LiveRoom, error) {
	rows, err := q.LivesToNotifyOf(ctx, ids)
	lives := make(map[int64]*creator.LiveRoom, len(rows))
	for _, row := range rows {
		lives[row.ID] = toLive(sqlc.LiveRoom(row))
	}
	return lives, failure("read lives", err)
}

func toNotification(r sqlc.BffWebhookNotification) *notification.Notification {
	n := &notification.Notification{
		ID: r.ID, Topic: notification.Topic{CreatorID: r.CreatorID, IsLive: r.IsLive}, DueAt: r.DueAt, IsBegun: r.FreeAt.After(earliestTime),
	}
	if r.NextMember != nil {
		n.NextMember = *r.NextMember
	}
	for i, id := range r.Subjects {
		n.Subjects = append(n.Subjects, notification.Subject{ID: id, VisibleAt: r.VisibleAt[i]})
	}
	return n
}

func saveNotification(ctx context.Context, tx transaction, n *notification.Notification) error {
	times := n.VisibleTimes()
	if n.ID != 0 {
		return tx.SetNotificationSubjects(ctx, sqlc.SetNotificationSubjectsParams{ID: n.ID, Subjects: n.SubjectIDs(), VisibleAt: times})
	}
	return tx.InsertNotification(ctx, sqlc.InsertNotificationParams{
		CreatorID: n.CreatorID, IsLive: n.IsLive, Subjects: n.SubjectIDs(), VisibleAt: times, DueAt: n.DueAt,
	})
}
