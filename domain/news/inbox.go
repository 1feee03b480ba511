package news

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
)

// List names the paged list of news.
const List core.List = "news"

const (
	maxUnread = 100
	maxBatch  = 4096
)

// InboxStore reads inboxes.
type InboxStore interface {
	// Rows returns a member's rows from a time and publication down, both included.
	// It goes past limit to finish a publication.
	Rows(ctx context.Context, memberID int64, at time.Time, publication int64, limit int) ([]Row, error)
	// RowsOf returns the member's row for a source key, if there is one.
	RowsOf(ctx context.Context, memberID int64, sourceKey string) ([]Row, error)
	// NextDue returns the time of the member's first row after now, or nil.
	NextDue(ctx context.Context, memberID int64, now time.Time) (*time.Time, error)
	// UnreadFrom returns the marker's time, or that of the member's oldest late row if it is earlier.
	UnreadFrom(ctx context.Context, memberID int64, marker time.Time) (time.Time, error)
	// Sources returns those of the items whose source is active.
	Sources(ctx context.Context, itemIDs []int64) ([]Source, error)
	// AdvanceMarker moves a member's read marker, unless it is already further. Late news up to there is read too.
	AdvanceMarker(ctx context.Context, memberID int64, to core.Position, now time.Time) error
}

// ReadObserver learns how much of what was read could be shown.
type ReadObserver interface {
	NewsRead(read, shown int)
}

// Inbox reads members' news.
type Inbox struct {
	store    InboxStore
	items    *cache.Cache[*Item]
	paywall  *creator.Paywall
	cdn      core.CDN
	observer ReadObserver
}

// NewInbox returns an inbox that keeps about maxBytes of items in memory.
func NewInbox(store InboxStore, paywall *creator.Paywall, tracker *cache.Tracker, maxBytes uint64, cdn core.CDN, observer ReadObserver) *Inbox {
	return &Inbox{store: store, paywall: paywall, items: cache.New(tracker, maxBytes, (*Item).size), cdn: cdn, observer: observer}
}

// Recent returns the top of the viewer's news.
func (in *Inbox) Recent(ctx context.Context, visible *creator.VisibleCreators, limit int) ([]*News, error) {
	return in.readUnlocked(ctx, visible, search{limit: limit})
}

// Page pages the viewer's news. With no types, it holds all of them.
func (in *Inbox) Page(ctx context.Context, visible *creator.VisibleCreators, types []Type, request core.PageRequest) (*core.Page[*News], error) {
	found, err := in.readUnlocked(ctx, visible, search{limit: request.First + 1, after: request.After, wanted: func(n *News) bool {
		return request.Admits(n.position) && (len(types) == 0 || slices.Contains(types, n.Type))
	}})
	return core.NewPage(request, found, func(n *News) core.Position { return n.position }), err
}

// UnreadCount counts, up to 100, the unread news that the viewer can see.
func (in *Inbox) UnreadCount(ctx context.Context, visible *creator.VisibleCreators) (int, error) {
	unread := search{limit: maxUnread, wanted: func(n *News) bool { return n.IsUnread }}
	if marker := visible.Viewer.Marker; marker != nil {
		from, err := in.store.UnreadFrom(ctx, visible.Viewer.ID, marker.At)
		if err != nil {
			return 0, err
		}
		unread.downTo = &from
	}
	found, err := in.read(ctx, visible, unread)
	return len(found), err
}

// MarkSeen moves the viewer's marker up to an item that they can see.
func (in *Inbox) MarkSeen(ctx context.Context, visible *creator.VisibleCreators, sourceKey string) error {
	unknown := core.FieldError(core.NotFound, "newsId", "there is no such item in your news")
	if core.CheckText("newsId", sourceKey, math.MaxInt) != nil {
		return unknown
	}
	_, shown, err := in.find(ctx, visible, sourceKey)
	if err != nil {
		return err
	}
	if shown == nil {
		return unknown
	}
	return in.store.AdvanceMarker(ctx, visible.Viewer.ID, shown.position, visible.Viewer.Now.Time)
}

// find returns the viewer's rows for a source key, and its news if they may see it.
func (in *Inbox) find(ctx context.Context, visible *creator.VisibleCreators, sourceKey string) ([]Row, *News, error) {
	rows, err := in.store.RowsOf(ctx, visible.Viewer.ID, sourceKey)
	if err != nil {
		return nil, nil, err
	}
	shown, err := in.visibleNews(ctx, visible, rows)
	if len(shown) == 0 {
		return rows, nil, err
	}
	return rows, shown[0], nil
}

// ExpectNext records in now when the member's next scheduled item is due.
func (in *Inbox) ExpectNext(ctx context.Context, memberID int64, now *core.Moment) error {
	due, err := in.store.NextDue(ctx, memberID, now.Time)
	if due != nil {
		now.Expect(*due)
	}
	return err
}

// Stats returns the statistics of the item cache.
func (in *Inbox) Stats() cache.Stats { return in.items.Stats() }

type search struct {
	limit  int
	after  *core.Position   // start here instead of at the top
	downTo *time.Time       // nothing is wanted before this
	wanted func(*News) bool // nil: all that show
}

// read goes down the inbox in growing batches, because any number of rows may be hidden.
func (in *Inbox) read(ctx context.Context, visible *creator.VisibleCreators, s search) ([]*News, error) {
	at, publication := visible.Viewer.Now.Time, int64(math.MaxInt64)
	if s.after != nil && !s.after.At.After(at) {
		at, publication = s.after.At, s.after.Keys[0]
	}
	found, read := make([]*News, 0, s.limit), 0
	for batch := s.limit * 4 / 3; len(found) < s.limit && len(visible.Creators) > 0; batch = min(batch*4, maxBatch) {
		rows, err := in.store.Rows(ctx, visible.Viewer.ID, at, publication, batch)
		if err != nil {
			return nil, err
		}
		shown, err := in.visibleNews(ctx, visible, rows)
		if err != nil {
			return nil, err
		}
		for _, news := range shown {
			if len(found) < s.limit && (s.wanted == nil || s.wanted(news)) {
				found = append(found, news)
			}
		}
		if read += len(rows); len(rows) < batch {
			break
		}
		last := rows[len(rows)-1]
		at, publication = last.VisibleFrom, last.Publication-1
		if s.downTo != nil && at.Before(*s.downTo) {
			break
		}
	}
	in.observer.NewsRead(read, len(found))
	return found, nil
}

// visibleNews turns inbox rows into the news that the viewer may see of them, in order.
func (in *Inbox) visibleNews(ctx context.Context, visible *creator.VisibleCreators, rows []Row) ([]*News, error) {
	viewer := visible.Viewer
	type candidate struct {
		row     *Row
		creator *creator.Followed
	}
	candidates, keys := make([]candidate, 0, len(rows)), make([]cache.Key, 0, len(rows))
	for i := range rows {
		row := &rows[i]
		if c := visible.Unmuted(row.CreatorID); c != nil && row.isUnder(c) && viewer.Now.Reached(row.VisibleFrom) {
			candidates, keys = append(candidates, candidate{row, c}), append(keys, cache.Key{ID: row.ItemID, CreatorID: row.CreatorID})
		}
	}
	items, err := in.items.Get(ctx, keys, in.load)
	if err != nil {
		return nil, err
	}
	all, shown := make([]News, len(items)), make([]*News, 0, len(items))
	for i, item := range items {
		if item.verdict(viewer) == Shown {
			all[i] = newNews(*candidates[i].row, item, &candidates[i].creator.Creator, viewer)
			shown = append(shown, &all[i])
		}
	}
	slices.SortFunc(shown, func(a, b *News) int { return b.position.Compare(a.position) })
	return shown, nil
}

func (in *Inbox) load(ctx context.Context, itemIDs []int64) (map[int64]*Item, error) {
	sources, err := in.store.Sources(ctx, itemIDs)
	items := make(map[int64]*Item, len(sources))
	for _, source := range sources {
		if source.Price > 0 {
			items[source.ItemID] = newLockedItem(source, in.cdn)
		} else {
			items[source.ItemID] = newItem(source, in.cdn)
		}
	}
	return items, err
}
