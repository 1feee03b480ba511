package creator

import (
	"context"
	"maps"
	"slices"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// Creators finds, followed or not, those of the ids who are active creators and not blocked either way.
func (c *Catalog) Creators(ctx context.Context, viewer *member.Viewer, ids []int64) (map[int64]*member.Creator, error) {
	ids = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(ids))), viewer.Blocks)
	profiles, err := c.profiles.Get(ctx, len(ids), keysOf(ids), c.members.CreatorProfiles)
	creators := make(map[int64]*member.Creator, len(profiles))
	for _, profile := range profiles {
		if profile != nil {
			creators[profile.ID] = viewer.Creator(profile)
		}
	}
	return creators, err
}

// OnAir reports of each creator whether a live of theirs that the viewer may see is on air.
func (c *Catalog) OnAir(ctx context.Context, viewer *member.Viewer, creatorIDs []int64) (map[int64]bool, error) {
	creators, err := c.Creators(ctx, viewer, creatorIDs)
	if err != nil {
		return nil, err
	}
	creatorIDs = slices.Collect(maps.Keys(creators))
	lists, err := c.lives.Get(ctx, len(creatorIDs), keysOf(creatorIDs), fromToday(viewer, c.store.ActiveLives))
	onAir := make(map[int64]bool, len(lists))
	for i, lives := range lists {
		onAir[creatorIDs[i]] = isOnAirFor(viewer, lives)
	}
	return onAir, err
}

func isOnAirFor(viewer *member.Viewer, lives []LiveRoom) bool {
	for i := range lives {
		if lives[i].IsOnAir() && sees(viewer, &lives[i]) {
			return true
		}
	}
	return false
}

func keysOf(creatorIDs []int64) func(int) cache.Key {
	return func(i int) cache.Key { return cache.CreatorKey(creatorIDs[i]) }
}
