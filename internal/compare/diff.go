package compare

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/following"
)

const (
	onlyLegacy   = "homefeed leaves out an item"
	onlyHomefeed = "only homefeed lists an item"
)

// difference is one thing that keeps a tab from agreeing. Its place and what make its kind.
type difference struct {
	place     Place
	what      string
	item      string // the id, if it is about one item
	detail    string
	isFailure bool // the place could not be compared
}

// isSame disregards the detail: a title that differs twice is no lag, even if it has changed in between.
func (d difference) isSame(other difference) bool {
	return d.place == other.place && d.what == other.what && d.item == other.item
}

func diffTabs(legacy, homefeed *tab) []difference {
	found := slices.Concat(
		diffObjects(envelopeName, "", legacy.envelope, homefeed.envelope, dataName),
		diffObjects(dataName, "", legacy.data, homefeed.data, sectionNames()...))
	for _, section := range following.LegacySections {
		found = append(found, diffSection(section, legacy, homefeed)...)
	}
	return found
}

func diffSection(section *following.Section, legacy, homefeed *tab) []difference {
	place := Place{section: section.Field}
	theirs, theirsIsList := legacy.items(section)
	ours, oursIsList := homefeed.items(section)
	switch {
	case slices.Contains(homefeed.degraded, section.Field):
		return []difference{{place: place, what: "degraded in " + homefeedName, isFailure: true}}
	case slices.Contains(legacy.degraded, section.Field):
		return []difference{{place: place, what: "degraded in " + legacyName, isFailure: true}}
	case !theirsIsList || !oursIsList:
		detail := bothValues(legacy.data.value(section.Field), homefeed.data.value(section.Field))
		return []difference{{place: place, what: "not a list of items", detail: detail}}
	case slices.ContainsFunc(theirs, func(i item) bool { return i.id == absent }):
		return []difference{{place: place, what: legacyName + " has items without " + idKeys[section.Name], isFailure: true}}
	}
	return diffLists(place, section.Limit, theirs, ours)
}

// diffLists matches items by their ids, so that a missing one does not make all below it differ.
func diffLists(place Place, limit int, legacy, homefeed []item) (found []difference) {
	theirs, ours := splitList(legacy, homefeed), splitList(homefeed, legacy)
	add := func(what string, items []item) {
		for _, item := range items {
			found = append(found, difference{place: place, what: what, item: item.id})
		}
	}
	add(onlyLegacy, theirs.unexplained(ours, limit))
	add(onlyHomefeed, ours.unexplained(theirs, limit))
	add(legacyName+" lists an item again", theirs.repeated)
	add(homefeedName+" lists an item again", ours.repeated)

	isOrdered := true
	for i, their := range theirs.shared {
		at := indexOf(ours.shared, their.id)
		if at != i && isOrdered {
			isOrdered = false
			detail := fmt.Sprintf("legacy has %s before %s, homefeed after it", shorten(their.id), shorten(ours.shared[i].id))
			found = append(found, difference{place: place, what: "the order differs", detail: detail})
		}
		found = append(found, diffObjects(place.section, their.id, their.fields, ours.shared[at].fields)...)
	}
	return found
}

// list is one backend's section, divided by what the other backend has.
type list struct {
	shared, own, repeated []item
	length                int
	sharedEnd             int // the position after the last shared item
	ownAtEnd              int // how many of its own items come after that
}

func splitList(items, others []item) list {
	l := list{length: len(items)}
	for i, item := range items {
		switch {
		case indexOf(items, item.id) < i:
			l.repeated = append(l.repeated, item)
		case indexOf(others, item.id) < 0:
			l.own, l.ownAtEnd = append(l.own, item), l.ownAtEnd+1
		default:
			l.shared, l.sharedEnd, l.ownAtEnd = append(l.shared, item), i+1, 0
		}
	}
	return l
}

// unexplained returns the items that the other list lacks, without those that it has no room for: when it
// is full, each item more that it has further up pushes one of this list's last items over the limit.
func (l list) unexplained(other list, limit int) []item {
	if other.length < limit {
		return l.own
	}
	pushedOut := min(l.ownAtEnd, max(other.sharedEnd-l.sharedEnd, 0))
	return l.own[:len(l.own)-pushedOut]
}

func indexOf(items []item, id string) int {
	return slices.IndexFunc(items, func(i item) bool { return i.id == id })
}

func diffObjects(section, id string, legacy, homefeed object, except ...string) (found []difference) {
	all := object{}
	maps.Copy(all, legacy)
	maps.Copy(all, homefeed)
	for _, key := range slices.Sorted(maps.Keys(all)) {
		if slices.Contains(except, key) {
			continue
		}
		if theirs, ours := legacy.value(key), homefeed.value(key); theirs != ours && !isSameURL(key, theirs, ours) {
			found = append(found, difference{place: Place{section, key}, what: howValuesDiffer(theirs, ours), item: id, detail: bothValues(theirs, ours)})
		}
	}
	return found
}

// isSameURL reports whether homefeed's value is the legacy backend's URL, percent-encoded as homefeed does it. Both are JSON.
func isSameURL(key, legacy, homefeed string) bool {
	var theirs, ours string
	if !strings.HasSuffix(key, "Url") || json.Unmarshal([]byte(legacy), &theirs) != nil || json.Unmarshal([]byte(homefeed), &ours) != nil {
		return false
	}
	return core.CDN("").URL(theirs) == ours
}

func howValuesDiffer(legacy, homefeed string) string {
	switch theirTime := parseSecond(legacy); {
	case legacy == absent:
		return "only homefeed has the key"
	case homefeed == absent:
		return "only the legacy backend has the key"
	case !theirTime.IsZero() && theirTime.Equal(parseSecond(homefeed)):
		return "the same time is written differently"
	}
	return "the values differ"
}

// parseSecond returns the whole second that a JSON string names, or zero. Without an offset it is in UTC, as the keys' names say.
func parseSecond(value string) time.Time {
	withOffset, _ := time.Parse(`"`+time.RFC3339+`"`, value)
	withoutOffset, _ := time.Parse(`"2006-01-02T15:04:05"`, value)
	withSpace, _ := time.Parse(`"`+time.DateTime+`"`, value)
	return cmp.Or(withOffset, withoutOffset, withSpace).Truncate(time.Second)
}
