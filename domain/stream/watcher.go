package stream

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/publicdata"
)

const (
	pollInterval = 200 * time.Millisecond // also how much of a burst becomes one event
	pollTimeout  = 2 * time.Second
	// The poll that streams wait for before they send is made once no stream has asked for it for this long.
	confirmDelay = 5 * time.Millisecond
)

// Entry is a change, as the change log has it.
type Entry struct {
	following.Cause
	Subject int64
}

// Activity is what happened since a position.
type Activity struct {
	Until      cache.Position
	Everything bool // the log cannot tell, or has too much to list
	Entries    []Entry
}

// ActivityLog reads the change log.
type ActivityLog interface {
	// ActivitySince reads, from one snapshot, what streams need since one position and what the cache needs since another.
	// It reads no table but the log's.
	ActivitySince(ctx context.Context, streams, cached cache.Position) (Activity, cache.Changes, error)
	// MembersWithChangedChats returns those of the members whose chats the changes can touch, and perhaps others.
	MembersWithChangedChats(ctx context.Context, memberIDs []int64, changes ChatChanges) ([]int64, error)
}

// Config is what a Watcher is built from.
type Config struct {
	Changes  ActivityLog
	Reader   *following.Reader
	Sections []*following.Section // those that a stream may hold
	Log      *slog.Logger

	PublicData *publicdata.Service

	StreamsPerMember int
	Concurrency      int // reads of each section at one time, so that connections are left for queries
}

// Watcher polls the change log, and tells each stream which of its parts a change can have touched.
// One statement serves them all, so an idle stream costs the database nothing.
type Watcher struct {
	config        Config
	streams       *registry
	chats         *chatFinder
	followedParts parts // the sections that are read again whenever the viewer is
	// Each part has a queue of its own, so one that is stuck holds up no other.
	viewerQueue     *queue
	sectionQueues   []*queue
	publicDataQueue *queue

	position  cache.Position
	confirmed chan struct{} // closed when the poll that is under way, or being tried again, succeeds

	mu       sync.Mutex
	nextPoll chan struct{} // becomes confirmed when a poll begins
	sooner   *time.Timer
}

// NewWatcher returns a watcher. Its streams stay silent after their first event unless Run is running.
func NewWatcher(config Config) *Watcher {
	streams := &registry{byMember: map[int64][]*Stream{}}
	chatParts := partsTouchedBy(config.Sections, following.Cause{Topic: following.RoomTopic})
	return &Watcher{
		config:        config,
		streams:       streams,
		chats:         &chatFinder{log: config.Changes, streams: streams, chatParts: chatParts, sooner: time.NewTimer(0)},
		followedParts: partsWhere(config.Sections, func(s *following.Section) bool { return !s.IgnoresFollows }),
		viewerQueue:   newQueue(config.Concurrency),
		sectionQueues: core.Map(config.Sections, func(*following.Section) *queue { return newQueue(config.Concurrency) }),
		nextPoll:      make(chan struct{}),
		sooner:        time.NewTimer(0),

		publicDataQueue: newQueue(config.Concurrency),
	}
}

// Open registers a stream for a member. The caller must Run it.
func (w *Watcher) Open(memberID int64, selected Selection) (*Stream, error) {
	sections, err := selected.hold(w.config.Sections)
	if err != nil {
		return nil, err
	}
	stream := &Stream{
		watcher: w, memberID: memberID, woken: make(chan struct{}, 1), holds: viewerPart, reader: w.config.Reader.Holding(),
		sections: sections, outcomes: make(chan *outcome, len(sections)),
	}
	for _, held := range sections {
		stream.holds |= sectionPart(held.index)
	}
	stream.holds |= publicDataPart
	stream.touch(allParts)
	return stream, w.streams.add(stream, w.config.StreamsPerMember)
}

// Run polls until ctx ends. It keeps its position through an outage, and so catches the streams up afterwards.
func (w *Watcher) Run(ctx context.Context) error {
	var finding sync.WaitGroup
	defer finding.Wait()
	finding.Go(func() { w.chats.run(ctx, w.config.Log) })
	core.Poll{
		Interval: pollInterval, Timeout: pollTimeout, Sooner: w.sooner.C,
		Log: w.config.Log, Warning: "streams are paused: the change log cannot be read",
	}.Run(ctx, w.poll)
	return nil
}

// confirm returns a channel that is closed when a poll that began after this call has touched the streams.
func (w *Watcher) confirm() <-chan struct{} {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.sooner.Reset(confirmDelay)
	return w.nextPoll
}

func (w *Watcher) poll(ctx context.Context) error {
	if w.streams.isEmpty() {
		return nil
	}
	members := w.config.Reader.Members
	if errors.Is(members.Available(), core.ErrStale) {
		w.streams.each(func(s *Stream) { s.touch(viewerPart) }) // reading the member fails, which ends the stream
	}
	if w.confirmed == nil {
		w.mu.Lock()
		w.confirmed, w.nextPoll = w.nextPoll, make(chan struct{})
		w.sooner.Stop()
		w.mu.Unlock()
	}
	var activity Activity
	// The cache is caught up first, because a touched stream reads from it.
	err := members.Tracker.CatchUp(func(cached cache.Position) (changes cache.Changes, err error) {
		activity, changes, err = w.config.Changes.ActivitySince(ctx, w.position, cached)
		return changes, err
	})
	if err != nil {
		return err
	}
	w.touchStreams(activity)
	close(w.confirmed)
	w.position, w.confirmed = activity.Until, nil
	return nil
}

func (w *Watcher) touchStreams(activity Activity) {
	ofCreators, ofMembers := map[int64]parts{}, map[int64]parts{}
	for _, entry := range activity.Entries {
		touched := partsTouchedBy(w.config.Sections, entry.Cause)
		switch entry.Topic {
		case following.CreatorTopic:
			ofCreators[entry.Subject] |= touched
		case following.MemberTopic, following.ProfileTopic:
			ofMembers[entry.Subject] |= touched
		case following.RoomTopic, following.MessageTopic, following.CharacterTopic: // the chat finder finds whom these concern
		case following.PublicDataTopic: // see touchPublicData
		}
	}
	now := w.config.Reader.Clock.Now()
	w.streams.each(func(s *Stream) {
		if activity.Everything {
			s.touch(allParts)
		} else {
			s.touch(ofMembers[s.memberID] | s.touchedByCreators(ofCreators) | s.touchedByTime(now))
		}
	})
	w.touchPublicData(activity.Entries)
	w.chats.add(activity.Entries)
}
