package news

import (
	"context"
	"fmt"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// Every request reads the member's hidden items, so there is a limit. Those past the retention do not count.
const maxHidden = 2000

// HidingStore keeps the items that members have hidden.
type HidingStore interface {
	// Hide reports false, and stores nothing, when the member has already hidden limit others.
	Hide(ctx context.Context, memberID, itemID int64, limit int) (bool, error)
	// Unhide reports whether the item was hidden.
	Unhide(ctx context.Context, memberID int64, sourceKey string) (bool, error)
	// ForgetHiddenBefore drops the member's hidden items that are older than a time, or no longer exist.
	ForgetHiddenBefore(ctx context.Context, memberID int64, before time.Time) error
}

// Hider takes single items out of a member's news, and brings them back. Repeating either changes nothing.
type Hider struct {
	Store   HidingStore
	Catalog *creator.Catalog
	Feed    *Feed
}

// Hide hides an item of the viewer's news.
func (h *Hider) Hide(ctx context.Context, viewer *member.Viewer, sourceKey string) error {
	item, err := h.find(ctx, viewer, sourceKey)
	if err != nil {
		return err
	}
	if len(viewer.HiddenItems) >= maxHidden {
		if err := h.Store.ForgetHiddenBefore(ctx, viewer.ID, h.Feed.retainedFrom(viewer)); err != nil {
			return err
		}
	}
	if fits, err := h.Store.Hide(ctx, viewer.ID, item.ItemID(), maxHidden); err != nil || fits {
		return err
	}
	return core.FieldError(core.LimitReached, "newsId", fmt.Sprintf("you can hide at most %d items: bring one back with newsUnhide first", maxHidden))
}

// Unhide brings an item back. It also works while something else, such as a mute, keeps the item out of the news.
func (h *Hider) Unhide(ctx context.Context, viewer *member.Viewer, sourceKey string) error {
	if !isStorable(sourceKey) {
		return errNotInNews
	}
	wasHidden, err := h.Store.Unhide(ctx, viewer.ID, sourceKey)
	if err == nil && !wasHidden {
		_, err = h.find(ctx, viewer, sourceKey)
	}
	return err
}

// find finds an item that would be in the viewer's news if they had hidden nothing and muted no word.
func (h *Hider) find(ctx context.Context, viewer *member.Viewer, sourceKey string) (*News, error) {
	unfiltered := *viewer
	unfiltered.Controls = member.Controls{}
	visible, err := h.Catalog.VisibleCreators(ctx, &unfiltered)
	if err != nil {
		return nil, err
	}
	return h.Feed.findShown(ctx, visible, sourceKey)
}
