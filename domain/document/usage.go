package document

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// Usage notes in memory what runs, and saves that in the background. Times are kept to the minute,
// so however often an operation runs, an instance writes it once a minute.
type Usage struct {
	store Store
	clock core.Clock

	mu   sync.RWMutex
	runs map[run]bool // since the last Save

	// Only Save uses these.
	minute  time.Time
	seen    map[run]bool // in that minute
	unsaved map[Use]time.Time
}

// run holds only what is published, so no caller can make a map of them grow beyond that.
type run struct {
	version   *Version  // nil if the request named no published version
	document  *Document // nil if the operation is not published
	operation string
}

// NewUsage returns a usage with nothing to save.
func NewUsage(store Store, clock core.Clock) *Usage {
	return &Usage{store: store, clock: clock, runs: map[run]bool{}, seen: map[run]bool{}, unsaved: map[Use]time.Time{}}
}

// Note says that an operation runs. The version comes from List.Version. It and the match may each be nil.
func (u *Usage) Note(version *Version, match Match, operation string) {
	if match == nil && version != nil {
		u.note(run{version: version})
	}
	for _, d := range match {
		u.note(run{version, d, operation})
	}
}

func (u *Usage) note(r run) {
	u.mu.RLock()
	isNoted := u.runs[r]
	u.mu.RUnlock()
	if !isNoted {
		u.mu.Lock()
		u.runs[r] = true
		u.mu.Unlock()
	}
}

// Save stores what has run since the last call, as having run now. Call it often, from one goroutine.
// After a failure the next call tries again.
func (u *Usage) Save(ctx context.Context) error {
	u.mu.Lock()
	runs := u.runs
	u.runs = map[run]bool{}
	u.mu.Unlock()

	if now := u.clock.Now().Truncate(time.Minute); !now.Equal(u.minute) {
		u.minute = now
		clear(u.seen)
	}
	for r := range runs {
		if u.seen[r] {
			continue
		}
		u.seen[r] = true
		for _, use := range r.uses() {
			u.unsaved[use] = u.minute
		}
	}
	if len(u.unsaved) == 0 {
		return nil
	}
	err := u.store.RecordUses(ctx, u.unsaved)
	if err == nil {
		clear(u.unsaved)
	}
	return err
}

// uses says whose use a run is. Unless the request named a version that has the document, it counts for every
// version that has it: a version that is needed must never look unused.
func (r run) uses() (uses []Use) {
	if r.version != nil {
		uses = append(uses, Use{Version: *r.version})
	}
	if r.document == nil {
		return uses
	}
	versions := r.document.Versions
	if r.version != nil && slices.Contains(versions, *r.version) {
		versions = []Version{*r.version}
	}
	for _, version := range versions {
		uses = append(uses, Use{Version: version, DocumentID: r.document.ID, Operation: r.operation})
	}
	return uses
}
