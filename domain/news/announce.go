package news

import "time"

// Step is what one atomic piece of publishing goes by.
type Step struct {
	Now   time.Time
	Since time.Time // where the retention begins
	// Announce says which of the rows that have no item get one.
	Announce Announcing
}

// Announcing is a reason to give rows an item. Whatever it is, the items that exist are corrected.
type Announcing int

// The reasons.
const (
	AnnounceNone     Announcing = iota
	AnnounceRetained            // the rows within the retention, with automatic announcing or `inbox rebuild --announce`
	AnnounceNamed               // the row that a service has named
	AnnounceCreated             // the row that this mutation has created, which is published now and not at its created_at
)

func (p *Publisher) step(announce Announcing) Step {
	now := p.Clock.Now()
	return Step{Now: now, Since: p.Facts().RetainedFrom(now), Announce: announce}
}

// AnnounceIf returns AnnounceRetained if new rows are to be announced.
func AnnounceIf(announces bool) Announcing {
	if announces {
		return AnnounceRetained
	}
	return AnnounceNone
}

// SourceRow is a row of a kind's table, with its item if it has one.
type SourceRow struct {
	Key       string
	ID        int64
	CreatorID int64
	IsActive  bool
	CreatedAt time.Time
	ReleaseAt time.Time
	Item      *Record
}

// Change is what makes a row's item agree with the row.
type Change int

// The changes.
const (
	Unchanged Change = iota
	Create           // the row gets an item
	Replace          // it has passed to another creator, so it gets a new item, which none of the old audience has
	Correct          // its item moves to ReleaseAt and, unless it is from a call, was published at CreatedAt
)

// Change compares the row with its item.
func (r SourceRow) Change(step Step) Change {
	switch item := r.Item; {
	case item == nil:
		if step.Announce != AnnounceNone && (step.Announce != AnnounceRetained || !r.ReleaseAt.Before(step.Since)) {
			return Create
		}
	case item.CreatorID != r.CreatorID:
		return Replace
	case !item.VisibleFrom.Equal(r.ReleaseAt), !item.IsFromCall && !item.PublishedAt.Equal(r.CreatedAt):
		return Correct
	}
	return Unchanged
}

// Faults returns the rows whose items differ from them, as findings.
func Faults(rows []SourceRow, step Step) Findings {
	findings := Findings{}
	for _, row := range rows {
		switch row.Change(step) {
		case Create:
			findings.Add(Unannounced, 1, Example{SourceKey: row.Key})
		case Replace, Correct:
			findings.Add(Outdated, 1, Example{SourceKey: row.Key})
		case Unchanged:
		}
	}
	return findings
}
