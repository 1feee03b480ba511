package newsdb

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// Feeds implements news.FeedStore.
type Feeds struct{ db *postgres.DB }

// NewFeeds returns the store that reads news.
func NewFeeds(db *postgres.DB) Feeds { return Feeds{db} }

// Records implements news.FeedStore.
func (s Feeds) Records(ctx context.Context, sourceKeys []string) ([]news.Record, error) {
	items, err := s.db.On(postgres.Lookups).NewsItemsByKey(ctx, sourceKeys)
	return core.Map(items, toRecord), postgres.Failure("read news items", err)
}

// Sources implements news.FeedStore.
func (s Feeds) Sources(ctx context.Context, itemIDs []int64) ([]news.Source, error) {
	return NewsSources(ctx, s.db.On(postgres.SourceReads).Queries, itemIDs)
}
