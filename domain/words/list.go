// Package words decides whether a text has one of a member's muted words. A word is text, and never a pattern.
package words

import (
	"context"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"unsafe"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/core"
)

const (
	// MaxLength is the most characters in a muted word.
	MaxLength = 100
	maxWords  = 100
	// Every request reads the member's list, and one character can take dozens of bytes.
	maxListBytes = 64 << 10
)

// Check returns a member's words as they are stored: without the white space around them, and without those that repeat an earlier one.
func Check(written []string) ([]string, error) {
	if len(written) > maxWords {
		return nil, core.FieldError(core.LimitReached, "words", fmt.Sprintf("you can mute at most %d words: send a shorter list", maxWords))
	}
	var kept []string
	seen, size := map[string]bool{}, 0
	for i, text := range written {
		text = strings.TrimSpace(text)
		if err := core.CheckRequiredText(fmt.Sprint("word ", i+1), text, MaxLength); err != nil {
			return nil, core.FieldError(core.Invalid, "words", core.Public(err).Message)
		}
		if normalized := newWord(text).text; !seen[normalized] {
			kept, seen[normalized], size = append(kept, text), true, size+len(text)
		}
	}
	if size > maxListBytes {
		return nil, core.FieldError(core.LimitReached, "words", fmt.Sprintf("the words together are over the limit of %d bytes: send fewer or shorter words", maxListBytes))
	}
	return kept, nil
}

// List is a member's muted words. A nil *List has none.
type List struct {
	written []string
	words   []word
}

// NewList returns the list of some words, or nil if there are none.
func NewList(written []string) *List {
	if len(written) == 0 {
		return nil
	}
	return remembered(lists, strings.Join(written, "\x00"), func(string) *List {
		return &List{written, slices.DeleteFunc(core.Map(written, newWord), func(w word) bool { return w.text == "" })}
	})
}

// Written returns the words as the member wrote them.
func (l *List) Written() []string {
	if l == nil {
		return nil
	}
	return l.written
}

// Matches reports whether the text has one of the words.
func (l *List) Matches(text Text) bool {
	return l != nil && text != Text{} && remembered(texts, text, newSearchable).hasAny(l.words)
}

func (l *List) size() (size int) {
	for _, text := range l.written {
		size += int(unsafe.Sizeof(text)) + len(text)
	}
	for _, w := range l.words {
		size += int(unsafe.Sizeof(w)) + len(w.text)
	}
	return size
}

// Normalizing costs dozens of times as much as matching, so the process keeps the results. They are found by a hash of
// what they were made from, and so never go out of date. Members who mute no words add nothing to them.
var (
	lists    = cache.New(cache.NewTracker(), 8<<20, (*List).size)
	texts    = cache.New(cache.NewTracker(), 32<<20, (*searchable).size)
	hashSeed = maphash.MakeSeed()
)

// remembered returns what build makes of a value, and calls it only if the result is not kept.
func remembered[From comparable, To any](kept *cache.Cache[To], from From, build func(From) To) To {
	id := int64(maphash.Comparable(hashSeed, from))
	found, _ := kept.Get(context.Background(), 1, func(int) cache.Key { return cache.Key{ID: id} }, func(context.Context, []int64) (map[int64]To, error) {
		return map[int64]To{id: build(from)}, nil
	})
	return found[0]
}
