-- name: InsertNewsItem :many
insert into bff.news_item (source_key, type, creator_id, target_id, publication, cutoff, followed_by, published_at, visible_from)
select $1, $2, $3, $4, no as publication, no as cutoff, $5, $6, $7 from nextval('bff.event_no') no
on conflict (source_key) do nothing returning id;

-- name: MoveNewsItem :many
update bff.news_item set visible_from = $2 where source_key = $1 and visible_from <> $2 returning id;

-- name: NewsSources :many
-- One branch for each news type. A row that has passed to another creator no longer counts as the item's source.
-- filteredInboxSQL passes over the rows of items that this leaves out.
select i.id, i.source_key, i.type, i.target_id, i.rank, source.*
from bff.news_item i
cross join lateral (
    select bff.short_text(a.title) as title, bff.prefix(a.detail, @text_bytes::integer) as text,
           coalesce(bff.short_text(a.cover_image), a.cover_image) as image_path, a.is_adult, a.created_at, a.release_date, 0::integer as price from content a
    where i.type = 'AUDIO_CONTENT' and a.id = i.target_id and a.member_id = i.creator_id and a.is_active
    union all
    select '', bff.prefix(p.content, @text_bytes::integer), bff.short_text(p.image_path), p.is_adult, p.created_at, null, p.price from creator_community p
    where i.type = 'COMMUNITY_POST' and p.id = i.target_id and p.member_id = i.creator_id and p.is_active
    union all
    select '', '', null, false, i.published_at, i.visible_from, 0
    where i.type = 'CREATOR_RANKING' and i.rank is not null
) source
where i.id = any (@item_ids::bigint[]);

-- name: LatestRankingKey :one
select source_key from bff.news_item where creator_id = @creator_id and type = 'CREATOR_RANKING'
order by visible_from <= @now::timestamptz desc, visible_from desc, publication desc limit 1;

-- name: NewsItemByKey :one
select id, creator_id, visible_from from bff.news_item where source_key = $1;

-- name: HasRankingBefore :one
select exists (select from bff.ranking where period_key = @period_key and visible_from < @before);
