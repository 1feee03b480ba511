package core

import (
	"slices"
	"strings"
)

// Pack moves texts side by side into one new allocation, and passes over nil. It is for a cached row whose texts are
// sent together: writing them is mostly waiting for memory. A text that was cut from a longer one no longer holds on to the rest.
func Pack(texts ...*string) {
	texts = slices.DeleteFunc(texts, func(text *string) bool { return text == nil })
	packed := strings.Join(Map(texts, func(text *string) string { return *text }), "")
	for _, text := range texts {
		*text, packed = packed[:len(*text)], packed[len(*text):]
	}
}
