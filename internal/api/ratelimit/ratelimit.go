// Package ratelimit limits how many operations a second each caller may start in this process.
package ratelimit

import (
	"cmp"
	"fmt"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/homefeed-bff/homefeed/domain/core"
)

const (
	// An address may stand for many people, behind a carrier's or an office's gateway.
	anonymousFactor = 10
	// A caller may use up this many seconds of their rate at once, and has it all back after as long a rest.
	burstSeconds = 2
	// One subscriber holds a whole IPv6 network of this size.
	ipv6NetworkBits = 64
	// The most callers in one generation, which bounds memory to about 16 MiB.
	maxCallers = 50_000
)

// Settings sets the rate.
type Settings struct {
	PerSecond uint `name:"rate-limit" env:"HOMEFEED_RATE_LIMIT" default:"100" help:"Operations per second for each member, with bursts of twice that. An anonymous address gets ten times as many. 0 turns limiting off."`
}

// key is a member or a network.
type key struct {
	member  int64
	network netip.Prefix
}

// Limiter keeps a token bucket for each recent caller. A bucket refills within one generation,
// so a caller not seen for two can be forgotten.
type Limiter struct {
	perSecond uint
	clock     core.Clock

	mu                sync.Mutex
	current, previous map[key]*rate.Limiter
	currentSince      time.Time
}

// New returns a limiter.
func New(settings Settings, clock core.Clock) *Limiter {
	return &Limiter{perSecond: settings.PerSecond, clock: clock, current: map[key]*rate.Limiter{}, previous: map[key]*rate.Limiter{}}
}

// Allow counts one operation, or returns a RATE_LIMITED error that names the limit.
// A refused operation is not counted, so the next one is allowed within a second.
func (l *Limiter) Allow(caller core.Caller, addr netip.Addr) error {
	if l.perSecond == 0 || caller.Kind == core.Service {
		return nil
	}
	who, perSecond, unit := key{member: caller.MemberID}, l.perSecond, "member"
	if caller.Kind == core.Anonymous {
		who, perSecond, unit = key{member: core.NoID, network: networkOf(addr)}, l.perSecond*anonymousFactor, "address"
	}
	if l.take(who, perSecond) {
		return nil
	}
	return core.NewError(core.RateLimited, fmt.Sprintf("over the rate limit of %d operations a second per %s", perSecond, unit))
}

func (l *Limiter) take(who key, perSecond uint) bool {
	l.mu.Lock()
	defer l.mu.Unlock()

	now := l.clock()
	age := now.Sub(l.currentSince)
	if age < 0 { // the clock was set back, and an empty bucket would stay so until it had caught up
		clear(l.current)
	}
	if age < 0 || age >= burstSeconds*time.Second || len(l.current) >= maxCallers {
		l.current, l.previous, l.currentSince = l.previous, l.current, now
		clear(l.current)
	}
	bucket := cmp.Or(l.current[who], l.previous[who])
	if bucket == nil {
		bucket = rate.NewLimiter(rate.Limit(perSecond), burstSeconds*int(perSecond))
	}
	l.current[who] = bucket
	return bucket.AllowN(now, 1)
}

func networkOf(addr netip.Addr) netip.Prefix {
	addr = addr.Unmap()
	network, _ := addr.Prefix(min(addr.BitLen(), ipv6NetworkBits)) // the length is in range
	return network
}
