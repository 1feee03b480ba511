package postgres

import (
	"context"
	"fmt"
	"iter"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// A staging table is truncated after this many rows. Until then deleting them is cheaper.
const maxStagedRows = 5000

// MirrorRow is a row for a source table. It lasts until the next one is asked for.
type MirrorRow struct {
	// Values follow the table's columns, as pgx takes them. A nil is NULL, or the default where NULL is not allowed.
	Values []any
	// Problem says why the row cannot be written. Only its key is then used.
	Problem string
}

// MirrorScope is the rows that have one of the keys in one or two of the key's columns. With no columns it is the whole table.
type MirrorScope struct {
	Columns []string
	Keys    [][2]int64
}

// MirrorFault is a key whose row was left as it was.
type MirrorFault struct {
	Key         string // like id=7
	IsDuplicate bool
	Problem     string
}

// MirrorResult says what a replacement did.
type MirrorResult struct {
	Read, Written, Deleted int64
	Faults                 []MirrorFault // at most 100, duplicates first
	FaultCount             int64
}

// MirrorWriter writes in one transaction.
type MirrorWriter struct {
	tx     pgx.Tx
	staged map[string]int64
}

// Replace makes a scope of the table hold just these rows, and touches no row that is already right.
// The table lists the columns that the rows have. The rows are streamed, and may be asked for twice.
func (w MirrorWriter) Replace(ctx context.Context, table SourceTable, scope MirrorScope, rows iter.Seq2[MirrorRow, error]) (result MirrorResult, err error) {
	if len(scope.Columns) == 0 {
		result, err = w.copyWhole(ctx, table, rows)
	} else {
		result, err = w.merge(ctx, mirrorSQL{table, scope}, rows)
	}
	return result, failure("mirror "+table.Name, err)
}

// copyWhole replaces a whole table. That is a load, which notifies nobody.
func (w MirrorWriter) copyWhole(ctx context.Context, table SourceTable, rows iter.Seq2[MirrorRow, error]) (MirrorResult, error) {
	if _, err := w.tx.Exec(ctx, "set local homefeed.loading = on"); err != nil {
		return MirrorResult{}, err
	}
	result, isLoaded, err := w.loadEmpty(ctx, table, rows)
	if err == nil && !isLoaded {
		result, err = w.merge(ctx, mirrorSQL{table: table}, rows)
	}
	if err == nil {
		_, err = w.tx.Exec(ctx, "set local homefeed.loading = off")
	}
	return result, err
}

// merge streams the rows into a temporary table, and has PostgreSQL compare them with ours.
func (w MirrorWriter) merge(ctx context.Context, sql mirrorSQL, rows iter.Seq2[MirrorRow, error]) (result MirrorResult, err error) {
	shape := sql.createStage()
	if _, exists := w.staged[shape]; !exists {
		if _, err := w.tx.Exec(ctx, shape); err != nil {
			return result, err
		}
	}
	var staged []any
	result.Read, err = copyRows(ctx, w.tx, sql.stage(), append(sql.table.Names(), "problem"), rows, func(row MirrorRow) ([]any, error) {
		staged = append(append(staged[:0], row.Values...), row.Problem)
		return staged, nil
	})
	if err != nil {
		return result, err
	}

	batch := &pgx.Batch{}
	count := func(total *int64) func(pgconn.CommandTag) error {
		return func(tag pgconn.CommandTag) error {
			*total += tag.RowsAffected()
			return nil
		}
	}
	batch.Queue(sql.clearFaults(), sql.scopeArguments()...)
	batch.Queue(sql.deleteGone(), sql.scopeArguments()...).Exec(count(&result.Deleted))
	batch.Queue(sql.recordFaults()).Query(func(faults pgx.Rows) error {
		var fault MirrorFault
		_, err := pgx.ForEachRow(faults, []any{&fault.Key, &fault.IsDuplicate, &fault.Problem, &result.FaultCount}, func() error {
			result.Faults = append(result.Faults, fault)
			return nil
		})
		return err
	})
	batch.Queue(sql.merge(), result.Read).Exec(count(&result.Written))
	if slices.ContainsFunc(sql.table.Columns, SourceColumn.isFilledByTrigger) {
		// The trigger may date a renewed follow now, though MySQL's date is as it was. Left so, the next copy would write it again.
		batch.Queue(sql.merge(), result.Read)
	}
	if w.staged[shape] += result.Read; w.staged[shape] > maxStagedRows {
		w.staged[shape] = 0
		batch.Queue("truncate " + sql.stage())
	} else {
		batch.Queue("delete from " + sql.stage())
	}
	return result, w.tx.SendBatch(ctx, batch).Close()
}

// copyRows asks for the first row only once COPY has begun, so the session is not idle while a slow query starts.
func copyRows(ctx context.Context, tx pgx.Tx, table string, columns []string, rows iter.Seq2[MirrorRow, error], values func(MirrorRow) ([]any, error)) (int64, error) {
	next, stop := iter.Pull2(rows)
	defer stop()
	var readErr error
	count, err := tx.CopyFrom(ctx, pgx.Identifier{table}, columns, pgx.CopyFromFunc(func() ([]any, error) {
		row, err, more := next()
		if readErr = err; err != nil || !more {
			return nil, err
		}
		return values(row)
	}))
	if readErr != nil { // pgx reports it as a COPY that failed
		return 0, readErr
	} else if err != nil {
		return 0, fmt.Errorf("copy the rows: %w", err)
	}
	return count, nil
}
