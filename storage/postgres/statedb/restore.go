package statedb

import (
	"context"

	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// Restores notices that the database is restored under a running instance, and repairs it afterwards.
type Restores struct{ db *postgres.DB }

// NewRestores returns that store.
func NewRestores(db *postgres.DB) Restores { return Restores{db} }

// Identity changes when a restore replaces our tables, or the whole database.
type Identity struct{ database, changeLog int64 }

// Accept lets members be served from the tables with this identity, and from no others.
func (s Restores) Accept(tables Identity) { s.db.SetChangeLogID(tables.changeLog) }

// LoadSigns is what shows that rows were restored into the tables that are there.
type LoadSigns struct {
	needsRepair bool  // bff.repair_after_load would find something to do
	horizonFile int64 // changes when the tables are truncated
	eventNo     int64 // only a restore sets it back
}

// ShowALoadSince reports whether rows were restored after the earlier signs were read.
func (s LoadSigns) ShowALoadSince(earlier LoadSigns) bool {
	return s.needsRepair || s.horizonFile != earlier.horizonFile || s.eventNo < earlier.eventNo
}

// RestoreProgress is how far a restore has come. It stays the same once that has ended.
type RestoreProgress struct {
	Identity Identity
	// MayBeComplete says that no pg_restore is connected, and that there are triggers, which a dump creates after its rows and indexes.
	MayBeComplete bool
	triggers      int64
}

// Progress works also while tables are missing.
func (s Restores) Progress(ctx context.Context) (RestoreProgress, error) {
	row, err := s.db.On(postgres.FactWork).RestoreProgress(ctx)
	return RestoreProgress{Identity{row.DatabaseID, row.ChangeLogID}, row.Triggers > 0 && !row.IsRunning, row.Triggers}, postgres.Failure("look for a restore", err)
}

// Reopen does for a restored database what opening it does. New connections find the source tables again and have no
// prepared statements, and the migrations bring an older release's dump up to date.
func (s Restores) Reopen(ctx context.Context) error {
	s.db.Pool().Reset()
	return s.db.Migrate(ctx)
}

// RepairAfterLoad makes every instance drop its caches and read its streams again, since a restore need not fire the
// change log's triggers. It also corrects the sequences and whatever else the restore has left wrong.
func (s Restores) RepairAfterLoad(ctx context.Context) error {
	err := s.db.On(postgres.FactWork).RepairAfterLoad(ctx)
	if err == nil {
		err = s.db.On(postgres.FactWork).LogThatAnythingChanged(ctx)
	}
	return postgres.Failure("repair the restored database", err)
}

// GiveWayInDeadlocks cancels our statements that are deadlocked over tables with another program. A restore locks the tables
// one by one, and PostgreSQL would often end it rather than our statement, which is only a moment's work.
// It never waits for a lock itself, so it may use the reserved connection of /readyz.
func (s Restores) GiveWayInDeadlocks(ctx context.Context) error {
	_, err := s.db.On(postgres.Readiness).CancelOurDeadlockedStatements(ctx)
	return postgres.Failure("look for deadlocks", err)
}
