package creator

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// NoTexts stands for the most bytes of text to read, and leaves out every post's text and audio's detail.
const NoTexts int64 = -1

// MaxLookedUpTextBytes is how much text the look-ups of one response may read. A page of 100 posts of 10,000 four-byte characters fits.
const MaxLookedUpTextBytes = 4 << 20

var errTextOmitted = errors.New("a text was asked for that its look-up did not read")

// WholeText is how the API gets a post's text, so that one which was not read cannot pass for an empty one.
func (p *ShownPost) WholeText() (string, error) { return wholeText(p.Text, p.TextOmitted) }

// WholeDetail is WholeText for audio.
func (a *Audio) WholeDetail() (string, error) { return wholeText(a.Detail, a.DetailOmitted) }

// TextBytes returns the size of the text that was read.
func (p *Post) TextBytes() int { return len(p.Text) }

// TextBytes returns the size of the detail that was read.
func (a *Audio) TextBytes() int { return len(a.Detail) }

func wholeText(text string, isOmitted bool) (string, error) {
	if isOmitted {
		return "", errTextOmitted
	}
	return text, nil
}

// LookupStore reads active items, whoever may see them.
type LookupStore interface {
	// These find items by id. They omit the longest texts, until the others fit in maxTextBytes.
	Posts(ctx context.Context, ids []int64, maxTextBytes int64) ([]*Post, error)
	Audios(ctx context.Context, ids []int64, maxTextBytes int64) ([]*Audio, error)
	Photos(ctx context.Context, ids []int64, maxTextBytes int64) ([]*Photo, error)
	Lives(ctx context.Context, ids []int64) ([]*LiveRoom, error)

	// These return, in any order and without texts, each creator's next items below that creator's position.
	PostsBelow(ctx context.Context, starts map[int64]core.Position, limit int) ([]*Post, error)
	AudiosBelow(ctx context.Context, starts map[int64]core.Position, limit int) ([]*Audio, error)
	LivesBelow(ctx context.Context, starts map[int64]core.Position, limit int) ([]*LiveRoom, error)

	// These return the first of all the creators' items in a range, by time and id.
	LivesIn(ctx context.Context, creatorIDs []int64, within Range, limit int) ([]*LiveRoom, error)
	ReleasesIn(ctx context.Context, creatorIDs []int64, within Range, limit int) ([]*Release, error)
}

// Lookup finds items outside the tab, many at a time. It needs no follow and ignores mutes.
// What the viewer may not see is left out, just as what does not exist.
type Lookup struct {
	Store   LookupStore
	Catalog *Catalog
	Paywall *Paywall
}

// Posts finds posts by id.
func (l *Lookup) Posts(ctx context.Context, viewer *member.Viewer, ids []int64, maxTextBytes int64) (map[int64]*ShownPost, error) {
	stored, err := l.Store.Posts(ctx, ids, maxTextBytes)
	if err != nil {
		return nil, err
	}
	posts, err := visibleByID(ctx, l.Catalog, viewer, stored)
	if err != nil {
		return nil, err
	}
	shown, err := l.Paywall.Show(ctx, viewer, slices.Collect(maps.Values(posts)))
	return byID(shown), err
}

// Audios finds audio by id.
func (l *Lookup) Audios(ctx context.Context, viewer *member.Viewer, ids []int64, maxTextBytes int64) (map[int64]*Audio, error) {
	stored, err := l.Store.Audios(ctx, ids, maxTextBytes)
	if err != nil {
		return nil, err
	}
	return visibleByID(ctx, l.Catalog, viewer, stored)
}

// Lives finds lives by id.
func (l *Lookup) Lives(ctx context.Context, viewer *member.Viewer, ids []int64) (map[int64]*LiveRoom, error) {
	stored, err := l.Store.Lives(ctx, ids)
	if err != nil {
		return nil, err
	}
	return visibleByID(ctx, l.Catalog, viewer, stored)
}

// visibleByID keeps the items that the viewer may see.
func visibleByID[T item](ctx context.Context, catalog *Catalog, viewer *member.Viewer, items []T) (map[int64]T, error) {
	creatorOf := func(it T) int64 {
		_, creatorID := it.ids()
		return creatorID
	}
	creators, err := catalog.Creators(ctx, viewer, core.Map(items, creatorOf))
	return byID(slices.DeleteFunc(items, func(it T) bool { return creators[creatorOf(it)] == nil || !sees(viewer, it) })), err
}

func byID[T item](items []T) map[int64]T {
	found := make(map[int64]T, len(items))
	for _, it := range items {
		id, _ := it.ids()
		found[id] = it
	}
	return found
}
