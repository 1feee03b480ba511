package connpool

import (
	"context"
	"sync"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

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

// limiter decides who may take a connection. Up to half of the pool is reserved, one connection for each kind with
// a reservation, and the rest is common. Three rules bound what work can hold when it is stuck:
//
//   - A kind holds at most a quarter of the pool, half if it is essential, or a sixteenth if it is heavy or paced.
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
	stalled      int // requests, not claims
}

func newLimiter(size int, shares []*Share) *limiter {
	reserved := 0
	for _, s := range shares {
		if s.kind.Priority >= Reserved {
			reserved++
		}
	}
	reserved = min(reserved, (size+1)/2, size-1)
	return &limiter{size: size, shares: shares, freeCommon: size - reserved, freeReserved: reserved, forSections: max(1, reserved-1)}
}

func (l *limiter) limit(s *Share) int {
	switch s.kind.Priority {
	case Essential:
		return max(1, l.size/2)
	case Heavy, Paced:
		return max(1, l.size/16)
	default:
		return max(1, l.size/4)
	}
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
	if s.kind.Priority == Paced {
		c.takenAt = time.Now()
	}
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

// A paced kind rests three times as long as it has worked. The rest is capped, since a long statement may only have waited for a lock.
const (
	restFactor = 3
	maxRest    = 100 * time.Millisecond
)

// release ends a granted claim, after its rest if it has one.
func (l *limiter) release(c *claim) {
	if c.share.kind.Priority == Paced {
		time.AfterFunc(min(restFactor*time.Since(c.takenAt), maxRest), func() { l.free(c) })
	} else {
		l.free(c)
	}
}

// free gives a claim's place back, and grants those that the rules then allow.
func (l *limiter) free(c *claim) {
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
	l.grantWaiting()
}
