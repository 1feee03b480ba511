package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// SharedQueryTracer is what a pgx.QueryTracer may implement to see a statement that several requests share,
// once for each of them. pgx reports it for one alone.
type SharedQueryTracer interface {
	TraceSharedQuery(ctx context.Context, name string) (_ context.Context, end func(error))
}

// sharedQuery is a batched statement with a name in traces.
type sharedQuery[In, Out any] struct {
	name    string
	tracer  SharedQueryTracer // nil while tracing is off
	batcher *batcher[In, Out]
}

func newSharedQuery[In, Out any](name string, tracer pgx.QueryTracer, run func(context.Context, []In) ([]Out, error)) *sharedQuery[In, Out] {
	shared, _ := tracer.(SharedQueryTracer)
	return &sharedQuery[In, Out]{name: name, tracer: shared, batcher: newBatcher(run)}
}

func (q *sharedQuery[In, Out]) Do(ctx context.Context, request In) (Out, error) {
	if q.tracer == nil {
		return q.batcher.Do(ctx, request)
	}
	ctx, end := q.tracer.TraceSharedQuery(ctx, q.name)
	result, err := q.batcher.Do(ctx, request)
	end(err)
	return result, err
}
