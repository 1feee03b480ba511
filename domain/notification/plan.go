package notification

import (
	"context"
	"slices"
	"time"

	"github.com/homefeed-bff/homefeed/domain/creator"
)

// maxSubjects bounds the work for each follower. A longer burst loses its oldest items.
const maxSubjects = 100

// Event is a live that went on air, or an item that became visible.
type Event struct {
	Topic
	Subject
}

// Pending is what planning goes by.
type Pending struct {
	Events []Event                     // the oldest of a topic first
	Recent map[Topic][]*Notification   // in the order in which they are due
	Lives  map[int64]*creator.LiveRoom // those of the events and of the recent notifications
}

// Plan gathers the events that are due into notifications.
func (n *Notifier) Plan(ctx context.Context) error {
	now := n.Clock.Now()
	return n.Store.Plan(ctx, now, now.Add(-n.Cooldown), func(pending Pending) (changed []*Notification) {
		for _, event := range pending.Events {
			if into := pending.place(event, now, n.Cooldown); into != nil && !slices.Contains(changed, into) {
				changed = append(changed, into)
			}
		}
		return changed
	})
}

// notificationFor is the rule for bursts: a topic's first event goes at once, and further ones together when its cooldown ends.
func (p Pending) notificationFor(topic Topic, now time.Time, cooldown time.Duration) *Notification {
	next := &Notification{Topic: topic, DueAt: now}
	if recent := p.Recent[topic]; len(recent) > 0 {
		last := recent[len(recent)-1]
		if last.DueAt.After(now) && !last.IsBegun {
			return last
		}
		next.DueAt = last.DueAt.Add(cooldown)
	}
	p.Recent[topic] = append(p.Recent[topic], next)
	return next
}

// place puts an event into a notification, and returns that. It returns nil for an event that notifies nobody.
func (p Pending) place(event Event, now time.Time, cooldown time.Duration) *Notification {
	if event.isOld(now) {
		return nil
	}
	if event.IsLive {
		live := p.Lives[event.ID]
		if live == nil || !live.IsOnAir() {
			return nil
		}
		// A restart takes the earlier live's place, and so reaches only the followers whom that has not.
		if n, at := p.restartedBy(live, now); n != nil {
			n.Subjects[at] = event.Subject
			return n
		}
	}
	n := p.notificationFor(event.Topic, now, cooldown)
	n.add(event.Subject)
	return n
}

// restartedBy finds the subject, announced within the cooldown, that a live restarts. That is the live itself, or else
// one that it replaces: a live that was deleted, or that had the same audience and is off air.
func (p Pending) restartedBy(live *creator.LiveRoom, now time.Time) (_ *Notification, at int) {
	isSame := func(s Subject) bool { return s.ID == live.ID }
	isReplaced := func(s Subject) bool {
		earlier := p.Lives[s.ID]
		return earlier == nil || !earlier.IsOnAir() && earlier.HasAudienceOf(live)
	}
	for _, matches := range []func(Subject) bool{isSame, isReplaced} {
		for _, n := range p.Recent[Topic{CreatorID: live.CreatorID, IsLive: true}] {
			if at := slices.IndexFunc(n.Subjects, matches); at >= 0 && !n.DueAt.After(now) {
				return n, at
			}
		}
	}
	return nil, 0
}

func (n *Notification) add(subject Subject) {
	subjects := append(slices.DeleteFunc(n.Subjects, func(s Subject) bool { return s.ID == subject.ID }), subject)
	slices.SortStableFunc(subjects, func(a, b Subject) int { return a.VisibleAt.Compare(b.VisibleAt) })
	n.Subjects = subjects[max(0, len(subjects)-maxSubjects):]
}
