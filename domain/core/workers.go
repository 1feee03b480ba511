package core

import (
	"context"
	"sync"
	"sync/atomic"
	"time"
)

// InParallel calls task for each number below count, so that one which waits holds up no other. A task must not panic.
//
// Each goroutine takes tasks in order, and starts one helper, which takes over if it is still busy by then.
// So a request whose tasks mostly read memory needs few goroutines.
func InParallel(count int, task func(i int)) {
	tasks := &tasks{count: count, run: task}
	tasks.unfinished.Add(count)
	tasks.take()
	tasks.unfinished.Wait()
}

type tasks struct {
	count      int
	run        func(i int)
	taken      atomic.Int64
	unfinished sync.WaitGroup
}

func (t *tasks) take() {
	for hasHelper := false; ; hasHelper = true {
		taken := int(t.taken.Add(1))
		if taken > t.count {
			return
		}
		if taken < t.count && !hasHelper {
			startOnWorker(t.take)
		}
		t.run(taken - 1)
		t.unfinished.Done()
	}
}

// OnWorker is for a library's new goroutine. It runs a task on a worker, and waits for it. A panic becomes its error.
func OnWorker(ctx context.Context, task func(context.Context) error) error {
	ended := make(chan error, 1)
	startOnWorker(func() { ended <- Attempt(ctx, 0, task) })
	return <-ended
}

// A worker ends when it has had no task for so long.
const workerIdleTime = 200 * time.Millisecond

var idleWorkers = make(chan func())

// startOnWorker uses a goroutine that has run such a task before, if one is idle. A new goroutine would copy its stack
// several times on its way down to the database driver, which for the tab's sections is about a twentieth of the server's work.
func startOnWorker(task func()) {
	select {
	case idleWorkers <- task:
	default:
		go work(task)
	}
}

func work(task func()) {
	idle := time.NewTimer(workerIdleTime)
	for {
		task()
		idle.Reset(workerIdleTime)
		select {
		case task = <-idleWorkers:
		case <-idle.C:
			return
		}
	}
}
