package loaders

import (
	"context"
	"slices"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/graph/plan"
)

// Lookups loads creators and their items for an active member. Its methods take the context of the field that asks.
type Lookups struct {
	*Services
	viewer *member.Viewer
}

// Lookups refuses any caller but an active member.
func (l *Loaders) Lookups() (Lookups, error) {
	viewer, err := l.Member()
	return Lookups{l.services, viewer}, err
}

// Creator loads a root field's creator.
func (l Lookups) Creator(ctx context.Context, id int64) (*member.Creator, error) {
	return withAliases(ctx, "creator", id, l.creators)
}

// Creators loads creators in the order of the ids, with nil for each that the viewer may not see.
func (l Lookups) Creators(ctx context.Context, ids []int64) ([]*member.Creator, error) {
	found := fetchAll(From(ctx), ids, l.creators)
	return core.Map(ids, func(id int64) *member.Creator { return found.values[id] }), found.err
}

// ChangedCreator loads the creator for a mutation's payload.
func (l Lookups) ChangedCreator(ctx context.Context, id int64) (*member.Creator, error) {
	return fetchAll(From(ctx), []int64{id}, l.creators).of(id)
}

func (l Lookups) creators(ctx context.Context, ids []int64) (map[int64]*member.Creator, error) {
	return l.Catalog.Creators(ctx, l.viewer, ids)
}

// Post loads a root field's post.
func (l Lookups) Post(ctx context.Context, id int64) (*creator.ShownPost, error) {
	texts := selectedTexts(ctx, "Post", "text")
	return texts.addPost(withAliases(ctx, texts.batchName("post"), id, fetchWith(l.viewer, texts, l.Lookup.Posts)))
}

// Audio loads a root field's audio.
func (l Lookups) Audio(ctx context.Context, id int64) (*creator.Audio, error) {
	texts := selectedTexts(ctx, "Audio", "detail")
	return texts.addAudio(withAliases(ctx, texts.batchName("audio"), id, fetchWith(l.viewer, texts, l.Lookup.Audios)))
}

// Photo loads a root field's album.
func (l Lookups) Photo(ctx context.Context, id int64) (*creator.Photo, error) {
	texts := selectedTexts(ctx, "Photo", "detail")
	return texts.addPhoto(withAliases(ctx, texts.batchName("photo"), id, fetchWith(l.viewer, texts, l.Lookup.Photos)))
}

// findItems is a method of creator.Lookup that finds items by id.
type findItems[V any] = func(ctx context.Context, viewer *member.Viewer, ids []int64, maxTextBytes int64) (map[int64]V, error)

func fetchWith[V withText](viewer *member.Viewer, texts texts, find findItems[V]) Fetch[V] {
	return readTexts(texts, V.TextBytes, func(ctx context.Context, ids []int64, maxBytes int64) (map[int64]V, error) {
		return find(ctx, viewer, ids, maxBytes)
	})
}

// Live loads a root field's live.
func (l Lookups) Live(ctx context.Context, id int64) (*creator.LiveRoom, error) {
	return withAliases(ctx, "liveRoom", id, l.lives)
}

func (l Lookups) lives(ctx context.Context, ids []int64) (map[int64]*creator.LiveRoom, error) {
	return l.Lookup.Lives(ctx, l.viewer, ids)
}

// Posts loads a page of a creator's posts.
func (l Lookups) Posts(ctx context.Context, of *member.Creator, request core.PageRequest) (*core.Page[*creator.ShownPost], error) {
	texts := selectedTexts(ctx, "Post", "text")
	read := func(ctx context.Context, ids []int64, maxBytes int64) (map[int64]*core.Page[*creator.ShownPost], error) {
		return l.Lookup.PostPages(ctx, l.viewer, ids, request, maxBytes)
	}
	page, err := withSiblings(ctx, of, creatorID, readTexts(texts, pageTextBytes, read))
	return addPage(page, err, texts.addPost)
}

// Audios loads a page of a creator's audio.
func (l Lookups) Audios(ctx context.Context, of *member.Creator, request core.PageRequest) (*core.Page[*creator.Audio], error) {
	texts := selectedTexts(ctx, "Audio", "detail")
	read := func(ctx context.Context, ids []int64, maxBytes int64) (map[int64]*core.Page[*creator.Audio], error) {
		return l.Lookup.AudioPages(ctx, l.viewer, ids, request, maxBytes)
	}
	page, err := withSiblings(ctx, of, creatorID, readTexts(texts, pageTextBytes, read))
	return addPage(page, err, texts.addAudio)
}

// Lives loads a page of a creator's lives.
func (l Lookups) Lives(ctx context.Context, of *member.Creator, request core.PageRequest) (*core.Page[*creator.LiveRoom], error) {
	return withSiblings(ctx, of, creatorID, func(ctx context.Context, ids []int64) (map[int64]*core.Page[*creator.LiveRoom], error) {
		return l.Lookup.LivePages(ctx, l.viewer, ids, request)
	})
}

// IsOnAir reports whether a creator is on air for the caller. Only an active member sees lives.
func IsOnAir(ctx context.Context, c *member.Creator) (bool, error) {
	return plan.Once(ctx, c, func(all []*member.Creator) func(int64) (bool, error) {
		if tabs := plan.Above[following.Tab](ctx); tabs != nil {
			return func(id int64) (bool, error) { return tabs[0].IsOnAir(id), nil }
		}
		l := From(ctx)
		viewer, err := l.Viewer()
		if viewer == nil {
			return (&fetched[bool]{err: err}).of
		}
		return fetchAll(l, core.Map(all, creatorID), func(ctx context.Context, ids []int64) (map[int64]bool, error) {
			return l.services.Catalog.OnAir(ctx, viewer, ids)
		}).of
	})(c.ID)
}

// Owner loads the creator of an item that the caller has been given. It applies no rule, because an item
// also goes to its owner and to a service when the owner is no longer a creator, or is gone.
func Owner[T any](ctx context.Context, item *T, ownerID func(*T) int64) (*member.Creator, error) {
	if known := creatorAbove(ctx, ownerID(item)); known != nil {
		return known, nil
	}
	l := From(ctx)
	viewer, err := l.Viewer()
	if err != nil {
		return nil, err
	}
	profile, err := withSiblings(ctx, item, ownerID, l.services.Members.Profiles)
	if profile == nil {
		profile = (&member.Account{ID: ownerID(item)}).Profile(l.services.Members.CDN)
	}
	return viewer.Creator(profile), err
}

// creatorAbove finds a creator through whom, or through whose news, the context's field was reached.
func creatorAbove(ctx context.Context, id int64) *member.Creator {
	creators, items := plan.Above[member.Creator](ctx), plan.Above[news.News](ctx)
	if i := slices.IndexFunc(creators, func(c *member.Creator) bool { return c.ID == id }); i >= 0 {
		return creators[i]
	}
	if i := slices.IndexFunc(items, func(n *news.News) bool { return n.Creator.ID == id }); i >= 0 {
		return items[i].Creator
	}
	return nil
}
