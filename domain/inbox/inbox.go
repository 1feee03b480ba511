package inbox

import (
	"math/rand/v2"
	"slices"
	"sort"
	"time"

	"github.com/homefeed-bff/homefeed/domain/member"
)

// Size is how many rows an inbox holds. A full badge takes 100, and this leaves room for a third of the rows to be hidden.
const Size = 150

// An encoded head begins with its version, the checksum, the time of reading and the two numbers of the rest's place.
const headerBytes = 5 * 8

// Inbox is the top of one member's news. It never changes, so requests can share it.
type Inbox struct {
	rows     []Row // the newest first
	rest     Place // the rows at this place and below are not held
	checksum Checksum
	readAt   time.Time // when it was last noted that the member reads their news
}

// Newest is what the rule gives a member at one moment.
type Newest struct {
	Rows     []Row    // the newest first: over Size of them, or else all that are retained
	Creators Checksum // the sum of the followed creators' checksums
}

// New returns the inbox of a member who has these follows, and whose news is retained from a time on.
func New(follows []member.Follow, newest Newest, retainedFrom, readAt time.Time) *Inbox {
	inbox := &Inbox{rows: newest.Rows, rest: End(retainedFrom), checksum: checksumOf(follows).Plus(newest.Creators), readAt: readAt}
	slices.SortFunc(inbox.rows, newestFirst)
	inbox.trim()
	return inbox
}

// Rows returns about so many of the rows from a place down, and where the next ones begin. It never splits a publication.
func (b *Inbox) Rows(from Place, limit int) (rows []Row, next Place) {
	rows = b.rows[b.countAbove(from):]
	for limit < len(rows) && rows[limit].Place == rows[limit-1].Place {
		limit++
	}
	if limit < len(rows) {
		return rows[:limit], rows[limit].Place
	}
	return rows, b.rest
}

// Holds reports whether the inbox has all the rows that are at a place.
func (b *Inbox) Holds(place Place) bool { return place.IsAbove(b.rest) }

// Above returns the rows above a place, the newest first.
func (b *Inbox) Above(place Place) []Row { return b.rows[:b.countAbove(place)] }

func (b *Inbox) countAbove(place Place) int {
	return sort.Search(len(b.rows), func(i int) bool { return !b.rows[i].IsAbove(place) })
}

// lacks reports whether a row belongs within the inbox's range, and is not there.
func (b *Inbox) lacks(row Row) bool {
	_, found := slices.BinarySearchFunc(b.rows, row, newestFirst)
	return !found && b.Holds(row.Place)
}

// with returns a copy of the inbox that has received rows.
func (b *Inbox) with(received []Row) *Inbox {
	next := *b
	next.rows = append(make([]Row, 0, len(b.rows)+len(received)), b.rows...)
	next.receive(received)
	return &next
}

// receive adds rows to an inbox that nobody shares yet. A row that it has already changes nothing, so a delivery may be repeated.
func (b *Inbox) receive(received []Row) {
	for _, row := range received {
		if i, found := slices.BinarySearchFunc(b.rows, row, newestFirst); !found {
			b.rows, b.checksum = slices.Insert(b.rows, i, row), b.checksum.Plus(row.Checksum())
		}
	}
	b.trim()
}

// trim drops the rows beyond Size, and the remainder of the publication that they begin in.
func (b *Inbox) trim() {
	if len(b.rows) > Size && b.Holds(b.rows[Size].Place) {
		b.rest = b.rows[Size].Place
	}
	b.rows = b.Above(b.rest)
}

// Encode returns the inbox as the head of a Stored, with a new version.
func (b *Inbox) Encode() []byte {
	head := make([]byte, 0, headerBytes+len(b.rows)*RowBytes)
	head = appendNumbers(head, rand.Int64(), int64(b.checksum), b.readAt.UnixMicro(), b.rest.Micros, b.rest.Publication)
	for _, row := range b.rows {
		head = row.appendTo(head)
	}
	return head
}

// Decode returns a stored inbox with the rows that were added to it, or nil if there is none.
func Decode(stored Stored) *Inbox {
	head := stored.Head
	if len(head) < headerBytes {
		return nil
	}
	added := decodeRows(stored.Added, 0)
	inbox := &Inbox{
		checksum: Checksum(numberAt(head, 1)), readAt: time.UnixMicro(numberAt(head, 2)), rest: Place{numberAt(head, 3), numberAt(head, 4)},
		rows: decodeRows(head[headerBytes:], len(added)),
	}
	inbox.receive(added)
	return inbox
}
