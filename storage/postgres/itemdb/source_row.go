package itemdb

import (
	"context"
	"fmt"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// sourceRowsSQL is written here because it names a type's own view, which sqlc cannot take as an argument.
const sourceRowsSQL = `-- name: SourceRows :many
select id, creator_id, is_active, created_at, release_at from bff.%s_source s
where id = any ($1) and not exists (select from bff.erased_member e where e.id = s.creator_id offset 0)`

// SourceRows reads what a kind's news can be about, without the items. It leaves out the rows of erased creators.
func SourceRows(ctx context.Context, db sqlc.DBTX, kind news.Type, ids []int64) ([]news.SourceRow, error) {
	rows, _ := db.Query(ctx, fmt.Sprintf(sourceRowsSQL, kind.Kind().Type), ids) // its error comes out of the rows
	return pgx.CollectRows(rows, func(row pgx.CollectableRow) (r news.SourceRow, err error) {
		err = row.Scan(&r.ID, &r.CreatorID, &r.IsActive, &r.CreatedAt, &r.ReleaseAt)
		r.Key = kind.Key(r.ID)
		return r, err
	})
}

// RankingsOf returns the current ranking entries that are about some rows of a kind's table.
func RankingsOf(ctx context.Context, tx postgres.Tx, kind news.Type, rows []news.SourceRow, now time.Time) ([]sqlc.RankingsOfRowsRow, error) {
	types := kind.Kind().Rankings()
	if len(types) == 0 || len(rows) == 0 {
		return nil, nil
	}
	return tx.RankingsOfRows(ctx, sqlc.RankingsOfRowsParams{
		IDs:        core.Map(rows, func(row news.SourceRow) int64 { return row.ID }),
		CreatorIDs: core.Map(rows, func(row news.SourceRow) int64 { return row.CreatorID }),
		Types:      core.Map(types, func(t news.Type) string { return string(t) }),
		After:      news.RankingsAfter(now),
	})
}
