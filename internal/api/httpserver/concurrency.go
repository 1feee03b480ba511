package httpserver

import (
	"context"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"
)

// concurrencyLimit is a semaphore for which a bounded number of requests may wait a bounded time.
type concurrencyLimit struct {
	size, maxQueued int64
	maxWait         time.Duration
	slots           *semaphore.Weighted
	held, queued    atomic.Int64
}

func newConcurrencyLimit(size int, settings Settings) *concurrencyLimit {
	return &concurrencyLimit{
		size: int64(size), maxQueued: int64(settings.MaxQueued), maxWait: settings.QueueTimeout, slots: semaphore.NewWeighted(int64(size)),
	}
}

// newOpeningLimit is the limit for requests that open a stream. All of an instance's streams may arrive at once, as when
// another has stopped. They can all wait, since one that waits takes less memory than it will when it is open.
func newOpeningLimit(settings Settings) *concurrencyLimit {
	limit := newConcurrencyLimit(max(1, settings.MaxInFlight/4), settings)
	limit.maxQueued, limit.maxWait = int64(settings.MaxConnections), max(settings.QueueTimeout, settings.RequestTimeout)
	return limit
}

const maxBulkyAnswers = 8

// newBulkyLimit is the limit for making the answers of bulky routes. Those that wait for it hold no other slot.
func newBulkyLimit(settings Settings) *concurrencyLimit {
	limit := newConcurrencyLimit(maxBulkyAnswers, settings)
	limit.maxQueued, limit.maxWait = int64(settings.MaxInFlight+settings.MaxQueued), max(settings.QueueTimeout, settings.RequestTimeout)
	return limit
}

// acquire reports whether it got a slot, which release gives back.
func (l *concurrencyLimit) acquire(ctx context.Context) bool {
	if !l.slots.TryAcquire(1) {
		ctx, cancel := context.WithTimeout(ctx, l.maxWait)
		defer cancel()
		defer l.queued.Add(-1)
		if l.queued.Add(1) > l.maxQueued || l.slots.Acquire(ctx, 1) != nil {
			return false
		}
	}
	l.held.Add(1)
	return true
}

func (l *concurrencyLimit) release() {
	l.held.Add(-1)
	l.slots.Release(1)
}
