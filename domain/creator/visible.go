package creator

import (
	"slices"
	"sort"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// Followed is a visible creator, with the follow that makes them so.
type Followed struct {
	member.Creator
	Follow *member.Follow
}

// showsItems is the mute rule: a muted creator stays in the list of follows, and their lives, releases and news are hidden.
func (f *Followed) showsItems() bool { return !f.IsMuted }

// VisibleCreators is a viewer with their visible creators: followed, active, a creator, and not blocked either way.
// Everything that the tab shows of creators is found through it.
type VisibleCreators struct {
	Viewer   *member.Viewer
	Creators []Followed // by id
}

// VisibleAmong is Catalog.VisibleCreators for a viewer who was read with their relations to one creator only.
// The profile is nil unless that is an active creator.
func VisibleAmong(viewer *member.Viewer, profile *member.Profile) *VisibleCreators {
	visible := unblockedFollows(viewer)
	return visible.withProfiles(slices.Repeat([]*member.Profile{profile}, len(visible.Creators)))
}

func unblockedFollows(viewer *member.Viewer) *VisibleCreators {
	visible := &VisibleCreators{Viewer: viewer, Creators: make([]Followed, 0, len(viewer.Follows))}
	for i := range viewer.Follows {
		if follow := &viewer.Follows[i]; !viewer.Blocks(follow.CreatorID) {
			followed := Followed{Creator: member.Creator{IsFollowed: true, IsFavorite: viewer.HasFavorite(follow.CreatorID)}, Follow: follow}
			followed.MutedUntil, followed.IsMuted = viewer.Muted(follow.CreatorID)
			visible.Creators = append(visible.Creators, followed)
		}
	}
	return visible
}

// withProfiles takes a profile for each of the creators, and drops those who have none: they are not active creators.
func (c *VisibleCreators) withProfiles(profiles []*member.Profile) *VisibleCreators {
	for i, profile := range profiles {
		c.Creators[i].Profile = profile
	}
	c.Creators = slices.DeleteFunc(c.Creators, func(f Followed) bool { return f.Profile == nil })
	return c
}

// Find returns a creator who is visible, or else nil.
func (c *VisibleCreators) Find(creatorID int64) *Followed {
	i := sort.Search(len(c.Creators), func(i int) bool { return c.Creators[i].Follow.CreatorID >= creatorID })
	if i == len(c.Creators) || c.Creators[i].Follow.CreatorID != creatorID {
		return nil
	}
	return &c.Creators[i]
}

// Unmuted returns a creator who is visible and not muted, or else nil.
func (c *VisibleCreators) Unmuted(creatorID int64) *Followed {
	if followed := c.Find(creatorID); followed != nil && followed.showsItems() {
		return followed
	}
	return nil
}

// Only returns the same viewer with one of their visible creators, or with none if that one is not visible.
func (c *VisibleCreators) Only(creatorID int64) *VisibleCreators {
	only := &VisibleCreators{Viewer: c.Viewer}
	if followed := c.Find(creatorID); followed != nil {
		only.Creators = []Followed{*followed}
	}
	return only
}

// AllUnmuted returns the creators that Unmuted finds.
func (c *VisibleCreators) AllUnmuted() []*Followed {
	unmuted := make([]*Followed, 0, len(c.Creators))
	for i := range c.Creators {
		if followed := &c.Creators[i]; followed.showsItems() {
			unmuted = append(unmuted, followed)
		}
	}
	return unmuted
}

// KeyAt returns the key of one of the creators, in a cache that holds a value for each creator.
func (c *VisibleCreators) KeyAt(i int) cache.Key {
	return cache.CreatorKey(c.Creators[i].Follow.CreatorID)
}

// By is an item with its creator.
type By[T any] struct {
	Creator *member.Creator
	Item    *T
}
