// Package loaders reads what one response needs, each thing once: the viewer, their tab, and the look-ups below
// its lists, which dataloaders batch. GraphQL and the legacy routes both read through it.
package loaders

import (
	"context"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/semaphore"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/publicdata"
	"github.com/homefeed-bff/homefeed/domain/recommendation"
)

// Services is what loaders read from. All responses share it.
type Services struct {
	*following.Reader
	Paywall    *creator.Paywall
	Lookup     *creator.Lookup
	Characters *recommendation.Service
	PublicData *publicdata.Service

	textBytes atomic.Int64 // see holdText
}

// Loaders serves one response to one caller, at one reading of the clock.
//
// Loads run on the response's context and not on that of the field that asked first, whose
// cancellation a dataloader would otherwise cache for every other field.
type Loaders struct {
	services *Services
	ctx      context.Context //nolint:containedctx // see above
	caller   core.Caller

	viewer     func() (*member.Viewer, error)
	tab        func() (*following.Tab, error)
	characters func() ([]*recommendation.Character, error)

	batchesMu sync.Mutex
	batches   map[batchKey][]batch
	textBytes atomic.Int64 // of the whole texts that look-ups have put in the answer
	textsRead sync.Map     // a type's name -> *textsRead
	textsBusy atomic.Bool  // a batch could read less text because of other responses

	paging sync.Map // a list's name -> *semaphore.Weighted
}

// New returns the loaders for a response to the context's caller.
func (s *Services) New(ctx context.Context) *Loaders {
	l := &Loaders{services: s, ctx: ctx, caller: core.CallerFrom(ctx)}
	l.viewer = sync.OnceValues(func() (*member.Viewer, error) { return s.ReadViewer(ctx) })
	l.tab = sync.OnceValues(l.newTab)
	l.characters = sync.OnceValues(l.readCharacters)
	return l
}

type (
	scopeKey struct{}
	scope    struct{ current *Loaders }
)

// Scope returns a context that carries new loaders.
func (s *Services) Scope(ctx context.Context) context.Context {
	return context.WithValue(ctx, scopeKey{}, &scope{current: s.New(ctx)})
}

// From returns the loaders that Scope put in the context.
func From(ctx context.Context) *Loaders { return scopeOf(ctx).current }

// Reset forgets what was loaded, so that what follows a mutation sees it. Mutations run one at a time.
func Reset(ctx context.Context) {
	s := scopeOf(ctx)
	s.current = s.current.services.New(s.current.ctx)
}

func scopeOf(ctx context.Context) *scope {
	s, _ := ctx.Value(scopeKey{}).(*scope)
	return s
}

// LockPaging lets a response read one page of a list at a time. A filtered page may have to search a whole inbox,
// and a hundred aliases of it must not do that on every connection at once. Other lists do not wait, so a stuck one fails alone.
func (l *Loaders) LockPaging(ctx context.Context, list string) (unlock func(), err error) {
	stored, _ := l.paging.LoadOrStore(list, semaphore.NewWeighted(1))
	turn := stored.(*semaphore.Weighted)
	return func() { turn.Release(1) }, turn.Acquire(ctx, 1)
}

// Viewer returns the caller with their follows, blocks and mutes, or nil for anyone but an active member. Its only error is an outage.
func (l *Loaders) Viewer() (*member.Viewer, error) { return l.viewer() }

// Member returns the viewer, and refuses any other caller.
func (l *Loaders) Member() (*member.Viewer, error) {
	if l.caller.Kind == core.Service {
		return nil, core.NewError(core.Forbidden, "this field needs a member's token, not a service token")
	}
	viewer, err := l.Viewer()
	if err == nil && viewer == nil {
		return nil, core.NewError(core.Unauthenticated, "this field needs the token of an active member: log in first")
	}
	return viewer, err
}

// Tab reads the viewer, and returns their tab.
func (l *Loaders) Tab() (*following.Tab, error) { return l.tab() }

func (l *Loaders) newTab() (*following.Tab, error) {
	viewer, err := l.Viewer()
	if err != nil {
		return nil, err
	}
	return l.services.NewTab(l.ctx, viewer), nil
}

// MemberTab returns the tab, and refuses any caller but an active member.
func (l *Loaders) MemberTab() (*following.Tab, error) {
	if _, err := l.Member(); err != nil {
		return nil, err
	}
	return l.Tab()
}

// VisibleCreators returns the visible creators of the caller, who must be a member.
func (l *Loaders) VisibleCreators() (*creator.VisibleCreators, error) {
	tab, err := l.MemberTab()
	if err != nil {
		return nil, err
	}
	return tab.VisibleCreators()
}
