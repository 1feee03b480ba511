package loaders

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/graph-gophers/dataloader/v7"
)

// Batch loads a value for each of a list's items in one call, when the first of them is asked for.
// Knowing the ids beforehand, it has no batching delay, and a busy machine cannot split it in two.
type Batch[V any] struct {
	loader func() *dataloader.Loader[int64, V]
	ctx    context.Context //nolint:containedctx // the response's: see Loaders
}

// NewBatch prepares a batch. An id that fetch leaves out has the zero value.
func NewBatch[V any](l *Loaders, ids []int64, fetch func(context.Context, []int64) (map[int64]V, error)) *Batch[V] {
	return &Batch[V]{ctx: l.ctx, loader: sync.OnceValue(func() *dataloader.Loader[int64, V] {
		distinct := slices.Compact(slices.Sorted(slices.Values(ids)))
		load := func(ctx context.Context, ids []int64) []*dataloader.Result[V] {
			ctx, cancel := context.WithTimeout(ctx, l.services.Deadline)
			defer cancel()
			values, err := fetch(ctx, ids)
			results := make([]*dataloader.Result[V], len(ids))
			for i, id := range ids {
				results[i] = &dataloader.Result[V]{Data: values[id], Error: err}
			}
			return results
		}
		// It dispatches as soon as it has all the ids. The wait only matters for an id beyond those.
		loader := dataloader.NewBatchedLoader(load,
			dataloader.WithBatchCapacity[int64, V](len(distinct)),
			dataloader.WithInputCapacity[int64, V](len(distinct)),
			dataloader.WithWait[int64, V](time.Second),
		)
		for _, id := range distinct {
			loader.Load(l.ctx, id)
		}
		return loader
	})}
}

// Load returns the value of one of the batch's ids.
func (b *Batch[V]) Load(id int64) (V, error) {
	return b.loader().Load(b.ctx, id)()
}
