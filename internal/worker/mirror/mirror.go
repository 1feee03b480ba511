// Package mirror copies a legacy MySQL or MariaDB into the source tables, and follows its binary log.
//
// The log only says which keys have changed. Each round takes a snapshot of MySQL, reads the log as far as that
// snapshot can reach, reads those keys from it through the mapping's queries, and commits them with the position.
// So the source tables go from one state that MySQL really had to a later one, and a replay changes nothing.
//
// When the log cannot say which keys have changed, their table is copied again. Each round then also reads a few
// ranges of that table from its snapshot, so the copy holds up neither the changes nor MySQL.
package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/storage/mysql"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/mirrordb"
)

const (
	firstRetry = 100 * time.Millisecond
	lastRetry  = 5 * time.Second
)

// Mirror is one mirror process. Every field but Once is required.
type Mirror struct {
	Mapping *Mapping
	MySQL   mysql.Address
	DB      *postgres.DB // migrated
	Log     *slog.Logger
	// Once copies every table and returns, where the default is to go on from the stored position.
	Once bool
}

func (m *Mirror) store() mirrordb.Store { return mirrordb.New(m.DB) }

// Run checks everything, and then mirrors until ctx ends. It returns [FaultsError] from the checks, or for two rows with one key
// in a first copy. It also ends when the database is upgraded. Any other failure is logged and tried again, unless the mirror runs once.
func (m *Mirror) Run(ctx context.Context) error {
	err := m.checkAtStart(ctx)
	for isComplete := false; err == nil && !isComplete; { // the pauses begin anew after a session that has written
		err = core.Retry(ctx, firstRetry, lastRetry, func() (bool, error) {
			s := &session{Mirror: m}
			err := m.withMySQL(ctx, s.run)
			isComplete = s.isComplete
			return s.hasWritten, m.ifFinal(ctx, err)
		})
	}
	switch {
	case m.Once && err == nil:
		return m.endOnce(ctx)
	case !m.Once && ctx.Err() != nil:
		return nil //nolint:nilerr // a signal is how a following mirror is meant to end
	}
	return err
}

// ifFinal returns the failure of a session if that ends the mirror, and otherwise logs it.
func (m *Mirror) ifFinal(ctx context.Context, err error) error {
	if duplicates, ok := errors.AsType[duplicateKeysError](err); ok {
		return duplicates.FaultsError
	}
	if ctx.Err() != nil || m.Once && !mysql.IsBusyTable(err) {
		return err
	}
	if errors.Is(postgres.RefuseNewer(ctx, m.DB.On(postgres.Monitoring)), postgres.ErrNewerDatabase) {
		return postgres.ErrNewerDatabase
	}
	m.Log.ErrorContext(ctx, "the mirror was interrupted, and will try again", "error", err)
	return nil
}

func (m *Mirror) endOnce(ctx context.Context) error {
	status, err := m.store().Status(ctx)
	if count := status.Invalid + status.Duplicates; count > 0 {
		return fmt.Errorf("the copy has ended, but %d of MySQL's rows cannot be written: `homefeed status` lists them. Correct them, or the query in the mapping file", count)
	} else if err == nil {
		m.Log.InfoContext(ctx, "the copy is complete")
	}
	return err
}

// withMySQL runs work on a new connection. If the connection's guard stops the work, the error says why.
func (m *Mirror) withMySQL(ctx context.Context, work func(context.Context, *mysql.Source) error) error {
	source, err := mysql.Connect(ctx, m.MySQL, m.Mapping.zone)
	if err != nil {
		return err
	}
	defer source.Close()
	guarded, stop := source.Guard(ctx)
	defer stop()
	if err := work(guarded, source); err != nil {
		return cmp.Or(context.Cause(guarded), err)
	}
	return nil
}

// checkAtStart runs before the lock is asked for, so that a standby's faults show when it starts.
// Only a mirror that has worked before waits for a MySQL that is away: for a new one, the URL is more likely wrong.
func (m *Mirror) checkAtStart(ctx context.Context) error {
	isConnected := false
	err := m.withMySQL(ctx, func(ctx context.Context, source *mysql.Source) error {
		isConnected = true
		_, err := m.planAtStart(ctx, source, m.Once)
		return err
	})
	switch faults := m.Mapping.faults.lines(); {
	case mysql.IsBusyTable(err): // the session makes these checks too, once the table is free
		return nil
	case isConnected:
		return err
	case len(faults) > 0:
		return FaultsError(append(faults, err.Error()))
	}
	if state, _ := m.store().State(ctx); state.CurrentAt == nil || m.Once || mysql.IsRefusal(err) {
		return err
	}
	return nil
}

func (m *Mirror) planAtStart(ctx context.Context, source *mysql.Source, isStrict bool) (*plan, error) {
	state, err := m.store().State(ctx)
	if err != nil {
		return nil, err
	}
	return (&planner{Mirror: m, source: source, known: state.Tables, isStrict: isStrict}).makePlan(ctx)
}
