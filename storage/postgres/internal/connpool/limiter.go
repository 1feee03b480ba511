package connpool

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// maxWait ends the wait of work that has no earlier deadline.
const maxWait = time.Minute

// caller is a member or a service. The zero value is nobody in particular, and has no limit of its own.
type caller struct {
	kind     core.CallerKind
	memberID int64
	service  string
}

func callerOf(ctx context.Context) caller {
	c := core.CallerFrom(ctx)
	return caller{c.Kind, c.MemberID, c.ServiceName}
}

// claim is a request for one connection, and then the right to hold it.
type claim struct {
	share   *Share
	caller  caller
	number  uint64        // its place among all that wait
	granted chan struct{} // made only if it has to wait
}

// limiter decides who may take a connection. Up to half of the pool is reserved, one connection for each kind with
// a reservation, and the rest is common. Three rules bound what work can hold when it is stuck:
//
//   - A kind holds at most a quarter of the pool, or half if it is essential.
//   - A kind takes a common connection only while it holds fewer of them than are free. So each further kind that
//     gets stuck takes half of what is left.
//   - Likewise, a caller takes a connection only while it holds fewer in that share than the share can still take.
type limiter struct {
	size   int
	shares []*Share

	mu           sync.Mutex
	freeCommon   int
	freeReserved int
	forSections  int // how many more of the reserved connections may go to kinds that are not essential
	waiting      int
	arrivals     uint64
}

func newLimiter(size int, shares []*Share) *limiter {
	reserved := 0
	for _, s := range shares {
		if s.kind.Priority != Ordinary {
			reserved++
		}
	}
	reserved = min(reserved, (size+1)/2, size-1)
	return &limiter{size: size, shares: shares, freeCommon: size - reserved, freeReserved: reserved, forSections: max(1, reserved-1)}
}

func (l *limiter) limit(s *Share) int {
	if s.kind.Priority == Essential {
		return max(1, l.size/2)
	}
	return max(1, l.size/4)
}

func (l *limiter) mayTakeReserved(s *Share) bool {
	return !s.hasReserved && l.freeReserved > 0 && (s.kind.Priority == Essential || s.kind.Priority == Reserved && l.forSections > 0)
}

// room is how many more connections the share could take, if no other took any.
func (l *limiter) room(s *Share) int {
	common := s.held
	if s.hasReserved {
		common--
	}
	room := max(0, l.freeCommon-common+1) / 2
	if l.mayTakeReserved(s) {
		room++
	}
	return min(room, l.limit(s)-s.held)
}

func (l *limiter) take(c *claim) {
	s := c.share
	if s.held++; c.caller != (caller{}) {
		s.byCaller[c.caller]++
	}
	if l.mayTakeReserved(s) {
		l.setReserved(s, true)
	} else {
		l.freeCommon--
	}
}

func (l *limiter) setReserved(s *Share, isHeld bool) {
	change := 1
	if s.hasReserved = isHeld; isHeld {
		change = -1
	}
	if l.freeReserved += change; s.kind.Priority != Essential {
		l.forSections += change
	}
}

// takeOrQueue grants the claim if the rules allow. That passes nobody over: whoever waits is not allowed yet.
func (l *limiter) takeOrQueue(c *claim) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := c.share
	if s.byCaller[c.caller] < l.room(s) {
		l.take(c)
		return true
	}
	l.arrivals++
	l.waiting++
	c.number, c.granted = l.arrivals, make(chan struct{})
	s.queue = append(s.queue, c)
	return false
}

// wait reports whether a queued claim was granted before ctx ended.
func (l *limiter) wait(ctx context.Context, c *claim) bool {
	began := time.Now()
	select {
	case <-c.granted:
	case <-ctx.Done():
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	s := c.share
	s.waited += time.Since(began)
	select {
	case <-c.granted:
		s.waits++
		return true
	default:
		s.abandoned++
		l.dequeue(c)
		return false
	}
}

func (l *limiter) dequeue(c *claim) {
	at := slices.Index(c.share.queue, c)
	c.share.queue = slices.Delete(c.share.queue, at, at+1)
	l.waiting--
}

// release ends a granted claim, and grants those that the rules then allow, oldest first.
func (l *limiter) release(c *claim) {
	l.mu.Lock()
	defer l.mu.Unlock()
	s := c.share
	if s.byCaller[c.caller] > 1 {
		s.byCaller[c.caller]--
	} else {
		delete(s.byCaller, c.caller)
	}
	if s.held--; s.held == 0 && s.hasReserved { // the reserved connection goes back last
		l.setReserved(s, false)
	} else {
		l.freeCommon++
	}
	for l.waiting > 0 {
		next := l.oldestAllowed()
		if next == nil {
			return
		}
		l.dequeue(next)
		l.take(next)
		close(next.granted)
	}
}

func (l *limiter) oldestAllowed() (oldest *claim) {
	for _, s := range l.shares {
		room := l.room(s)
		if room <= 0 {
			continue
		}
		at := slices.IndexFunc(s.queue, func(c *claim) bool { return s.byCaller[c.caller] < room })
		if at >= 0 && (oldest == nil || s.queue[at].number < oldest.number) {
			oldest = s.queue[at]
		}
	}
	return oldest
}
