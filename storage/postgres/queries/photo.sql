-- name: PhotosByID :many
-- As AudiosByID.
select id, member_id, bff.short_text(title)::text as title, coalesce(bff.short_text(cover_image), cover_image) as cover_image,
       release_date, is_adult, created_at,
       (case when total_bytes <= @max_bytes::bigint then detail else '' end)::text as detail,
       (total_bytes > @max_bytes::bigint)::boolean as text_omitted
from (select *, sum(octet_length(detail)) over (order by octet_length(detail), id) as total_bytes
      from photo where id = any (@ids::bigint[]) and is_active) p;

-- name: LockPhoto :one
select * from photo where id = $1 and member_id = $2 for no key update;

-- name: SetPhotoActive :exec
update photo set is_active = $2 where id = $1;
