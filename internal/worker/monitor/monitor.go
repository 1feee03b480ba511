// Package monitor keeps an instance in step with its database: it follows the facts and the mirror's lag, and notices a restore.
//
// It reads all of that in one statement, five times a second. Requests use the last reading, so it adds no statement to them.
//
// When the database or its change log has a new id, the tables were restored. The instance then serves no members until the restore
// has ended. Tables may be half filled before the monitor has noticed, so the statements that read a member, the change log, a calendar's
// owner, the facts or a notification's followers call bff.refuse_restored. A job calls it before it begins.
package monitor

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/fact"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/statedb"
)

const (
	pollInterval = 200 * time.Millisecond
	pollTimeout  = 5 * time.Second
	// PostgreSQL looks for a deadlock once a session has waited for a second, so an instance must look more often.
	deadlockInterval = 300 * time.Millisecond
)

var errRestoring = core.Outage(errors.New("the database is being restored"))

// Config is what a Monitor is built from.
type Config struct {
	DB     *postgres.DB
	Clock  core.Clock
	Log    *slog.Logger
	Given  fact.Values   // the facts that this instance was given
	MaxLag time.Duration // 0: no limit
	// OnDiscard learns how many unsent notifications were dropped, because they were turned off or came from a dump.
	OnDiscard func(count int64)
	// AfterRestore does again what the instance did to the database when it started.
	AfterRestore func(context.Context) error
}

// Monitor holds what the instance last read of its database's state. Asking it runs no statement, unless a method says so.
type Monitor struct {
	config      Config
	store       statedb.Facts
	restores    statedb.Restores
	last        atomic.Pointer[reading]
	isRestoring atomic.Bool
	isOutdated  atomic.Bool // a newer program has upgraded the database

	mu       sync.Mutex // held while the state is read, so that an older reading never replaces a newer one
	identity statedb.Identity
	inForce  fact.Values // those of the given facts that nobody has changed since

	// Only Run uses these.
	load     statedb.LoadSigns
	progress statedb.RestoreProgress
}

type reading struct {
	statedb.DatabaseState
	at time.Time // by the real clock, as the lag is
}

// Start stores the given facts, and reads the state for the first time.
func Start(ctx context.Context, config Config) (*Monitor, error) {
	m := &Monitor{config: config, store: statedb.NewFacts(config.DB, config.Clock, config.Log), restores: statedb.NewRestores(config.DB), inForce: maps.Clone(config.Given)}
	m.store.OnDiscard = config.OnDiscard
	if err := m.store.Set(ctx, config.Given); err != nil {
		return nil, err
	}
	state, err := m.store.State(ctx)
	m.identity, m.load = state.Identity, state.Load
	m.restores.Accept(m.identity)
	m.last.Store(&reading{state, time.Now()})
	return m, err
}

// Facts returns the facts as they were a moment ago.
func (m *Monitor) Facts() fact.Values { return m.last.Load().Facts }

// IsMirror asks the database, so that nothing writes a source table once that is a mirror. The last reading counts
// too, because a dump that has just been restored may be from before the database became one.
func (m *Monitor) IsMirror(ctx context.Context) (bool, error) {
	facts, err := m.store.Read(ctx)
	return fact.Mirror.In(facts) || fact.Mirror.In(m.Facts()), err
}

// Available returns why members must not be served, or nil. Between readings the lag grows with the time,
// so an instance that cannot read it stops too.
func (m *Monitor) Available() error {
	switch last := m.last.Load(); {
	case m.isOutdated.Load():
		return core.Outage(postgres.ErrNewerDatabase)
	case m.isRestoring.Load():
		return errRestoring
	case last.Lag != nil && m.config.MaxLag > 0 && *last.Lag+time.Since(last.at) > m.config.MaxLag:
		return core.ErrStale
	}
	return nil
}

// Refresh reads the state now. Work that deletes by a fact calls it first.
func (m *Monitor) Refresh(ctx context.Context) error {
	m.mu.Lock()
	defer m.mu.Unlock()
	state, err := m.store.State(ctx)
	if err != nil {
		return err
	}
	if state.Identity != m.identity {
		return errRestoring
	}
	before := m.last.Swap(&reading{state, time.Now()}).Facts
	for _, name := range fact.Names() {
		if from, to := before.Text(name), state.Facts.Text(name); from != to {
			m.config.Log.InfoContext(ctx, "a fact of the database has changed", "fact", name, "from", from, "to", to)
		}
	}
	maps.DeleteFunc(m.inForce, func(name, given string) bool { return state.Facts[name] != given })
	return nil
}

// Run follows the state until ctx ends. It fails when a newer program has upgraded the database, which stops the instance.
func (m *Monitor) Run(ctx context.Context) error {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var givingWay sync.WaitGroup
	defer givingWay.Wait()
	givingWay.Go(func() {
		core.Poll{Interval: deadlockInterval, Timeout: pollTimeout, Log: m.config.Log, Warning: "deadlocks cannot be looked for"}.Run(ctx, m.restores.GiveWayInDeadlocks)
	})

	wasStale := false
	poll := core.Poll{Interval: pollInterval, Timeout: pollTimeout, Log: m.config.Log, Warning: "the database's facts cannot be read"}
	poll.Run(ctx, func(turn context.Context) error {
		// Refresh reports any other failure.
		if errors.Is(postgres.RefuseNewer(turn, m.config.DB.On(postgres.FactWork)), postgres.ErrNewerDatabase) {
			m.isOutdated.Store(true)
			stop()
			return nil
		}
		err := m.Refresh(turn)
		if err != nil {
			err = m.lookForRestore(ctx, turn, err)
		} else {
			m.isRestoring.Store(false) // also if the old tables have come back
			err = m.repair(turn)
		}
		isStale := errors.Is(m.Available(), core.ErrStale)
		if isStale && !wasStale {
			m.config.Log.ErrorContext(ctx, "members are not served, because the mirror's lag has passed HOMEFEED_MAX_LAG", "max_lag", m.config.MaxLag.String())
		} else if wasStale && !isStale {
			m.config.Log.InfoContext(ctx, "the mirror's lag is within HOMEFEED_MAX_LAG again")
		}
		wasStale = isStale
		return err
	})
	if m.isOutdated.Load() {
		return postgres.ErrNewerDatabase
	}
	return nil
}
