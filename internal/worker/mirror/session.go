package mirror

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/fact"
	"github.com/homefeed-bff/homefeed/storage/mysql"
	"github.com/homefeed-bff/homefeed/storage/postgres/mirrordb"
	"github.com/homefeed-bff/homefeed/storage/postgres/statedb"
)

const (
	// busyRound is the least time between rounds. It trades a little lag for far fewer statements on both servers.
	busyRound = 50 * time.Millisecond
	// idleRound is the most, and keeps the lag true when MySQL is idle.
	idleRound = time.Second
	// retryInterval is how often a stopped or locked table is tried again. Each try of a locked one holds up a round for a second.
	retryInterval = 3 * time.Second
)

// session is one set of connections. Any failure ends it, and the next begins from what was committed.
// Its times are on PostgreSQL's clock, unless they only pace the work.
type session struct {
	*Mirror
	target *mirrordb.Mirror
	source *mysql.Source
	binlog *mysql.Log

	plan      *plan
	plannedAt time.Time
	progress  map[string]*progress
	nextCopy  int                        // the table whose turn it is to copy a range
	uncounted map[mirrordb.Counter]int64 // since the last commit

	changes  mysql.Changes  // read from the log, and not written yet
	position mysql.Position // before those changes
	// hasCopiedBlocks says that the last round ended a pass over the blocks, so the next one need not wait for another.
	hasCopiedBlocks bool

	began   time.Time
	asOf    time.Time // the log has given every change that was committed by then
	replica replica

	hasWritten, isComplete bool
}

// run is connected to MySQL before it asks for the lock, so a mirror that cannot reach MySQL leaves the lock to one that can.
func (s *session) run(ctx context.Context, source *mysql.Source) (err error) {
	s.source = source
	s.target, err = s.store().Claim(ctx, !s.Once, func() { s.Log.InfoContext(ctx, "another mirror is running: waiting to take over") })
	if err != nil {
		return err
	}
	defer s.target.Close()
	if err = s.follow(ctx); err != nil && !errors.Is(context.Cause(ctx), context.Canceled) { // a signal is no problem
		s.target.Report(cmp.Or(context.Cause(ctx), err), errors.Is(err, mysql.ErrUnloggedWrites))
	}
	return err
}

func (s *session) follow(ctx context.Context) error {
	stored := s.target.State()
	s.began, s.asOf = stored.Now, *cmp.Or(stored.CurrentAt, &stored.Now)
	s.progress, s.changes, s.uncounted = map[string]*progress{}, mysql.Changes{}, map[mirrordb.Counter]int64{}
	for name, table := range stored.Tables {
		s.progress[name] = &progress{Table: table}
	}
	defer func() {
		if s.binlog != nil {
			s.binlog.Close()
		}
	}()
	if !s.Once {
		if err := s.markAsMirror(ctx); err != nil {
			return err
		}
	}
	err := s.openLog(ctx, mysql.Position(stored.Position))
	for !s.isComplete {
		if errors.Is(err, mysql.ErrPositionLost) {
			err = s.startOver(ctx, mysql.Cause{Kind: positionLost, Why: err.Error()})
		}
		if err != nil {
			return err
		}
		began := time.Now()
		if err = s.round(ctx); err == nil && !s.isComplete {
			err = s.awaitWork(ctx, began)
		}
	}
	return nil
}

// markAsMirror leaves a stored false alone, since a team may use mutations on tables that the mirror does not copy.
func (s *session) markAsMirror(ctx context.Context) error {
	facts := statedb.NewFacts(s.DB, time.Now, s.Log)
	if err := facts.MarkAsMirror(ctx); err != nil {
		return err
	}
	stored, err := facts.Read(ctx)
	if err == nil && !fact.Mirror.In(stored) {
		s.Log.WarnContext(ctx, "HOMEFEED_MIRROR is false, so mutations can write the mirrored tables, and the mirror overwrites those writes within a day: "+
			"to refuse such mutations and overwrite them now, stop the mirror, run `HOMEFEED_MIRROR=true homefeed mirror --once`, and start it again")
	}
	return err
}

func (s *session) awaitWork(ctx context.Context, lastRound time.Time) error {
	wait := idleRound
	for _, t := range s.plan.tables {
		if p := s.progress[t.Name]; p.isCopying() && t.problem == "" {
			wait = min(wait, time.Until(p.resumeAt))
		}
	}
	for id := range s.changes {
		wait = min(wait, time.Until(s.progress[id.Table].lockedUntil))
	}
	if wait > 0 && !s.binlog.HasPending() {
		if err := s.binlog.Await(ctx, wait); err != nil {
			return err
		}
	}
	return core.Sleep(ctx, busyRound-time.Since(lastRound))
}

func (s *session) openLog(ctx context.Context, stored mysql.Position) error {
	if err := s.checkReplica(ctx); err != nil {
		return err
	}
	switch {
	case stored.File == "":
		return s.startOver(ctx, firstCopyCause)
	case s.Once:
		return s.startOver(ctx, mysql.Cause{Kind: runOnce, Why: "--once copies every table"})
	default:
		return s.followFrom(ctx, stored)
	}
}

// startOver follows the log from the present, and has every table copied.
func (s *session) startOver(ctx context.Context, cause mysql.Cause) error {
	var position mysql.Position
	waiting := sync.OnceFunc(func() { s.Log.InfoContext(ctx, "the copy waits for a commit in MySQL to finish") })
	err := core.Retry(ctx, busyRound, busyRound, func() (isKnown bool, err error) {
		if position, isKnown, err = s.source.Start(ctx); err == nil && !isKnown {
			waiting()
		}
		return isKnown, err
	})
	if err == nil {
		err = s.followFrom(ctx, position)
	}
	if err != nil {
		return err
	}
	for _, t := range s.plan.tables {
		s.requestCopy(ctx, t.Name, cause)
	}
	return nil
}

// followFrom makes the plan after the position is known, since the log will not show an ALTER that came before it.
func (s *session) followFrom(ctx context.Context, position mysql.Position) error {
	binlog, err := s.source.Follow(ctx, position)
	if err != nil {
		return err
	}
	if s.binlog != nil {
		s.binlog.Close()
	}
	s.binlog, s.position = binlog, binlog.Position()
	return s.replan(ctx)
}

// replan holds the mapping against MySQL as it is now, and stops or copies the tables that this affects.
func (s *session) replan(ctx context.Context) error {
	known := map[string]mirrordb.Table{}
	for name, p := range s.progress {
		known[name] = p.Table
	}
	plan, err := (&planner{Mirror: s.Mirror, source: s.source, known: known, isStrict: s.Once}).makePlan(ctx)
	if err != nil {
		return err
	}
	for _, warning := range plan.warnings {
		if s.plan == nil || !slices.Contains(s.plan.warnings, warning) {
			s.Log.WarnContext(ctx, warning)
		}
	}
	s.plan, s.plannedAt = plan, time.Now()
	s.binlog.Watch(plan.watches)
	for _, t := range plan.tables {
		s.adopt(ctx, t)
	}
	return nil
}

func (s *session) adopt(ctx context.Context, t *table) {
	p := s.progress[t.Name]
	switch {
	case t.problem != "":
		s.stopTable(ctx, t.Name, t.problem)
		return
	case p == nil:
		p = &progress{Table: mirrordb.Table{SourceTable: t.Name}}
		s.progress[t.Name] = p
		s.requestCopy(ctx, t.Name, firstCopyCause)
	case p.Mapping != t.mapping:
		s.requestCopy(ctx, t.Name, mysql.Cause{Kind: mappingChanged, Why: "its mapping has changed, or this version of homefeed reads it differently"})
	case p.Layout != t.layout:
		s.requestCopy(ctx, t.Name, mysql.Cause{Kind: mysql.TableReplaced, Why: "its key columns have moved to other positions in MySQL's table"})
	}
	p.Mapping, p.Query, p.Columns, p.Layout = t.mapping, t.query, t.Names(), t.layout
}
