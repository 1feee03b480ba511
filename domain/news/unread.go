package news

import (
	"context"
	"time"
	"unsafe"

	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/inbox"
)

const (
	maxUnread = 100
	// So many of each creator's events are cached. A member who has missed more of them costs a statement.
	cachedEvents = 32
)

// Event is a Placement in a form that takes half the memory.
type Event struct{ No, VisibleFromMicros int64 }

func eventsSize(events []Event) int { return cap(events) * int(unsafe.Sizeof(Event{})) }

// UnreadCount counts, up to 100, the unread news that the viewer can see.
func (f *Feed) UnreadCount(ctx context.Context, visible *creator.VisibleCreators) (int, error) {
	return f.countUnread(ctx, visible, search{})
}

func (f *Feed) countUnread(ctx context.Context, visible *creator.VisibleCreators, unread search) (int, error) {
	viewer := visible.Viewer
	unread.limit, unread.onlyUnread = maxUnread, true
	if viewer.Marker == nil {
		return f.count(ctx, visible, unread)
	}
	unread.downTo = viewer.Marker.At
	count, err := f.count(ctx, visible, unread)
	if err != nil || count == maxUnread {
		return count, err
	}
	if mayBeLate, err := f.mayHaveLateNews(ctx, visible, viewer.Marker.At); err != nil || !mayBeLate {
		return count, err
	}
	if unread.downTo, err = f.store.UnreadFrom(ctx, viewer.ID, viewer.Marker.At); err != nil || !unread.downTo.Before(viewer.Marker.At) {
		return count, err
	}
	unread.skipsSeries = true // the store can pass over what has been read, and a series cannot
	return f.count(ctx, visible, unread)
}

func (f *Feed) count(ctx context.Context, visible *creator.VisibleCreators, s search) (count int, _ error) {
	err := f.scan(ctx, visible, s, func(rows []inbox.Row) (int, error) {
		err := f.eachShown(ctx, visible, rows, func(item *Item, _ *creator.Followed) {
			if count < s.limit && isAmong(s.types, item.Type) && !item.record.isReadBy(visible.Viewer.Marker) {
				count++
			}
		})
		return count, err
	})
	return count, err
}

// unreadEnd returns a place at and below which the creators have nothing retained that is unread.
func (f *Feed) unreadEnd(ctx context.Context, visible *creator.VisibleCreators) (inbox.Place, error) {
	viewer := visible.Viewer
	end := inbox.End(f.retainedFrom(viewer))
	if viewer.Marker == nil {
		return end, nil
	}
	if mayBeLate, err := f.mayHaveLateNews(ctx, visible, viewer.Marker.At.Add(time.Microsecond)); err != nil || !mayBeLate {
		return higher(end, placeOf(viewer.Marker.Position).Below()), err
	}
	from, err := f.store.UnreadFrom(ctx, viewer.ID, viewer.Marker.At)
	return higher(end, inbox.End(from)), err
}

// mayHaveLateNews reports whether an item from before a time can be unread although it is below the viewer's marker.
// Usually none is, and the cache can tell.
func (f *Feed) mayHaveLateNews(ctx context.Context, visible *creator.VisibleCreators, before time.Time) (bool, error) {
	marker := visible.Viewer.Marker
	if len(marker.Unread) > 0 {
		return true, nil
	}
	for i := range visible.Creators {
		follow := visible.Creators[i].Follow
		if isBackdated := !follow.At.After(marker.SetAt) || !follow.At.After(marker.At); isBackdated && !marker.Followed(follow.CreatorID, follow.At) {
			return true, nil
		}
	}
	lists, err := f.events.Get(ctx, len(visible.Creators), visible.KeyAt, func(ctx context.Context, creatorIDs []int64) (map[int64][]Event, error) {
		return f.store.LatestEvents(ctx, creatorIDs, cachedEvents)
	})
	for _, events := range lists {
		for i := 0; i < len(events) && events[i].No > marker.EventNo; i++ {
			if events[i].VisibleFromMicros < before.UnixMicro() || i == cachedEvents-1 {
				return true, nil
			}
		}
	}
	return false, err
}
