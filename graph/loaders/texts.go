package loaders

import (
	"context"
	"fmt"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
)

// The cost limits how many whole texts a response holds, and this limits their size, which the cost cannot know.
const maxTextBytes = 16 << 20

var errTooMuchText = core.NewError(core.LimitExceeded,
	fmt.Sprintf("the texts in this answer are over the limit of %d MiB: ask for fewer at a time", maxTextBytes>>20))

// texts is what one field selects of its items' whole texts.
type texts struct {
	loaders *Loaders
	copies  int // of each text: none if it is not selected, and more than one under aliases
}

// selectedTexts counts the places where the context's field selects a type's text, directly or within a page.
func selectedTexts(ctx context.Context, typeName, fieldName string) texts {
	op, satisfies := graphql.GetOperationContext(ctx), []string{typeName, typeName + "Connection", typeName + "Edge", "NewsTarget"}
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
	return texts{From(ctx), count(graphql.GetFieldContext(ctx).Field.Selections)}
}

// batchName keeps a batch with texts apart from one without.
func (t texts) batchName(name string) string {
	if t.copies > 0 {
		return name + " with texts"
	}
	return name
}

// maxBytes is how much text a batch may read.
func (t texts) maxBytes() int64 {
	if t.copies == 0 {
		return creator.NoTexts
	}
	return max(0, maxTextBytes-t.loaders.textBytes.Load())
}

// add counts a text that goes into the answer, and refuses one that does not fit.
func (t texts) add(text string, omitted bool) error {
	if t.copies == 0 {
		return nil
	}
	size := int64(len(text) * t.copies)
	if t.loaders.textBytes.Add(size) > maxTextBytes || omitted {
		t.loaders.textBytes.Add(-size)
		return errTooMuchText
	}
	return nil
}

func (t texts) addPosts(posts ...*creator.ShownPost) error {
	for _, post := range posts {
		if post != nil && !post.IsLocked {
			if err := t.add(post.Text, post.TextOmitted); err != nil {
				return err
			}
		}
	}
	return nil
}

func (t texts) addAudios(audios ...*creator.Audio) error {
	for _, audio := range audios {
		if audio != nil {
			if err := t.add(audio.Detail, audio.DetailOmitted); err != nil {
				return err
			}
		}
	}
	return nil
}
