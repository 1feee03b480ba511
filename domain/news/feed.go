package news

import (
	"cmp"
	"context"
	"math"
	"slices"
	"time"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/fact"
	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// List names the paged list of news.
const List core.List = "news"

// FeedStore reads members' news from PostgreSQL.
type FeedStore interface {
	// RowsByRule returns rows, the newest first, and where to go on.
	RowsByRule(ctx context.Context, read RuleRead) (rows []inbox.Row, next inbox.Place, err error)
	// Series answers each of the reads, of which either all sift or none does. Each has a Kind.
	Series(ctx context.Context, reads []SeriesRead) ([][]inbox.Published, error)
	// NextDue returns the time of the first item after now that the follows give, or nil.
	NextDue(ctx context.Context, follows []member.Follow, now time.Time) (*time.Time, error)
	// Records returns the items of those source keys that have one.
	Records(ctx context.Context, sourceKeys []string) ([]Record, error)
	// UnreadFrom returns the marker's time, or an earlier one if the member has unread items below it.
	UnreadFrom(ctx context.Context, memberID int64, marker time.Time) (time.Time, error)
	// LatestEvents returns each creator's latest events, the latest first.
	LatestEvents(ctx context.Context, creatorIDs []int64, limit int) (map[int64][]Event, error)
	// Sources returns those of the items whose source is active.
	Sources(ctx context.Context, itemIDs []int64) ([]Source, error)
	// Mark stores the marker that next makes, for a member who has marked a position.
	Mark(ctx context.Context, memberID int64, marked core.Position, now time.Time, next func(Marking) member.Marker) error
}

// ReadObserver learns how much of what was read could be shown.
type ReadObserver interface {
	NewsRead(read, shown int)
}

// Feed reads members' news.
type Feed struct {
	store    FeedStore
	inboxes  *inbox.Reader
	held     *held // nil unless it is from Holding
	items    *cache.Cache[*Item]
	events   *cache.Cache[[]Event] // by creator
	series   *cache.Keyed[SeriesRead, seriesPart]
	paywall  *creator.Paywall
	cdn      core.CDN
	facts    func() fact.Values
	observer ReadObserver
}

// NewFeed returns a feed that keeps about maxBytes of items in memory.
func NewFeed(store FeedStore, inboxes *inbox.Reader, paywall *creator.Paywall, tracker *cache.Tracker, maxBytes uint64, cdn core.CDN, observer ReadObserver) *Feed {
	return &Feed{
		store: store, inboxes: inboxes, paywall: paywall, cdn: cdn, facts: inboxes.Facts, observer: observer,
		items:  cache.New(tracker, maxBytes/16*9, (*Item).size, "live_room"),
		events: cache.New(tracker, maxBytes/16*3, eventsSize, "live_room"),
		series: cache.NewKeyed[SeriesRead](tracker, maxBytes/4, seriesPart.size, "live_room"),
	}
}

// Recent returns the top of the viewer's news.
func (f *Feed) Recent(ctx context.Context, visible *creator.VisibleCreators, limit int) ([]*News, error) {
	return f.readUnlocked(ctx, visible, search{limit: limit})
}

// Page pages the viewer's news. With no types, it holds all of them.
func (f *Feed) Page(ctx context.Context, visible *creator.VisibleCreators, types []Type, request core.PageRequest) (*core.Page[*News], error) {
	// This list is paged to any depth, and few members would share the series' parts down there.
	found, err := f.readUnlocked(ctx, visible, search{limit: request.First + 1, page: request, types: types, skipsSeries: request.After != nil})
	return core.NewPage(request, found, func(n *News) core.Position { return n.position }), err
}

// MarkSeen moves the viewer's marker up to an item that has reached them. The item need not show any more:
// it may have been deleted or hidden since their screen was drawn, and the badge must clear all the same.
func (f *Feed) MarkSeen(ctx context.Context, viewer *member.Viewer, sourceKey string) error {
	if !isStorable(sourceKey) {
		return errNotInNews
	}
	records, err := f.store.Records(ctx, []string{sourceKey})
	if len(records) == 0 {
		return cmp.Or[error](err, errNotInNews)
	}
	record, now := &records[0], viewer.Now.Time
	hasReached := slices.ContainsFunc(viewer.Follows, func(follow member.Follow) bool { return record.reaches(&follow) })
	if !hasReached || record.VisibleFrom.After(now) || viewer.Blocks(record.CreatorID) { // success would tell of a blocker's new items
		return errNotInNews
	}
	marked := record.positionAt(record.VisibleFrom)
	return f.store.Mark(ctx, viewer.ID, marked, now, func(m Marking) member.Marker { return m.markerAt(marked) })
}

var errNotInNews = core.FieldError(core.NotFound, "newsId", "there is no such item in your news: give the id of an item that your news lists")

// findShown returns the news that a mutation names, and fails unless the viewer may see it.
func (f *Feed) findShown(ctx context.Context, visible *creator.VisibleCreators, sourceKey string) (*News, error) {
	if !isStorable(sourceKey) {
		return nil, errNotInNews
	}
	_, shown, err := f.find(ctx, visible, sourceKey)
	if err == nil && shown == nil {
		return nil, errNotInNews
	}
	return shown, err
}

func isStorable(sourceKey string) bool {
	return core.CheckText("newsId", sourceKey, math.MaxInt) == nil
}

// find returns a source key's item, if there is one, and its news if the viewer may see it.
func (f *Feed) find(ctx context.Context, visible *creator.VisibleCreators, sourceKey string) (*Record, *News, error) {
	records, err := f.store.Records(ctx, []string{sourceKey})
	if len(records) == 0 {
		return nil, nil, err
	}
	record := &records[0]
	shown, err := f.visibleNews(ctx, visible, []inbox.Row{record.Row()})
	if len(shown) == 0 {
		return record, nil, err
	}
	return record, shown[0], nil
}

// ExpectNext records in the viewer's moment when their next scheduled item is due.
func (f *Feed) ExpectNext(ctx context.Context, viewer *member.Viewer) error {
	held, err := f.inbox(ctx, viewer)
	if err != nil {
		return err
	}
	var due *time.Time
	if now := inbox.At(viewer.Now.Time); !held.Holds(now) { // scheduled items fill the inbox
		due, err = f.store.NextDue(ctx, viewer.Follows, viewer.Now.Time)
	} else if scheduled := held.Above(now); len(scheduled) > 0 {
		due = new(scheduled[len(scheduled)-1].Time())
	}
	if due != nil {
		viewer.Now.Expect(*due)
	}
	return err
}

// Caches returns each cache's Stats method, by the cache's name.
func (f *Feed) Caches() map[string]func() cache.Stats {
	return map[string]func() cache.Stats{"news": f.items.Stats, "news_events": f.events.Stats, "news_series": f.series.Stats, "news_checksums": f.inboxes.CacheStats}
}

// visibleNews turns inbox rows into the news that the viewer may see of them, in order.
func (f *Feed) visibleNews(ctx context.Context, visible *creator.VisibleCreators, rows []inbox.Row) ([]*News, error) {
	all, shown := make([]News, 0, len(rows)), make([]*News, 0, len(rows))
	err := f.eachShown(ctx, visible, rows, func(item *Item, by *creator.Followed) {
		all = append(all, newNews(item, item.record.VisibleFrom, by, visible.Viewer))
		shown = append(shown, &all[len(all)-1])
	})
	slices.SortFunc(shown, newestFirst)
	return shown, err
}

// eachShown visits the items of the rows that the viewer may see.
func (f *Feed) eachShown(ctx context.Context, visible *creator.VisibleCreators, rows []inbox.Row, visit func(*Item, *creator.Followed)) error {
	viewer := visible.Viewer
	type candidate struct {
		row     *inbox.Row
		creator *creator.Followed
	}
	candidates := make([]candidate, 0, len(rows))
	for i := range rows {
		row := &rows[i]
		if c := visible.Unmuted(row.CreatorID); c != nil && viewer.Now.Reached(row.Time()) && !viewer.Hides(row.ItemID) { // spares loading the others' items
			candidates = append(candidates, candidate{row, c})
		}
	}
	keyAt := func(i int) cache.Key {
		return cache.Key{ID: candidates[i].row.ItemID, CreatorID: candidates[i].row.CreatorID}
	}
	items, err := f.items.Get(ctx, len(candidates), keyAt, f.load)
	if err == nil {
		err = f.unlockForWords(ctx, viewer, items)
	}
	if err != nil {
		return err
	}
	since := f.retainedFrom(viewer)
	for i, item := range items {
		if c := candidates[i]; item.standsAt(c.row) && item.verdict(viewer, c.creator, since) == Shown {
			visit(item, c.creator)
		}
	}
	return nil
}

// standsAt reports whether a row has its item's place. An item that moves gets a new row, and its old one stays in inboxes.
func (i *Item) standsAt(row *inbox.Row) bool { return i != nil && i.record.Row().Place == row.Place }

func (f *Feed) retainedFrom(viewer *member.Viewer) time.Time {
	return f.facts().RetainedFrom(viewer.Now.Time)
}

func (f *Feed) load(ctx context.Context, itemIDs []int64) (map[int64]*Item, error) {
	sources, err := f.store.Sources(ctx, itemIDs)
	return newItems(sources, f.cdn), err
}

func newItems(sources []Source, cdn core.CDN) map[int64]*Item {
	items := make(map[int64]*Item, len(sources))
	for _, source := range sources {
		if source.Price > 0 {
			items[source.ItemID] = newLockedItem(source, cdn)
		} else {
			items[source.ItemID] = newItem(source, cdn)
		}
	}
	return items
}
