package postgres

import (
	"context"
	"errors"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// statement is one call of a shared query's run function, which lasts until the test ends it.
type statement struct {
	ctx      context.Context
	requests []int
	end      chan error
}

var errPanic = errors.New("makes the statement panic")

// doubler runs one statement at a time, and answers each number with its double.
type doubler struct {
	*SharedQuery[int, int]
	began chan statement
}

func newDoubler() doubler {
	began := make(chan statement, 10)
	g := NewSharedQuery(new(DB), "Doubles", func(ctx context.Context, requests []int) ([]int, error) {
		s := statement{ctx, requests, make(chan error)}
		began <- s
		err := <-s.end
		if errors.Is(err, errPanic) {
			panic("boom")
		}
		return core.Map(requests, func(n int) int { return 2 * n }), err
	})
	g.turns = make(chan struct{}, 1)
	return doubler{g, began}
}

// start makes a request, and returns what waits for the answer.
func (d doubler) start(ctx context.Context, n int) func() (int, error) {
	var (
		answer int
		err    error
		done   = make(chan struct{})
	)
	go func() {
		defer close(done)
		answer, err = d.Do(ctx, n)
	}()
	synctest.Wait()
	return func() (int, error) {
		<-done
		return answer, err
	}
}

func (d doubler) next(t *testing.T, requests ...int) statement {
	t.Helper()
	synctest.Wait()
	if len(d.began) != 1 {
		t.Fatalf("%d statements began; want one", len(d.began))
	}
	s := <-d.began
	if !slices.Equal(s.requests, requests) {
		t.Errorf("the statement serves %v; want %v", s.requests, requests)
	}
	return s
}

func TestRequestsThatArriveDuringAStatementShareTheNextOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler()
		answers := []func() (int, error){d.start(t.Context(), 1), d.start(t.Context(), 2), d.start(t.Context(), 3)}
		close(d.next(t, 1).end)
		close(d.next(t, 2, 3).end)
		for i, await := range answers {
			if got, err := await(); got != 2*(i+1) || err != nil {
				t.Errorf("the answer to %d is %d, %v", i+1, got, err)
			}
		}
		synctest.Wait()
		d.start(t.Context(), 4)
		close(d.next(t, 4).end)
	})
}

func TestAStuckStatementHoldsUpNeitherAnOverdueNorAFullBatch(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler()
		d.start(t.Context(), 1)
		defer close(d.next(t, 1).end)
		d.start(t.Context(), 2)
		time.Sleep(maxBatchWait)
		close(d.next(t, 2).end)
		for range maxBatchSize {
			d.start(t.Context(), 3)
		}
		close(d.next(t, slices.Repeat([]int{3}, maxBatchSize)...).end)
	})
}

func TestASharedStatementIsCancelledOnlyWhenItsLastCallerLeaves(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler()
		first, leaveFirst := context.WithCancel(t.Context())
		second, leaveSecond := context.WithCancel(t.Context())
		d.start(t.Context(), 1)
		awaitFirst, awaitSecond := d.start(first, 2), d.start(second, 3)
		close(d.next(t, 1).end)
		shared := d.next(t, 2, 3)
		defer close(shared.end)

		leaveFirst()
		synctest.Wait()
		if _, err := awaitFirst(); !errors.Is(err, context.Canceled) || shared.ctx.Err() != nil {
			t.Errorf("after one left, it got %v and the statement %v", err, shared.ctx.Err())
		}
		leaveSecond()
		synctest.Wait()
		if _, err := awaitSecond(); !errors.Is(err, context.Canceled) || shared.ctx.Err() == nil {
			t.Errorf("after both left, the last got %v and the statement %v", err, shared.ctx.Err())
		}
	})
}

func TestASharedStatementsFailureReachesEveryCallerAndLetsTheNextOneRun(t *testing.T) {
	for want, failure := range map[string]error{"refused": errors.New("refused"), "boom": errPanic} {
		synctest.Test(t, func(t *testing.T) {
			d := newDoubler()
			d.start(t.Context(), 1)
			answers := []func() (int, error){d.start(t.Context(), 2), d.start(t.Context(), 3)}
			close(d.next(t, 1).end)
			d.next(t, 2, 3).end <- failure
			for _, await := range answers {
				if _, err := await(); err == nil || !strings.Contains(err.Error(), want) {
					t.Errorf("got %v; want %s", err, want)
				}
			}
			synctest.Wait()
			d.start(t.Context(), 4)
			close(d.next(t, 4).end)
		})
	}
}

func TestAFirstCallerWhoLeavesBeforeTheStatementBeginsFailsNobodyElse(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := newDoubler()
		gone, leave := context.WithCancel(t.Context())
		d.start(t.Context(), 1)
		d.start(gone, 2)
		await := d.start(t.Context(), 3)
		leave()
		close(d.next(t, 1).end)
		shared := d.next(t, 2, 3)
		if err := shared.ctx.Err(); err != nil {
			t.Errorf("the statement has ended with %v", err)
		}
		close(shared.end)
		if got, err := await(); got != 6 || err != nil {
			t.Errorf("the answer to 3 is %d, %v", got, err)
		}
	})
}
