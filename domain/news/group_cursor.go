package news

import (
	"encoding/base64"
	"encoding/binary"
	"slices"
	"strings"

	"github.com/homefeed-bff/homefeed/domain/core"
)

const (
	groupList core.List = "newsGroups"
	// A cursor lists at most so many groups, which makes it about a kilobyte long.
	maxListed = 200
)

// GroupRequest asks for the groups after a cursor.
//
// A position cannot tell which groups a client has, because a group moves up when it gains an item, and down when it loses its newest.
// It never leaves its day, though. So a cursor also lists the groups of its own day that came before it.
type GroupRequest struct {
	page   core.PageRequest
	listed []seriesID
	// unlisted is set once a day has had too many groups to list. Those with an item at or above it count as listed.
	unlisted *core.Position
}

// seriesID names a series, and so a group within its day.
type seriesID struct{ creatorID, kind uint64 }

func (s *series) id() seriesID {
	return seriesID{uint64(s.next.CreatorID), uint64(slices.Index(kinds, s.next.Kind))}
}

// NewGroupRequest checks a client's paging arguments. An empty cursor counts as none.
func NewGroupRequest(first int, after *string) (GroupRequest, error) {
	page, err := groupList.Request(first, nil)
	if err != nil || after == nil || *after == "" {
		return GroupRequest{page: page}, err
	}
	position, rest, _ := strings.Cut(*after, ".")
	listed, unlisted, _ := strings.Cut(rest, ".")
	at, _ := groupList.Request(first, &position) // whatever is wrong with a part, the cursor does not come out the same below
	request := GroupRequest{page: at}
	if above, err := groupList.Request(first, &unlisted); err == nil {
		request.unlisted = above.After
	}
	for raw, _ := base64.RawURLEncoding.DecodeString(listed); len(raw) > 1 && len(request.listed) < maxListed; {
		creatorID, size := binary.Uvarint(raw[1:])
		request.listed, raw = append(request.listed, seriesID{creatorID, uint64(raw[0])}), raw[1+max(size, 0):]
	}
	if at.After == nil || request.listed == nil || groupCursor(position, appendIDs(nil, request.listed...), request.unlisted) != *after {
		return GroupRequest{}, core.FieldError(core.BadUserInput, "after", "after is not a cursor of this list: pass the list's own endCursor, or leave it out for the first page")
	}
	return request, nil
}

func appendIDs(raw []byte, ids ...seriesID) []byte {
	for _, id := range ids {
		raw = binary.AppendUvarint(append(raw, byte(id.kind)), id.creatorID)
	}
	return raw
}

func groupCursor(position string, listed []byte, unlisted *core.Position) string {
	cursor := position + "." + base64.RawURLEncoding.EncodeToString(listed)
	if unlisted != nil {
		cursor += "." + groupList.Cursor(*unlisted)
	}
	return cursor
}

// isOn reports whether the request's cursor lies within a day.
func (r *GroupRequest) isOn(day day) bool {
	return r.page.After != nil && day.contains(r.page.After.At)
}

// newPage is core.NewPage with the cursors of groups.
func (r *GroupRequest) newPage(groups []*Group) *core.Page[*Group] {
	page := core.NewPage(r.page, groups, func(g *Group) core.Position { return g.position })
	listed, unlisted := appendIDs(nil, r.listed...), r.unlisted
	if len(r.listed)+len(page.Nodes) > maxListed {
		listed, unlisted = nil, r.page.After
	}
	last := r.page.After
	for i, group := range page.Nodes {
		if last == nil || !group.day.contains(last.At) {
			listed, unlisted = nil, nil
		}
		listed, last = appendIDs(listed, group.series), &group.position
		page.Edges[i].Cursor = groupCursor(page.Edges[i].Cursor, listed, unlisted) // the page's info points to the edges' cursors
	}
	return page
}
