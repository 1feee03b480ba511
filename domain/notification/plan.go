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
			if event.isOld(now) || event.IsLive && !pending.isNewLive(event, now) {
				continue
			}
			into := pending.notificationFor(event.Topic, now, n.Cooldown)
			into.add(event.Subject)
			if !slices.Contains(changed, into) {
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

// isNewLive reports whether a live is on air, and is no restart of one that was announced within the cooldown.
// An ended live stays ended, so a restart may also be another row that takes its place for the same audience.
func (p Pending) isNewLive(event Event, now time.Time) bool {
	live := p.Lives[event.ID]
	if live == nil || !live.IsOnAir() {
		return false
	}
	isRestarted := func(s Subject) bool {
		earlier := p.Lives[s.ID]
		return earlier == nil || earlier == live || !earlier.IsOnAir() && earlier.HasAudienceOf(live)
	}
	return !slices.ContainsFunc(p.Recent[event.Topic], func(n *Notification) bool {
		return !n.DueAt.After(now) && slices.ContainsFunc(n.Subjects, isRestarted)
	})
}

func (n *Notification) add(subject Subject) {
	subjects := append(slices.DeleteFunc(n.Subjects, func(s Subject) bool { return s.ID == subject.ID }), subject)
	slices.SortStableFunc(subjects, func(a, b Subject) int { return a.VisibleAt.Compare(b.VisibleAt) })
	n.Subjects = subjects[max(0, len(subjects)-maxSubjects):]
}
