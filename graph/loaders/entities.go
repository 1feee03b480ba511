package loaders

import (
	"context"

	"github.com/99designs/gqlgen/graphql"

	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// PostEntities loads posts as Post loads one. See Each for its results.
func (l Lookups) PostEntities(ctx context.Context, ids []int64) ([]*creator.ShownPost, error) {
	texts := selectedTexts(ctx, "Post", "text")
	found := fetchAll(From(ctx), ids, fetchWith(l.viewer, texts, l.Lookup.Posts))
	return Each(ids, func(id int64) (*creator.ShownPost, error) { return texts.addPost(found.of(id)) })
}

// AudioEntities loads audio as Audio does.
func (l Lookups) AudioEntities(ctx context.Context, ids []int64) ([]*creator.Audio, error) {
	texts := selectedTexts(ctx, "Audio", "detail")
	found := fetchAll(From(ctx), ids, fetchWith(l.viewer, texts, l.Lookup.Audios))
	return Each(ids, func(id int64) (*creator.Audio, error) { return texts.addAudio(found.of(id)) })
}

// PhotoEntities loads albums as Photo loads one.
func (l Lookups) PhotoEntities(ctx context.Context, ids []int64) ([]*creator.Photo, error) {
	texts := selectedTexts(ctx, "Photo", "detail")
	found := fetchAll(From(ctx), ids, fetchWith(l.viewer, texts, l.Lookup.Photos))
	return Each(ids, func(id int64) (*creator.Photo, error) { return texts.addPhoto(found.of(id)) })
}

// LiveRoomEntities loads lives as Live loads one.
func (l Lookups) LiveRoomEntities(ctx context.Context, ids []int64) ([]*creator.LiveRoom, error) {
	return Each(ids, fetchAll(From(ctx), ids, l.lives).of)
}

// CreatorEntities loads creators as Creator loads one.
func (l Lookups) CreatorEntities(ctx context.Context, ids []int64) ([]*member.Creator, error) {
	return Each(ids, fetchAll(From(ctx), ids, l.creators).of)
}

// Each returns the entity of each key, in order. Its error holds one for each key, which gqlgen reports at that entity's position.
func Each[K, T any](keys []K, entityOf func(K) (*T, error)) ([]*T, error) {
	entities, errs := make([]*T, len(keys)), make(graphql.BatchErrorList, len(keys))
	for i, key := range keys {
		entities[i], errs[i] = entityOf(key)
	}
	return entities, errs
}
