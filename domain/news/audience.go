package news

import (
	"context"
	"slices"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/fact"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// Audience reads a few items for many members at once. It goes by the rule, and reads no inbox.
type Audience struct {
	Paywall *creator.Paywall
	Facts   func() fact.Values
}

// ShownTo returns what each member's news shows of the items, in its order. Image URLs have no base.
func (a Audience) ShownTo(ctx context.Context, members []*creator.VisibleCreators, sources []Source, now time.Time) ([][]*News, error) {
	items, shown := newItems(sources, ""), make([][]*News, len(members))
	all, viewers := make([]*News, 0, len(members)), make([]*member.Viewer, 0, len(members))
	since := a.Facts().RetainedFrom(now)
	for i, visible := range members {
		viewer := visible.Viewer
		for _, item := range items {
			by := visible.Find(item.record.CreatorID)
			if by != nil && item.verdict(viewer, by, since) == Shown {
				news := new(newNews(item, item.VisibleFrom, by, viewer))
				shown[i], all, viewers = append(shown[i], news), append(all, news), append(viewers, viewer)
			}
		}
		slices.SortFunc(shown[i], newestFirst)
	}
	unlocked := core.Map(all, func(n *News) *Item { return n.Item })
	areLocked := func(accesses []creator.Access) ([]bool, error) { return a.Paywall.Locked(ctx, accesses) }
	if err := unlockBought(unlocked, func(i int) *member.Viewer { return viewers[i] }, areLocked); err != nil {
		return nil, err
	}
	for i, news := range all {
		news.show(unlocked[i])
	}
	for i, visible := range members {
		if visible.Viewer.Words != nil { // a post that has been unlocked may have one of them
			shown[i] = slices.DeleteFunc(shown[i], func(n *News) bool { return n.verdict(visible.Viewer, visible.Find(n.Creator.ID), since) != Shown })
		}
	}
	return shown, nil
}
