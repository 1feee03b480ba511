package news

import (
	"context"
	"slices"

	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// Reader is a member with some rows of their inbox.
type Reader struct {
	Visible *creator.VisibleCreators
	Rows    []Row
}

// ShownItem is news, with the id of the item behind it.
type ShownItem struct {
	*News
	ItemID int64
}

// ShownTo reads a few items for many members at once: it returns what each one's news shows of them, in its order.
// Image URLs have no base.
func ShownTo(ctx context.Context, readers []Reader, sources []Source, paywall *creator.Paywall) ([][]ShownItem, error) {
	items, shown := newItems(sources, ""), make([][]ShownItem, len(readers))
	all, viewers := make([]*News, 0, len(readers)), make([]*member.Viewer, 0, len(readers))
	for i, reader := range readers {
		viewer := reader.Visible.Viewer
		for _, row := range reader.Rows {
			if by, item := row.shownBy(reader.Visible), items[row.ItemID]; by != nil && item.verdict(viewer) == Shown {
				news := new(newNews(row, item, &by.Creator, viewer))
				shown[i], all, viewers = append(shown[i], ShownItem{news, row.ItemID}), append(all, news), append(viewers, viewer)
			}
		}
		slices.SortFunc(shown[i], func(a, b ShownItem) int { return b.position.Compare(a.position) })
	}
	return shown, unlockBought(ctx, paywall, all, func(i int) *member.Viewer { return viewers[i] }, nil)
}
