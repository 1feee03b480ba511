package newsdb

import (
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// These are written here because sqlc cannot tell the columns of a function's table.
const (
	seriesSQL = `-- name: Series :many
select * from bff.series_rows($1, $2, $3, $4, $5)`
	siftedSeriesSQL = `-- name: SiftedSeries :many
select * from bff.sifted_series_rows($1, $2, $3, $4, $5, $6, $7, $8)`
)

// A read of more rows is deep: a group needs so many only if most of its items are hidden.
const maxOrdinarySeriesRows = 512

// Series implements news.FeedStore.
func (s Feeds) Series(ctx context.Context, reads []news.SeriesRead) ([][]inbox.Published, error) {
	statement, arguments := seriesSQL, []any{
		core.Map(reads, func(r news.SeriesRead) int64 { return r.CreatorID }),
		core.Map(reads, func(r news.SeriesRead) string { return string(r.Kind.Type) }),
		core.Map(reads, func(r news.SeriesRead) time.Time { return r.From.Time() }),
		core.Map(reads, func(r news.SeriesRead) int64 { return r.From.Publication }),
		core.Map(reads, func(r news.SeriesRead) int { return r.Limit }),
	}
	if reads[0].Sifts {
		statement, arguments = siftedSeriesSQL, append(arguments,
			core.Map(reads, func(r news.SeriesRead) time.Time { return time.UnixMicro(r.PublishedFrom) }),
			core.Map(reads, func(r news.SeriesRead) time.Time { return time.UnixMicro(r.VisibleFrom) }),
			core.Map(reads, func(r news.SeriesRead) bool { return r.Adult }))
	}
	kind := postgres.LongInboxReads
	if slices.ContainsFunc(reads, func(r news.SeriesRead) bool { return r.Limit > maxOrdinarySeriesRows }) {
		kind = postgres.DeepInboxReads
	}
	rows, _ := s.db.On(kind).Query(ctx, statement, arguments...) // its error comes out of the rows
	var (
		lists         = make([][]inbox.Published, len(reads))
		row           inbox.Published
		number        int
		at, published time.Time
	)
	_, err := pgx.ForEachRow(rows, []any{&number, &at, &row.Publication, &row.ItemID, &published}, func() error {
		row.CreatorID, row.Micros, row.PublishedMicros = reads[number-1].CreatorID, at.UnixMicro(), published.UnixMicro()
		lists[number-1] = append(lists[number-1], row)
		return nil
	})
	return lists, postgres.Failure("read creators' news", err)
}
