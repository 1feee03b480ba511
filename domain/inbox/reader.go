package inbox

import (
	"cmp"
	"context"
	"fmt"
	"time"
	"unsafe"

	"golang.org/x/sync/singleflight"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// So many of each creator's latest rows are cached. A read adds them to an inbox that their delivery has not reached yet.
const latestRows = 8

// A build may take this long, even if the request that began it cannot wait.
const leastBuildTime = 5 * time.Second

// Creator is what an inbox is checked against.
type Creator struct {
	Checksum Checksum
	Latest   []Published // the rows that were published or corrected last
}

// Published is a row with its item's time of publication, in Unix microseconds. The follows that began by then receive it.
type Published struct {
	Row
	PublishedMicros int64
}

// Outcome says what a read found in the store.
type Outcome string

// The outcomes. For the last three, the inbox is built from the rule.
const (
	WasCurrent  Outcome = "current"
	WasBehind   Outcome = "behind" // it lacked only rows that the cache had
	WasMissing  Outcome = "missing"
	WasOutdated Outcome = "outdated"
	StoreFailed Outcome = "store_failed"
)

// Outcomes lists them all.
var Outcomes = []Outcome{WasCurrent, WasBehind, WasMissing, WasOutdated, StoreFailed}

// Reader returns members' current inboxes.
type Reader struct {
	*Service
	creators *cache.Cache[Creator]
	builds   singleflight.Group
	unsaved  unsaved
}

// NewReader returns a reader that keeps about maxBytes of creators' checksums in memory. Call its Save again and again.
func NewReader(service *Service, tracker *cache.Tracker, maxBytes uint64) *Reader {
	size := func(c Creator) int { return cap(c.Latest) * int(unsafe.Sizeof(Published{})) }
	return &Reader{Service: service, creators: cache.New(tracker, maxBytes, size, "live_room", "content", "photo", "creator_community")}
}

// CacheStats reports on the cache of checksums.
func (r *Reader) CacheStats() cache.Stats { return r.creators.Stats() }

// Current returns an inbox that is at least as new as the viewer. It writes nothing itself, so no write can make it wait or fail.
// If held is not nil, it is the result of an earlier call, which usually spares this one the store.
func (r *Reader) Current(ctx context.Context, viewer *member.Viewer, held *Inbox) (*Inbox, error) {
	wanted, err := r.expect(ctx, viewer.Follows)
	if err != nil {
		return nil, err
	}
	now := viewer.Now.Time
	if inbox := wanted.complete(held); inbox != nil && !r.isVisitDue(inbox, now) {
		return inbox, nil
	}
	unsaved := r.unsaved.get(viewer.ID) // before the store is read, because it may be saved just after that
	stored, err := r.readStored(ctx, viewer.ID)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	found := Decode(stored)
	inbox := wanted.complete(found)
	switch {
	case err != nil:
		return r.build(ctx, viewer, wanted, unsaved, Stored{MemberID: viewer.ID}, StoreFailed)
	case found == nil:
		return r.build(ctx, viewer, wanted, unsaved, stored, WasMissing)
	case inbox == nil:
		return r.build(ctx, viewer, wanted, unsaved, stored, WasOutdated)
	case inbox == found:
		r.Observer.InboxRead(WasCurrent)
	default:
		r.Observer.InboxRead(WasBehind)
	}
	if r.isVisitDue(inbox, now) {
		visited := *inbox
		visited.readAt, inbox = now, &visited
		r.unsaved.put(stored, inbox)
	}
	return inbox, nil
}

// readStored gives the store half of the time that is left, so that the rule can still answer if the store is frozen or locked.
func (r *Reader) readStored(ctx context.Context, memberID int64) (Stored, error) {
	if deadline, ok := ctx.Deadline(); ok {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, time.Until(deadline)/2)
		defer cancel()
	}
	return r.Store.Read(ctx, memberID)
}

// build reads an inbox by the rule, once for all the requests that ask until it is saved.
func (r *Reader) build(ctx context.Context, viewer *member.Viewer, wanted expectation, unsaved *Inbox, old Stored, outcome Outcome) (*Inbox, error) {
	r.Observer.InboxRead(outcome)
	deadline, _ := ctx.Deadline()
	built := r.builds.DoChan(fmt.Sprint(viewer.ID, wanted.checksum), func() (any, error) {
		if inbox := wanted.complete(cmp.Or(r.unsaved.get(viewer.ID), unsaved)); inbox != nil {
			r.unsaved.put(old, inbox) // the store may have taken it and lost it already
			return inbox, nil
		}
		// The other requests go on if this one's client leaves, or its time is nearly up.
		var inbox *Inbox
		err := core.Attempt(context.WithoutCancel(ctx), max(time.Until(deadline), leastBuildTime), func(ctx context.Context) (err error) {
			if inbox, err = r.byRule(ctx, viewer.Follows, viewer.Now.Time, viewer.Now.Time); err == nil {
				r.unsaved.put(old, inbox)
			}
			return err
		})
		return inbox, err
	})
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case result := <-built:
		inbox, _ := result.Val.(*Inbox)
		return inbox, result.Err
	}
}

// isVisitDue reports whether it is time to note again that the member is active. Each note rewrites their inbox, so there are few.
func (r *Reader) isVisitDue(inbox *Inbox, now time.Time) bool {
	every := 12 * time.Hour
	if idle := r.idle(); idle > 0 {
		every = min(every, idle/24)
	}
	return now.Sub(inbox.readAt) > every
}

// expectation is what PostgreSQL says of a member's inbox.
type expectation struct {
	checksum Checksum
	follows  []member.Follow
	creators []Creator // one for each follow
}

func (r *Reader) expect(ctx context.Context, follows []member.Follow) (expectation, error) {
	keyAt := func(i int) cache.Key { return cache.CreatorKey(follows[i].CreatorID) }
	creators, err := r.creators.Get(ctx, len(follows), keyAt, func(ctx context.Context, ids []int64) (map[int64]Creator, error) {
		return r.Rule.Creators(ctx, ids, latestRows)
	})
	checksum := checksumOf(follows)
	for i := range creators {
		checksum = checksum.Plus(creators[i].Checksum)
	}
	return expectation{checksum, follows, creators}, err
}

// complete returns the inbox if it is current, or a copy that the creators' latest rows make so, or else nil. It takes nil.
func (e expectation) complete(inbox *Inbox) *Inbox {
	if inbox == nil || inbox.checksum == e.checksum {
		return inbox
	}
	var lacking []Row
	for i, creator := range e.creators {
		for _, row := range creator.Latest {
			if row.PublishedMicros >= e.follows[i].At.UnixMicro() && inbox.lacks(row.Row) {
				lacking = append(lacking, row.Row)
			}
		}
	}
	if len(lacking) > Size {
		return nil
	}
	if inbox = inbox.with(lacking); inbox.checksum != e.checksum {
		return nil
	}
	return inbox
}
