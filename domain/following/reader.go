package following

import (
	"context"
	"time"

	"github.com/homefeed-bff/homefeed/domain/chat"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
)

// Reader is what tabs are read from. GraphQL, the legacy route and streams share one.
type Reader struct {
	Members  *member.Service
	Catalog  *creator.Catalog
	Chats    *chat.Service
	Feed     *news.Feed
	Clock    core.Clock
	Zone     func() *time.Location
	Deadline time.Duration // for reading the member, and again for the sections
	Observer Observer
	Tracer   Tracer
}

// Observer learns how each section of a member's tab went.
type Observer interface {
	SectionRead(section *Section, took time.Duration, items int, err error)
}

// Tracer gives the reading of a section a span, and returns what ends it.
type Tracer interface {
	Section(ctx context.Context, section *Section) (_ context.Context, end func(error))
}

// ReadViewer returns the context's caller with their follows, blocks and mutes, or nil for anyone but an active member.
// Its only error is an outage.
func (r *Reader) ReadViewer(ctx context.Context) (*member.Viewer, error) {
	ctx, cancel := context.WithTimeout(ctx, r.Deadline)
	defer cancel()
	return r.Members.Viewer(ctx, core.CallerFrom(ctx), r.Clock.Moment())
}

// Holding returns a reader for one member's stream, which keeps their inbox.
func (r *Reader) Holding() *Reader {
	holding := *r
	holding.Feed = r.Feed.Holding()
	return &holding
}

// ReadToHold reads one section at the present time, for a viewer who was read earlier, as a stream needs it.
// The items keep nothing else in memory, and the moment tells when they go out of date by time alone.
func (r *Reader) ReadToHold(ctx context.Context, earlier *member.Viewer, section *Section) (Result, *core.Moment) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	viewer := *earlier
	viewer.Now = r.Clock.Moment()
	tab := r.NewTab(ctx, &viewer)
	result := tab.result(section)
	if result.Err == nil && section.Expect != nil {
		result.Err = section.Expect(tab.ctx, tab)
	}
	if result.Err == nil && section == SectionOnAir.Section {
		result.onAir, result.Err = tab.onAir()
	}
	if result.Err != nil {
		return Result{Section: section, Err: result.Err}, nil
	}
	result.Items = section.compact(result.Items)
	return result, viewer.Now
}
