package postgres

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"
)

const (
	// More would save more work, but leave the other cores idle while one statement serves everybody.
	maxGathered = 8
	// A slow statement holds up the questions behind it for no longer than this.
	maxGatherWait = 10 * time.Millisecond
)

// gatherer lets concurrent requests share a statement, because starting one costs PostgreSQL about as much as
// reading a member's rows. A question is sent at once while a lane is free, and otherwise with all the others
// that came in the meantime. It is never joined to a statement that has begun, so its answer is as fresh as ever.
type gatherer[Q, A any] struct {
	answer func(context.Context, []Q) ([]A, error) // an answer for each question, in order

	mu      sync.Mutex
	free    int // lanes; below zero while full or overdue groups run beside them
	waiting *group[Q, A]
}

// group is the questions of one statement.
type group[Q, A any] struct {
	ctx       context.Context
	cancel    context.CancelFunc
	overdue   *time.Timer
	questions []Q
	askers    int // who still wait; the last to leave cancels the statement

	done    chan struct{}
	answers []A
	err     error
}

func newGatherer[Q, A any](answer func(context.Context, []Q) ([]A, error)) *gatherer[Q, A] {
	return &gatherer[Q, A]{answer: answer, free: max(1, runtime.GOMAXPROCS(0)/2)}
}

func (g *gatherer[Q, A]) ask(ctx context.Context, question Q) (answer A, err error) {
	group, place := g.join(ctx, question)
	if group == nil {
		defer g.release()
		answers, err := g.answer(ctx, []Q{question})
		if err != nil {
			return answer, err
		}
		return answers[0], nil
	}
	select {
	case <-ctx.Done():
		g.leave(group)
		return answer, ctx.Err()
	case <-group.done:
		if group.err != nil {
			return answer, group.err
		}
		return group.answers[place], nil
	}
}

// join takes a lane and returns no group, or else adds the question to the group that goes next.
func (g *gatherer[Q, A]) join(ctx context.Context, question Q) (next *group[Q, A], place int) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.free > 0 {
		g.free--
		return nil, 0
	}
	if g.waiting == nil {
		g.waiting = g.newGroup(ctx)
	}
	next, place = g.waiting, len(g.waiting.questions)
	next.questions = append(next.questions, question)
	if next.askers++; len(next.questions) == maxGathered {
		g.send()
	}
	return next, place
}

func (g *gatherer[Q, A]) newGroup(first context.Context) *group[Q, A] {
	group := &group[Q, A]{done: make(chan struct{})}
	group.ctx, group.cancel = context.WithCancel(context.WithoutCancel(first))
	group.overdue = time.AfterFunc(maxGatherWait, func() {
		g.mu.Lock()
		defer g.mu.Unlock()
		if g.waiting == group {
			g.send()
		}
	})
	return group
}

func (g *gatherer[Q, A]) leave(group *group[Q, A]) {
	g.mu.Lock()
	defer g.mu.Unlock()
	if group.askers--; group.askers > 0 {
		return
	}
	group.cancel()
	if g.waiting == group {
		g.waiting = nil
	}
}

// send starts the waiting group's statement. The caller holds the lock.
func (g *gatherer[Q, A]) send() {
	group := g.waiting
	g.waiting = nil
	g.free--
	group.overdue.Stop()
	go func() {
		defer func() {
			if cause := recover(); cause != nil { // no handler is above this goroutine to catch it
				group.err = fmt.Errorf("panic: %v", cause)
			}
			group.cancel()
			close(group.done)
			g.release()
		}()
		group.answers, group.err = g.answer(group.ctx, group.questions)
	}()
}

func (g *gatherer[Q, A]) release() {
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.free++; g.free > 0 && g.waiting != nil {
		g.send()
	}
}
