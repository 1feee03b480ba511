package newsdb

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
	"github.com/homefeed-bff/homefeed/storage/postgres/itemdb"
)

// SwitchAutoAnnounce starts or stops the recording of new rows, which goes on whether or not an instance runs.
// After a start, Waiting begins a scan for what was written before.
func SwitchAutoAnnounce(ctx context.Context, tx postgres.Tx, on bool) error {
	if on {
		return tx.StartRecordingChanges(ctx)
	}
	return tx.StopRecordingChanges(ctx)
}

// Waiting implements news.ChangeStore.
func (s Publications) Waiting(ctx context.Context) (news.Waiting, error) {
	on, tables := s.db.On(postgres.Announcing), news.Tables()
	row, err := on.WaitingChanges(ctx, core.Map(tables, func(table news.Table) string { return string(table) }))
	if err == nil && row.AwaitsWriters {
		err = on.StartScanWhenWritersEnd(ctx, sqlc.StartScanWhenWritersEndParams{ScanTable: string(tables[0]), ScanFrom: math.MinInt64})
	}
	tables = core.Map(row.Tables, func(name string) news.Table { return news.Table(name) })
	return news.Waiting{Tables: tables, Scan: row.IsScanning}, postgres.Failure("look for changes to announce", err)
}

// ApplyChanges implements news.ChangeStore. The entries go in the transaction that acts on them, so a crash loses none.
func (s Publications) ApplyChanges(ctx context.Context, table news.Table, size int, step news.Step) (_ []news.Delivery, found bool, _ error) {
	deliveries, err := exclusively(ctx, s.db, "apply the changes to "+string(table), func(tx postgres.Tx) ([]news.Delivery, error) {
		changes, err := tx.TakeNewsChanges(ctx, sqlc.TakeNewsChangesParams{SourceTable: string(table), Size: size})
		if found = len(changes) > 0; !found {
			return nil, err
		}
		return s.applyToRows(ctx, tx, table.Kind().Type, changes, step)
	})
	return deliveries, found, err
}

// applyToRows announces or corrects the changed rows, and then shows those that were activated.
func (s Publications) applyToRows(ctx context.Context, tx postgres.Tx, kind news.Type, changes []sqlc.TakeNewsChangesRow, step news.Step) (none []news.Delivery, _ error) {
	// Read after the entries, so that one which was recorded for automatic announcing is never taken for a correction.
	isAutomatic, err := tx.IsAnnouncingAutomatic(ctx)
	if err != nil {
		return none, err
	}
	step.Announce = news.AnnounceIf(isAutomatic)
	rows, err := sourceRows(ctx, tx, kind, core.Map(changes, func(change sqlc.TakeNewsChangesRow) int64 { return change.Subject }))
	if err != nil {
		return none, err
	}
	if err := tx.ForgetTakedowns(ctx, sqlc.ForgetTakedownsParams{Type: string(kind), IDs: activeIDs(rows)}); err != nil {
		return none, err
	}
	drafts, announced, err := activations(ctx, tx, kind, rows, changes, step.Now)
	if err != nil {
		return none, err
	}
	draftKeys, err := tx.ActivateDrafts(ctx, drafts)
	if err != nil {
		return none, err
	}
	var loadedIDs []int64
	for _, change := range changes {
		if change.IsLoad && !slices.Contains(draftKeys, kind.Key(change.Subject)) {
			loadedIDs = append(loadedIDs, change.Subject)
		}
	}
	deliveries, err := s.announceMany(ctx, tx, kind, rows, loadedIDs, step)
	if err != nil {
		return none, err
	}
	firstShown, err := tx.ActivateNews(ctx, announced)
	if len(firstShown) > 0 {
		err = tx.RenewNewsItems(ctx, firstShown)
	}
	return deliveries, err
}

// activations lists what the rows' activation shows, and when: the rows that have no item yet, and the items, rankings included.
func activations(
	ctx context.Context, tx postgres.Tx, kind news.Type, rows []news.SourceRow, changes []sqlc.TakeNewsChangesRow, now time.Time,
) (drafts sqlc.ActivateDraftsParams, announced sqlc.ActivateNewsParams, _ error) {
	activatedAt := map[int64]time.Time{}
	for _, change := range changes {
		if change.IsActivated {
			activatedAt[change.Subject] = now.Add(-postgres.Seconds(change.SecondsActive))
		}
	}
	var activated []news.SourceRow
	for _, row := range rows {
		at, isActivated := activatedAt[row.ID]
		if !isActivated {
			continue
		}
		if activated = append(activated, row); row.Item == nil {
			drafts.SourceKeys, drafts.Times = append(drafts.SourceKeys, row.Key), append(drafts.Times, at)
		} else {
			announced.SourceKeys, announced.Times = append(announced.SourceKeys, row.Key), append(announced.Times, at)
		}
	}
	rankings, err := itemdb.RankingsOf(ctx, tx, kind, activated, now)
	for _, entry := range rankings {
		announced.SourceKeys, announced.Times = append(announced.SourceKeys, entry.SourceKey), append(announced.Times, activatedAt[entry.TargetID])
	}
	return drafts, announced, err
}

// ContinueScan implements news.ChangeStore. It records the rows that need it as changes, so that they take their turn by date with all the others.
func (s Publications) ContinueScan(ctx context.Context, size int, step news.Step) (bool, error) {
	return exclusively(ctx, s.db, "scan the source tables", func(tx postgres.Tx) (bool, error) {
		at, err := tx.ScanPosition(ctx)
		if err != nil {
			return false, postgres.IfNoRow(err, nil)
		}
		table := news.Table(at.ScanTable)
		ids, err := tx.NextSourceIDs(ctx, sqlc.NextSourceIDsParams{Type: string(table.Kind().Type), First: at.ScanFrom, Size: size})
		if err != nil {
			return false, err
		}
		rows, err := sourceRows(ctx, tx, table.Kind().Type, ids)
		if err != nil {
			return false, err
		}
		rows = slices.DeleteFunc(rows, func(row news.SourceRow) bool { return row.Change(step) == news.Unchanged })
		if err := tx.QueueNewsChanges(ctx, sqlc.QueueNewsChangesParams{
			SourceTable: at.ScanTable,
			IDs:         core.Map(rows, func(row news.SourceRow) int64 { return row.ID }),
			Dates:       core.Map(rows, func(row news.SourceRow) time.Time { return row.CreatedAt }),
		}); err != nil {
			return false, err
		}
		return true, tx.SetScanPosition(ctx, positionAfter(table, ids, size))
	})
}

// positionAfter goes on in the table, or to the next one. After the last it names none.
func positionAfter(table news.Table, ids []int64, size int) sqlc.SetScanPositionParams {
	if from, more := news.After(ids, size); more {
		return sqlc.SetScanPositionParams{ScanTable: string(table), ScanFrom: from}
	}
	tables := news.Tables()
	if rest := tables[slices.Index(tables, table)+1:]; len(rest) > 0 {
		return sqlc.SetScanPositionParams{ScanTable: string(rest[0]), ScanFrom: math.MinInt64}
	}
	return sqlc.SetScanPositionParams{}
}

// Backlogs measures the changes and the deliveries that wait.
func (s Publications) Backlogs(ctx context.Context) (news.Backlogs, error) {
	row, err := s.db.On(postgres.Monitoring).NewsBacklog(ctx)
	return news.Backlogs{
		Changes:    news.Backlog{Size: row.Changes, Oldest: postgres.Seconds(row.OldestChange)},
		Deliveries: news.Backlog{Size: row.Deliveries, Oldest: postgres.Seconds(row.OldestDelivery)},
	}, postgres.Failure("measure the backlog", err)
}
