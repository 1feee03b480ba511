// Package stream keeps members' tabs up to date for subscriptions. One Watcher polls the change log for all of an
// instance's streams, and each Stream reads again only what a change can have touched.
//
// A stream holds the viewer, their inbox and the sections. It reads a touched section as a query does, so no rule is written twice.
// A new or edited item costs one load for the instance, and no statement for each stream. An event is rendered from what the stream
// holds: only whole texts, a creator's lists and notificationLevel are read for it.
package stream

import (
	"context"
	"slices"
	"sync/atomic"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// Change is an event: the sections that differ from the event before, and the tab as it is now.
type Change struct {
	Sections []following.SectionName
	Tab      *following.Tab
}

// Stream follows one member's tab. It holds the viewer and the sections, reads again those that a change touched,
// and sends the tab only if a section differs. So the tab's own rules decide what is sent, and a change that
// the member may not see sends nothing.
type Stream struct {
	watcher  *Watcher
	memberID int64
	holds    parts // no other part wakes it

	// These are shared with the watcher and the reads.
	touched  atomic.Uint64 // parts
	woken    chan struct{} // it holds one signal, however many touches there were
	viewer   atomic.Pointer[member.Viewer]
	outcomes chan *outcome // it has room for a read of each section, so no worker waits

	reader   *following.Reader // it holds the inbox
	sections []*heldSection    // in the order of Config.Sections
	failed   parts             // to be tried again when retry fires
	retry    *time.Timer
	hasSent  bool

	publicData heldPublicData
}

// Run sends changes until ctx ends, which returns nil, or until the member is deactivated or the mirror is stale. It closes the stream.
// The first change names every section that makes events. A client that stalls delays nobody else; the transport drops it.
func (s *Stream) Run(ctx context.Context, changes chan<- *Change) error {
	defer s.watcher.streams.remove(s)
	s.retry = time.NewTimer(retryDelay)
	s.retry.Stop()
	var waitedFor parts
	for ctx.Err() == nil {
		if err := s.readTouched(ctx); err != nil || ctx.Err() != nil { // sections may be unread if ctx has ended
			return err
		}
		s.readPublicData(ctx)
		change := s.change()
		if change == nil {
			waitedFor = 0
		} else if touched := s.confirm(ctx); touched&^waitedFor != 0 {
			// A part that was touched meanwhile is read first. A section can put an event off only once,
			// or a busy chat would silence the stream. The viewer always does.
			waitedFor |= touched &^ viewerPart
			continue
		}
		if s.offer(ctx, changes, change) {
			s.markSent()
			waitedFor = 0
		}
	}
	return nil
}

// change returns the event that is due, or nil. A failure alone needs none: the client keeps what it has.
func (s *Stream) change() *Change {
	results := core.Map(s.sections, func(held *heldSection) following.Result { return held.result })
	change := &Change{Tab: following.TabOf(s.viewer.Load(), results)}
	change.Tab.HeldPublicData = s.publicData.values
	for _, held := range s.sections {
		if held.makesEvents && (held.compareDetails(change.Tab) || !s.hasSent || held.hash != 0 && held.hash != held.sentHash) {
			change.Sections = append(change.Sections, held.section.Name)
		}
	}
	if change.Sections == nil {
		return nil
	}
	change.Sections = slices.Compact(change.Sections) // an optional section shares its name
	return change
}

func (s *Stream) markSent() {
	s.hasSent = true
	for _, held := range s.sections {
		held.sentHash = held.hash
		for i := range held.details {
			held.details[i].sentHash = held.details[i].hash
		}
	}
}

// confirm returns the parts that were touched while the sections were being read.
//
// A section can be newer than the viewer that it was read for: the member blocks a creator, the creator starts a live,
// and the stream reads the lives before a poll has reported the block. So it waits for a poll that begins after the
// reads, which reports all that they can have seen. The first event has a fresh viewer, and is sent as a query's answer is.
func (s *Stream) confirm(ctx context.Context) parts {
	if s.hasSent {
		select {
		case <-s.watcher.confirm():
		case <-ctx.Done():
		}
	}
	if ctx.Err() != nil {
		return allParts
	}
	return parts(s.touched.Load())
}

// offer waits until the client takes the change, if there is one, or until there is more to do.
// So an event that the client has not taken yet is replaced, and never delivered late.
func (s *Stream) offer(ctx context.Context, changes chan<- *Change, change *Change) (taken bool) {
	if change == nil {
		changes = nil
	}
	select {
	case changes <- change: // a client that is ready comes first
		return true
	default:
	}
	select {
	case changes <- change:
		return true
	case <-s.retry.C:
		s.touch(s.failed)
		s.failed = 0
	case <-s.woken:
	case ended := <-s.outcomes:
		s.take(ended)
	case <-ctx.Done():
	}
	return false
}

// touch has the stream read some of its parts again. Any goroutine may call it.
func (s *Stream) touch(touched parts) {
	if touched &= s.holds; touched == 0 {
		return
	}
	s.touched.Or(uint64(touched))
	select {
	case s.woken <- struct{}{}:
	default:
	}
}
