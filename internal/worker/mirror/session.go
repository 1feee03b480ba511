package mirror

import (
	"context"
	"errors"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/storage/mysql"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

const (
	// busyRound is the least time between rounds. It trades a little lag for far fewer statements on both servers.
	busyRound = 50 * time.Millisecond
	// idleRound is the most, and keeps the lag true when MySQL is idle.
	idleRound = time.Second
)

// session is one set of connections. Any failure ends it, and the next begins from what was committed.
type session struct {
	*Mirror
	target *postgres.Mirror
	source *mysql.Source
	binlog *mysql.Log
	plan   *plan

	stored     postgres.MirrorState
	copyAll    string // why the next round copies every table; empty if it does not
	hasWritten bool
}

func (s *session) run(ctx context.Context) (err error) {
	s.target, err = s.DB.ClaimMirror(ctx, !s.Once, func() { s.Log.InfoContext(ctx, "another mirror is running: waiting to take over") })
	if err != nil {
		return err
	}
	defer s.target.Close()
	if s.source, err = mysql.Connect(ctx, s.MySQL, s.Mapping.zone); err != nil {
		return err
	}
	defer s.source.Close()
	if err := s.replan(ctx); err != nil {
		return err
	}
	if err := s.target.ForgetFaults(ctx, core.Map(s.plan.tables, func(t *table) string { return t.Name })); err != nil {
		return err
	}
	s.stored = s.target.State
	if err := s.openLog(ctx); err != nil {
		return err
	}
	defer func() { s.binlog.Close() }()
	return s.follow(ctx)
}

func (s *session) follow(ctx context.Context) error {
	for {
		began := time.Now()
		err := s.round(ctx)
		if err == nil && s.Once {
			return nil
		}
		if err == nil {
			err = s.awaitChange(ctx, began)
		}
		if errors.Is(err, mysql.ErrPositionLost) {
			err = s.startOver(ctx, err.Error())
		}
		if err != nil {
			return err
		}
	}
}

func (s *session) awaitChange(ctx context.Context, lastRound time.Time) error {
	if !s.binlog.HasPending() {
		if err := s.binlog.Await(ctx, idleRound); err != nil {
			return err
		}
	}
	return core.Sleep(ctx, busyRound-time.Since(lastRound))
}

func (s *session) replan(ctx context.Context) (err error) {
	if s.plan, err = makePlan(ctx, s.Mapping, s.DB, s.source); err != nil {
		return err
	}
	for _, warning := range s.plan.warnings {
		s.Log.WarnContext(ctx, warning)
	}
	return nil
}

func (s *session) openLog(ctx context.Context) (err error) {
	if s.Once || s.stored.LogFile == "" {
		return s.startOver(ctx, "the mirror starts with a copy")
	}
	position := mysql.Position{File: s.stored.LogFile, Offset: s.stored.LogOffset, FileID: s.stored.LogFileID}
	if s.binlog, err = s.source.Follow(ctx, position, s.plan.watches); errors.Is(err, mysql.ErrPositionLost) {
		return s.startOver(ctx, err.Error())
	}
	return err
}

// startOver follows the log from the present, and has the next round copy every table.
func (s *session) startOver(ctx context.Context, why string) error {
	for attempt := 0; ; attempt++ {
		position, isKnown, err := s.source.Start(ctx)
		if err != nil {
			return err
		}
		if isKnown {
			return s.followFrom(ctx, position, why)
		}
		if attempt == 0 {
			s.Log.InfoContext(ctx, "the copy waits for a commit in MySQL to finish")
		}
		if err := core.Sleep(ctx, busyRound); err != nil {
			return err
		}
	}
}

// followFrom makes the plan after the position is known, since the log will not show an ALTER that came before it.
func (s *session) followFrom(ctx context.Context, position mysql.Position, why string) (err error) {
	if s.plan, err = makePlan(ctx, s.Mapping, s.DB, s.source); err != nil {
		return err
	}
	binlog, err := s.source.Follow(ctx, position, s.plan.watches)
	if err != nil {
		return err
	}
	if s.binlog != nil {
		s.binlog.Close()
	}
	s.binlog, s.copyAll = binlog, why
	return nil
}
