-- name: InsertLive :one
-- Inserts nothing over the quota, like InsertAudio.
insert into live_room (member_id, title, begin_date_time, is_adult, gender_restriction, is_available_join_creator)
select $1, $2, $3, $4, $5, $6 where (select count(*) from live_room where member_id = $1 and is_active) < @quota::integer returning id;

-- name: LockLive :one
select * from live_room where id = $1 and member_id = $2 for no key update;

-- name: UpdateLive :exec
-- A restriction that has not changed keeps the other system's spelling.
update live_room
set channel_name = $2, begin_date_time = $3, is_active = $4, title = $5, is_adult = $6, is_available_join_creator = $7,
    gender_restriction = case when bff.enum_is(gender_restriction, @restriction::text) then gender_restriction else @restriction::text end
where id = $1;

-- name: Lives :many
select id, member_id, bff.short_text(title) as title, coalesce(bff.short_text(channel_name), channel_name) as channel_name,
       begin_date_time, is_adult, gender_restriction, is_available_join_creator, is_active
from live_room where member_id = $1 and is_active and id < @below order by id desc limit $2;

-- name: ActiveLives :many
select id, member_id, bff.short_text(title) as title, coalesce(bff.short_text(channel_name), channel_name) as channel_name,
       begin_date_time, is_adult, gender_restriction, is_available_join_creator, is_active
from live_room
where member_id = any (@creator_ids::bigint[]) and is_active and (channel_name is not null or begin_date_time >= @since);
