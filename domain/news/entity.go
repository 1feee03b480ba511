package news

import (
	"context"
	"slices"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/inbox"
)

// IsEntity marks a type that a gateway can ask for by id.
func (News) IsEntity() {}

// Find returns, by their source keys, those of some items that are in the viewer's news. Each is as a page would give it.
func (f *Feed) Find(ctx context.Context, visible *creator.VisibleCreators, sourceKeys []string) (map[string]*News, error) {
	records, err := f.store.Records(ctx, slices.DeleteFunc(slices.Clone(sourceKeys), func(key string) bool { return !isStorable(key) }))
	if err != nil {
		return nil, err
	}
	shown, err := f.visibleNews(ctx, visible, core.Map(records, func(r Record) inbox.Row { return r.Row() }))
	if err != nil {
		return nil, err
	}
	found := make(map[string]*News, len(shown))
	for _, item := range shown {
		found[item.ID] = item
	}
	return found, f.unlockNews(ctx, visible.Viewer, shown)
}
