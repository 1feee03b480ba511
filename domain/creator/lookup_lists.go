package creator

import (
	"context"
	"slices"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// Any number of rows may be hidden, so a list is read in growing batches, up to so many rows in one statement.
const maxRowsAtOnce = 4096

// PostPages returns the same page of each creator's posts, the newest first.
func (l *Lookup) PostPages(
	ctx context.Context, viewer *member.Viewer, creatorIDs []int64, request core.PageRequest, maxTextBytes int64,
) (map[int64]*core.Page[*ShownPost], error) {
	pages, err := visiblePages(ctx, l.Catalog, viewer, creatorIDs, request, l.Store.PostsBelow)
	if err != nil {
		return nil, err
	}
	return readAgain(pages, func(ids []int64) (map[int64]*ShownPost, error) { return l.Posts(ctx, viewer, ids, maxTextBytes) })
}

// AudioPages returns the same page of each creator's audio, the newest upload first.
func (l *Lookup) AudioPages(
	ctx context.Context, viewer *member.Viewer, creatorIDs []int64, request core.PageRequest, maxTextBytes int64,
) (map[int64]*core.Page[*Audio], error) {
	pages, err := visiblePages(ctx, l.Catalog, viewer, creatorIDs, request, l.Store.AudiosBelow)
	if err != nil || maxTextBytes == NoTexts {
		return pages, err
	}
	return readAgain(pages, func(ids []int64) (map[int64]*Audio, error) { return l.Audios(ctx, viewer, ids, maxTextBytes) })
}

// LivePages returns the same page of each creator's lives that have not ended, the highest id first.
func (l *Lookup) LivePages(ctx context.Context, viewer *member.Viewer, creatorIDs []int64, request core.PageRequest) (map[int64]*core.Page[*LiveRoom], error) {
	return visiblePages(ctx, l.Catalog, viewer, creatorIDs, request, l.Store.LivesBelow)
}

// visiblePages makes a page for each creator, which is empty unless the viewer sees them. Pages are cut
// after the hidden items are dropped, so neither a cursor nor hasNextPage tells of one.
func visiblePages[T item](
	ctx context.Context, catalog *Catalog, viewer *member.Viewer, creatorIDs []int64, request core.PageRequest,
	read func(context.Context, map[int64]core.Position, int) ([]T, error),
) (map[int64]*core.Page[T], error) {
	creators, err := catalog.Creators(ctx, viewer, creatorIDs)
	if err != nil {
		return nil, err
	}
	unfinished := make(map[int64]core.Position, len(creators)) // where each list goes on
	for id := range creators {
		unfinished[id] = request.Start()
	}
	found, wanted := map[int64][]T{}, request.First+1
	for size := wanted*2 + 8; len(unfinished) > 0; size *= 4 {
		size = max(wanted, min(size, maxRowsAtOnce/len(unfinished)))
		items, err := read(ctx, unfinished, size)
		if err != nil {
			return nil, err
		}
		slices.SortFunc(items, func(a, b T) int { return b.position().Compare(a.position()) })
		rows := make(map[int64]int, len(unfinished))
		clear(unfinished)
		for _, it := range items {
			_, creatorID := it.ids()
			if len(found[creatorID]) < wanted && sees(viewer, it) {
				found[creatorID] = append(found[creatorID], it)
			}
			if rows[creatorID]++; rows[creatorID] == size && len(found[creatorID]) < wanted {
				unfinished[creatorID] = it.position()
			}
		}
	}
	pages := make(map[int64]*core.Page[T], len(creatorIDs))
	for _, id := range creatorIDs {
		pages[id] = core.NewPage(request, found[id], T.position)
	}
	return pages, nil
}

// readAgain replaces the pages' items with what a look-up by id gives, so that texts are read only for the items
// that are shown. One that was hidden or deleted in the meantime is dropped, and the page's cursors stay valid.
func readAgain[A item, B any](pages map[int64]*core.Page[A], lookUp func(ids []int64) (map[int64]*B, error)) (map[int64]*core.Page[*B], error) {
	var ids []int64
	for _, page := range pages {
		for _, it := range page.Nodes {
			id, _ := it.ids()
			ids = append(ids, id)
		}
	}
	whole, err := lookUp(ids)
	if err != nil {
		return nil, err
	}
	replaced := make(map[int64]*core.Page[*B], len(pages))
	for creatorID, page := range pages {
		again := core.MapPage(page, func(it A) *B {
			id, _ := it.ids()
			return whole[id]
		})
		again.Nodes = slices.DeleteFunc(again.Nodes, func(node *B) bool { return node == nil })
		again.Edges = slices.DeleteFunc(again.Edges, func(edge core.Edge[*B]) bool { return edge.Node == nil })
		replaced[creatorID] = again
	}
	return replaced, nil
}
