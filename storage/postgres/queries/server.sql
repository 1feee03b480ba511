-- name: Server :many
-- A row for each channel.
select sqlc.embed(s), exists (select from server_member m where m.server_id = s.id and m.member_id = $2 and not m.is_deleted) as is_member,
       c.id as channel_id, c.category_id, coalesce(c.name, '') as name, coalesce(c.channel_type, '') as channel_type
from server s left join channel c on c.server_id = s.id and not c.is_deleted
where s.id = $1 and not s.is_deleted order by c.id;

-- name: ServersOf :many
select sqlc.embed(s), true as is_member, c.id as channel_id, c.category_id, coalesce(c.name, '') as name, coalesce(c.channel_type, '') as channel_type
from server s left join channel c on c.server_id = s.id and not c.is_deleted
where s.id = any (array(select m.server_id from server_member m join server joined on joined.id = m.server_id
                        where m.member_id = @member_id and m.server_id > @after and not m.is_deleted and not joined.is_deleted
                        order by m.server_id limit @size::integer))
order by s.id, c.id;

-- name: Channel :one
select c.* from channel c join server s on s.id = c.server_id where c.id = $1 and not c.is_deleted and not s.is_deleted;

-- name: Categories :many
select id, name from category where server_id = $1 order by id;

-- name: ServerMembers :many
select s.member_id, coalesce((select m.nickname from member m where m.id = s.member_id and not m.is_erased), '')::text as nickname
from server_member s where s.server_id = $1 and not s.is_deleted order by s.member_id limit $2;

-- name: CheckVisits :many
select exists (select from server s where s.id = v.server_id and not s.is_deleted) as server_exists,
       exists (select from server_member m where m.server_id = v.server_id and m.member_id = v.member_id and not m.is_deleted
                 and not exists (select from member e where e.id = v.member_id and e.is_erased offset 0)) as is_member,
       coalesce((select c.channel_type from channel c where c.id = v.channel_id and c.server_id = v.server_id and not c.is_deleted), '')::text as channel_type
from (select unnest(@member_ids::bigint[]) as member_id, unnest(@server_ids::bigint[]) as server_id,
             unnest(@channel_ids::bigint[]) as channel_id, generate_subscripts(@member_ids::bigint[], 1) as n) v
order by v.n;
