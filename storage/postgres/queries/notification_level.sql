-- name: NotificationLevels :many
select creator_id, level from bff.notification_level where member_id = $1 and creator_id = any (@creator_ids::bigint[]);

-- name: SetNotificationLevel :exec
insert into bff.notification_level (member_id, creator_id, level) values ($1, $2, $3)
on conflict (member_id, creator_id) do update set level = excluded.level;
