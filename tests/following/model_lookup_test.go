package following_test

import (
	"cmp"
	"slices"
	"time"
)

// opened is a post, audio or a live as a look-up gives it, or the creator that a ranking points to.
type opened struct {
	ID       int64 `json:",string"`
	Text     string
	IsLocked bool
	Creator  profile
}

func (m *model) isLocked(member int64, it *item) bool {
	return it.price > 0 && member != it.creator && !it.buyers[member]
}

// shownText is an item's text, unless it is locked.
func (m *model) shownText(member int64, it *item) string {
	if m.isLocked(member, it) {
		return ""
	}
	return it.text
}

// open returns what a look-up finds, which needs no follow and ignores a mute.
func (m *model) open(member int64, it *item) *opened {
	isOut := it.kind == liveKind || !it.at.After(m.now)
	switch {
	case it.isGone, !m.isReachable(member, it.creator), member != it.creator && (!isOut || !m.admits(member, it)):
		return nil
	case it.kind == rankingKind:
		return &opened{ID: it.creator}
	}
	return &opened{it.id, m.shownText(member, it), m.isLocked(member, it), m.profile(it.creator)}
}

// listed returns a creator's items of one kind, in the order of their list.
func (m *model) listed(member, creator int64, kind string) []*item {
	items := slices.DeleteFunc(slices.Clone(m.items), func(it *item) bool {
		return it.creator != creator || it.kind != kind || m.open(member, it) == nil
	})
	slices.SortFunc(items, func(a, b *item) int {
		if kind == liveKind {
			return cmp.Compare(b.id, a.id)
		}
		return cmp.Or(b.created.Compare(a.created), cmp.Compare(b.id, a.id))
	})
	return items
}

func between(from, to time.Time) func(*item) bool {
	return func(it *item) bool { return !it.at.Before(from) && it.at.Before(to) }
}
