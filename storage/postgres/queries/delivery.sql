-- name: AddToChecksums :exec
-- In the order of the ids, so that two rankings cannot deadlock.
insert into bff.news_checksum as c (creator_id, checksum)
select unnest(@creator_ids::bigint[]), unnest(@checksums::bigint[]) order by 1
on conflict (creator_id) do update set checksum = (c.checksum + excluded.checksum) % @modulus::bigint;

-- name: ItemsToDeliver :many
-- With the size of each audience, counted as far as at_most.
select sqlc.embed(i), (select count(*) from (select from creator_following where creator_id = i.creator_id and is_active
                                             order by member_id limit @at_most::integer) f)::integer as followers
from bff.news_item i where i.id = any (@item_ids::bigint[]) order by followers, i.id;

-- name: ActiveFollowers :one
-- Goes through so many of a creator's followers, and lists those who are active.
-- Where their ids lie close together, reading all the active members in that range costs less than looking each follower up.
select f.examined::integer as examined, coalesce(f.last_member, 0)::bigint as last_member,
       (case when f.last_member / 4 - f.first_member / 4 < f.examined
             then array(select unnest(f.ids) intersect select o.member_id from bff.inbox_owner o where o.member_id between f.first_member and f.last_member order by 1)
             else array(select o.member_id from bff.inbox_owner o where o.member_id = any (f.ids) order by 1) end)::bigint[] as member_ids
from (select count(*) as examined, min(w.member_id) as first_member, max(w.member_id) as last_member, array_agg(w.member_id) as ids
      from (select c.member_id from creator_following c where c.creator_id = @creator_id and c.is_active and c.member_id >= @first_member
            order by c.member_id limit @size::integer) w) f;

-- name: InsertDeliveries :many
insert into bff.delivery (item_id, first_member) select unnest(@item_ids::bigint[]), @first_member returning id;

-- name: Deliveries :many
-- Null ids select them all.
select d.id, i.is_ranking, (i.announced_at > i.published_at + interval '1 minute')::boolean as is_old
from bff.delivery d cross join lateral (select * from bff.news_item where id = d.item_id offset 0) i
where d.id = any (coalesce(@ids::bigint[], array(select id from bff.delivery))) order by d.id;

-- name: QueuedDeliveries :many
select d.id from bff.delivery d where (select i.announced_at from bff.news_item i where i.id = d.item_id) <= @announced_by::timestamptz order by d.id limit 1000;

-- name: Delivery :one
select d.first_member, sqlc.embed(i) from bff.delivery d join bff.news_item i on i.id = d.item_id where d.id = $1;

-- name: AdvanceDelivery :execrows
update bff.delivery set first_member = @next_member where id = @id and first_member = @first_member;

-- name: DeleteDelivery :exec
delete from bff.delivery where id = $1;
