package connpool

import "time"

// Usage is the state of a share, and its totals since the pool was created.
type Usage struct {
	Kind           string
	Busy, Waiting  int
	Waits          int64 // that ended with a connection
	AbandonedWaits int64
	Waited         time.Duration
}

// Usage reports on every share.
func (p *Pool) Usage() []Usage {
	p.limiter.mu.Lock()
	defer p.limiter.mu.Unlock()
	usage := make([]Usage, len(p.limiter.shares))
	for i, s := range p.limiter.shares {
		usage[i] = Usage{s.kind.Name, s.held, len(s.queue), s.waits, s.abandoned, s.waited}
	}
	return usage
}
