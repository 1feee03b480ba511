package newsdb

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// Feeds implements news.FeedStore.
type Feeds struct {
	db        *postgres.DB
	purchases *postgres.SharedQuery[int64, *member.LatestPurchases]
}

// NewFeeds returns the store that reads news.
func NewFeeds(db *postgres.DB) Feeds {
	s := Feeds{db: db}
	s.purchases = postgres.NewSharedQuery(db, "LatestPurchases", s.readPurchases)
	return s
}

// LatestPurchases implements news.FeedStore.
func (s Feeds) LatestPurchases(ctx context.Context, memberID int64) (*member.LatestPurchases, error) {
	purchases, err := s.purchases.Do(ctx, memberID)
	return purchases, postgres.Failure("read the latest purchases", err)
}

func (s Feeds) readPurchases(ctx context.Context, memberIDs []int64) ([]*member.LatestPurchases, error) {
	rows, _ := s.db.On(postgres.InboxReads).Query(ctx, `select post_ids, down_to from bff.latest_purchases($1, ignores_errors => false)`, memberIDs) // its error comes out of the rows
	found, err := pgx.CollectRows(rows, pgx.RowToAddrOfStructByPos[member.LatestPurchases])
	if len(found) < len(memberIDs) { // the table is locked
		found = make([]*member.LatestPurchases, len(memberIDs))
	}
	return found, err
}

// Records implements news.FeedStore.
func (s Feeds) Records(ctx context.Context, sourceKeys []string) ([]news.Record, error) {
	items, err := s.db.On(postgres.Lookups).NewsItemsByKey(ctx, sourceKeys)
	return core.Map(items, toRecord), postgres.Failure("read news items", err)
}

// Sources implements news.FeedStore.
func (s Feeds) Sources(ctx context.Context, itemIDs []int64) ([]news.Source, error) {
	return NewsSources(ctx, s.db.On(postgres.SourceReads).Queries, itemIDs)
}
