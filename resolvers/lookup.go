package resolvers

import (
	"context"
	"fmt"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/graph"
	"github.com/homefeed-bff/homefeed/graph/loaders"
	"github.com/homefeed-bff/homefeed/graph/model"
)

type (
	creatorResolver  struct{ *Resolver }
	newsResolver     struct{ *Resolver }
	postResolver     struct{ *Resolver }
	audioResolver    struct{ *Resolver }
	liveRoomResolver struct{ *Resolver }
)

// Creator implements graph.ResolverRoot.
func (r *Resolver) Creator() graph.CreatorResolver { return creatorResolver{r} }

// News implements graph.ResolverRoot.
func (r *Resolver) News() graph.NewsResolver { return newsResolver{r} }

// Post implements graph.ResolverRoot.
func (r *Resolver) Post() graph.PostResolver { return postResolver{r} }

// Audio implements graph.ResolverRoot.
func (r *Resolver) Audio() graph.AudioResolver { return audioResolver{r} }

// LiveRoom implements graph.ResolverRoot.
func (r *Resolver) LiveRoom() graph.LiveRoomResolver { return liveRoomResolver{r} }

func (queryResolver) Creator(ctx context.Context, id string) (*member.Creator, error) {
	return lookUp(ctx, core.ParseID(id), loaders.Lookups.Creator)
}

func (queryResolver) Creators(ctx context.Context, ids []string) ([]*member.Creator, error) {
	lookups, err := loaders.From(ctx).Lookups()
	if err != nil {
		return nil, err
	}
	if len(ids) > core.MaxPageSize {
		return nil, core.FieldError(core.LimitExceeded, "ids", fmt.Sprintf("ids is over the limit of %d creators: ask for the rest in another query", core.MaxPageSize))
	}
	return lookups.Creators(ctx, core.Map(ids, core.ParseID))
}

func (queryResolver) Post(ctx context.Context, id string) (*model.Post, error) {
	return lookUp(ctx, core.ParseID(id), loaders.Lookups.Post)
}

func (queryResolver) Audio(ctx context.Context, id string) (*model.Audio, error) {
	return lookUp(ctx, core.ParseID(id), loaders.Lookups.Audio)
}

func (queryResolver) LiveRoom(ctx context.Context, id string) (*model.LiveRoom, error) {
	return lookUp(ctx, core.ParseID(id), loaders.Lookups.Live)
}

func (newsResolver) Target(ctx context.Context, item *news.News) (model.NewsTarget, error) {
	return loaders.Target(ctx, item)
}

func (creatorResolver) IsOnAir(ctx context.Context, c *member.Creator) (bool, error) {
	return loaders.IsOnAir(ctx, c)
}

func (creatorResolver) Posts(ctx context.Context, c *member.Creator, first int, after *string) (*model.PostConnection, error) {
	return listOf(ctx, c, creator.PostList, first, after, loaders.Lookups.Posts)
}

func (creatorResolver) Audios(ctx context.Context, c *member.Creator, first int, after *string) (*model.AudioConnection, error) {
	return listOf(ctx, c, creator.AudioList, first, after, loaders.Lookups.Audios)
}

func (creatorResolver) LiveRooms(ctx context.Context, c *member.Creator, first int, after *string) (*model.LiveRoomConnection, error) {
	return listOf(ctx, c, creator.LiveList, first, after, loaders.Lookups.Lives)
}

func (postResolver) Creator(ctx context.Context, post *model.Post) (*member.Creator, error) {
	return loaders.Owner(ctx, post, func(p *model.Post) int64 { return p.CreatorID })
}

func (audioResolver) Creator(ctx context.Context, audio *model.Audio) (*member.Creator, error) {
	return loaders.Owner(ctx, audio, func(a *model.Audio) int64 { return a.CreatorID })
}

func (liveRoomResolver) Creator(ctx context.Context, live *model.LiveRoom) (*member.Creator, error) {
	return loaders.Owner(ctx, live, func(l *model.LiveRoom) int64 { return l.CreatorID })
}

func (r postResolver) ImageURL(_ context.Context, post *model.Post) (*string, error) {
	return r.Members.CDN.ThumbnailURL(post.ImagePath), nil
}

func (r audioResolver) CoverImageURL(_ context.Context, audio *model.Audio) (*string, error) {
	return r.Members.CDN.ThumbnailURL(audio.CoverImagePath), nil
}

func lookUp[T any](ctx context.Context, id int64, load func(loaders.Lookups, context.Context, int64) (*T, error)) (*T, error) {
	lookups, err := loaders.From(ctx).Lookups()
	if err != nil {
		return nil, err
	}
	return load(lookups, ctx, id)
}

// listOf checks a connection's arguments, and loads that page of a creator's list.
func listOf[T any](
	ctx context.Context, c *member.Creator, list core.List, first int, after *string,
	load func(loaders.Lookups, context.Context, *member.Creator, core.PageRequest) (*core.Page[T], error),
) (*core.Page[T], error) {
	lookups, err := loaders.From(ctx).Lookups()
	if err != nil {
		return nil, err
	}
	request, err := list.Request(first, after)
	if err != nil {
		return nil, err
	}
	return load(lookups, ctx, c, request)
}
