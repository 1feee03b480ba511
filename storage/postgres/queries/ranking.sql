-- name: OpenRanking :one
-- The first call for a period decides when it shows.
with added as (insert into bff.ranking (type, period_key, visible_from) values ($1, $2, $3) on conflict do nothing returning visible_from, publication)
select a.visible_from, a.publication, true as is_new from added a
union all
select r.visible_from, r.publication, false from bff.ranking r where r.type = $1 and r.period_key = $2;

-- name: DeleteRanking :exec
delete from bff.ranking where type = $1 and period_key = $2;

-- name: RankingsOfRows :many
-- The entries that rank some rows, and are neither withdrawn nor expired.
select i.source_key, i.target_id
from (select unnest(@ids::bigint[]) as id, unnest(@creator_ids::bigint[]) as creator_id) s
cross join lateral (select source_key, target_id from bff.news_item
                    where creator_id = s.creator_id and is_ranking and type = any (@types::text[]) and target_id = s.id
                      and rank is not null and visible_from > @after::timestamptz offset 0) i;

-- name: PublishRanking :one
-- A rank of 0 withdraws the target's item. The creators, and whether each target is active, come from the type's view.
-- Each table is looked up once for each entry: a join could be planned to read it whole for each.
with entry as materialized (
    select e.source_key, e.target_id, e.creator_id, e.is_active, e.rank,
           (select i.creator_id from bff.news_item i where i.source_key = e.source_key) as item_creator_id,
           (select m.is_active and bff.enum_is(m.role, 'CREATOR') from member m where m.id = e.creator_id) as is_creator
    from (select unnest(@source_keys::text[]) as source_key, unnest(@target_ids::bigint[]) as target_id, unnest(@creator_ids::bigint[]) as creator_id,
                 unnest(@are_active::boolean[]) as is_active, nullif(unnest(@ranks::integer[]), 0) as rank) e
), written as (
    insert into bff.news_item (source_key, type, creator_id, target_id, is_ranking, is_from_call, publication, published_at, announced_at, visible_from, event_no, rank)
    select source_key, @type, creator_id, target_id, true, true, @publication::bigint,
           bff.publishing_time(creator_id, @now::timestamptz), @now::timestamptz, @visible_from::timestamptz, nextval('bff.event_no'), rank
    from entry where item_creator_id is not null or rank is not null and is_active and is_creator
    on conflict (source_key) do update set rank = excluded.rank
    returning id, target_id, rank
), first_shown as ( -- the items that were withdrawn before they could notify, and are back
    update bff.webhook_news e set visible_at = greatest(@visible_from::timestamptz, @now::timestamptz)
    where e.item_id = any (array(select id from written where rank is not null)) and e.visible_at = 'infinity'
    returning e.item_id
)
select array(select id from written where target_id not in (select target_id from entry where item_creator_id is not null))::bigint[] as created,
       array(select item_id from first_shown)::bigint[] as first_shown,
       array(select target_id from entry where rank is not null and is_active and coalesce(item_creator_id = creator_id, is_creator))::bigint[] as ranked;
