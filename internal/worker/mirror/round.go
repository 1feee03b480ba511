package mirror

import (
	"cmp"
	"context"
	"slices"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/storage/mysql"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// round brings the source tables up to a new snapshot, in one transaction.
func (s *session) round(ctx context.Context) error {
	snapshot, batch, err := s.nextBatch(ctx)
	if err == nil && batch.IsAltered {
		if err = s.replan(ctx); err == nil {
			s.binlog.Watch(s.plan.watches)
		}
	}
	if err != nil {
		return err
	}
	state := postgres.MirrorState{
		LogFile: batch.Resume.File, LogOffset: batch.Resume.Offset, LogFileID: batch.Resume.FileID,
		Fingerprints: core.Map(s.plan.tables, func(t *table) string { return t.fingerprint }),
	}
	w := &writer{log: s.Log, snapshot: snapshot, refusesDuplicates: s.Once || s.stored.LogFile == ""}
	if err := s.target.Write(ctx, state, snapshot.Taken, func(target postgres.MirrorWriter) error {
		w.target = target
		return w.writeAll(ctx, s.plan.tables, batch.Changes, s.whyCopy)
	}); err != nil {
		return err
	}
	if s.Once {
		s.Log.InfoContext(ctx, "the copy is complete")
	} else if !s.hasWritten || s.copyAll != "" {
		s.Log.InfoContext(ctx, "following the binary log", "position", batch.Resume.String())
	}
	s.stored, s.copyAll, s.hasWritten = state, "", true
	return snapshot.End(ctx)
}

func (s *session) nextBatch(ctx context.Context) (*mysql.Snapshot, mysql.Batch, error) {
	for {
		snapshot, err := s.source.Snapshot(ctx)
		if err != nil {
			return nil, mysql.Batch{}, err
		}
		batch, err := s.binlog.CatchUp(ctx, snapshot)
		if err != nil || !batch.IsEarly {
			return snapshot, batch, err
		}
		if err := cmp.Or(snapshot.End(ctx), core.Sleep(ctx, busyRound)); err != nil {
			return nil, batch, err
		}
	}
}

// whyCopy returns a reason to copy a table whatever the log says, or "".
func (s *session) whyCopy(t *table) string {
	if s.copyAll == "" && !slices.Contains(s.stored.Fingerprints, t.fingerprint) {
		return "its mapping is new or has changed"
	}
	return s.copyAll
}
