package creator

import (
	"context"
	"iter"
	"time"
	"unsafe"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/words"
)

// Release is audio with a release date, as a schedule needs it.
type Release struct {
	AudioID   int64
	CreatorID int64
	Title     string
	At        time.Time
	IsAdult   bool
}

// isListedFor is the rule for who sees a release of a visible creator in their schedule.
// Muted words go by its title alone, because that is all that a schedule shows.
func (r *Release) isListedFor(viewer *member.Viewer) bool {
	return viewer.PassesAdultRule(r.IsAdult) && !viewer.Words.Matches(words.Text{Title: r.Title})
}

// CatalogStore reads what is the same for all of a creator's followers.
type CatalogStore interface {
	// ActiveLives returns the creators' active lives that have a channel or begin from a time on.
	ActiveLives(ctx context.Context, creatorIDs []int64, from time.Time) (map[int64][]LiveRoom, error)
	// Releases returns the creators' active audio with a release date from a time on.
	Releases(ctx context.Context, creatorIDs []int64, from time.Time) (map[int64][]Release, error)
}

// LookBack is how far back rows are cached, which is to before 00:00 today in any zone. Later readers
// need less and never more, so what is cached does not depend on the clock.
const LookBack = 72 * time.Hour

// Catalog serves creators' profiles, lives and releases from memory. They are cached apart,
// so that a section neither waits for nor fails with a table that it does not show.
type Catalog struct {
	members  *member.Service
	store    CatalogStore
	profiles *cache.Cache[*member.Profile] // nil for anyone but an active creator
	lives    *cache.Cache[[]LiveRoom]
	releases *cache.Cache[[]Release]
}

// NewCatalog returns a catalog that holds about maxBytes.
func NewCatalog(members *member.Service, store CatalogStore, maxBytes uint64) *Catalog {
	bytesEach := maxBytes / 3
	return &Catalog{
		members: members, store: store,
		profiles: cache.New(members.Tracker, bytesEach, profileSize, "live_room", "content", "photo", "creator_community", "news_item", "news_checksum"),
		lives:    cache.New(members.Tracker, bytesEach, listSize(func(l LiveRoom) int { return len(l.Title) }), "content", "photo", "creator_community", "news_item", "news_checksum"),
		releases: cache.New(members.Tracker, bytesEach, listSize(func(r Release) int { return len(r.Title) }), "live_room", "photo", "creator_community", "news_item", "news_checksum"),
	}
}

// VisibleCreators finds the viewer's visible creators.
func (c *Catalog) VisibleCreators(ctx context.Context, viewer *member.Viewer) (*VisibleCreators, error) {
	visible := unblockedFollows(viewer)
	profiles, err := c.profiles.Get(ctx, len(visible.Creators), visible.KeyAt, c.members.CreatorProfiles)
	if err != nil {
		return nil, err
	}
	return visible.withProfiles(profiles), nil
}

// Lives holds the lives of a viewer's visible creators: all that are on air, and those from today on.
type Lives struct {
	visible *VisibleCreators
	lists   [][]LiveRoom // one for each creator
}

// Lives returns the lives of the visible creators.
func (c *Catalog) Lives(ctx context.Context, visible *VisibleCreators) (Lives, error) {
	lists, err := c.lives.Get(ctx, len(visible.Creators), visible.KeyAt, fromToday(visible.Viewer, c.store.ActiveLives))
	return Lives{visible, lists}, err
}

// Listed goes through those that the viewer may see, of the creators who are not muted.
func (l Lives) Listed() iter.Seq[By[LiveRoom]] {
	return unmutedItems(l.visible, l.lists, (*LiveRoom).IsListedFor)
}

// CreatorsOnAir returns, in order, the ids of the creators who are on air for the viewer, muted or not.
func (l Lives) CreatorsOnAir() (ids []int64) {
	for i, lives := range l.lists {
		if isOnAirFor(l.visible.Viewer, lives) {
			ids = append(ids, l.visible.Creators[i].Follow.CreatorID)
		}
	}
	return ids
}

// Releases returns the releases that the viewer may see, from today on.
func (c *Catalog) Releases(ctx context.Context, visible *VisibleCreators) (iter.Seq[By[Release]], error) {
	lists, err := c.releases.Get(ctx, len(visible.Creators), visible.KeyAt, fromToday(visible.Viewer, c.store.Releases))
	return unmutedItems(visible, lists, (*Release).isListedFor), err
}

// unmutedItems goes through the allowed items of the visible creators who are not muted, given a list for each creator.
func unmutedItems[T any](visible *VisibleCreators, lists [][]T, admits func(*T, *member.Viewer) bool) iter.Seq[By[T]] {
	return func(yield func(By[T]) bool) {
		for i, list := range lists {
			followed := &visible.Creators[i]
			for j := range list {
				if followed.showsItems() && admits(&list[j], visible.Viewer) && !yield(By[T]{Creator: &followed.Creator, Item: &list[j]}) {
					return
				}
			}
		}
	}
}

// fromToday makes a store's read the loader of a cache.
func fromToday[T any](
	viewer *member.Viewer, load func(context.Context, []int64, time.Time) (map[int64][]T, error),
) func(context.Context, []int64) (map[int64][]T, error) {
	return func(ctx context.Context, ids []int64) (map[int64][]T, error) {
		return load(ctx, ids, viewer.Now.Time.Add(-LookBack))
	}
}

// Caches returns each cache's Stats method, by the cache's name.
func (c *Catalog) Caches() map[string]func() cache.Stats {
	return map[string]func() cache.Stats{"profiles": c.profiles.Stats, "lives": c.lives.Stats, "releases": c.releases.Stats}
}

func profileSize(p *member.Profile) int {
	if p == nil {
		return 0
	}
	return int(unsafe.Sizeof(*p)) + len(p.Nickname) + len(p.ProfileImageURL)
}

func listSize[T any](textSize func(T) int) func([]T) int {
	return func(list []T) (size int) {
		for _, item := range list {
			size += int(unsafe.Sizeof(item)) + textSize(item)
		}
		return size
	}
}
