package loaders

import (
	"context"
	"slices"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/publicdata"
	"github.com/homefeed-bff/homefeed/graph/plan"
)

// PublicData loads the publicData of an object that the caller has been given, together with that of all the objects at its level.
func PublicData[T any](ctx context.Context, own *T, rowOf func(*T) publicdata.Row) (*publicdata.JSON, error) {
	return plan.Once(ctx, own, func(all []*T) *publicdata.Values { return readPublicData(ctx, core.Map(all, rowOf)) }).Of(rowOf(own))
}

func readPublicData(ctx context.Context, rows []publicdata.Row) *publicdata.Values {
	l := From(ctx)
	read := l.services.PublicData.Read
	// Reading the member is what keeps the cache exact. A tab has done that, and a stream's watcher does it for an event.
	if tabs := plan.Above[following.Tab](ctx); tabs != nil {
		if held := tabs[0].HeldPublicData; held != nil && !slices.ContainsFunc(rows, func(row publicdata.Row) bool { return !held.Has(row) }) {
			return held
		}
	} else if viewer, err := l.Viewer(); err != nil {
		return &publicdata.Values{Err: err}
	} else if viewer == nil {
		read = l.services.PublicData.ReadUncached
	}
	bounded, cancel := context.WithTimeout(l.ctx, l.services.Deadline)
	defer cancel()
	return read(bounded, publicdata.NewRows(rows)) //nolint:contextcheck // loads run on the response's context
}
