-- name: PostsByID :many
-- Texts come only as far as they fit in max_bytes together, the shortest first. PostgreSQL does not read the others.
select id, member_id, coalesce(bff.short_text(image_path), image_path) as image_path, price, is_adult, created_at,
       (case when total_bytes <= @max_bytes::bigint then content else '' end)::text as content,
       (total_bytes > @max_bytes::bigint)::boolean as text_omitted
from (select *, sum(octet_length(content)) over (order by octet_length(content), id) as total_bytes
      from creator_community where id = any (@ids::bigint[]) and is_active) p;

-- name: AudiosByID :many
select id, member_id, bff.short_text(title)::text as title, coalesce(bff.short_text(cover_image), cover_image) as cover_image,
       release_date, is_adult, created_at,
       (case when total_bytes <= @max_bytes::bigint then detail else '' end)::text as detail,
       (total_bytes > @max_bytes::bigint)::boolean as text_omitted
from (select *, sum(octet_length(detail)) over (order by octet_length(detail), id) as total_bytes
      from content where id = any (@ids::bigint[]) and is_active) a;

-- name: LivesByID :many
select id, member_id, bff.short_text(title)::text as title, coalesce(bff.short_text(channel_name), channel_name) as channel_name,
       begin_date_time, is_adult, gender_restriction, is_available_join_creator, is_active
from live_room where id = any (@ids::bigint[]) and is_active;

-- name: PostsOfCreators :many
select p.id, p.member_id, coalesce(bff.short_text(p.image_path), p.image_path) as image_path, p.price, p.is_adult, p.created_at,
       ''::text as content, true as text_omitted
from (select unnest(@creator_ids::bigint[]) as creator_id, unnest(@times::timestamptz[]) as at, unnest(@ids::bigint[]) as below) q
cross join lateral (
    select * from creator_community c
    where c.member_id = q.creator_id and c.is_active and (least(greatest(c.created_at, '0001-01-02 00:00Z'), '9999-12-30 00:00Z'), c.id) < (q.at, q.below)
    order by least(greatest(c.created_at, '0001-01-02 00:00Z'), '9999-12-30 00:00Z') desc, c.id desc limit @size::bigint
) p;

-- name: AudiosOfCreators :many
select a.id, a.member_id, bff.short_text(a.title)::text as title, coalesce(bff.short_text(a.cover_image), a.cover_image) as cover_image,
       a.release_date, a.is_adult, a.created_at, ''::text as detail, true as text_omitted
from (select unnest(@creator_ids::bigint[]) as creator_id, unnest(@times::timestamptz[]) as at, unnest(@ids::bigint[]) as below) q
cross join lateral (
    select * from content c
    where c.member_id = q.creator_id and c.is_active and (least(greatest(c.created_at, '0001-01-02 00:00Z'), '9999-12-30 00:00Z'), c.id) < (q.at, q.below)
    order by least(greatest(c.created_at, '0001-01-02 00:00Z'), '9999-12-30 00:00Z') desc, c.id desc limit @size::bigint
) a;

-- name: LivesOfCreators :many
select l.id, l.member_id, bff.short_text(l.title)::text as title, coalesce(bff.short_text(l.channel_name), l.channel_name) as channel_name,
       l.begin_date_time, l.is_adult, l.gender_restriction, l.is_available_join_creator, l.is_active
from (select unnest(@creator_ids::bigint[]) as creator_id, unnest(@ids::bigint[]) as below) q
cross join lateral (select * from live_room r where r.member_id = q.creator_id and r.is_active and r.id < q.below order by r.id desc limit @size::bigint) l;

-- name: LivesInRange :many
select l.id, l.member_id, bff.short_text(l.title)::text as title, coalesce(bff.short_text(l.channel_name), l.channel_name) as channel_name,
       l.begin_date_time, l.is_adult, l.gender_restriction, l.is_available_join_creator, l.is_active
from (select unnest(@creator_ids::bigint[]) as creator_id) q
cross join lateral (
    select * from live_room r
    where r.member_id = q.creator_id and r.is_active and (r.begin_date_time, r.id) > (@at::timestamptz, @above::bigint) and r.begin_date_time < @until::timestamptz
    order by r.begin_date_time, r.id limit @size::bigint
) l
order by l.begin_date_time, l.id limit @size::bigint;

-- name: ReleasesInRange :many
select a.id as audio_id, a.member_id as creator_id, bff.short_text(a.title)::text as title, a.release_date::timestamptz as at, a.is_adult
from (select unnest(@creator_ids::bigint[]) as creator_id) q
cross join lateral (
    select * from content c
    where c.member_id = q.creator_id and c.is_active and (c.release_date, c.id) > (@at::timestamptz, @above::bigint) and c.release_date < @until::timestamptz
    order by c.release_date, c.id limit @size::bigint
) a
order by a.release_date, a.id limit @size::bigint;
