package fresh

import (
	"context"
	"math"
	"sync/atomic"

	"github.com/maypok86/otter/v2"
)

// What an entry costs besides its value.
const entryOverhead = 160

// Key names a cached value and the creator whose changes void it.
type Key struct{ ID, CreatorID int64 }

// Cache holds values of one kind, within a size bound.
type Cache[V any] struct {
	tracker      *Tracker
	entries      *otter.Cache[int64, entry[V]]
	hits, misses atomic.Uint64
}

type entry[V any] struct {
	value V
	began uint64 // the tracker's count before the value was read, so a change also voids a load in flight
}

// NewCache returns a cache of about maxBytes, given the size of a value.
func NewCache[V any](tracker *Tracker, maxBytes uint64, size func(V) int) *Cache[V] {
	return &Cache[V]{tracker: tracker, entries: otter.Must(&otter.Options[int64, entry[V]]{
		MaximumWeight: max(maxBytes, 1),
		Weigher: func(_ int64, e entry[V]) uint32 {
			return uint32(min(entryOverhead+size(e.value), math.MaxInt32)) //nolint:gosec // sizes are positive
		},
	})}
}

// Get returns the value of each key, in order, and loads the missing ones in one call.
// An id that load leaves out has the zero value, which is cached too. Values are shared: do not change them.
func (c *Cache[V]) Get(ctx context.Context, keys []Key, load func(ctx context.Context, ids []int64) (map[int64]V, error)) ([]V, error) {
	values := make([]V, len(keys))
	var (
		missingIDs []int64
		missingAt  []int
	)
	for i, key := range keys {
		if e, ok := c.entries.GetIfPresent(key.ID); ok && c.tracker.unchangedSince(e.began, key.CreatorID) {
			values[i] = e.value
		} else {
			missingIDs, missingAt = append(missingIDs, key.ID), append(missingAt, i)
		}
	}
	c.hits.Add(uint64(len(keys) - len(missingIDs))) //nolint:gosec // never negative
	if missingIDs == nil {
		return values, nil
	}
	c.misses.Add(uint64(len(missingIDs)))

	began := c.tracker.counter.Load()
	loaded, err := load(ctx, missingIDs)
	if err != nil {
		return nil, err
	}
	for i, id := range missingIDs {
		values[missingAt[i]] = loaded[id]
		c.entries.Set(id, entry[V]{value: loaded[id], began: began})
	}
	return values, nil
}

// Stats is a cache's size and its use since the start.
type Stats struct{ Hits, Misses, Bytes uint64 }

// Stats returns the current figures.
func (c *Cache[V]) Stats() Stats {
	return Stats{Hits: c.hits.Load(), Misses: c.misses.Load(), Bytes: c.entries.WeightedSize()}
}
