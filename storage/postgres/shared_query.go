package postgres

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/connpool"
)

const (
	// More would save more work, but leave the other cores idle while one statement serves everybody.
	maxBatchSize = 16
	// A slow statement holds up the requests behind it for no longer than this.
	maxBatchWait = 10 * time.Millisecond
)

// SharedQueryTracer is what a pgx.QueryTracer may implement to see a statement that several requests share,
// once for each of them. pgx reports it for one alone.
type SharedQueryTracer interface {
	TraceSharedQuery(ctx context.Context, name string) (_ context.Context, end func(error))
}

// SharedQuery is the dataloader of one of the tab's statements. All responses share it, and each key is one member's
// request, because starting a statement costs PostgreSQL about as much as reading a member's rows.
//
// A request is sent at once while few statements are running, and otherwise with all the others that came in the
// meantime. Nothing is cached, and no request joins a statement that has begun, so every result is fresh.
type SharedQuery[In, Out any] struct {
	name   string            // in traces
	tracer SharedQueryTracer // nil while tracing is off
	run    func(context.Context, []In) ([]Out, error)
	turns  chan struct{} // has an element for each statement that runs in its turn

	mu   sync.Mutex
	open *batch[In, Out] // which the next request joins, or nil
}

// batch is the requests of one statement. The first caller sends it.
type batch[In, Out any] struct {
	requests []In
	full     chan struct{}
	waiting  atomic.Int32 // callers; the last to leave cancels the statement
	cancel   context.CancelFunc

	done    chan struct{} // closed once these are set
	results []Out
	err     error
}

// NewSharedQuery returns a statement whose run gives a result for each request, in order. The statements of a tab are written and
// scanned by hand, because sqlc cannot type an unnest of several arrays or an array with nulls, and would copy every row.
func NewSharedQuery[In, Out any](db *DB, name string, run func(context.Context, []In) ([]Out, error)) *SharedQuery[In, Out] {
	tracer, _ := db.tracer.(SharedQueryTracer)
	return &SharedQuery[In, Out]{name: name, tracer: tracer, run: run, turns: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2))}
}

// Do runs the statement for one request, perhaps together with others.
func (q *SharedQuery[In, Out]) Do(ctx context.Context, request In) (none Out, err error) {
	if q.tracer != nil {
		var end func(error)
		ctx, end = q.tracer.TraceSharedQuery(ctx, q.name)
		defer func() { end(err) }()
	}
	b, place := q.join(request)
	if place == 0 {
		hasTurn := q.awaitTurn(b)
		if len(b.requests) == 1 {
			q.answer(ctx, b, hasTurn)
			return b.result(place)
		}
		// The statement is everybody's, so it neither ends with this caller nor waits for their other connections.
		shared, cancel := context.WithCancel(core.WithCaller(context.WithoutCancel(ctx), core.Caller{}))
		b.cancel = cancel
		go func() {
			defer cancel()
			q.answer(connpool.ForBatch(shared, len(b.requests)), b, hasTurn)
		}()
	}
	select {
	case <-ctx.Done():
		if b.waiting.Add(-1) == 0 {
			b.cancel()
		}
		return none, ctx.Err()
	case <-b.done:
		return b.result(place)
	}
}

func (b *batch[In, Out]) result(place int) (none Out, _ error) {
	if b.err != nil {
		return none, b.err
	}
	return b.results[place], nil
}

func (q *SharedQuery[In, Out]) join(request In) (b *batch[In, Out], place int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.open == nil {
		q.open = &batch[In, Out]{requests: make([]In, 0, maxBatchSize), full: make(chan struct{}), done: make(chan struct{})}
	}
	b = q.open
	b.waiting.Add(1)
	if b.requests = append(b.requests, request); len(b.requests) == maxBatchSize {
		q.open = nil
		close(b.full)
	}
	return b, len(b.requests) - 1
}

// awaitTurn returns when the batch's statement may start, and lets no further request join it. A full or overdue batch needs no turn.
func (q *SharedQuery[In, Out]) awaitTurn(b *batch[In, Out]) (hasTurn bool) {
	overdue := time.NewTimer(maxBatchWait)
	defer overdue.Stop()
	select {
	case q.turns <- struct{}{}:
		hasTurn = true
		// The goroutines that are ready to run go first. On a busy server they bring more requests to share
		// the statement, which serves about 8% more tabs. On an idle one there are none to wait for.
		runtime.Gosched()
	case <-b.full:
	case <-overdue.C:
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.open == b {
		q.open = nil
	}
	return hasTurn
}

func (q *SharedQuery[In, Out]) answer(ctx context.Context, b *batch[In, Out], hasTurn bool) {
	b.err = core.Attempt(ctx, 0, func(ctx context.Context) (err error) {
		b.results, err = q.run(ctx, b.requests)
		return err
	})
	close(b.done)
	if hasTurn {
		<-q.turns
	}
}
