package loaders

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/graph/plan"
)

// NewsTarget is a *creator.ShownPost, a *creator.Audio, a *creator.Photo or a *member.Creator. gqlgen needs an interface for a union.
type NewsTarget any

// Target returns what a news item is about. The item holds all of that but its whole text, so only selecting the text costs a read.
func Target(ctx context.Context, item *news.News) (NewsTarget, error) {
	of := plan.Once(ctx, item, func(all []*news.News) *targets { return newTargets(ctx, all) })
	switch item.Target() {
	case news.TargetPost:
		return of.posts.load(ctx, item, item.Post())
	case news.TargetAudio:
		return of.audios.load(ctx, item, item.Audio())
	case news.TargetPhoto:
		return of.photos.load(ctx, item, &creator.Photo{Audio: *item.Audio()})
	case news.TargetCreator:
		return item.Creator, nil
	}
	return nil, nil // a target that has no GraphQL type; the linter asks for a case for each
}

// targets loads the targets of the news at one level.
type targets struct {
	posts  targetsOf[*creator.ShownPost]
	audios targetsOf[*creator.Audio]
	photos targetsOf[*creator.Photo]
}

func newTargets(ctx context.Context, all []*news.News) *targets {
	lookup := From(ctx).services.Lookup
	return &targets{
		posts:  targetsOf[*creator.ShownPost]{among: all, texts: selectedTexts(ctx, "Post", "text"), find: lookup.Posts, add: texts.addPost},
		audios: targetsOf[*creator.Audio]{among: all, texts: selectedTexts(ctx, "Audio", "detail"), find: lookup.Audios, add: texts.addAudio},
		photos: targetsOf[*creator.Photo]{among: all, texts: selectedTexts(ctx, "Photo", "detail"), find: lookup.Photos, add: texts.addPhoto},
	}
}

// targetsOf loads those of one type.
type targetsOf[T interface {
	comparable
	withText
}] struct {
	among []*news.News
	texts texts
	find  findItems[T]
	add   func(texts, T, error) (T, error)
	found *fetched[T] // nil until the first of them needs its text
}

func (t *targetsOf[T]) load(ctx context.Context, item *news.News, withoutText T) (NewsTarget, error) {
	if t.texts.copies == 0 {
		return withoutText, nil
	}
	if t.found == nil {
		viewer, err := From(ctx).Member()
		if err != nil {
			return nil, err
		}
		var ids []int64
		for _, other := range t.among {
			if other.Target() == item.Target() {
				ids = append(ids, other.TargetID)
			}
		}
		t.found = fetchAll(From(ctx), ids, fetchWith(viewer, t.texts, t.find))
	}
	target, err := t.add(t.texts, t.found.values[item.TargetID], t.found.err)
	if target == *new(T) {
		return nil, err // a nil pointer is not a nil target
	}
	return target, err
}
