package resolvers

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/graph"
	"github.com/homefeed-bff/homefeed/graph/loaders"
	"github.com/homefeed-bff/homefeed/graph/model"
)

// entityResolver answers a gateway's _entities. Each method gets all the representations of its type.
type entityResolver struct{}

// Entity implements graph.ResolverRoot.
func (*Resolver) Entity() graph.EntityResolver { return entityResolver{} }

func (entityResolver) FindManyCreatorByIDs(ctx context.Context, keys []*model.CreatorByIDsInput) ([]*model.Creator, error) {
	return lookUpAll(ctx, idsOf(keys), loaders.Lookups.CreatorEntities)
}

func (entityResolver) FindManyPostByIDs(ctx context.Context, keys []*model.PostByIDsInput) ([]*model.Post, error) {
	return lookUpAll(ctx, idsOf(keys), loaders.Lookups.PostEntities)
}

func (entityResolver) FindManyAudioByIDs(ctx context.Context, keys []*model.AudioByIDsInput) ([]*model.Audio, error) {
	return lookUpAll(ctx, idsOf(keys), loaders.Lookups.AudioEntities)
}

func (entityResolver) FindManyPhotoByIDs(ctx context.Context, keys []*model.PhotoByIDsInput) ([]*model.Photo, error) {
	return lookUpAll(ctx, idsOf(keys), loaders.Lookups.PhotoEntities)
}

func (entityResolver) FindManyLiveRoomByIDs(ctx context.Context, keys []*model.LiveRoomByIDsInput) ([]*model.LiveRoom, error) {
	return lookUpAll(ctx, idsOf(keys), loaders.Lookups.LiveRoomEntities)
}

func (entityResolver) FindManyLiveByIDs(ctx context.Context, keys []*model.LiveByIDsInput) ([]*model.Live, error) {
	return findInTab(ctx, idsOf(keys), (*model.FollowingTab).FindLives)
}

func (entityResolver) FindManyNewsByIDs(ctx context.Context, keys []*model.NewsByIDsInput) ([]*model.News, error) {
	return findInTab(ctx, core.Map(keys, func(key *model.NewsByIDsInput) string { return key.ID }), (*model.FollowingTab).FindNews)
}

func (entityResolver) FindManyViewerByIDs(ctx context.Context, keys []*model.ViewerByIDsInput) ([]*model.Viewer, error) {
	viewer, err := loaders.From(ctx).Viewer()
	return loaders.Each(idsOf(keys), func(id int64) (*model.Viewer, error) {
		if viewer == nil || viewer.ID != id {
			return nil, err
		}
		return viewer, nil
	})
}

// entityKey is what gqlgen generates for the key of each type.
type entityKey = struct {
	ID string `json:"ID"`
}

func idsOf[K ~entityKey](keys []*K) []int64 {
	return core.Map(keys, func(key *K) int64 { return core.ParseID(entityKey(*key).ID) })
}

// lookUpAll is lookUp for many ids. A caller whom it refuses gets that error for each.
func lookUpAll[T any](ctx context.Context, ids []int64, load func(loaders.Lookups, context.Context, []int64) ([]*T, error)) ([]*T, error) {
	lookups, err := loaders.From(ctx).Lookups()
	if err != nil {
		return loaders.Each(ids, func(int64) (*T, error) { return nil, err })
	}
	return load(lookups, ctx, ids)
}

// findInTab finds entities that have no look-up of their own.
func findInTab[K comparable, T any](ctx context.Context, ids []K, find func(*model.FollowingTab, []K) (map[K]*T, error)) ([]*T, error) {
	var found map[K]*T
	tab, err := loaders.From(ctx).Tab()
	if err == nil {
		found, err = find(tab, ids)
	}
	return loaders.Each(ids, func(id K) (*T, error) { return found[id], err })
}
