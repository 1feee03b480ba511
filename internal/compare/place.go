package compare

import (
	"fmt"
	"slices"
	"strings"

	"github.com/homefeed-bff/homefeed/domain/following"
)

// The two objects around the sections.
const (
	envelopeName = "envelope"
	dataName     = "data"
)

// Place is a section, or a key of its items. The envelope and its data count as sections.
type Place struct{ section, key string }

// wholeTab is the place of an answer that cannot be compared at all.
var wholeTab Place

// ParsePlace reads a place like recentNews or recentNews.title. Any key will do, since the legacy backend may have its own.
func ParsePlace(text string) (Place, error) {
	section, key, hasKey := strings.Cut(strings.TrimSpace(text), ".")
	if !slices.Contains(sectionNames(), section) {
		return Place{}, fmt.Errorf("there is no section %q: name one of %s, with or without a key, like recentNews.title",
			section, strings.Join(sectionNames(), ", "))
	}
	if hasKey && key == "" {
		return Place{}, fmt.Errorf("%q lacks its key after the dot: write it like recentNews.title, or leave out the dot", text)
	}
	return Place{section, key}, nil
}

// sectionNames lists the sections in the report's order.
func sectionNames() []string {
	names := []string{envelopeName, dataName}
	for _, section := range following.LegacySections {
		names = append(names, section.Field)
	}
	return names
}

func (p Place) isWithin(outer Place) bool {
	return p == outer || outer.key == "" && p.section == outer.section
}

func (p Place) String() string {
	if p.key == "" {
		return p.section
	}
	return p.section + "." + p.key
}
