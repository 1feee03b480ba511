package following

import (
	"cmp"
	"context"
	"encoding/json"
	"hash/maphash"
	"slices"
	"sync/atomic"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
)

const retryDelay = 500 * time.Millisecond

var errDeactivated = core.NewError(core.Unauthenticated, "the member is no longer active")

// Change is an event: the sections that differ from the event before, and the tab as it is now.
type Change struct {
	Sections []Section
	Tab      Tab
}

// Stream follows one member's tab. It rereads the tab whenever it may have changed, and sends it only if
// it has. So the tab's own rules decide what is sent, and a change that the member may not see sends nothing.
type Stream struct {
	watcher  *Watcher
	memberID int64
	stale    chan struct{}         // holds one signal however many wake-ups there were
	basis    atomic.Pointer[basis] // nil while the tab is being read
}

// basis is what, besides the member's own rows, the last tab depended on.
type basis struct {
	creators []int64 // by id
	moment   *core.Moment
}

// digests tell sections apart without keeping them. Zero is a section that the client lacks.
type digests [len(Sections)]uint64

// Run sends changes until ctx ends, which returns nil, or until the member is deactivated. It closes the stream.
// The first change names every section. A client that stalls holds up nobody else, and is the transport's to drop.
func (s *Stream) Run(ctx context.Context, open func(context.Context) (Tab, error), changes chan<- *Change) error {
	defer s.watcher.close(s)
	retry := time.AfterFunc(retryDelay, s.wake) // one timer, so that retries cannot multiply
	defer retry.Stop()
	var (
		sent    *digests
		pending *Change
		offered digests
	)
	for {
		out := changes
		if pending == nil {
			out = nil
		}
		select {
		case <-ctx.Done():
			return nil
		case out <- pending:
			pending, sent = nil, new(offered)
		case <-s.stale: // an event that the client has not taken yet is replaced, never delivered late
			retry.Stop()
			tab, contents, err := s.read(ctx, open)
			if pending = nil; core.Is(err, core.Unauthenticated) {
				return err
			}
			if err != nil || cmp.Or(contents.Errors[:]...) != nil {
				retry.Reset(retryDelay)
			}
			if contents == nil {
				continue
			}
			offered = contents.digests()
			if sections := offered.changedSince(sent); sections != nil {
				pending = &Change{Sections: sections, Tab: tab}
			}
		}
	}
}

// read waits for its turn and reads the whole tab. It may return contents together with an error.
func (s *Stream) read(ctx context.Context, open func(context.Context) (Tab, error)) (Tab, *Contents, error) {
	select {
	case s.watcher.reading <- struct{}{}:
		defer func() { <-s.watcher.reading }()
	case <-ctx.Done():
		return nil, nil, ctx.Err()
	}
	s.basis.Store(nil)
	select {
	case <-s.stale: // what woke it while it waited is about to be read
	default:
	}

	tab, err := open(ctx)
	if err != nil {
		return nil, nil, err
	}
	viewer := tab.Viewer()
	if viewer == nil {
		return nil, nil, errDeactivated
	}
	contents := ReadAll(ctx, tab)
	ctx, cancel := context.WithTimeout(ctx, pollTimeout)
	defer cancel()
	err = s.watcher.inbox.ExpectNext(ctx, viewer.ID, viewer.Now)
	s.basis.Store(&basis{
		creators: core.Map(viewer.Follows, func(f member.Follow) int64 { return f.CreatorID }),
		moment:   viewer.Now,
	})
	return tab, contents, err
}

func (s *Stream) wake() {
	select {
	case s.stale <- struct{}{}:
	default:
	}
}

// dependsOn reports whether the time, or a change to the creators (sorted), may have changed the tab.
func (s *Stream) dependsOn(creators []int64, now time.Time) bool {
	b := s.basis.Load()
	if b == nil {
		return len(creators) > 0 // whom the member follows is not known yet
	}
	few, many := creators, b.creators
	if len(few) > len(many) {
		few, many = many, few
	}
	return b.moment.Outdated(now) || slices.ContainsFunc(few, func(id int64) bool {
		_, found := slices.BinarySearch(many, id)
		return found
	})
}

var digestSeed = maphash.MakeSeed()

func (c *Contents) digests() digests {
	d := digests{digest(c.Creators), digest(c.OnAir), digest(c.Chats), digest(c.Schedules), digest(c.News)}
	for i, err := range c.Errors {
		if err != nil {
			d[i] = 0
		}
	}
	return d
}

// digest hashes the exported fields, which are the ones that a client can see.
func digest[T any](items []T) uint64 {
	var hash maphash.Hash
	hash.SetSeed(digestSeed)
	_ = json.NewEncoder(&hash).Encode(items) // plain values, and a hash takes every write
	return hash.Sum64() | 1
}

// changedSince names the sections worth an event. A failure alone is not: the client keeps what it has.
func (d digests) changedSince(sent *digests) (sections []Section) {
	for i, section := range Sections {
		if sent == nil || d[i] != 0 && d[i] != sent[i] {
			sections = append(sections, section)
		}
	}
	return sections
}
