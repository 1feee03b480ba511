package itemdb

import (
	"context"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// RankingsOf returns the current ranking entries that are about some rows of a kind's table. It goes by each row's ID and CreatorID.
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
