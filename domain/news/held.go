package news

import (
	"context"
	"sync"

	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// held is what the reads of one member's response or stream share.
type held struct {
	mu         sync.Mutex
	inbox      *inbox.Inbox
	checkedFor *member.Viewer
}

// Holding returns a feed for one member, which keeps their inbox. So reading the news again, also
// after an item was published or edited, takes no statement for the member.
func (f *Feed) Holding() *Feed {
	if f.held != nil {
		return f
	}
	holding := *f
	holding.held = &held{}
	return &holding
}

// inbox returns the viewer's current inbox.
func (f *Feed) inbox(ctx context.Context, viewer *member.Viewer) (*inbox.Inbox, error) {
	h := f.Holding().held
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.checkedFor != viewer {
		current, err := f.inboxes.Current(ctx, viewer, h.inbox)
		if err != nil {
			return nil, err
		}
		h.inbox, h.checkedFor = current, viewer
	}
	return h.inbox, nil
}
