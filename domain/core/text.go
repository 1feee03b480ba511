package core

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// Every emoji and syllable fits in this many bytes. A letter with very many accents counts once for each such
// length, or a nickname of one character could put a megabyte into every item of every follower's tab.
const characterBytes = 64

// Cut returns the first limit characters of text, and whether any were left out.
// A character is what a reader sees as one, so an emoji or a syllable is never split.
func Cut(text string, limit int) (head string, cut bool) {
	if utf8.RuneCountInString(text) <= limit {
		return text, false
	}
	rest, state := text, -1
	for rest != "" {
		character, after, _, next := uniseg.FirstGraphemeClusterInString(rest, state)
		if limit -= (len(character) + characterBytes - 1) / characterBytes; limit < 0 {
			break
		}
		rest, state = after, next
	}
	return strings.Clone(text[:len(text)-len(rest)]), rest != "" // a cached head must not keep the whole text in memory
}

// PrefixBytes is how much of a text a store must fetch for Cut(text, limit) to give the answer of the whole text:
// the longest head, and one more code point.
func PrefixBytes(limit int) int { return limit*characterBytes + utf8.UTFMax }

// IsBlank reports whether text shows nothing.
func IsBlank(text string) bool { return !strings.ContainsFunc(text, IsVisible) }

// IsVisible is false for white space, control characters, Unicode's default ignorable code points
// (joiners, fillers, direction marks and the like), and two symbols that are drawn empty.
func IsVisible(r rune) bool {
	const brailleBlank, nullNotehead = '\u2800', '\U0001D159'
	if '!' <= r && r <= '~' || '가' <= r && r <= '힣' { // most text begins so, and a tab asks about dozens of texts
		return true
	}
	if unicode.Is(unicode.Cf, r) {
		return unicode.Is(unicode.Prepended_Concatenation_Mark, r)
	}
	return r != brailleBlank && r != nullNotehead &&
		!unicode.In(r, unicode.White_Space, unicode.Cc, unicode.Other_Default_Ignorable_Code_Point, unicode.Variation_Selector)
}

// CheckText refuses text that cannot be stored or has more than limit characters.
func CheckText(field, text string, limit int) error {
	if strings.ContainsRune(text, 0) || !utf8.ValidString(text) {
		return FieldError(Invalid, field, field+" must be UTF-8 text without a NUL character")
	}
	if _, over := Cut(text, limit); over {
		return FieldError(Invalid, field, fmt.Sprintf("%s is over the limit of %d characters: shorten it", field, limit))
	}
	return nil
}

// CheckRequiredText is CheckText for text that must not be blank.
func CheckRequiredText(field, text string, limit int) error {
	if IsBlank(text) {
		return FieldError(Invalid, field, field+" must not be blank")
	}
	return CheckText(field, text, limit)
}
