// Package cache keeps creators' rows in the process without ever serving a stale one.
//
// The statement that reads a member also reports which creators changed since this instance last asked.
// The Tracker applies that before the request reads anything else, so whatever a Cache then returns is at least
// as new as the member's own rows.
//
// Triggers append each write to bff.change_log. A position in that log is a PostgreSQL snapshot, and the changes since then are
// the entries that the snapshot could not see. That catches transactions which commit out of order, as a timestamp or a serial
// number would not. Loads that are under way are invalidated too.
//
// When the log cannot list what changed, every cache is dropped. That follows a TRUNCATE, a very large write, a restart,
// failover or restore of the database, or a pause that is longer than the log is kept.
package cache

import (
	"slices"
	"sync/atomic"
)

// Position marks how far the change log has been read. Only the store interprets it.
// The zero value has seen nothing.
type Position struct {
	Epoch    int64 // differs after the database restarts, fails over or is restored
	Snapshot string
}

// Changes is what happened to creators between two positions.
type Changes struct {
	Until      Position
	Everything bool // the log cannot tell, or has too much to list
	Creators   []Change
	PublicData PublicDataChanges
}

// Change says that a creator's rows in a table have changed.
type Change struct {
	CreatorID int64
	Table     string // without its schema; empty if it may be any
}

// Creators share this many slots, which bounds memory. Sharing one only costs a needless reload.
const slots = 1 << 16

// changeTimes says when each creator last changed in a way that matters to one cache.
type changeTimes struct {
	ignoredTables []string
	changed       [slots]atomic.Uint64
}

func (c *changeTimes) of(creatorID int64) *atomic.Uint64 { return &c.changed[creatorID&(slots-1)] }

// Tracker tells its caches when each creator last changed, on a counter of its own.
type Tracker struct {
	seen       atomic.Pointer[Position]
	counter    atomic.Uint64
	everything atomic.Uint64
	caches     []*changeTimes
	publicData changeTimes
}

// NewTracker returns a tracker that has seen nothing.
func NewTracker() *Tracker {
	t := &Tracker{}
	t.seen.Store(&Position{})
	return t
}

// CatchUp asks read for the changes since the last call, and invalidates what they touch.
func (t *Tracker) CatchUp(read func(since Position) (Changes, error)) error {
	since := t.seen.Load()
	changes, err := read(*since)
	if err != nil {
		return err
	}
	if changes.Everything {
		t.invalidate(&t.everything)
	}
	for _, change := range changes.Creators {
		for _, times := range t.caches {
			if !slices.Contains(times.ignoredTables, change.Table) {
				t.invalidate(times.of(change.CreatorID))
			}
		}
	}
	t.invalidatePublicData(changes.PublicData)
	if changes.Until != *since {
		// Losing this race is fine: the winner's position is valid too, and what lies between is reported again.
		t.seen.CompareAndSwap(since, &changes.Until)
	}
	return nil
}

func (t *Tracker) invalidate(changedAt *atomic.Uint64) {
	now := t.counter.Add(1)
	for old := changedAt.Load(); old < now && !changedAt.CompareAndSwap(old, now); {
		old = changedAt.Load()
	}
}
