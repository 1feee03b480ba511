package news

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/creator"
)

// RecentForLegacy is Recent with only the newest ranking of each creator. The legacy route's newsId
// has no period in it, and its clients need every id in a list to differ.
func (in *Inbox) RecentForLegacy(ctx context.Context, visible *creator.VisibleCreators, limit int) ([]*News, error) {
	ranked := map[int64]bool{}
	return in.readUnlocked(ctx, visible, search{limit: limit, wanted: func(n *News) bool {
		if n.Type != CreatorRanking {
			return true
		}
		repeated := ranked[n.TargetID]
		ranked[n.TargetID] = true
		return !repeated
	}})
}
