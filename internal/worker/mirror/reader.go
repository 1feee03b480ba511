package mirror

import (
	"context"
	"database/sql"
	"errors"
	"log/slog"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/storage/mysql"
	"github.com/homefeed-bff/homefeed/storage/postgres/mirrordb"
)

const slowRead = 2 * time.Second

// queryError is a table's query that MySQL has turned down, as opposed to a server that is away.
type queryError struct {
	table string
	cause error
}

func (e *queryError) Error() string { return "the query of " + e.table + " fails: " + e.cause.Error() }
func (e *queryError) Unwrap() error { return e.cause }

func (t *table) failure(err error) error {
	if mysql.IsRefusal(err) {
		return &queryError{t.Name, err}
	}
	return err
}

// reader streams a table's rows from MySQL, and holds only one at a time.
type reader struct {
	*table
	source *mysql.Source
	log    *slog.Logger
	read   int
	nulls  []int64 // for each column, how many were read as false
	// warnings name the unknown values that it was the first to read.
	warnings []string
}

func (s *session) newReader(t *table) *reader { return &reader{table: t, source: s.source, log: s.Log} }

var errEnough = errors.New("no more rows are wanted")

func (r *reader) rows(ctx context.Context, filter mysql.Filter) mirrordb.Rows {
	return r.stream(func(visit func([]sql.RawBytes) error) error {
		return r.source.Read(ctx, r.query, r.Names(), filter, visit)
	})
}

// wholeTable reads one range after another, and waits for a table that is locked. Without an index, each range would read
// all of the table, so it is one range.
func (r *reader) wholeTable(ctx context.Context) mirrordb.Rows {
	var columns []mysql.KeyColumn
	if r.isIndexed {
		columns = r.rangeColumns
	}
	return r.stream(func(visit func([]sql.RawBytes) error) error {
		return inRanges(func(from int64) (to int64, err error) {
			before := r.read
			err = core.Retry(ctx, busyRound, busyRound, func() (_ bool, err error) {
				if to, err = r.source.RangeEnd(ctx, columns, from, loadRows); err == nil {
					err = r.source.Read(ctx, r.query, r.Names(), mysql.Filter{Columns: r.Key()[:1], From: from, To: to}, visit)
				}
				if mysql.IsBusyTable(err) && r.read == before {
					return false, nil
				}
				return true, err
			})
			if r.read/progressEvery > before/progressEvery {
				r.log.InfoContext(ctx, "still copying", "table", r.Name, "read", r.read)
			}
			return to, err
		})
	})
}

func (r *reader) stream(read func(visit func([]sql.RawBytes) error) error) mirrordb.Rows {
	return func(yield func(mirrordb.Row, error) bool) {
		values := make([]any, len(r.Columns))
		r.read, r.nulls = 0, make([]int64, len(r.Columns))
		err := read(func(texts []sql.RawBytes) error {
			row := r.convertRow(texts, values, r.nulls)
			r.warnings = append(r.warnings, r.unknownValues(values)...)
			if r.read++; !yield(row, nil) {
				return errEnough
			}
			return nil
		})
		if err != nil && !errors.Is(err, errEnough) {
			yield(mirrordb.Row{}, r.failure(err))
		}
	}
}

// replace writes the rows that a filter keeps.
func (r *round) replace(ctx context.Context, t *table, filter mysql.Filter) (mirrordb.Result, error) {
	began, reader := time.Now(), r.newReader(t)
	result, err := r.writer.Replace(ctx, t.SourceTable, mirrordb.Scope(filter), reader.rows(ctx, filter))
	if err != nil {
		return result, err
	}
	if took := time.Since(began); took > slowRead {
		r.Log.WarnContext(ctx, "reading a few changed rows took long: unless PostgreSQL was slow, check that MySQL has an index for the query on these columns",
			"table", t.Name, "columns", filter.Columns, "took", took.Round(time.Millisecond).String())
	}
	r.note(ctx, reader, result)
	return result, nil
}

// note counts the NULLs of a read, and logs its unknown values and the rows that it could not write.
func (r *round) note(ctx context.Context, reader *reader, result mirrordb.Result) {
	for i, count := range reader.nulls {
		if count > 0 {
			r.uncounted[mirrordb.Counter{Kind: mirrordb.Nulls, Table: reader.Name, Label: reader.Columns[i].Name}] += count
		}
	}
	for _, warning := range reader.warnings {
		r.Log.WarnContext(ctx, warning)
	}
	outcome := "it is hidden"
	if reader.Name == mirrordb.BlockTable {
		outcome = "the block is in force"
	}
	for _, fault := range result.Faults {
		r.Log.ErrorContext(ctx, "a row cannot be written", "table", fault.Table, "key", fault.Key, "problem", fault.Problem, "so", outcome)
	}
	if more := result.FaultCount - int64(len(result.Faults)); more > 0 {
		r.Log.ErrorContext(ctx, "more rows cannot be written than are logged: `homefeed status` counts them all", "table", reader.Name, "more", more)
	}
}
