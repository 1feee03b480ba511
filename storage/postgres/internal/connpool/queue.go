package connpool

import (
	"context"
	"errors"
	"slices"
	"time"
)

// A request that waits for a connection holds one of the server's places for requests. So that work which is stuck
// cannot take those either, only so many requests may go on waiting in a queue that does not move.
const (
	stalledAfter = 500 * time.Millisecond
	maxStalled   = 32
	// maxWait ends the wait of work that has no earlier deadline.
	maxWait = time.Minute
)

var errStalled = errors.New("too many statements already wait behind others that do not end")

// claim is a request for one connection, and then the right to hold it.
type claim struct {
	share   *Share
	caller  caller
	batch   int       // see ForBatch; 0 for any other statement
	takenAt time.Time // only in a paced share

	// Set only if it has to wait.
	granted   chan struct{}
	queuedAt  time.Time
	movedAt   time.Time // when a claim ahead of it was last granted
	isStalled bool
}

// requests returns how many requests wait for the claim.
func (c *claim) requests() int { return max(1, c.batch) }

// acquire returns once the claim is granted, or else says why it was not.
func (l *limiter) acquire(ctx context.Context, c *claim) error {
	if err := l.takeOrQueue(c); err != nil || c.granted == nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, maxWait)
	defer cancel()
	for next := stalledAfter; ; {
		select {
		case <-c.granted:
		case <-ctx.Done():
		case <-time.After(next):
		}
		var err error
		if next, err = l.review(c, ctx.Err()); next == 0 {
			return err
		}
	}
}

// takeOrQueue grants the claim if the rules allow. That passes nobody over: whoever waits is not allowed yet.
func (l *limiter) takeOrQueue(c *claim) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := c.share
	if s.byCaller[c.caller] < l.room(s) {
		l.take(c)
		return nil
	}
	// A claim that is stalled only by its own caller's connections says nothing of another caller's chances.
	if !l.mayStall(c) && slices.ContainsFunc(s.queue, func(ahead *claim) bool {
		return ahead.isStalled && (ahead.caller == c.caller || s.byCaller[ahead.caller] == 0)
	}) {
		s.abandoned++
		return errStalled
	}
	c.granted, c.queuedAt = make(chan struct{}), time.Now()
	c.movedAt = c.queuedAt
	s.queue = append(s.queue, c)
	l.waiting++
	return nil
}

// review returns how much longer a queued claim should wait before the next review, or 0 and how its wait has ended.
func (l *limiter) review(c *claim, ended error) (time.Duration, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	select {
	case <-c.granted:
		return 0, nil
	default:
	}
	switch left := stalledAfter - time.Since(c.movedAt); {
	case ended != nil:
	case left > 0:
		return left, nil
	case c.isStalled || l.mayStall(c):
		l.setStalled(c, true)
		return stalledAfter, nil
	default:
		ended = errStalled
	}
	c.share.abandoned++
	l.dequeue(c.share, slices.Index(c.share.queue, c))
	return 0, ended
}

func (l *limiter) mayStall(c *claim) bool { return l.stalled+c.requests() <= maxStalled }

func (l *limiter) setStalled(c *claim, isStalled bool) {
	if c.isStalled == isStalled {
		return
	}
	if c.isStalled = isStalled; isStalled {
		l.stalled += c.requests()
	} else {
		l.stalled -= c.requests()
	}
}

func (l *limiter) dequeue(s *Share, at int) {
	c := s.queue[at]
	l.setStalled(c, false)
	s.waited += time.Since(c.queuedAt)
	s.queue = slices.Delete(s.queue, at, at+1)
	l.waiting--
}

// grantWaiting grants the claims that the rules allow, oldest first.
func (l *limiter) grantWaiting() {
	for l.waiting > 0 {
		s, at := l.oldestAllowed()
		if s == nil {
			return
		}
		c, now := s.queue[at], time.Now()
		l.dequeue(s, at)
		for _, behind := range s.queue[at:] {
			behind.movedAt = now
		}
		l.take(c)
		s.waits++
		close(c.granted)
	}
}

func (l *limiter) oldestAllowed() (share *Share, place int) {
	for _, s := range l.shares {
		room := l.room(s)
		if room <= 0 {
			continue
		}
		at := slices.IndexFunc(s.queue, func(c *claim) bool { return s.byCaller[c.caller] < room })
		if at >= 0 && (share == nil || s.queue[at].queuedAt.Before(share.queue[place].queuedAt)) {
			share, place = s, at
		}
	}
	return share, place
}
