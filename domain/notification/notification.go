// Package notification tells a team's push sender which followers to notify of a live or of news.
//
// An event is a live that went on air, or an item that became visible. Events are gathered into notifications, by creator
// and cooldown. A notification goes through the creator's followers a chunk at a time, and each chunk becomes requests.
//
// Followers are read with the tab's own statement and pass through the tab's own rules, so nobody is told what they may not see.
//
// A notification's position and its unsent requests are leased rows, so any instance goes on within seconds where a killed one stopped.
// They are not River jobs, because River takes half a minute or more to notice a killed job, and an erasure must find a request's members.
package notification

import (
	"context"
	"log/slog"
	"math"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
)

const (
	// MaxAge is how long after becoming visible something may still be sent.
	MaxAge = time.Hour
	// MaxRecipients is the most members in one request, and so the size of a chunk.
	MaxRecipients = 1000
)

// Topic is what has a cooldown of its own: a creator's lives, or their news.
type Topic struct {
	CreatorID int64
	IsLive    bool
}

// Subject is a live or a news item.
type Subject struct {
	ID        int64
	VisibleAt time.Time
}

func (s Subject) isOld(now time.Time) bool { return now.Sub(s.VisibleAt) > MaxAge }

// Subjects is a list of lives, or of news items.
type Subjects []Subject

// IDs returns the ids of the subjects, in their order.
func (s Subjects) IDs() []int64 { return core.Map(s, func(s Subject) int64 { return s.ID }) }

// VisibleTimes returns when each of the subjects became visible, in their order.
func (s Subjects) VisibleTimes() []time.Time {
	return core.Map(s, func(s Subject) time.Time { return s.VisibleAt })
}

// Notification is one or more subjects that the followers are told of together.
type Notification struct {
	ID int64 // zero until it is stored
	Topic
	Subjects   // the oldest first
	DueAt      time.Time
	IsBegun    bool  // a worker has taken it, so it gains no more subjects
	NextMember int64 // the followers below have their requests
}

func (n *Notification) isAtFirstChunk() bool { return n.NextMember == math.MinInt64 }

// Request is a message whose recipients are fixed. It holds no text, which is read again for each try.
type Request struct {
	ID        string
	SubjectID int64
	Count     int
	MemberIDs []int64 // in order
	Failures  int
}

// Follower is an active member, with their relations to the notification's creator.
type Follower struct {
	Viewer *member.Viewer
	Level  member.NotificationLevel
}

// Store keeps what waits to be sent. Each call is atomic. What is claimed goes to no other caller for the time of the lease.
type Store interface {
	// HasEvents reports whether events are due.
	HasEvents(ctx context.Context, now time.Time) (bool, error)
	// Plan takes some of the events that are due, and stores what plan makes of them.
	// Notifications that were due after since count as recent. It does nothing while another caller plans.
	Plan(ctx context.Context, now, since time.Time, plan func(Pending) Planned) error

	// CountReady counts what Claim and ClaimRequest could return now, up to a limit.
	CountReady(ctx context.Context, now time.Time, atMost int) (int, error)
	// Claim returns a notification that is due and can go on, or nil.
	Claim(ctx context.Context, now time.Time, lease time.Duration) (*Notification, error)
	// PutBack leaves a notification that has no requests yet with the kept items, and makes the others events again.
	// It reports false, and does nothing, if another caller has taken the notification further.
	PutBack(ctx context.Context, n *Notification, kept, notVisible Subjects) (bool, error)
	// NextFollowers returns the next chunk, and where the one after it begins, if there is one.
	NextFollowers(ctx context.Context, n *Notification) (_ []Follower, next *int64, _ error)
	// Advance moves the notification on to next, and stores a chunk's requests, of which it claims the first.
	// It reports false, and does nothing, if another caller has done so or a live has restarted.
	Advance(ctx context.Context, n *Notification, next *int64, requests []*Request, lease time.Duration) (bool, error)
	// Suspend sets a notification and its requests aside until one of its lives restarts.
	// It reports false, and does nothing, if it is suspended already or a live has restarted since it was read.
	Suspend(ctx context.Context, n *Notification) (bool, error)

	// ClaimRequest returns a request whose time has come, or nil.
	ClaimRequest(ctx context.Context, lease time.Duration) (*Request, *Notification, error)
	// Followers returns those of the members who follow the notification's creator.
	Followers(ctx context.Context, n *Notification, memberIDs []int64) ([]Follower, error)
	// Narrow takes all but these members out of a request.
	Narrow(ctx context.Context, requestID string, memberIDs []int64) error
	// Postpone frees the request after a time. Unless that is zero, it counts a failure.
	Postpone(ctx context.Context, requestID string, by time.Duration) error
	// Finish removes a request.
	Finish(ctx context.Context, requestID string) error

	// Account returns a member's row, or nil.
	Account(ctx context.Context, id int64) (*member.Account, error)
	// Sources returns those of the news items whose source is active.
	Sources(ctx context.Context, itemIDs []int64) ([]news.Source, error)
	// Lives returns the lives that exist among the ids.
	Lives(ctx context.Context, ids []int64) (map[int64]*creator.LiveRoom, error)
}

// Notifier plans and sends notifications. Any number of them can share a store.
type Notifier struct {
	Store    Store
	Sender   Sender
	News     news.Audience
	Clock    core.Clock
	Language core.Language
	Cooldown time.Duration
	Timeout  time.Duration // of one try
	Observer Observer
	Log      *slog.Logger
	// Available returns why nothing may be sent at present, because a recipient could be told what they may not see, or nil.
	Available func() error
}
