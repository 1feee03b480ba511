package document

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/core"
)

const (
	// Lease is how long an instance trusts its list after it began to read the change log.
	Lease = time.Second
	// RefreshInterval renews the lease so early that requests do not wait.
	RefreshInterval = Lease / 4

	watchedTable = "client_document"
)

// Store keeps the documents and their use.
type Store interface {
	// Published returns the documents that some version has. It leaves out the texts whose hashes are given.
	Published(ctx context.Context, knownHashes []string) ([]*Document, error)
	// RecordUses keeps the latest time of each use, unless its version has been retired.
	RecordUses(ctx context.Context, uses map[Use]time.Time) error
}

// ChangeLog reads the change log.
type ChangeLog interface {
	ChangesSince(ctx context.Context, since cache.Position) (cache.Changes, error)
}

// Registry holds every published document in memory, so that no id costs a statement, whether it is known or not.
//
// The change log says when to read them again. Other caches hear of it through the member's statement, but a document is
// needed before that runs, and by callers who are not members. So the registry polls, and its list is good for one [Lease].
// The commands wait that long after they have written, and so every request that follows a command sees its change.
type Registry struct {
	store         Store
	changes       ChangeLog
	fingerprintOf func(text string) string
	position      cache.Position // only Refresh uses it
	last          atomic.Pointer[reading]
}

// reading is the outcome of one refresh.
type reading struct {
	list     *List
	began    time.Time // by the real clock, as the commands' wait is
	err      error     // why the list is an earlier reading's
	replaced chan struct{}
	isStuck  atomic.Bool // a request has waited in vain for the next reading
}

// NewRegistry returns a registry that is empty until it is refreshed. Texts that mean the same must have the same
// fingerprint, and a text that has none has the empty one.
func NewRegistry(store Store, changes ChangeLog, fingerprintOf func(text string) string) *Registry {
	r := &Registry{store: store, changes: changes, fingerprintOf: fingerprintOf}
	r.last.Store(&reading{list: &List{}, replaced: make(chan struct{})})
	return r
}

// Refresh brings the list up to date. Call it every [RefreshInterval], from one goroutine.
func (r *Registry) Refresh(ctx context.Context) error {
	last := r.last.Load()
	next := &reading{list: last.list, began: time.Now(), replaced: make(chan struct{})}
	changes, err := r.changes.ChangesSince(ctx, r.position)
	if err == nil && (changes.Everything || slices.ContainsFunc(changes.Creators, func(c cache.Change) bool { return c.Table == watchedTable })) {
		var documents []*Document
		if documents, err = r.store.Published(ctx, slices.Collect(maps.Keys(last.list.texts))); err == nil {
			next.list = last.list.next(documents, r.fingerprintOf)
		}
	}
	if next.err = err; err == nil {
		r.position = changes.Until
	}
	r.last.Store(next)
	close(last.replaced)
	return err
}

// Last returns the list at once, however old it is.
func (r *Registry) Last() *List { return r.last.Load().list }

// Current returns the list with all that the commands had done before the call. If the lease has run out, it waits for a
// refresh. If that fails, or takes longer than patience, it returns the last list together with an outage.
// Only the first calls wait for a refresh that is stuck.
func (r *Registry) Current(ctx context.Context, patience time.Duration) (*List, error) {
	last := r.last.Load()
	if last.err == nil && time.Since(last.began) < Lease {
		return last.list, nil
	}
	if last.isStuck.Load() {
		return last.list, core.Outage(context.DeadlineExceeded)
	}
	oldest := time.Now().Add(-Lease)
	impatient := time.After(patience)
	for ; last.err == nil; last = r.last.Load() {
		if last.began.After(oldest) {
			return last.list, nil
		}
		select {
		case <-last.replaced:
		case <-impatient:
			last.isStuck.Store(true)
			return last.list, core.Outage(context.DeadlineExceeded)
		case <-ctx.Done():
			return last.list, core.Outage(ctx.Err())
		}
	}
	return last.list, core.Outage(last.err)
}

// AwaitInstances returns once every instance serves what was stored before the call.
func AwaitInstances() { time.Sleep(Lease) }
