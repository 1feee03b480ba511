package news

import (
	"container/heap"
	"context"
	"slices"
	"sort"
	"time"
	"unsafe"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/inbox"
)

// A series is one creator's rows of one type, the newest first. It is read in parts, each six times as long as the one before.
// A part is the same for all the creator's followers, so it is cached.
const (
	firstPartRows = 4
	partGrowth    = 6
)

// SeriesRead asks for a part of a series. As in a RuleRead, its filters only spare work.
type SeriesRead struct {
	CreatorID int64
	Kind      *Kind
	From      inbox.Place
	Limit     int // the most rows to return, unless a publication goes on

	// Sifts passes over the items whose source is inactive, and over those that the fields below rule out.
	Sifts         bool
	Adult         bool  // whether adult items show
	PublishedFrom int64 // in Unix microseconds
	VisibleFrom   int64 // likewise
}

// seriesPart is the answer to a SeriesRead. One without a Kind has the first part of each of the creator's series.
type seriesPart struct {
	rows           [][]inbox.Published // in the order of Kinds, or only those of the read's Kind
	newest         *inbox.Place        // nil if there are no rows
	firstPublished int64               // the least PublishedMicros of the rows
}

func (p seriesPart) size() int {
	size := int(unsafe.Sizeof(SeriesRead{}))
	for _, rows := range p.rows {
		size += int(unsafe.Sizeof(rows)) + cap(rows)*int(unsafe.Sizeof(inbox.Published{}))
	}
	return size
}

func (f *Feed) seriesParts(ctx context.Context, count int, readAt func(i int) SeriesRead) ([]seriesPart, error) {
	return f.series.Get(ctx, count, func(i int) cache.KeyOf[SeriesRead] {
		read := readAt(i)
		return cache.KeyOf[SeriesRead]{ID: read, CreatorID: read.CreatorID}
	}, f.loadSeries)
}

func (f *Feed) loadSeries(ctx context.Context, wanted []SeriesRead) (map[SeriesRead]seriesPart, error) {
	var reads, servedBy []SeriesRead
	for _, read := range wanted {
		for _, kind := range kinds {
			if ofKind := read; read.Kind == nil || read.Kind == kind {
				ofKind.Kind = kind
				reads, servedBy = append(reads, ofKind), append(servedBy, read)
			}
		}
	}
	lists, err := f.store.Series(ctx, reads)
	parts := make(map[SeriesRead]seriesPart, len(wanted))
	for i, rows := range lists {
		part := parts[servedBy[i]]
		for j := range rows {
			if part.newest == nil || rows[j].PublishedMicros < part.firstPublished {
				part.firstPublished = rows[j].PublishedMicros
			}
			if part.newest == nil || rows[j].IsAbove(*part.newest) {
				part.newest = &rows[j].Place
			}
		}
		part.rows = append(part.rows, rows)
		parts[servedBy[i]] = part
	}
	return parts, err
}

// series is how far one member's read has come in a series. A copy goes on by itself.
type series struct {
	by   *creator.Followed
	rows []inbox.Published // loaded, given by the follow, and not taken yet
	next SeriesRead        // what follows them; its Limit is 0 if nothing does
	end  inbox.Place       // nothing is wanted at this place or below
}

// top returns a place that no remaining row is above.
func (s *series) top() inbox.Place {
	switch {
	case len(s.rows) > 0:
		return s.rows[0].Place
	case s.next.Limit > 0:
		return s.next.From
	}
	return s.end
}

func (s *series) isOver() bool { return !s.top().IsAbove(s.end) }

func (s *series) needsRows() bool { return len(s.rows) == 0 && !s.isOver() }

// receive takes the answer to s.next.
func (s *series) receive(rows []inbox.Published) {
	if len(rows) < s.next.Limit {
		s.next.Limit = 0
	} else {
		s.next.From, s.next.Limit = rows[len(rows)-1].Below(), min(partGrowth*s.next.Limit, maxReturned)
	}
	followed := s.by.Follow.At.UnixMicro()
	isBeforeFollow := func(row inbox.Published) bool { return row.PublishedMicros < followed }
	if s.rows = rows; !slices.ContainsFunc(rows, isBeforeFollow) {
		return
	}
	s.rows = nil
	for _, row := range rows {
		if isBeforeFollow(row) {
			// The store can pass over the others. An item's time stands for the follow's, so that followers share the part.
			s.next.PublishedFrom = max(s.next.PublishedFrom, row.PublishedMicros+1)
		} else {
			s.rows = append(s.rows, row)
		}
	}
}

func (s *series) countAbove(place inbox.Place) int {
	return sort.Search(len(s.rows), func(i int) bool { return !s.rows[i].IsAbove(place) })
}

// skipTo goes on from a place, and never loads the rows above it.
func (s *series) skipTo(place inbox.Place) {
	if s.rows = s.rows[s.countAbove(place):]; len(s.rows) == 0 && s.top().IsAbove(place) && s.next.Limit > 0 {
		s.next.From, s.next.Limit = place, partGrowth*firstPartRows
	}
}

// take appends about so many of the loaded rows. It never splits a publication.
func (s *series) take(taken []inbox.Row, limit int) []inbox.Row {
	count := s.countAbove(s.end)
	if limit < count {
		count = s.countAbove(s.rows[limit-1].Below())
	}
	for i := range count {
		taken = append(taken, s.rows[i].Row)
	}
	s.rows = s.rows[count:]
	return taken
}

// loadNext loads the next part of those that need one, together.
func (f *Feed) loadNext(ctx context.Context, all []*series) error {
	all = slices.DeleteFunc(all, func(s *series) bool { return !s.needsRows() })
	parts, err := f.seriesParts(ctx, len(all), func(i int) SeriesRead { return all[i].next })
	for i, part := range parts {
		all[i].receive(part.rows[0])
	}
	return err
}

// merge goes down all the series of a member's creators at once. It gives the rows that the rule does.
type merge struct {
	feed    *Feed
	visible *creator.VisibleCreators
	types   []Type // empty: all
	from    inbox.Place
	end     inbox.Place
	heads   heads
	waiting []*series // those in heads that have run out of loaded rows
}

// head is a series, or all those of a creator until one of them has the newest row.
type head struct {
	top    inbox.Place // no remaining row is above it
	series *series
	by     *creator.Followed
	first  *seriesPart
}

// heads is a heap, with the newest on top.
type heads []head

func (h *heads) Len() int           { return len(*h) }
func (h *heads) Less(i, j int) bool { return (*h)[i].top.IsAbove((*h)[j].top) }
func (h *heads) Swap(i, j int)      { (*h)[i], (*h)[j] = (*h)[j], (*h)[i] }
func (h *heads) Push(added any)     { *h = append(*h, added.(head)) }
func (h *heads) Pop() any           { *h = (*h)[:len(*h)-1]; return nil }

// start begins at the first parts below a time, which is not before m.from. Members share those parts, so it should be a round one.
func (m *merge) start(ctx context.Context, before time.Time) error {
	creators, from := m.visible.AllUnmuted(), inbox.End(before)
	if !from.IsAbove(m.end) {
		return nil
	}
	parts, err := m.feed.seriesParts(ctx, len(creators), func(i int) SeriesRead {
		return SeriesRead{CreatorID: creators[i].Follow.CreatorID, From: from, Limit: firstPartRows}
	})
	m.heads = make(heads, 0, len(parts)+len(kinds))
	for i := range parts {
		switch part, by := &parts[i], creators[i]; {
		case part.newest == nil || !part.newest.IsAbove(m.end):
		case part.firstPublished < by.Follow.At.UnixMicro() || part.newest.IsAbove(m.from):
			// These series may have no rows for this read yet. Opening them now lets one statement load them all.
			m.open(by, part)
		default:
			m.heads = append(m.heads, head{top: *part.newest, by: by, first: part})
		}
	}
	heap.Init(&m.heads)
	return err
}

// top returns a place that no remaining row is above.
func (m *merge) top() inbox.Place {
	if len(m.heads) == 0 {
		return m.end
	}
	return m.heads[0].top
}

// newest returns the series whose first loaded row is the newest that remains, or nil at the end. The caller moves it on.
func (m *merge) newest(ctx context.Context) (*series, error) {
	for len(m.heads) > 0 {
		first := &m.heads[0]
		s := first.series
		if s == nil {
			all := *first
			heap.Pop(&m.heads)
			m.open(all.by, all.first)
			continue
		}
		switch s.rows = s.rows[s.countAbove(m.from):]; {
		case s.isOver():
			heap.Pop(&m.heads)
		case s.top() != first.top:
			if first.top = s.top(); s.needsRows() {
				m.waiting = append(m.waiting, s)
			}
			heap.Fix(&m.heads, 0)
		case s.needsRows():
			if !slices.Contains(m.waiting, s) {
				m.waiting = append(m.waiting, s)
			}
			if err := m.feed.loadNext(ctx, m.waiting); err != nil {
				return nil, err
			}
			m.waiting = nil
		default:
			return s, nil
		}
	}
	return nil, nil
}

// open adds a head for each of a creator's series.
func (m *merge) open(by *creator.Followed, first *seriesPart) {
	viewer := m.visible.Viewer
	retained := m.feed.retainedFrom(viewer).Truncate(24 * time.Hour) // a round time, so that followers share the parts
	for i, rows := range first.rows {
		kind, end := kinds[i], m.end
		if kind.IsRanking() {
			end = higher(end, inbox.At(RankingsAfter(viewer.Now.Time)))
		}
		if len(rows) == 0 || !rows[0].IsAbove(end) || !isAmong(m.types, kind.Type) {
			continue
		}
		s := &series{by: by, end: end, next: SeriesRead{
			CreatorID: by.Follow.CreatorID, Kind: kind, Limit: firstPartRows,
			Sifts: true, Adult: viewer.CanViewAdult(), PublishedFrom: time.Time{}.UnixMicro(), VisibleFrom: retained.UnixMicro(),
		}}
		s.receive(rows)
		if s.rows = s.rows[s.countAbove(m.from):]; s.needsRows() {
			m.waiting = append(m.waiting, s)
		}
		heap.Push(&m.heads, head{top: s.top(), series: s})
	}
}

// rows returns about so many rows, and where the next ones begin. It never splits a publication.
func (m *merge) rows(ctx context.Context, limit int) (rows []inbox.Row, next inbox.Place, _ error) {
	for {
		s, err := m.newest(ctx)
		if s == nil || len(rows) >= limit && s.top() != rows[len(rows)-1].Place {
			return rows, m.top(), err
		}
		rows = s.take(rows, 1)
	}
}

func higher(a, b inbox.Place) inbox.Place {
	if a.IsAbove(b) {
		return a
	}
	return b
}
