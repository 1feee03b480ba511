package following

import (
	"context"
	"fmt"
	"runtime"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/alitto/pond/v2"
)

// queue runs one kind of read for all streams, a few at a time and in order. Reads do not run on a stream's own
// goroutine, because a stack keeps the size that the database driver needed, and an idle stream should not.
type queue struct {
	workers     pond.Pool
	succeededAt atomic.Pointer[time.Time]
}

func newQueue(concurrency int) *queue {
	q := &queue{workers: pond.NewPool(concurrency)}
	q.succeededAt.Store(&time.Time{})
	return q
}

// task is a read on a queue.
type task struct {
	queue    *queue
	queuedAt time.Time
	ended    atomic.Bool
	// These are set when it has ended.
	err      error
	panicked bool
}

// start queues read, and calls ended after it. A read is skipped if ctx has ended by its turn.
func (q *queue) start(ctx context.Context, read func(context.Context) error, ended func()) *task {
	t := &task{queue: q, queuedAt: time.Now()}
	_ = q.workers.Go(func() { // it refuses a task only once it is stopped, and its workers end by themselves
		ctx, cancel := context.WithCancel(ctx)
		defer func() {
			if cause := recover(); cause != nil {
				t.err, t.panicked = fmt.Errorf("panic: %v\n%s", cause, debug.Stack()), true
			}
			cancel()
			t.ended.Store(true)
			ended()
			runtime.Gosched() // a read from the cache never blocks, and queries should not wait for a whole queue of them
		}()
		if t.err = ctx.Err(); t.err == nil {
			t.err = read(ctx)
		}
		if t.err == nil {
			q.succeededAt.Store(new(time.Now()))
		}
	})
	return t
}

// stalledFor tells how long the task has waited with no read of its kind succeeding. A queue that is only long has not stalled.
func (t *task) stalledFor() time.Duration {
	return min(time.Since(t.queuedAt), time.Since(*t.queue.succeededAt.Load()))
}
