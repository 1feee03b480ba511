package core

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"hash/crc32"
	"math"
	"slices"
	"time"
)

// MaxPageSize is the most items that one page holds.
const MaxPageSize = 100

// Position is an item's place in a list's order. It is made of sort keys alone,
// so it stays valid when its item is gone.
type Position struct {
	At   time.Time
	Keys [3]int64 // the tie-breakers, most significant first; each list says what they are
}

// Compare orders positions by time, then by their keys. Lists run from the greatest down.
func (p Position) Compare(other Position) int {
	if byTime := p.At.Compare(other.At); byTime != 0 {
		return byTime
	}
	return slices.Compare(p.Keys[:], other.Keys[:])
}

// List names a paged list. A cursor works only in the list that issued it.
type List string

type cursorBytes struct {
	Micros int64
	Keys   [3]int64
	Check  uint32
}

// Every position lies between these, and PostgreSQL accepts both.
var (
	earliestPosition = time.Date(-4000, 1, 1, 0, 0, 0, 0, time.UTC)
	latestPosition   = time.Date(200000, 1, 1, 0, 0, 0, 0, time.UTC)
)

// Cursor encodes a position as opaque text.
func (l List) Cursor(p Position) string {
	raw, _ := binary.Append(nil, binary.BigEndian, cursorBytes{Micros: p.At.UnixMicro(), Keys: p.Keys}) // fixed size: cannot fail
	body := raw[:len(raw)-crc32.Size]
	binary.BigEndian.PutUint32(raw[len(body):], crc32.ChecksumIEEE(append([]byte(l), body...)))
	return base64.RawURLEncoding.EncodeToString(raw)
}

// PageRequest asks for the first items after a position.
type PageRequest struct {
	List  List
	First int
	After *Position // nil: from the top
}

// Request checks a client's paging arguments. An empty cursor counts as none.
func (l List) Request(first int, after *string) (PageRequest, error) {
	if err := CheckPageSize("first", first); err != nil {
		return PageRequest{}, err
	}
	if after == nil || *after == "" {
		return PageRequest{List: l, First: first}, nil
	}
	var fields cursorBytes
	raw, err := base64.RawURLEncoding.DecodeString(*after)
	if err == nil {
		_, err = binary.Decode(raw, binary.BigEndian, &fields)
	}
	position := Position{At: time.UnixMicro(fields.Micros).UTC(), Keys: fields.Keys}
	if err != nil || l.Cursor(position) != *after || position.At.Before(earliestPosition) || position.At.After(latestPosition) {
		return PageRequest{}, FieldError(BadUserInput, "after", "after is not a cursor of this list: pass the list's own endCursor, or leave it out for the first page")
	}
	return PageRequest{List: l, First: first, After: &position}, nil
}

// Admits reports whether an item at the position comes after the request's cursor.
func (r PageRequest) Admits(p Position) bool {
	return r.After == nil || p.Compare(*r.After) < 0
}

// Start returns the request's position, or one above every item. It suits a keyset query.
func (r PageRequest) Start() Position {
	if r.After == nil {
		return Position{At: latestPosition, Keys: [3]int64{math.MaxInt64}}
	}
	return *r.After
}

// CheckPageSize refuses a negative size, and one over MaxPageSize.
func CheckPageSize(field string, size int) error {
	switch {
	case size < 0:
		return FieldError(BadUserInput, field, field+" must not be negative")
	case size > MaxPageSize:
		return FieldError(LimitExceeded, field, fmt.Sprintf("%s is over the limit of %d items a page: ask for fewer", field, MaxPageSize))
	}
	return nil
}

// Page is a part of a list, in the shape of a Relay connection.
type Page[T any] struct {
	Nodes    []T
	Edges    []Edge[T]
	PageInfo PageInfo
}

// Edge is an item with the cursor that continues after it.
type Edge[T any] struct {
	Node   T
	Cursor string
}

// PageInfo tells where a page ends and whether more follows.
type PageInfo struct {
	HasNextPage     bool
	HasPreviousPage bool
	StartCursor     *string
	EndCursor       *string
}

// NewPage makes a page from the items that follow the request's position.
// Pass one more than was asked for, if there is one: that is how it knows of a next page.
func NewPage[T any](request PageRequest, items []T, position func(T) Position) *Page[T] {
	page := &Page[T]{
		Nodes:    items[:min(len(items), request.First)],
		PageInfo: PageInfo{HasNextPage: len(items) > request.First, HasPreviousPage: request.After != nil},
	}
	for _, item := range page.Nodes {
		page.Edges = append(page.Edges, Edge[T]{Node: item, Cursor: request.List.Cursor(position(item))})
	}
	if n := len(page.Edges); n > 0 {
		page.PageInfo.StartCursor, page.PageInfo.EndCursor = &page.Edges[0].Cursor, &page.Edges[n-1].Cursor
	}
	return page
}

// MapPage converts every item of a page, and keeps its cursors.
func MapPage[A, B any](page *Page[A], convert func(A) B) *Page[B] {
	mapped := &Page[B]{Nodes: Map(page.Nodes, convert), PageInfo: page.PageInfo}
	for i, edge := range page.Edges {
		mapped.Edges = append(mapped.Edges, Edge[B]{Node: mapped.Nodes[i], Cursor: edge.Cursor})
	}
	return mapped
}
