package loaders

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// ReadViewer implements following.Reader.
func (s *Services) ReadViewer(ctx context.Context) (*member.Viewer, error) {
	return s.New(ctx).Viewer()
}

// TabOf implements following.Reader.
func (s *Services) TabOf(ctx context.Context, earlier *member.Viewer) following.Tab {
	l, viewer := s.New(ctx), *earlier
	viewer.Now = l.now
	l.viewer.once.Do(func() { l.viewer.value = &viewer })
	tab, _ := l.Tab() // only reading the viewer can fail
	return tab
}

// ExpectNews implements following.Reader.
func (s *Services) ExpectNews(ctx context.Context, viewer *member.Viewer) error {
	ctx, cancel := context.WithTimeout(ctx, s.Deadline)
	defer cancel()
	return s.Inbox.ExpectNext(ctx, viewer.ID, viewer.Now)
}
