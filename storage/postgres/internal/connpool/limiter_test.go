package connpool

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// fixture is a limiter with as many reservations as the server has.
type fixture struct {
	*limiter
	essential, sections, ordinary []*Share
}

func newFixture(size int) fixture {
	kinds := func(count int, priority Priority) (shares []*Share) {
		for range count {
			shares = append(shares, &Share{kind: Kind{Priority: priority}, byCaller: map[caller]int{}})
		}
		return shares
	}
	f := fixture{essential: kinds(2, Essential), sections: kinds(6, Reserved), ordinary: kinds(12, Ordinary)}
	f.limiter = newLimiter(size, slices.Concat(f.essential, f.sections, f.ordinary))
	return f
}

func member(id int) caller { return caller{kind: core.Member, memberID: int64(id)} }

// try returns a granted claim, or nil if it would have to wait.
func (f fixture) try(s *Share, who caller) *claim {
	ended, cancel := context.WithCancel(context.Background())
	cancel()
	if c := (&claim{share: s, caller: who}); f.acquire(ended, c) == nil {
		return c
	}
	return nil
}

// fill takes all that the caller can get.
func (f fixture) fill(s *Share, who caller) (claims []*claim) {
	for c := f.try(s, who); c != nil; c = f.try(s, who) {
		claims = append(claims, c)
	}
	return claims
}

// ask acquires in the background, and returns once that has ended or waits.
func (f fixture) ask(ctx context.Context, c *claim) <-chan error {
	result := make(chan error, 1)
	go func() { result <- f.acquire(ctx, c) }()
	synctest.Wait()
	return result
}

func (f fixture) wantAvailable(t *testing.T, what string, shares []*Share) {
	t.Helper()
	for _, s := range shares {
		c := f.try(s, member(1))
		if c == nil {
			t.Fatalf("in a pool of %d, %s gets no connection", f.size, what)
		}
		f.release(c)
	}
}

func TestEachKindThatGetsStuckTakesHalfOfWhatIsLeft(t *testing.T) {
	f := newFixture(16)
	var held []int
	for _, s := range f.ordinary[:5] {
		held = append(held, len(f.fill(s, caller{})))
	}
	if want := []int{4, 2, 1, 1, 0}; !slices.Equal(held, want) {
		t.Errorf("the kinds hold %v, want %v", held, want)
	}
}

func TestAReservationHoldsWhenEveryOtherKindIsStuck(t *testing.T) {
	for _, size := range []int{16, 17, 64} {
		for spared := range 8 {
			f := newFixture(size)
			for i, s := range slices.Backward(f.shares) {
				if i != spared {
					f.fill(s, caller{})
				}
			}
			f.wantAvailable(t, fmt.Sprint("reserved kind ", spared), f.shares[spared:spared+1])
		}
	}
}

func TestASmallPoolKeepsWhatItCanForTheTab(t *testing.T) {
	for size := 2; size < 16; size++ {
		f := newFixture(size)
		f.fill(f.sections[0], caller{})
		f.wantAvailable(t, "other work beside a stuck section", f.shares[3:])

		f = newFixture(size)
		for _, s := range f.ordinary {
			f.fill(s, caller{})
		}
		f.wantAvailable(t, "the tab beside all ordinary work", f.shares[:8])
		if size > 2 {
			for _, s := range f.sections {
				f.fill(s, caller{})
			}
			f.wantAvailable(t, "essential work beside all the rest", f.essential)
		}
	}
}

func TestOneCallerLeavesRoomInTheShareForAnother(t *testing.T) {
	for _, size := range []int{8, 16, 64} {
		for _, who := range []caller{member(7), {kind: core.Service, service: "billing"}} {
			f := newFixture(size)
			if held := len(f.fill(f.ordinary[0], who)); held != size/8 {
				t.Errorf("in a pool of %d, %v holds %d, want half of a quarter", size, who, held)
			}
			if f.try(f.ordinary[0], caller{kind: who.kind, memberID: 8, service: "ranking"}) == nil {
				t.Errorf("in a pool of %d, %v has filled the share", size, who)
			}
		}
	}
}

func TestAFreedConnectionGoesToTheOldestClaimThatMayHaveIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(16)
		s := f.ordinary[0]
		f.fill(s, member(1))
		others := []*claim{f.try(s, member(2)), f.try(s, member(3))}
		var results []<-chan error
		for _, id := range []int{1, 4, 5} {
			results = append(results, f.ask(t.Context(), &claim{share: s, caller: member(id)}))
		}
		f.release(others[0])
		synctest.Wait()
		if got := core.Map(results, func(r <-chan error) int { return len(r) }); !slices.Equal(got, []int{0, 1, 0}) {
			t.Errorf("granted: %v, want only the second", got)
		}
	})
}

func TestPacedWorkRestsAfterEachStatement(t *testing.T) {
	for worked, rest := range map[time.Duration]time.Duration{10 * time.Millisecond: 30 * time.Millisecond, time.Minute: maxRest} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(16)
			paced := f.ordinary[0]
			paced.kind.Priority = Paced
			first := f.try(paced, member(1))
			time.Sleep(worked)
			f.release(first)
			released := time.Now()
			f.wantAvailable(t, "other work during the rest", f.ordinary[1:])
			if err := <-f.ask(t.Context(), &claim{share: paced, caller: member(2)}); err != nil || time.Since(released) != rest {
				t.Errorf("after %s of work, the next claim waited %s and got %v; want %s", worked, time.Since(released), err, rest)
			}
		})
	}
}

func TestAWaitEndsAtItsDeadlineOrAfterAMinute(t *testing.T) {
	for deadline, want := range map[time.Duration]time.Duration{time.Second: time.Second, time.Hour: maxWait} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(16)
			f.fill(f.ordinary[0], caller{})
			ctx, cancel := context.WithTimeout(t.Context(), deadline)
			defer cancel()
			began := time.Now()
			err := f.acquire(ctx, &claim{share: f.ordinary[0]})
			if took := time.Since(began); !errors.Is(err, context.DeadlineExceeded) || took != want || f.waiting+f.stalled != 0 {
				t.Errorf("ended after %s with %v, leaving %d waiting and %d stalled", took, err, f.waiting, f.stalled)
			}
		})
	}
}

func TestOnlySoManyWaitInAQueueThatDoesNotMove(t *testing.T) {
	for batch, want := range map[int]int{0: maxStalled, 5: 6, 16: 2} {
		synctest.Test(t, func(t *testing.T) {
			f := newFixture(16)
			s := f.sections[0]
			f.fill(s, member(1))
			for range 100 {
				f.ask(t.Context(), &claim{share: s, caller: member(1), batch: batch})
			}
			time.Sleep(stalledAfter)
			synctest.Wait()
			if f.waiting != want {
				t.Errorf("%d wait, want %d", f.waiting, want)
			}
			began := time.Now()
			if err := f.acquire(t.Context(), &claim{share: s, caller: member(1), batch: batch}); !errors.Is(err, errStalled) || time.Since(began) > 0 {
				t.Errorf("one more ended after %s with %v", time.Since(began), err)
			}

			other, _ := f.try(s, member(2)), f.try(s, member(3))
			result := f.ask(t.Context(), &claim{share: s, caller: member(4)})
			f.release(other)
			if err := <-result; err != nil {
				t.Errorf("another member may not wait: %v", err)
			}
		})
	}
}

func TestALongQueueThatMovesLosesNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		f := newFixture(16)
		results := make(chan error)
		for range 200 {
			go func() {
				c := &claim{share: f.ordinary[0], caller: caller{kind: core.Service}}
				err := f.acquire(t.Context(), c)
				if err == nil {
					time.Sleep(stalledAfter / 2)
					f.release(c)
				}
				results <- err
			}()
		}
		for range 200 {
			if err := <-results; err != nil {
				t.Error(err)
			}
		}
	})
}

func TestNoOrderOfClaimsExceedsThePoolOrLosesAConnection(t *testing.T) {
	for size := 1; size <= 20; size++ {
		random, f := rand.New(rand.NewPCG(1, uint64(size))), newFixture(size)
		var held []*claim
		for range 2000 {
			if at := random.IntN(3 * size); at < len(held) {
				f.release(held[at])
				held = slices.Delete(held, at, at+1)
			} else if c := f.try(f.shares[random.IntN(len(f.shares))], member(random.IntN(3))); c != nil {
				held = append(held, c)
			}
			if len(held) > size {
				t.Fatalf("%d are held of %d", len(held), size)
			}
		}
		for _, c := range held {
			f.release(c)
		}
		if fresh := newFixture(size); f.freeCommon != fresh.freeCommon || f.freeReserved != fresh.freeReserved || f.forSections != fresh.forSections {
			t.Errorf("a pool of %d ends as %+v", size, f.limiter)
		}
		f.wantAvailable(t, "work on an idle pool", f.shares)
	}
}
