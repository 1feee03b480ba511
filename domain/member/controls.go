package member

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/words"
)

const maxFavorites = 100

// FavoriteList names the paged list of favourites.
const FavoriteList core.List = "favoriteCreators"

// Controls is how a member has arranged their own feed.
type Controls struct {
	Favorites   []int64     // creators, by id
	Words       *words.List // nil if they have muted none
	HiddenItems []int64     // news items, by id
}

// HasFavorite reports whether a creator is among the favourites, followed or not.
func (c *Controls) HasFavorite(creatorID int64) bool {
	_, found := slices.BinarySearch(c.Favorites, creatorID)
	return found
}

// Hides reports whether a news item is among the hidden ones.
func (c *Controls) Hides(itemID int64) bool {
	_, found := slices.BinarySearch(c.HiddenItems, itemID)
	return found
}

// MutedWords returns the muted words as they were written.
func (c *Controls) MutedWords() []string { return c.Words.Written() }

// ControlStore keeps favourites and muted words.
type ControlStore interface {
	// AddFavorite reports false, and stores nothing, when the member already has limit others.
	AddFavorite(ctx context.Context, id, creatorID int64, limit int) (bool, error)
	// RemoveFavorite reports whether the creator was a favourite.
	RemoveFavorite(ctx context.Context, id, creatorID int64) (bool, error)
	SetMutedWords(ctx context.Context, id int64, words []string) error
}

// SetMutedWords replaces the viewer's muted words.
func (s *Service) SetMutedWords(ctx context.Context, viewer *Viewer, written []string) error {
	checked, err := words.Check(written)
	if err != nil {
		return err
	}
	return s.Store.SetMutedWords(ctx, viewer.ID, checked)
}

// SetFavorite makes a creator whom the viewer follows a favourite, or ends that. A favourite outlasts the follow.
func (s *Service) SetFavorite(ctx context.Context, viewer *Viewer, creatorID int64, isFavorite bool) error {
	if !isFavorite {
		return s.undo(ctx, s.Store.RemoveFavorite, viewer, creatorID, errNoCreator)
	}
	if err := s.checkFollowed(ctx, viewer, creatorID, "favourite"); err != nil {
		return err
	}
	if len(viewer.Favorites) >= maxFavorites && !viewer.HasFavorite(creatorID) {
		if err := s.dropUnlistedFavorite(ctx, viewer); err != nil {
			return err
		}
	}
	if fits, err := s.Store.AddFavorite(ctx, viewer.ID, creatorID, maxFavorites); err != nil || fits {
		return err
	}
	return core.FieldError(core.LimitReached, "creatorId", fmt.Sprintf("you can have at most %d favourites: remove one first", maxFavorites))
}

// dropUnlistedFavorite frees the place of one favourite who is blocked or gone, if there is one. The viewer could not find them to do it.
func (s *Service) dropUnlistedFavorite(ctx context.Context, viewer *Viewer) error {
	profiles, err := s.CreatorProfiles(ctx, viewer.Favorites)
	if i := slices.IndexFunc(viewer.Favorites, func(id int64) bool { return profiles[id] == nil || viewer.Blocks(id) }); err == nil && i >= 0 {
		_, err = s.Store.RemoveFavorite(ctx, viewer.ID, viewer.Favorites[i])
	}
	return err
}

// Favorites pages the viewer's favourites who are active creators and not blocked, by id. A follow's time would not do, because a favourite outlasts it.
func (s *Service) Favorites(ctx context.Context, viewer *Viewer, request core.PageRequest) (*core.Page[*Creator], error) {
	return s.creatorPage(ctx, viewer, slices.Clone(viewer.Favorites), request, func(int64) time.Time { return time.Time{} })
}
