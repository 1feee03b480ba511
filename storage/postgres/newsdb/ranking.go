package newsdb

import (
	"cmp"
	"context"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
	"github.com/homefeed-bff/homefeed/storage/postgres/itemdb"
)

// PublishRanking implements news.PublishStore.
func (s Publications) PublishRanking(ctx context.Context, ranking news.Ranking, step news.Step) (ranked []int64, deliveries []news.Delivery, err error) {
	deliveries, err = postgres.Transact(ctx, s.db.On(postgres.BackOffice), "publish a ranking", func(tx postgres.Tx) (none []news.Delivery, err error) {
		if err := tx.Lock(ctx, postgres.RankingLock, ranking.PeriodKey); err != nil {
			return none, err
		}
		if _, err := tx.Exec(ctx, beginPublishing); err != nil {
			return none, err
		}
		period, err := tx.OpenRanking(ctx, sqlc.OpenRankingParams{Type: string(ranking.Type), PeriodKey: ranking.PeriodKey, VisibleFrom: ranking.VisibleFrom})
		if err != nil || news.RankingIsOver(period.VisibleFrom, step.Now) {
			return none, err
		}
		published, err := writeEntries(ctx, tx, ranking, period, step)
		if err != nil {
			return none, err
		}
		ranked = published.Ranked
		if period.IsNew && len(published.Created) == 0 { // nothing was published, so the next call is still the first
			return none, tx.DeleteRanking(ctx, sqlc.DeleteRankingParams{Type: string(ranking.Type), PeriodKey: ranking.PeriodKey})
		}
		if err := expectNews(ctx, tx, published.Created, nil, step); err != nil {
			return none, err
		}
		if err := tx.RenewNewsItems(ctx, published.FirstShown); err != nil {
			return none, err
		}
		return s.publish(ctx, tx, published.Created, step)
	})
	return ranked, deliveries, err
}

// writeEntries creates or corrects the items of a ranking's entries.
func writeEntries(ctx context.Context, tx postgres.Tx, ranking news.Ranking, period sqlc.OpenRankingRow, step news.Step) (none sqlc.PublishRankingRow, _ error) {
	targetIDs := core.Map(ranking.Entries, func(e news.RankEntry) int64 { return e.TargetID })
	targets, err := itemdb.SourceRows(ctx, tx, ranking.Type, targetIDs)
	if err != nil {
		return none, err
	}
	targetOf := make(map[int64]news.SourceRow, len(targets))
	for _, target := range targets {
		targetOf[target.ID] = target
	}
	return tx.PublishRanking(ctx, sqlc.PublishRankingParams{
		Type: ranking.Type, Publication: period.Publication, VisibleFrom: period.VisibleFrom, Now: step.Now,
		TargetIDs:  targetIDs,
		SourceKeys: core.Map(targetIDs, ranking.SourceKey),
		CreatorIDs: core.Map(targetIDs, func(id int64) int64 { return targetOf[id].CreatorID }),
		AreActive:  core.Map(targetIDs, func(id int64) bool { return targetOf[id].IsActive }),
		Ranks:      core.Map(ranking.Entries, func(e news.RankEntry) int { return *cmp.Or(e.Rank, new(0)) }),
	})
}
