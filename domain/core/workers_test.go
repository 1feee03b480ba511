package core_test

import (
	"sync"
	"sync/atomic"
	"testing"

	"github.com/homefeed-bff/homefeed/domain/core"
)

func TestTasksInParallelRunOnceEachAndEndBeforeTheCallReturns(t *testing.T) {
	for count := range 50 {
		runs := make([]atomic.Int32, count)
		core.InParallel(count, func(i int) { runs[i].Add(1) })
		for i := range runs {
			if got := runs[i].Load(); got != 1 {
				t.Errorf("task %d of %d ran %d times", i, count, got)
			}
		}
	}
}

// If a task held up another, this would never end.
func TestTasksThatWaitHoldUpNoOthers(t *testing.T) {
	const count = 6
	for waiting := range 1 << count { // each set of tasks, as bits
		var begun sync.WaitGroup
		var ended atomic.Int32
		begun.Add(count)
		core.InParallel(count, func(i int) {
			if begun.Done(); waiting>>i&1 == 1 {
				begun.Wait()
			}
			ended.Add(1)
		})
		if ended.Load() != count {
			t.Errorf("%d of %d tasks ended while those of %06b waited", ended.Load(), count, waiting)
		}
	}
}
