package stream

import (
	"context"
	"errors"
	"hash/maphash"
	"sync/atomic"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/member"
)

const retryDelay = 500 * time.Millisecond

var (
	errDeactivated = core.NewError(core.Unauthenticated, "the member is no longer active: log in as an active member")
	errLate        = core.Outage(context.DeadlineExceeded)
)

// heldSection is a stream's copy of a section. At most one read of it is under way.
type heldSection struct {
	section     *following.Section
	index       int // of its field in Config.Sections
	makesEvents bool
	details     []heldDetail

	result     following.Result // it holds no items from when the section is touched until it is read again
	hash       uint64           // of the items; 0 if there are none to send
	sentHash   uint64           // the hash when the last event was sent
	outdatedAt atomic.Int64     // tells the watcher when the items go out of date by time alone, in Unix microseconds; 0: never

	queuedAt time.Time // of the read that is under way, or else zero
	isStale  bool      // it was touched after its last read began
	isLate   bool      // its last read failed or stalled, so no event waits for it
}

// outcome is a read of a section that has ended.
type outcome struct {
	of         *heldSection
	result     following.Result
	hash       uint64
	outdatedAt int64
}

// readTouched reads the parts that were touched. It returns when each is read, has failed or is late. Its error ends the stream.
func (s *Stream) readTouched(ctx context.Context) error {
	touched := parts(s.touched.Swap(0))
	if touched&viewerPart != 0 {
		if err := s.readViewer(ctx); err != nil || ctx.Err() != nil {
			return err
		}
		touched |= s.watcher.followedParts
	}
	for _, held := range s.sections {
		if touched&sectionPart(held.index) != 0 {
			held.result, held.hash, held.isStale = following.Result{Section: held.section, Err: errLate}, 0, true
			held.outdatedAt.Store(0)
		}
	}
	for {
		var wait time.Duration
		for _, held := range s.sections {
			if held.isStale && held.queuedAt.IsZero() {
				s.startRead(ctx, held)
			}
			wait = max(wait, s.timeLeft(held))
		}
		if wait <= 0 && len(s.outcomes) == 0 {
			return nil
		}
		select {
		case ended := <-s.outcomes:
			s.take(ended)
		case <-time.After(wait):
		case <-ctx.Done():
			return nil
		}
	}
}

// readViewer tries through an outage until it has the viewer, or ctx ends. Without the viewer, nothing may be sent.
// A stale mirror ends the stream, so that the client connects again and a proxy can send it elsewhere.
func (s *Stream) readViewer(ctx context.Context) error {
	for {
		var viewer *member.Viewer
		ended := make(chan error, 1)
		s.watcher.viewerQueue.start(ctx, func() (err error) {
			viewer, err = s.watcher.config.Reader.ReadViewer(ctx)
			return err
		}, func(err error) { ended <- err })

		var err error
		select {
		case err = <-ended:
		case <-ctx.Done():
			return nil
		}
		switch {
		case err == nil && viewer == nil:
			return errDeactivated
		case err == nil:
			s.viewer.Store(viewer)
			return nil
		case errors.Is(err, core.ErrStale), !core.Is(err, core.Unavailable):
			return err
		}
		if core.Sleep(ctx, retryDelay) != nil {
			return nil //nolint:nilerr // the end of ctx is no failure
		}
	}
}

func (s *Stream) startRead(ctx context.Context, held *heldSection) {
	held.queuedAt, held.isStale = time.Now(), false
	section, read := held.section, &outcome{of: held}
	s.watcher.sectionQueues[held.index].start(ctx, func() error {
		result, moment := s.reader.ReadToHold(ctx, s.viewer.Load(), section)
		if result.Err != nil {
			return result.Err
		}
		read.result, read.hash = result, hashOf(result.Items)
		if next := moment.Next(); next != nil {
			read.outdatedAt = next.UnixMicro()
		}
		return nil
	}, func(err error) {
		if err != nil {
			*read = outcome{of: held, result: following.Result{Section: section, Err: err}}
		}
		s.outcomes <- read
	})
}

// take keeps what a read has found, and has one that failed tried again later.
func (s *Stream) take(read *outcome) {
	held := read.of
	if err := read.result.Err; err != nil && !held.isLate && core.Public(err).Code == core.Internal { // once for a run of failures
		s.watcher.config.Log.Error("a stream's section failed", "section", read.result.Field, "error", err)
	}
	held.queuedAt, held.isLate = time.Time{}, read.result.Err != nil
	if held.isStale {
		return // it may have been read for a viewer who has changed since
	}
	held.result, held.hash = read.result, read.hash
	held.outdatedAt.Store(read.outdatedAt)
	if read.result.Err != nil {
		s.retryLater(sectionPart(held.index))
	}
}

func (s *Stream) retryLater(failed parts) {
	if s.failed == 0 {
		s.retry.Reset(retryDelay)
	}
	s.failed |= failed
}

// waitLimit is how long an event waits for a read. The first event waits as long as a query does, and later ones half as long.
func (s *Stream) waitLimit() time.Duration {
	if s.hasSent {
		return s.watcher.config.Reader.Deadline / 2
	}
	return s.watcher.config.Reader.Deadline
}

// timeLeft tells how much longer an event waits for a section, so that one change makes one event.
func (s *Stream) timeLeft(held *heldSection) time.Duration {
	if held.queuedAt.IsZero() || held.isLate {
		return 0
	}
	left := s.waitLimit() - s.watcher.sectionQueues[held.index].stalledFor(held.queuedAt)
	held.isLate = left <= 0
	return left
}

var hashSeed = maphash.MakeSeed()

// hashOf hashes the items' exported fields, which are the ones that a client can see.
func hashOf(items any) uint64 {
	var hash maphash.Hash
	hash.SetSeed(hashSeed)
	_ = json.NewEncoder(&hash).Encode(items) // plain values, and a hash takes every write
	return hash.Sum64()
}
