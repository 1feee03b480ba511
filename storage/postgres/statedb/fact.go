// Package statedb holds what concerns the database as a whole: its facts, its running instances and its restores.
package statedb

import (
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/fact"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
	"github.com/homefeed-bff/homefeed/storage/postgres/newsdb"
	"github.com/homefeed-bff/homefeed/storage/postgres/notifydb"
)

// Facts stores the settings that hold for the whole database, and logs each change that it makes.
type Facts struct {
	db    *postgres.DB
	clock core.Clock
	log   *slog.Logger
	// OnDiscard, if set, learns how many unsent notifications a change has dropped.
	OnDiscard func(count int64)
}

// NewFacts returns the store of facts.
func NewFacts(db *postgres.DB, clock core.Clock, log *slog.Logger) Facts {
	return Facts{db: db, clock: clock, log: log}
}

// Read returns the facts that have been set.
func (s Facts) Read(ctx context.Context) (fact.Values, error) {
	stored, err := s.db.On(postgres.FactWork).Facts(ctx, s.db.ChangeLogID())
	if err != nil {
		return nil, postgres.Failure("read the database's facts", err)
	}
	return decodeFacts(stored)
}

func decodeFacts(stored []byte) (values fact.Values, err error) {
	if err := json.Unmarshal(stored, &values); err != nil {
		return nil, fmt.Errorf("decode the database's facts: %w", err)
	}
	return values, values.Check()
}

// Set stores the given facts, and leaves the others as they are.
func (s Facts) Set(ctx context.Context, given fact.Values) error {
	return s.update(ctx, func(stored fact.Values) fact.Values { return stored.With(given) })
}

// MarkAsMirror makes the database a mirror with automatic announcing, unless these were set.
// A mirror calls it when it starts to follow the log.
func (s Facts) MarkAsMirror(ctx context.Context) error {
	implied := fact.Values{}
	fact.Mirror.Give(implied, new(true))
	fact.AutoAnnounce.Give(implied, new(true))
	return s.update(ctx, implied.With)
}

// update changes the facts, and in the same transaction makes the triggers record what the facts then need.
func (s Facts) update(ctx context.Context, change func(stored fact.Values) fact.Values) error {
	var before, after fact.Values
	dropped, err := postgres.Transact(ctx, s.db.On(postgres.FactWork), "store the database's facts", func(tx postgres.Tx) (int64, error) {
		if err := tx.Lock(ctx, postgres.FactsLock, ""); err != nil {
			return 0, err
		}
		stored, err := tx.Facts(ctx, 0) // taking in a restore stores facts too
		if err == nil {
			err = json.Unmarshal(stored, &before)
		}
		if err != nil {
			return 0, err
		}
		after = change(before)
		if err := after.Check(); err != nil {
			return 0, err
		}
		for name, value := range after {
			if value == before[name] {
				continue
			}
			if err := tx.StoreFact(ctx, sqlc.StoreFactParams{Name: name, Value: value}); err != nil {
				return 0, err
			}
		}
		if fact.InboxRetention.In(after) > fact.InboxRetention.In(before) { // starting anew scans for the rows that were too old to announce
			if err := newsdb.SwitchAutoAnnounce(ctx, tx, false); err != nil {
				return 0, err
			}
		}
		if err := newsdb.SwitchAutoAnnounce(ctx, tx, fact.AutoAnnounce.In(after)); err != nil {
			return 0, err
		}
		return notifydb.SwitchNotifications(ctx, tx, fact.Notifications.In(after), s.clock.Now())
	})
	if err != nil {
		return err
	}
	for _, name := range fact.Names() {
		if before[name] != after[name] {
			s.log.InfoContext(ctx, "stored a fact of the database", "fact", name, "from", before.Text(name), "to", after[name])
		}
	}
	if dropped > 0 {
		s.log.WarnContext(ctx, "dropped unsent notifications, because they were turned off or came from a dump", "count", dropped)
		if s.OnDiscard != nil {
			s.OnDiscard(dropped)
		}
	}
	return nil
}

// DatabaseState is what an instance has to keep up with.
type DatabaseState struct {
	Facts fact.Values
	// NeedsSwitching says that the triggers do not record what the facts need, as in a copy of a database. Set corrects that.
	NeedsSwitching bool
	Lag            *time.Duration // of the mirror; nil unless one follows the log
	Identity       Identity
	Load           LoadSigns
}

// State reads the facts and the rest of the state, in one statement.
func (s Facts) State(ctx context.Context) (DatabaseState, error) {
	row, err := s.db.On(postgres.FactWork).DatabaseState(ctx)
	if err != nil {
		return DatabaseState{}, postgres.Failure("read the database's facts", err)
	}
	facts, err := decodeFacts(row.Facts)
	state := DatabaseState{
		Facts:          facts,
		NeedsSwitching: row.RecordsChanges != fact.AutoAnnounce.In(facts) || row.RecordsEvents != fact.Notifications.In(facts) || row.HasCopiedEvents,
		Identity:       Identity{row.DatabaseID, row.ChangeLogID},
		Load:           LoadSigns{row.NeedsRepair, row.HorizonFile, row.EventNo},
	}
	if row.IsFollowed {
		state.Lag = new(postgres.Seconds(row.LagSeconds))
	}
	return state, err
}
