-- name: BeginErasure :one
insert into bff.erasure (member_id, keeps_sources, redis_failed, due_at)
values ($1, $2, $3, now() + make_interval(secs => @delay_seconds::float8))
on conflict (member_id) do update
set keeps_sources = excluded.keeps_sources, redis_failed = excluded.redis_failed, due_at = excluded.due_at, step = default, next_key = default
returning id;

-- name: MarkMemberErased :exec
-- The lock keeps the row from being deleted before the mark can be seen, which would leave the mark behind.
with used as (insert into bff.erasure_used values (true) on conflict do nothing)
insert into bff.erased_member (id) select m.id from member m where m.id = $1 for update on conflict do nothing;

-- name: BlankMember :exec
-- The row holds the id until the erasure has ended, so one is made if there is none.
insert into member (id, nickname, is_active) values ($1, '', false)
on conflict (id) do update
set nickname = '', profile_image = null, gender = default, country_code = null, is_auth = false, is_adult_content_visible = false,
    is_active = false;

-- name: IsErased :one
select exists (select from bff.erased_member where id = $1);

-- name: WithoutErased :many
select q.id::bigint from (select unnest(@ids::bigint[]) as id) q where not exists (select from bff.erased_member e where e.id = q.id offset 0);

-- name: ErasureIDs :many
select id from bff.erasure;

-- name: ErasureBacklog :one
select count(*) as total, coalesce(extract(epoch from now() - min(began_at)), 0)::float8 as oldest from bff.erasure;

-- name: LockErasure :one
select e.*, extract(epoch from e.due_at - clock_timestamp())::float8 as wait_seconds,
       exists (select from member m where m.id = e.member_id and not exists (select from bff.erased_member x where x.id = m.id)) as is_reused
from bff.erasure e where e.id = $1 for update of e;

-- name: LockErasuresAt :many
select member_id from bff.erasure
where step = @step and next_key = @next_key and keeps_sources = @keeps_sources and due_at <= clock_timestamp()
order by id <> @id, id limit 1000 for update skip locked;

-- name: MoveErasures :exec
update bff.erasure set step = @step, next_key = @next_key, due_at = now() + make_interval(secs => @delay_seconds::float8)
where member_id = any (@member_ids::bigint[]);

-- name: FinishErasure :exec
-- An entry of the change log cannot be deleted, because an instance may not have read it yet. Without a subject it says
-- that anything may have changed. A delivery's range of followers can be widened to all of them.
with ended as (
    delete from bff.erasure e where e.id = @id and e.step = @step returning e.member_id
)
update bff.change_log log
set topic = case log.subject when ended.member_id then 'creator' else log.topic end, subject = nullif(log.subject, ended.member_id),
    source = null, first_member = null, last_member = null
from ended
where log.topic in ('creator', 'delivery', 'member', 'profile') and ended.member_id in (log.subject, log.first_member, log.last_member);
