package following

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/domain/publicdata"
)

// Tab is one caller's tab at one moment. A section is read when it is first asked for, and once.
// It fails on its own, and is empty for a caller who has to log in.
type Tab struct {
	// HeldPublicData is set in the tab of a stream that selects any publicData.
	HeldPublicData *publicdata.Values

	viewer *member.Viewer
	reader *Reader  // nil if there is nothing to read
	held   []Result // the sections of such a tab

	// Reads run on the response's context, because one field's cancellation must not fail the others that share its read.
	ctx     context.Context //nolint:containedctx // see above
	feed    *news.Feed      // see Feed
	visible func() (*creator.VisibleCreators, error)
	lives   func() (creator.Lives, error)
	onAir   func() ([]int64, error)
	unread  func() (int, error)

	mu    sync.Mutex
	reads []*sectionRead
}

type sectionRead struct {
	section *Section
	// The sections of one field are read in turn. Each may have to search all the member's news,
	// and a hundred aliases must not do that on every connection at once.
	turn   *sync.Mutex
	once   sync.Once
	result Result
}

// NewTab returns the tab of a viewer, who may be nil, with nothing read yet. Its sections share one deadline, which starts now.
func (r *Reader) NewTab(ctx context.Context, viewer *member.Viewer) *Tab {
	if viewer == nil {
		return &Tab{}
	}
	ctx, cancel := context.WithTimeout(ctx, r.Deadline)
	_ = cancel // the response's end or the deadline releases it
	t := &Tab{viewer: viewer, reader: r, ctx: ctx, feed: r.Feed.Holding(), reads: make([]*sectionRead, 0, len(Sections))}
	t.visible = sync.OnceValues(func() (*creator.VisibleCreators, error) { return r.Catalog.VisibleCreators(ctx, viewer) })
	t.lives = onceFromCreators(t, r.Catalog.Lives)
	t.onAir = sync.OnceValues(func() ([]int64, error) {
		lives, err := t.lives()
		return lives.CreatorsOnAir(), err
	})
	t.unread = onceFromCreators(t, t.feed.UnreadCount)
	return t
}

func onceFromCreators[V any](t *Tab, read func(context.Context, *creator.VisibleCreators) (V, error)) func() (V, error) {
	return sync.OnceValues(func() (none V, _ error) {
		visible, err := t.visible()
		if err != nil {
			return none, err
		}
		return read(t.ctx, visible)
	})
}

// TabOf returns a tab that reads nothing, and answers with sections that were read earlier.
func TabOf(viewer *member.Viewer, sections []Result) *Tab {
	return &Tab{viewer: viewer, held: sections}
}

// IsLoginRequired reports whether the caller is anyone but an active member.
func (t *Tab) IsLoginRequired() bool { return t.viewer == nil }

// VisibleCreators returns the creators whom the viewer sees. The tab must be from NewTab, and have a viewer.
func (t *Tab) VisibleCreators() (*creator.VisibleCreators, error) { return t.visible() }

// IsOnAir reports whether one of the tab's creators is on air. While lives cannot be read, nobody is:
// onAirLives reports that failure, and the other sections must not fail with it.
func (t *Tab) IsOnAir(creatorID int64) bool {
	var (
		ids []int64
		err error
	)
	if t.reader == nil {
		ids = t.result(SectionOnAir.Section).onAir
	} else if ids, err = t.onAir(); err != nil {
		t.result(SectionOnAir.Section) // counts the failure, also if the response does not select that section
	}
	_, found := slices.BinarySearch(ids, creatorID)
	return found
}

// Feed returns the feed that holds the viewer's inbox. Every list and badge of one response reads from it, so that they agree
// although an item is published meanwhile. The tab must be from NewTab, and have a viewer.
func (t *Tab) Feed() *news.Feed { return t.feed }

// Unread counts the viewer's unread news. The tab must be from NewTab, and have a viewer.
func (t *Tab) Unread() (int, error) { return t.unread() }

// Read reads sections in parallel, and returns a result for each.
func (t *Tab) Read(sections []*Section) []Result {
	results := make([]Result, len(sections))
	core.InParallel(len(sections), func(i int) { results[i] = t.result(sections[i]) })
	return results
}

// result reads a section, or waits for whoever is reading it.
func (t *Tab) result(section *Section) Result {
	if t.reader == nil {
		if i := slices.IndexFunc(t.held, func(r Result) bool { return r.Is(section) }); i >= 0 {
			return t.held[i]
		}
		return Result{Section: section}
	}
	read := t.readOf(section)
	read.once.Do(func() {
		if read.turn != nil {
			read.turn.Lock()
			defer read.turn.Unlock()
		}
		read.result = t.readSection(section)
	})
	return read.result
}

func (t *Tab) readOf(section *Section) *sectionRead {
	t.mu.Lock()
	defer t.mu.Unlock()
	if i := slices.IndexFunc(t.reads, func(r *sectionRead) bool { return r.section.Is(section) }); i >= 0 {
		return t.reads[i]
	}
	read := &sectionRead{section: section}
	if section.arguments != (arguments{}) {
		read.turn = &sync.Mutex{}
		if i := slices.IndexFunc(t.reads, func(r *sectionRead) bool { return r.turn != nil && r.section.Field == section.Field }); i >= 0 {
			read.turn = t.reads[i].turn
		}
	}
	t.reads = append(t.reads, read)
	return read
}

// readSection gives a section's read its span and its metrics.
func (t *Tab) readSection(section *Section) (result Result) {
	ctx, endSpan := t.reader.Tracer.Section(t.ctx, section)
	began, count := time.Now(), 0
	result.Section = section
	result.Err = core.Attempt(ctx, 0, func(ctx context.Context) (err error) { // no handler is above this goroutine to take a panic
		result.Items, count, err = section.read(ctx, t)
		return err
	})
	if result.Err != nil {
		result.Items = nil
	}
	endSpan(result.Err)
	if !errors.Is(context.Cause(ctx), context.Canceled) { // a client that leaves degrades nothing
		t.reader.Observer.SectionRead(section, time.Since(began), count, result.Err)
	}
	return result
}
