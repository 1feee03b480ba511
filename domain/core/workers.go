package core

import (
	"context"
	"sync"
	"time"
)

// A worker ends when it has had no task for so long.
const workerIdleTime = 200 * time.Millisecond

var idleWorkers = make(chan func())

// Go is group.Go on a goroutine that has run such a task before, if one is idle. A new goroutine would copy its stack
// several times on its way down to the database driver, which for the tab's sections is about a twentieth of the server's work.
func Go(group *sync.WaitGroup, task func()) {
	group.Add(1)
	counted := func() {
		defer group.Done()
		task()
	}
	select {
	case idleWorkers <- counted:
	default:
		go work(counted)
	}
}

// OnWorker is for a library's new goroutine. It runs a task as Go does, and waits for it. A panic becomes its error.
func OnWorker(ctx context.Context, task func(context.Context) error) (err error) {
	var running sync.WaitGroup
	Go(&running, func() { err = Attempt(ctx, 0, task) })
	running.Wait()
	return err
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
