package news

import (
	"context"
	"slices"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// paidPost is what a locked item keeps out of sight.
type paidPost struct {
	price    int
	unlocked *Item
}

// newLockedItem returns a paid post as those get it who have not bought it. It is made without the text and the image,
// so nothing in it can tell of them. The cache holds this form, so news is locked until unlock says otherwise.
func newLockedItem(source Source, cdn core.CDN) *Item {
	paid := &paidPost{price: source.Price, unlocked: newItem(source, cdn)}
	source.Text, source.ImagePath = "", nil
	locked := newItem(source, cdn)
	locked.IsLocked, locked.post.IsLocked, locked.paid = true, true, paid
	return locked
}

// readUnlocked is read for news that goes to the viewer, with the paid posts unlocked that they may read.
func (f *Feed) readUnlocked(ctx context.Context, visible *creator.VisibleCreators, s search) ([]*News, error) {
	found, err := f.read(ctx, visible, s)
	if err != nil {
		return nil, err
	}
	return found, f.unlockNews(ctx, visible.Viewer, found)
}

func (f *Feed) unlockNews(ctx context.Context, viewer *member.Viewer, found []*News) error {
	if viewer.Words != nil || !slices.ContainsFunc(found, func(n *News) bool { return n.IsLocked }) { // see unlockForWords
		return nil
	}
	items := core.Map(found, func(n *News) *Item { return n.Item })
	if err := f.unlock(ctx, viewer, items); err != nil {
		return err
	}
	for i, news := range found {
		news.show(items[i])
	}
	return nil
}

// unlockForWords unlocks items before their verdict, if the viewer has muted any words. So a page, the badge and the text that is
// served all go by one reading of their purchases. No locked text is looked at, so not even the time of an answer tells of one.
func (f *Feed) unlockForWords(ctx context.Context, viewer *member.Viewer, items []*Item) error {
	if viewer.Words == nil || !slices.ContainsFunc(items, (*Item).isLocked) {
		return nil
	}
	return f.unlock(ctx, viewer, items)
}

// unlock is unlockBought for one viewer.
func (f *Feed) unlock(ctx context.Context, viewer *member.Viewer, items []*Item) error {
	return unlockBought(items, func(int) *member.Viewer { return viewer }, func(accesses []creator.Access) ([]bool, error) {
		return f.paywall.LockedTo(ctx, viewer, accesses)
	})
}

// unlockBought replaces each paid post that its viewer may read with its unlocked form.
func unlockBought(items []*Item, viewerOf func(i int) *member.Viewer, areLocked func([]creator.Access) ([]bool, error)) error {
	var accesses []creator.Access
	for i, item := range items {
		if item.isLocked() {
			accesses = append(accesses, creator.Access{MemberID: viewerOf(i).ID, PostID: item.TargetID, CreatorID: item.record.CreatorID, Price: item.paid.price})
		}
	}
	locked, err := areLocked(accesses)
	if err != nil {
		return err
	}
	for i, item := range items {
		if item.isLocked() {
			if !locked[0] {
				items[i] = item.paid.unlocked
			}
			locked = locked[1:]
		}
	}
	return nil
}

// isLocked takes nil.
func (i *Item) isLocked() bool { return i != nil && i.IsLocked }

// show gives the news its item as unlockBought has left it.
func (n *News) show(item *Item) {
	if item != n.Item {
		n.Item, n.Body = item, item.body
	}
}
