-- name: NextIDs :many
-- The ids of a table's rows from one on, where those of the follows are their members'. With a member,
-- only that id, or the rows of the creators whom they follow.
with followed as (select f.creator_id from creator_following f where f.member_id = sqlc.narg(member_id)::bigint and f.is_active)
(select p.id from creator_community p
 where @source_table::text = 'creator_community' and p.id >= @first::bigint
   and (sqlc.narg(member_id)::bigint is null or p.member_id in (select creator_id from followed))
 order by p.id limit @size::integer)
union all
(select a.id from content a
 where @source_table::text = 'content' and a.id >= @first::bigint
   and (sqlc.narg(member_id)::bigint is null or a.member_id in (select creator_id from followed))
 order by a.id limit @size::integer)
union all
(select distinct f.member_id from creator_following f
 where @source_table::text = 'creator_following' and f.is_active and f.member_id >= greatest(@first::bigint, sqlc.narg(member_id)::bigint)
   and f.member_id <= coalesce(sqlc.narg(member_id)::bigint, 9223372036854775807)
 order by f.member_id limit @size::integer);

-- name: SourcesWithItems :many
-- Posts or audio, each with its news item if it has one.
select s.id, s.creator_id, s.created_at, s.release_date,
       i.id as item_id, i.creator_id as item_creator_id, i.visible_from as item_visible_from, i.followed_by
from (select a.id, a.member_id as creator_id, a.created_at, a.release_date from content a
      where @type::text = 'AUDIO_CONTENT' and a.id = any (@ids::bigint[])
      union all
      select p.id, p.member_id, p.created_at, null from creator_community p
      where @type::text = 'COMMUNITY_POST' and p.id = any (@ids::bigint[])) s
left join bff.news_item i on i.source_key = @type::text || ':' || s.id
where not exists (select from bff.erased_member e where e.id = s.creator_id offset 0);

-- name: InsertDatedItems :many
-- With the highest cutoff, a follow's date alone decides whether it receives the item.
insert into bff.news_item (source_key, type, creator_id, target_id, publication, cutoff, followed_by, published_at, visible_from)
select unnest(@source_keys::text[]), @type, unnest(@creator_ids::bigint[]), unnest(@ids::bigint[]), unnest(@publications::bigint[]),
       9223372036854775807, unnest(@creations::timestamptz[]), @now::timestamptz, unnest(@releases::timestamptz[])
on conflict (source_key) do nothing returning id;

-- name: CorrectNewsItem :exec
update bff.news_item set visible_from = $2, followed_by = $3 where id = $1;

-- name: DeleteNewsItem :exec
with undelivered as (delete from bff.delivery d where d.item_id = @id)
delete from bff.news_item i where i.id = @id;

-- name: InboxFaults :many
-- A few of each kind, with how many there are. The function's columns are listed because sqlc cannot see them.
select f.fault::text as fault, f.total, f.member_id::bigint as member_id,
       coalesce((select source_key from bff.news_item where id = f.item_id), '')::text as source_key
from (select a.fault, a.member_id, a.item_id, count(*) over (partition by a.fault) as total, row_number() over (partition by a.fault) as place
      from bff.inbox_faults(@member_ids::bigint[], @since::timestamptz) a (fault, member_id, item_id) where a.fault <> 'pending') f
where f.place <= @examples::integer;

-- name: InboxRowState :one
select coalesce((select f.fault from bff.inbox_faults(array[@member_id::bigint], @since::timestamptz) f (fault, member_id, item_id)
                 where f.item_id = @item_id::bigint limit 1), '')::text as fault,
       exists (select from bff.inbox r join creator_following w on (w.member_id, w.creator_id, w.follow_no) = (r.member_id, r.creator_id, r.follow_no)
               where r.member_id = @member_id::bigint and r.item_id = @item_id::bigint) as has_arrived,
       exists (select from bff.news_change where source_table = 'creator_following' and subject = @member_id::bigint) as change_waits;

-- name: RepairInboxes :many
-- A surplus row gets the number of no follow and stays, so that it is not new to its member should it come back.
-- A row that is added at or below the marker is late, unless the member may have read it before it was lost.
with faults as materialized (
    select * from bff.inbox_faults(@member_ids::bigint[], @since::timestamptz)
        a (fault, member_id, item_id, creator_id, follow_no, visible_from, publication, published_at, row_visible_from)
    where a.fault <> 'pending'
), added as (
    insert into bff.inbox (member_id, visible_from, publication, item_id, creator_id, follow_no, is_late)
    select f.member_id, f.visible_from, f.publication, f.item_id, f.creator_id, f.follow_no,
           case when (f.visible_from, f.publication) <= (m.visible_from, m.publication)
                 and (not @may_be_lost::boolean or f.published_at > m.marked_at) then true end
    from faults f left join (select * from bff.news_marker k where k.member_id = any (@member_ids::bigint[])) m on m.member_id = f.member_id
    where f.row_visible_from is null
), changed as (
    update bff.inbox r
    set follow_no = case when f.fault = 'surplus' then 0 else f.follow_no end,
        visible_from = case when f.fault = 'surplus' then r.visible_from else f.visible_from end,
        is_late = case when f.fault <> 'surplus' and f.visible_from <> r.visible_from then bff.is_late_after_move(r, f.visible_from) else r.is_late end
    from faults f
    where (r.member_id, r.visible_from, r.publication, r.item_id) = (f.member_id, f.row_visible_from, f.publication, f.item_id)
      and f.row_visible_from is not null
), logged as (
    insert into bff.change_log (topic, subject, source) select 'member', f.member_id, 'inbox' from faults f group by f.member_id
)
select f.fault::text as fault, count(*) as total from faults f group by f.fault;

-- name: MarkInboxesRead :exec
-- The last two keys put the marker above every item of that publication.
with cleared as (
    update bff.inbox r set is_late = null where r.member_id = any (@member_ids::bigint[]) and r.is_late returning r.member_id
), logged as (
    insert into bff.change_log (topic, subject, source) select distinct 'member', cleared.member_id, 'inbox' from cleared
)
insert into bff.news_marker as m (member_id, visible_from, publication, rank_key, creator_key, marked_at)
select wanted.id, top.visible_from, top.publication, 0, 9223372036854775807, @now::timestamptz
from (select unnest(@member_ids::bigint[]) as id) wanted
cross join lateral (
    (select r.visible_from, r.publication from bff.inbox r where r.member_id = wanted.id and r.visible_from <= @now::timestamptz
     order by r.visible_from desc, r.publication desc limit 1)
    union all
    select k.visible_from, k.publication from bff.news_marker k where k.member_id = wanted.id
    order by 1 desc, 2 desc limit 1) top
on conflict (member_id) do update
set visible_from = excluded.visible_from, publication = excluded.publication, rank_key = excluded.rank_key,
    creator_key = excluded.creator_key, marked_at = excluded.marked_at;
