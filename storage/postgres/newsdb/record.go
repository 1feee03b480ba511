package newsdb

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
	"github.com/homefeed-bff/homefeed/storage/postgres/itemdb"
)

func toRecord(r sqlc.BffNewsItem) news.Record {
	record := news.Record{
		ItemID: r.ID, Kind: r.Type.Kind(), CreatorID: r.CreatorID, TargetID: r.TargetID, Rank: r.Rank,
		IsFromCall: r.IsFromCall, Publication: r.Publication, Placement: news.Placement{VisibleFrom: r.VisibleFrom, PublishedAt: r.PublishedAt, EventNo: r.EventNo},
	}
	for i, eventNo := range r.EarlierEventNos {
		record.Earlier = append(record.Earlier, news.Placement{VisibleFrom: r.EarlierTimes[i], PublishedAt: r.EarlierPublished[i], EventNo: eventNo})
	}
	return record
}

// NewsSources reads what the items are about, and leaves out those whose source is not active.
func NewsSources(ctx context.Context, q *sqlc.Queries, itemIDs []int64) ([]news.Source, error) {
	rows, err := q.NewsSources(ctx, sqlc.NewsSourcesParams{ItemIDs: itemIDs, TextBytes: core.PrefixBytes(news.MaxBody)})
	return core.Map(rows, func(r sqlc.NewsSourcesRow) news.Source {
		return news.Source{
			Record: toRecord(r.BffNewsItem), SourceKey: r.BffNewsItem.SourceKey, AnnouncedAt: r.BffNewsItem.AnnouncedAt,
			Title: r.Title, Text: r.Text, ImagePath: r.ImagePath, Price: r.Price, IsAdult: r.IsAdult, CreatedAt: r.CreatedAt, ReleaseAt: r.ReleaseAt, ReleaseDate: r.ReleaseDate,
		}
	}), postgres.Failure("read news items", err)
}

// sourceRows reads rows of a kind's table with their items.
func sourceRows(ctx context.Context, db sqlc.DBTX, kind news.Type, ids []int64) ([]news.SourceRow, error) {
	rows, err := itemdb.SourceRows(ctx, db, kind, ids)
	if err != nil {
		return nil, err
	}
	items, err := sqlc.New(db).NewsItemsByKey(ctx, core.Map(rows, func(row news.SourceRow) string { return row.Key }))
	itemOf := make(map[string]*news.Record, len(items))
	for _, item := range items {
		itemOf[item.SourceKey] = new(toRecord(item))
	}
	for i := range rows {
		rows[i].Item = itemOf[rows[i].Key]
	}
	return rows, err
}
