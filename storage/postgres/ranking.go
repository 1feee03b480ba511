package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/news"
)

const publishRankingSQL = `
with entry as (
    select * from unnest($2::text[], $3::bigint[], $4::integer[]) as e (source_key, creator_id, rank)
), corrected as (
    update bff.news_item i set rank = entry.rank from entry where i.source_key = entry.source_key
    returning i.creator_id, i.rank
), created as (
    insert into bff.news_item (source_key, type, creator_id, target_id, publication, cutoff, published_at, visible_from, rank)
    select entry.source_key, 'CREATOR_RANKING', entry.creator_id, m.id, r.publication, (select nextval('bff.event_no')), $5, r.visible_from, entry.rank
    from entry
    join member m on m.id = entry.creator_id and m.is_active and m.role = 'CREATOR'
    join bff.ranking r on r.period_key = $1
    where entry.rank is not null
    on conflict (source_key) do nothing
    returning id, creator_id
)
select array(select id from created),
       array(select creator_id from created union all select creator_id from corrected where rank is not null)`

// PublishRanking implements news.PublishStore.
func (s Publications) PublishRanking(ctx context.Context, ranking news.Ranking, now time.Time) (ranked []int64, delivered news.Delivered, err error) {
	var (
		keys     []string
		creators []int64
		ranks    []*int
	)
	for _, entry := range ranking.Entries {
		keys, creators, ranks = append(keys, ranking.SourceKey(entry.CreatorID)), append(creators, entry.CreatorID), append(ranks, entry.Rank)
	}
	delivered, err = transactFor(ctx, s.db, "publish a ranking", func(tx pgx.Tx) (news.Delivered, error) {
		visibleFrom, isNew, err := lockRanking(ctx, tx, ranking)
		if err != nil || news.RankingIsOver(visibleFrom, now) {
			return news.Delivered{}, err
		}
		var created []int64
		if err := tx.QueryRow(ctx, publishRankingSQL, ranking.PeriodKey, keys, creators, ranks, now).Scan(&created, &ranked); err != nil {
			return news.Delivered{}, err
		}
		if isNew && len(created) == 0 { // nothing was published, so the next call is still the first
			_, err := tx.Exec(ctx, `delete from bff.ranking where period_key = $1`, ranking.PeriodKey)
			return news.Delivered{}, err
		}
		return s.fanOut(ctx, tx, created, false)
	})
	return ranked, delivered, err
}

// lockRanking makes calls for one period take turns. The first one decides when the period shows.
func lockRanking(ctx context.Context, tx pgx.Tx, ranking news.Ranking) (visibleFrom time.Time, isNew bool, err error) {
	if _, err := tx.Exec(ctx, `select pg_advisory_xact_lock(hashtext('homefeed ranking'), hashtext($1))`, ranking.PeriodKey); err != nil {
		return visibleFrom, false, err
	}
	err = tx.QueryRow(ctx, `
		with added as (insert into bff.ranking (period_key, visible_from) values ($1, $2) on conflict do nothing returning visible_from)
		select visible_from, true from added
		union all
		select visible_from, false from bff.ranking where period_key = $1`, ranking.PeriodKey, ranking.VisibleFrom).Scan(&visibleFrom, &isNew)
	return visibleFrom, isNew, err
}
