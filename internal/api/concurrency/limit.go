// Package concurrency limits how much of each kind of work an instance does at once. table.go has every size.
//
// To limit a new kind of work, add a line to table.go, and hold a slot while the work runs.
package concurrency

import (
	"context"
	"fmt"
	"math"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// Limit is a number of slots, and a queue in which callers wait for one in order.
type Limit struct {
	queue        queue
	slots        *semaphore.Weighted
	held, queued atomic.Int64
	errFull      error
}

// queue says how many callers may wait for a slot, and for how long.
type queue struct {
	length  int
	timeout time.Duration
}

var (
	noQueue = queue{}
	// In an unbounded queue any number of callers wait, each until its context ends.
	unbounded = queue{math.MaxInt, math.MaxInt64}
)

// newLimit takes a plural noun for what holds the slots, which a client is told when it gets none.
func newLimit(size int, what string, queue queue) *Limit {
	return &Limit{
		queue: queue, slots: semaphore.NewWeighted(int64(size)),
		errFull: core.NewError(core.Unavailable, fmt.Sprintf("the server is at its limit of %d %s at once; try again shortly", size, what)),
	}
}

// Acquire returns a slot, or an UNAVAILABLE error that names the limit.
func (l *Limit) Acquire(ctx context.Context) (*Slot, error) {
	if !l.slots.TryAcquire(1) && !l.wait(ctx) {
		return nil, l.errFull
	}
	l.held.Add(1)
	return &Slot{limit: l}, nil
}

func (l *Limit) wait(ctx context.Context) bool {
	defer l.queued.Add(-1)
	if l.queued.Add(1) > int64(l.queue.length) {
		return false
	}
	if l.queue.timeout != unbounded.timeout {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, l.queue.timeout)
		defer cancel()
	}
	return l.slots.Acquire(ctx, 1) == nil
}

// Held returns how many slots are in use.
func (l *Limit) Held() int { return int(l.held.Load()) }

// Queued returns how many callers wait.
func (l *Limit) Queued() int { return int(l.queued.Load()) }

// Slot is one of a limit's slots.
type Slot struct {
	limit    *Limit
	released atomic.Bool
}

// Release gives the slot back. It does nothing the second time, or on a nil slot.
func (s *Slot) Release() {
	if s != nil && !s.released.Swap(true) {
		s.limit.slots.Release(1)
		s.limit.held.Add(-1) // last, so that a slot which is reported as free can be had
	}
}

// ByCaller counts anonymous callers apart, so that they cannot take the slots of those with a token.
type ByCaller struct{ withToken, anonymous *Limit }

// For returns the caller's limit.
func (b ByCaller) For(caller core.Caller) *Limit {
	if caller.Kind == core.Anonymous {
		return b.anonymous
	}
	return b.withToken
}
