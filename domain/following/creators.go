package following

import (
	"cmp"
	"iter"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// List names the paged list of followed creators.
const List core.List = "following"

// Creators returns the visible creators: favourites before the others, and in each part the latest follow first.
func Creators(visible *creator.VisibleCreators, limit int) []*member.Creator {
	return core.Map(firstFollows(visible, core.PageRequest{}, limit, func(a, b *creator.Followed) int {
		return cmp.Or(favoritesFirst(&a.Creator, &b.Creator), latestFollowFirst(a, b))
	}), creatorOf)
}

// CreatorPage pages the visible creators, the latest follow first. A new favourite keeps their place, so no cursor skips or repeats them.
func CreatorPage(visible *creator.VisibleCreators, request core.PageRequest) *core.Page[*member.Creator] {
	return core.MapPage(core.NewPage(request, firstFollows(visible, request, request.First+1, latestFollowFirst), followPosition), creatorOf)
}

func favoritesFirst(a, b *member.Creator) int {
	switch {
	case a.IsFavorite == b.IsFavorite:
		return 0
	case a.IsFavorite:
		return -1
	}
	return 1
}

func latestFollowFirst(a, b *creator.Followed) int {
	return followPosition(b).Compare(followPosition(a))
}

func creatorOf(f *creator.Followed) *member.Creator { return &f.Creator }

func firstFollows(visible *creator.VisibleCreators, request core.PageRequest, limit int, order func(a, b *creator.Followed) int) []*creator.Followed {
	top := core.NewTop(limit, order)
	for i := range visible.Creators {
		if followed := &visible.Creators[i]; request.Admits(followPosition(followed)) {
			top.Offer(followed)
		}
	}
	return top.Items()
}

func followPosition(f *creator.Followed) core.Position {
	return core.Position{At: f.Follow.At, Keys: [3]int64{f.Follow.CreatorID}}
}

// Live is a live on air.
type Live struct {
	ID        int64
	Creator   *member.Creator
	Title     string
	StartedAt time.Time
}

// OnAir picks the lives that are on air: those of favourites before the others, and in each part the latest start first.
func OnAir(lives iter.Seq[creator.By[creator.LiveRoom]], limit int, language core.Language) []*Live {
	top := core.NewTop(limit, func(a, b creator.By[creator.LiveRoom]) int {
		return cmp.Or(favoritesFirst(a.Creator, b.Creator), b.Item.BeginAt.Compare(a.Item.BeginAt), cmp.Compare(b.Item.ID, a.Item.ID))
	})
	for live := range lives {
		if live.Item.IsOnAir() {
			top.Offer(live)
		}
	}
	return core.MapToPointers(top.Items(), func(live creator.By[creator.LiveRoom]) Live { return newLive(live, language) })
}

func newLive(live creator.By[creator.LiveRoom], language core.Language) Live {
	room := live.Item
	return Live{ID: room.ID, Creator: live.Creator, Title: room.ShownTitle(live.Creator.Nickname, language), StartedAt: room.BeginAt}
}
