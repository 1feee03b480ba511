package news

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// Each statement of a read by the rule goes through eight times as many items as the one before, and returns twice as many, up to these.
const (
	maxExamined = 65536
	maxReturned = 1024
	// A read leaves the series for the store once it has gone through so many rows.
	maxSeriesRows = 2048
)

// RuleRead asks for a member's rows by the rule, from the follows and the creators' items. Its filters let the store pass over
// rows that a read would reject. They decide nothing: the rows that come back go through the same rules as any others.
type RuleRead struct {
	MemberID int64
	Follows  []member.Follow
	From     inbox.Place
	DownTo   time.Time // nothing is wanted before this
	Examine  int       // the most rows to go through
	Limit    int       // the most to return, unless a publication goes on

	Types         []Type    // empty: all
	Adult         bool      // whether adult items show
	RankingsAfter time.Time // a ranking from this time or before has expired
	OnlyUnread    bool
}

// search is what a read looks for.
type search struct {
	limit      int
	page       core.PageRequest // the zero value starts at the top
	types      []Type           // empty: all
	onlyUnread bool
	downTo     time.Time        // nothing is wanted before this
	wanted     func(*News) bool // a further condition, or nil
	// skipsSeries has the store read all that is below the inbox, for a search that would gain nothing from the cache.
	skipsSeries bool
}

func (s *search) wants(n *News) bool {
	return s.page.Admits(n.position) && isAmong(s.types, n.Type) && (n.IsUnread || !s.onlyUnread) && (s.wanted == nil || s.wanted(n))
}

// read returns the news that a search looks for. Paid posts may still be locked: see readUnlocked.
func (f *Feed) read(ctx context.Context, visible *creator.VisibleCreators, s search) ([]*News, error) {
	found := make([]*News, 0, s.limit)
	err := f.scan(ctx, visible, s, func(rows []inbox.Row) (int, error) {
		shown, err := f.visibleNews(ctx, visible, rows)
		for _, news := range shown {
			if len(found) < s.limit && s.wants(news) {
				found = append(found, news)
			}
		}
		return len(found), err
	})
	return found, err
}

// scan goes down the viewer's rows, and gives them to take until that has found enough in all.
// It begins in the inbox. Below that it merges the creators' cached series, so that their followers share the work of passing
// over hidden items. If that takes too many rows, it has the store filter the rest.
func (f *Feed) scan(ctx context.Context, visible *creator.VisibleCreators, s search, take func([]inbox.Row) (found int, _ error)) error {
	viewer := visible.Viewer
	held, err := f.inbox(ctx, viewer)
	if err != nil {
		return err
	}
	from := inbox.At(viewer.Now.Time)
	if after := s.page.After; after != nil && !after.At.After(viewer.Now.Time) {
		from = placeOf(*after)
	}
	if since := f.retainedFrom(viewer); s.downTo.Before(since) {
		s.downTo = since
	}
	var (
		rows        []inbox.Row
		byRule      *RuleRead
		merged      *merge
		found, read int
	)
	for end := inbox.End(s.downTo); found < s.limit && len(visible.Creators) > 0 && from.IsAbove(end); read += len(rows) {
		switch wanted := rowsWanted(s.limit-found, found, read); {
		case held.Holds(from):
			rows, from = held.Rows(from, wanted)
			rows = rowsAbove(rows, end)
		case !s.skipsSeries && read < maxSeriesRows:
			if merged == nil {
				merged = &merge{feed: f, visible: visible, types: s.types, from: from, end: end}
				err = merged.start(ctx, dayOf(from.Time(), time.UTC).next)
			}
			if err == nil {
				rows, from, err = merged.rows(ctx, wanted)
			}
		default:
			byRule = s.nextRead(visible, byRule, from)
			rows, from, err = f.store.RowsByRule(ctx, *byRule)
		}
		f.expectExpiry(viewer, rows)
		if err == nil {
			found, err = take(rows)
		}
		if err != nil {
			return err
		}
	}
	f.observer.NewsRead(read, found)
	return nil
}

// rowsWanted guesses how many more rows hold the missing news. At first it allows for one in four being hidden. After that it takes
// twice as many as the rows so far suggest, but at most as many as it has read. So a few steps get past any number of hidden rows.
func rowsWanted(missing, found, read int) int {
	return max(missing*4/3, min(read, 2*missing*read/max(found, 1)))
}

// expectExpiry records in the viewer's moment when the oldest of the rows leaves the retention.
func (f *Feed) expectExpiry(viewer *member.Viewer, rows []inbox.Row) {
	if len(rows) > 0 {
		oldest := slices.MinFunc(rows, func(a, b inbox.Row) int { return cmp.Compare(a.Micros, b.Micros) })
		viewer.Now.Expect(viewer.Now.Time.Add(oldest.Time().Sub(f.retainedFrom(viewer)) + time.Microsecond))
	}
}

func rowsAbove(rows []inbox.Row, end inbox.Place) []inbox.Row {
	for len(rows) > 0 && !rows[len(rows)-1].IsAbove(end) {
		rows = rows[:len(rows)-1]
	}
	return rows
}

// nextRead returns the read by the rule that follows the last, which is nil at first.
func (s *search) nextRead(visible *creator.VisibleCreators, last *RuleRead, from inbox.Place) *RuleRead {
	if last != nil {
		last.From, last.Examine, last.Limit = from, min(8*last.Examine, maxExamined), min(2*last.Limit, maxReturned)
		return last
	}
	viewer, follows := visible.Viewer, core.Map(visible.AllUnmuted(), func(c *creator.Followed) member.Follow { return *c.Follow })
	return &RuleRead{
		MemberID: viewer.ID, Follows: follows, From: from, DownTo: s.downTo, Examine: max(2*s.limit, inbox.Size), Limit: s.limit + 1,
		Types: s.types, Adult: viewer.CanViewAdult(), RankingsAfter: RankingsAfter(viewer.Now.Time), OnlyUnread: s.onlyUnread,
	}
}
