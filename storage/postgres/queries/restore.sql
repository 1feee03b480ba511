-- name: RestoreProgress :one
-- It reads only the catalogs, because any of our tables may be missing.
select (select oid from pg_catalog.pg_database where datname = current_database())::bigint as database_id,
       coalesce(to_regclass('bff.change_log')::oid::bigint, 0)::bigint as change_log_id,
       (select count(*) from pg_catalog.pg_trigger g join pg_catalog.pg_proc p on p.oid = g.tgfoid where p.pronamespace = to_regnamespace('bff')) as triggers,
       exists (select from pg_catalog.pg_stat_activity where datname = current_database() and application_name = 'pg_restore') as is_running;

-- name: RefuseRestored :exec
select bff.refuse_restored(@change_log_id);

-- name: RepairAfterLoad :exec
select bff.repair_after_load();

-- name: LogThatAnythingChanged :exec
insert into bff.change_log (topic) values ('creator');

-- name: CancelOurDeadlockedStatements :many
-- It is not :exec, which pgx would send unprepared for lack of arguments, to be planned at each turn.
-- Ours are the sessions with this one's role and application name. The list is made first, so that no other is cancelled.
with ours as materialized (
    select pid, wait_event from pg_catalog.pg_stat_activity
    where datname = current_database() and usename = session_user and application_name = current_setting('application_name')
), waiting as materialized (
    select pid from ours where wait_event = 'relation'
)
select pg_cancel_backend(w.pid) from waiting w
where exists (select from unnest(pg_blocking_pids(w.pid)) other (pid)
              where other.pid not in (select pid from ours) and w.pid = any (pg_blocking_pids(other.pid)));
