package document

import (
	"context"
	"maps"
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
	runs map[run]lastRun
}

// run holds only what is published, so no caller can make the map grow beyond that.
type run struct {
	version   *Version  // nil if the request named no published version
	document  *Document // nil if the operation is not published
	operation string
}

type lastRun struct {
	minute  int64 // since 1970
	isSaved bool
}

// NewUsage returns a usage with nothing to save.
func NewUsage(store Store, clock core.Clock) *Usage {
	return &Usage{store: store, clock: clock, runs: map[run]lastRun{}}
}

// Note says that an operation runs now. The version comes from List.Version. It and the match may each be nil.
func (u *Usage) Note(version *Version, match Match, operation string) {
	if match == nil && version != nil {
		u.note(run{version: version})
	}
	for _, d := range match {
		u.note(run{version, d, operation})
	}
}

func (u *Usage) note(r run) {
	minute := u.minute()
	u.mu.RLock()
	last := u.runs[r]
	u.mu.RUnlock()
	if last.minute < minute {
		u.mu.Lock()
		defer u.mu.Unlock()
		if u.runs[r].minute < minute {
			u.runs[r] = lastRun{minute: minute}
		}
	}
}

func (u *Usage) minute() int64 { return u.clock.Now().Unix() / 60 }

// Save stores what has not been stored yet. After a failure the next call tries again.
func (u *Usage) Save(ctx context.Context) error {
	u.mu.RLock()
	runs := maps.Clone(u.runs)
	u.mu.RUnlock()
	uses := map[Use]time.Time{}
	for r, last := range runs {
		if last.isSaved {
			continue
		}
		for _, use := range r.uses() {
			if at := time.Unix(last.minute*60, 0); at.After(uses[use]) {
				uses[use] = at
			}
		}
	}
	if len(uses) > 0 {
		if err := u.store.RecordUses(ctx, uses); err != nil {
			return err
		}
	}
	now := u.minute()
	u.mu.Lock()
	defer u.mu.Unlock()
	for r, saved := range runs {
		switch {
		case u.runs[r] != saved: // it has run again since
		case saved.minute < now:
			delete(u.runs, r)
		default:
			u.runs[r] = lastRun{minute: saved.minute, isSaved: true}
		}
	}
	return nil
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
