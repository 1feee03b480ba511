package loaders

import (
	"context"
	"fmt"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
)

// Beside creator.MaxLookedUpTextBytes for each response, these limit the size of whole texts, which the cost cannot know.
const (
	// For all the large responses that an instance is writing at one time. Each byte is copied several times on its way out.
	maxSharedTextBytes = 8 << 20
	// A response with no more than this is not large, so it never depends on what others are reading.
	smallTextBytes = 128 << 10
)

var (
	errTooMuchText = core.NewError(core.LimitExceeded,
		fmt.Sprintf("the texts in this answer are over the limit of %d MiB: ask for fewer at a time", creator.MaxLookedUpTextBytes>>20))
	errTextsBusy = core.NewError(core.Unavailable, "the server is writing too many long texts: try again shortly, or ask for fewer")
)

// texts is what one field selects of its items' whole texts.
type texts struct {
	loaders  *Loaders
	typeName string
	copies   int // of each text: none if it is not selected, and more than one under aliases or in several deferred parts
}

// selectedTexts counts the places where the context's field selects a type's text, directly or within a page.
func selectedTexts(ctx context.Context, typeName, fieldName string) texts {
	op, satisfies := graphql.GetOperationContext(ctx), []string{typeName, typeName + "Connection", typeName + "Edge", newsTarget, entity}
	var count func(ast.SelectionSet) int
	count = func(selections ast.SelectionSet) (copies int) {
		for _, field := range graphql.CollectFields(op, selections, satisfies) {
			switch field.Name {
			case fieldName:
				copies++
			case "nodes", "edges", "node":
				copies += count(field.Selections)
			}
		}
		return copies
	}
	selected := texts{loaders: From(ctx), typeName: typeName}
	for _, selections := range selectionsOf(ctx) {
		selected.copies += count(selections)
	}
	return selected
}

// batchName keeps a batch with texts apart from one without.
func (t texts) batchName(name string) string {
	if t.copies > 0 {
		return name + " with texts"
	}
	return name
}

// readTexts makes a look-up's Fetch, which tells read how much text it may take. A response's look-ups of one type take
// turns, so that a hundred aliases cannot each read as much as the whole answer may hold.
func readTexts[V any](t texts, textBytes func(V) int, read func(ctx context.Context, ids []int64, maxBytes int64) (map[int64]V, error)) Fetch[V] {
	return func(ctx context.Context, ids []int64) (map[int64]V, error) {
		if t.copies == 0 {
			return read(ctx, ids, creator.NoTexts)
		}
		l := t.loaders
		stored, _ := l.textsRead.LoadOrStore(t.typeName, new(textsRead))
		ofType := stored.(*textsRead)
		ofType.mu.Lock()
		defer ofType.mu.Unlock()
		own := max(0, creator.MaxLookedUpTextBytes-max(ofType.bytes, l.textBytes.Load()))
		shared := max(smallTextBytes, maxSharedTextBytes-l.services.textBytes.Load())
		if shared < own {
			l.textsBusy.Store(true)
		}
		values, err := read(ctx, ids, min(own, shared))
		for _, value := range values {
			ofType.bytes += int64(textBytes(value))
		}
		return values, err
	}
}

// textsRead is how much a response has read of one type's texts.
type textsRead struct {
	mu    sync.Mutex
	bytes int64
}

// withText is a post, audio or an album.
type withText interface{ TextBytes() int }

func pageTextBytes[T withText](page *core.Page[T]) (bytes int) {
	for _, item := range page.Nodes {
		bytes += item.TextBytes()
	}
	return bytes
}

// add counts a text that goes into the answer, and refuses one that does not fit.
func (t texts) add(text string, omitted bool) error {
	if t.copies == 0 {
		return nil
	}
	l, size := t.loaders, int64(len(text)*t.copies)
	total := l.textBytes.Add(size)
	switch {
	case total > creator.MaxLookedUpTextBytes || omitted && !l.textsBusy.Load():
		l.textBytes.Add(-size)
		return errTooMuchText
	case omitted || total > smallTextBytes && !l.services.holdText(l.ctx, size):
		l.textBytes.Add(-size)
		return errTextsBusy
	}
	return nil
}

// holdText counts text against the instance's limit until the response ends, and reports false if it does not fit.
func (s *Services) holdText(response context.Context, size int64) bool {
	if s.textBytes.Add(size) > maxSharedTextBytes {
		s.textBytes.Add(-size)
		return false
	}
	context.AfterFunc(response, func() { s.textBytes.Add(-size) })
	return true
}

// addPost, addAudio and addPhoto take the results of a look-up, and count the text of what it has found.
func (t texts) addPost(post *creator.ShownPost, err error) (*creator.ShownPost, error) {
	if err != nil || post == nil || post.IsLocked {
		return post, err
	}
	return post, t.add(post.Text, post.TextOmitted)
}

func (t texts) addAudio(audio *creator.Audio, err error) (*creator.Audio, error) {
	if err != nil || audio == nil {
		return nil, err
	}
	return audio, t.add(audio.Detail, audio.DetailOmitted)
}

func (t texts) addPhoto(photo *creator.Photo, err error) (*creator.Photo, error) {
	if err != nil || photo == nil {
		return nil, err
	}
	return photo, t.add(photo.Detail, photo.DetailOmitted)
}

func addPage[T any](page *core.Page[T], err error, add func(T, error) (T, error)) (*core.Page[T], error) {
	for i := 0; err == nil && i < len(page.Nodes); i++ {
		_, err = add(page.Nodes[i], nil)
	}
	return page, err
}
