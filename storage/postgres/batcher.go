package postgres

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
)

const (
	// More would save more work, but leave the other cores idle while one statement serves everybody.
	maxBatchSize = 8
	// A slow statement holds up the requests behind it for no longer than this.
	maxBatchWait = 10 * time.Millisecond
)

// batcher lets concurrent requests share a statement, because starting one costs PostgreSQL about as much as
// reading a member's rows. A request is sent at once while few statements are running, and otherwise with all the
// others that came in the meantime. It never joins a statement that has begun, so its result is as fresh as ever.
type batcher[In, Out any] struct {
	run func(context.Context, []In) ([]Out, error) // a result for each request, in order

	mu      sync.Mutex
	free    int // statements that may still start at once; below zero while full or overdue batches run too
	waiting *batch[In, Out]
}

// batch is the requests of one statement.
type batch[In, Out any] struct {
	ctx      context.Context
	cancel   context.CancelFunc
	overdue  *time.Timer
	requests []In
	callers  int // those still waiting; the last to leave cancels the statement

	done    chan struct{}
	results []Out
	err     error
}

func newBatcher[In, Out any](run func(context.Context, []In) ([]Out, error)) *batcher[In, Out] {
	return &batcher[In, Out]{run: run, free: max(1, runtime.GOMAXPROCS(0)/2)}
}

func (b *batcher[In, Out]) Do(ctx context.Context, request In) (result Out, err error) {
	batch, index := b.join(ctx, request)
	if batch == nil {
		defer b.release()
		results, err := b.run(ctx, []In{request})
		if err != nil {
			return result, err
		}
		return results[0], nil
	}
	select {
	case <-ctx.Done():
		b.leave(batch)
		return result, ctx.Err()
	case <-batch.done:
		if batch.err != nil {
			return result, batch.err
		}
		return batch.results[index], nil
	}
}

// join returns no batch if the request may run at once, or else adds the request to the batch that goes next.
func (b *batcher[In, Out]) join(ctx context.Context, request In) (next *batch[In, Out], index int) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.free > 0 {
		b.free--
		return nil, 0
	}
	if b.waiting == nil {
		b.waiting = b.newBatch(ctx)
	}
	next, index = b.waiting, len(b.waiting.requests)
	next.requests = append(next.requests, request)
	if next.callers++; len(next.requests) == maxBatchSize {
		b.send()
	}
	return next, index
}

func (b *batcher[In, Out]) newBatch(first context.Context) *batch[In, Out] {
	batch := &batch[In, Out]{done: make(chan struct{})}
	// The statement is everybody's, so it does not wait for the first caller's other connections.
	batch.ctx, batch.cancel = context.WithCancel(core.WithCaller(context.WithoutCancel(first), core.Caller{}))
	batch.overdue = time.AfterFunc(maxBatchWait, func() {
		b.mu.Lock()
		defer b.mu.Unlock()
		if b.waiting == batch {
			b.send()
		}
	})
	return batch
}

func (b *batcher[In, Out]) leave(batch *batch[In, Out]) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if batch.callers--; batch.callers > 0 {
		return
	}
	batch.cancel()
	if b.waiting == batch {
		b.waiting = nil
	}
}

// send starts the waiting batch's statement. The caller holds the lock.
func (b *batcher[In, Out]) send() {
	batch := b.waiting
	b.waiting = nil
	b.free--
	batch.overdue.Stop()
	go func() {
		defer func() {
			if cause := recover(); cause != nil { // no handler is above this goroutine to catch it
				batch.err = fmt.Errorf("panic: %v", cause)
			}
			batch.cancel()
			close(batch.done)
			b.release()
		}()
		batch.results, batch.err = b.run(batch.ctx, batch.requests)
	}()
}

func (b *batcher[In, Out]) release() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.free++; b.free > 0 && b.waiting != nil {
		b.send()
	}
}

// distribute appends each row to the result whose index is in its first column. Targets names where the other columns go.
func distribute[T any](rows pgx.Rows, results [][]T, targets func(*T) []any) ([][]T, error) {
	index, row := new(int64), new(T)
	_, err := pgx.ForEachRow(rows, append([]any{index}, targets(row)...), func() error {
		results[*index] = append(results[*index], *row)
		return nil
	})
	return results, err
}
