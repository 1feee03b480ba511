package stream

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/publicdata"
)

// publicDataPart is above the part of any section.
const publicDataPart parts = 1 << 63

// heldPublicData is the publicData that a stream selects of its sections' items.
// Events are rendered from it, so what a client has is always what the stream has compared.
type heldPublicData struct {
	rows   atomic.Pointer[publicdata.Rows] // tells the watcher which rows concern the stream; nil if it selects none
	values *publicdata.Values
}

// readPublicData follows each reading of the sections, since those decide the rows. All but the changed values come from memory.
func (s *Stream) readPublicData(ctx context.Context) {
	var listed []publicdata.Row
	isSelected := false
	for _, held := range s.sections {
		for _, detail := range held.details {
			if detail.Rows != nil {
				listed, isSelected = append(listed, detail.Rows(held.result.Items)...), true
			}
		}
	}
	if !isSelected {
		return
	}
	// The watcher invalidates a value before it looks at the rows. So the rows are set before the read, and no change falls between the two.
	rows := publicdata.NewRows(listed)
	s.publicData.rows.Store(&rows)

	ctx, cancel := context.WithTimeout(ctx, s.waitLimit())
	defer cancel()
	var read *publicdata.Values
	ended := make(chan error, 1)
	s.watcher.publicDataQueue.start(ctx, func() error {
		read = s.watcher.config.PublicData.Read(ctx, rows)
		return read.Err
	}, func(err error) { ended <- err })

	var err error
	select {
	case err = <-ended:
	case <-ctx.Done():
		err = ctx.Err()
	}
	if err == nil {
		s.publicData.values = read
		return
	}
	if ctx.Err() != nil {
		err = errLate
	}
	if last := s.publicData.values; (last == nil || last.Err == nil) && core.Public(err).Code == core.Internal { // once for a run of failures
		s.watcher.config.Log.Error("a stream's public data failed", "error", err)
	}
	s.publicData.values = &publicdata.Values{Rows: rows, Err: err}
	s.retryLater(publicDataPart)
}

// touchPublicData wakes the streams that hold a value which has changed.
func (w *Watcher) touchPublicData(entries []Entry) {
	var listed []publicdata.Row
	for _, entry := range entries {
		if entry.Topic == following.PublicDataTopic {
			listed = append(listed, publicdata.Row{Table: publicdata.Table(entry.Table), ID: entry.Subject})
		}
	}
	if listed == nil {
		return
	}
	isEveryRow := slices.ContainsFunc(listed, func(row publicdata.Row) bool { return row.Table == "" })
	changed := publicdata.NewRows(listed)
	w.streams.each(func(s *Stream) {
		if rows := s.publicData.rows.Load(); rows != nil && (isEveryRow || rows.Overlaps(changed)) {
			s.touch(publicDataPart)
		}
	})
}
