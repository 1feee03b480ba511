package news

import (
	"context"
	"slices"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
)

// Filter narrows the news that a member sees to what a screen asks for. The zero value lets all through.
type Filter struct {
	Types         []Type // empty: all
	FavoritesOnly bool
	UnreadOnly    bool
}

// creatorsOf returns those of the visible creators whose news can pass.
func (f Filter) creatorsOf(visible *creator.VisibleCreators) *creator.VisibleCreators {
	if !f.FavoritesOnly {
		return visible
	}
	favorites := &creator.VisibleCreators{Viewer: visible.Viewer}
	for _, id := range visible.Viewer.Favorites {
		if followed := visible.Find(id); followed != nil {
			favorites.Creators = append(favorites.Creators, *followed)
		}
	}
	return favorites
}

func isAmong(types []Type, t Type) bool { return len(types) == 0 || slices.Contains(types, t) }

// FilteredPage pages the viewer's news that passes a filter. It shares its cursors with Page.
// Streams read it again for each post, so unlike Page it uses the cached series at any depth.
func (f *Feed) FilteredPage(ctx context.Context, visible *creator.VisibleCreators, filter Filter, request core.PageRequest) (*core.Page[*News], error) {
	visible = filter.creatorsOf(visible)
	s := search{limit: request.First + 1, page: request, types: filter.Types, onlyUnread: filter.UnreadOnly}
	if filter.UnreadOnly {
		end, err := f.unreadEnd(ctx, visible)
		if err != nil {
			return nil, err
		}
		s.downTo = end.Time()
	}
	found, err := f.readUnlocked(ctx, visible, s)
	return core.NewPage(request, found, func(n *News) core.Position { return n.position }), err
}

// FilteredUnreadCount is UnreadCount for the news that passes a filter.
func (f *Feed) FilteredUnreadCount(ctx context.Context, visible *creator.VisibleCreators, filter Filter) (int, error) {
	return f.countUnread(ctx, filter.creatorsOf(visible), search{types: filter.Types})
}
