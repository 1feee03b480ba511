package postgres

import (
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/graph-gophers/dataloader/v7"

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
//
// Before a statement starts, the goroutines that are ready to run get a turn. On a busy server they bring more
// requests to share it, which serves about 8% more tabs. On an idle one there are none to wait for.
type SharedQuery[In, Out any] struct {
	name   string            // in traces
	tracer SharedQueryTracer // nil while tracing is off
	run    func(context.Context, []In) ([]Out, error)
	loader *dataloader.Loader[*batchKey[In], Out]

	mu        sync.Mutex
	free      int  // statements that may still start at once; below zero while full or overdue batches run too
	queued    int  // keys that the loader has not yet handed to runBatch
	isFlushed bool // a batch is on its way there
}

// batchKey is one caller's request.
type batchKey[In any] struct {
	request In
	left    <-chan struct{} // closed when the caller stops waiting
	done    chan struct{}   // closed when the statement has ended; the loader's own wait cannot be cancelled
}

// isAbandoned reports whether nobody waits for the key's result.
func (k *batchKey[In]) isAbandoned() bool {
	select {
	case <-k.left:
		return true
	default:
		return false
	}
}

// NewSharedQuery returns a statement whose run gives a result for each request, in order. The statements of a tab are written and
// scanned by hand, because sqlc cannot type an unnest of several arrays or an array with nulls, and would copy every row.
func NewSharedQuery[In, Out any](db *DB, name string, run func(context.Context, []In) ([]Out, error)) *SharedQuery[In, Out] {
	tracer, _ := db.tracer.(SharedQueryTracer)
	q := &SharedQuery[In, Out]{name: name, tracer: tracer, run: run, free: max(1, runtime.GOMAXPROCS(0)/2)}
	q.loader = dataloader.NewBatchedLoader(q.runBatch,
		dataloader.WithCache[*batchKey[In], Out](&dataloader.NoCache[*batchKey[In], Out]{}),
		dataloader.WithBatchCapacity[*batchKey[In], Out](maxBatchSize),
		dataloader.WithInputCapacity[*batchKey[In], Out](maxBatchSize),
		dataloader.WithWait[*batchKey[In], Out](maxBatchWait),
	)
	return q
}

// Do runs the statement for one request, perhaps together with others.
func (q *SharedQuery[In, Out]) Do(ctx context.Context, request In) (none Out, err error) {
	if q.tracer != nil {
		var end func(error)
		ctx, end = q.tracer.TraceSharedQuery(ctx, q.name)
		defer func() { end(err) }()
	}
	q.mu.Lock()
	if q.free > 0 && q.queued == 0 {
		q.free--
		q.mu.Unlock()
		runtime.Gosched()
		q.mu.Lock()
		if q.queued == 0 {
			q.mu.Unlock()
			return q.runAlone(ctx, request)
		}
		q.free++
	}
	key := &batchKey[In]{request: request, left: ctx.Done(), done: make(chan struct{})}
	q.queued++
	result := q.loader.Load(ctx, key)
	q.flush()
	q.mu.Unlock()

	select {
	case <-ctx.Done():
		return none, ctx.Err()
	case <-key.done:
		return result()
	}
}

func (q *SharedQuery[In, Out]) runAlone(ctx context.Context, request In) (none Out, err error) {
	defer q.ended()
	results, err := q.run(ctx, []In{request})
	if err != nil {
		return none, err
	}
	return results[0], nil
}

// runBatch is the loader's batch function. Its context is the first caller's.
func (q *SharedQuery[In, Out]) runBatch(first context.Context, keys []*batchKey[In]) []*dataloader.Result[Out] {
	q.began(len(keys))
	defer q.ended()
	callers := slices.DeleteFunc(slices.Clone(keys), (*batchKey[In]).isAbandoned)
	defer func() {
		for _, key := range callers {
			close(key.done)
		}
	}()
	// The statement is everybody's, so it does not wait for the first caller's other connections.
	ctx, cancel := context.WithCancel(core.WithCaller(context.WithoutCancel(first), core.Caller{}))
	defer cancel()
	go cancelWhenAllLeave(ctx, cancel, callers)

	var values []Out
	var err error
	if len(callers) > 0 {
		values, err = q.run(connpool.ForBatch(ctx, len(callers)), core.Map(callers, func(key *batchKey[In]) In { return key.request }))
	}
	return core.Map(keys, func(key *batchKey[In]) *dataloader.Result[Out] {
		if i := slices.Index(callers, key); i >= 0 && err == nil {
			return &dataloader.Result[Out]{Data: values[i]}
		}
		return &dataloader.Result[Out]{Error: err}
	})
}

func cancelWhenAllLeave[In any](statement context.Context, cancel context.CancelFunc, callers []*batchKey[In]) {
	for _, key := range callers {
		select {
		case <-key.left:
		case <-statement.Done():
			return
		}
	}
	cancel()
}

func (q *SharedQuery[In, Out]) began(keys int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.free, q.queued, q.isFlushed = q.free-1, q.queued-keys, false
	q.flush()
}

func (q *SharedQuery[In, Out]) ended() {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.queued == 0 {
		q.free++
		return
	}
	go func() {
		runtime.Gosched()
		q.mu.Lock()
		defer q.mu.Unlock()
		q.free++
		q.flush()
	}()
}

// flush sends the waiting batch if a statement may start. The caller holds the lock.
func (q *SharedQuery[In, Out]) flush() {
	if q.free > 0 && q.queued > 0 && !q.isFlushed {
		q.isFlushed = true
		q.loader.Flush()
	}
}
