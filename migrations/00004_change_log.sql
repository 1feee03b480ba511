-- The change log keeps every instance's cache exact and drives subscriptions. Triggers only append to it,
-- so they cannot make a writer wait or deadlock. They are row triggers because logical replication fires
-- no others, and SECURITY DEFINER because writers have no rights in the schema bff.

-- +goose Up
create table bff.change_log (
    xid     xid8 not null default pg_current_xact_id(),
    topic   text not null, -- creator, delivery, member, profile, room, character
    subject bigint         -- the id of what changed; null: anything may have
);
create index change_log_by_topic on bff.change_log (topic, xid) include (subject);

-- One row. Entries below pruned_below are gone; the next pruning removes those below marked.
create table bff.change_horizon (
    pruned_below xid8 not null,
    marked       xid8 not null
);
insert into bff.change_horizon values ('0', '0');

-- +goose StatementBegin
create function bff.log_change() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    subjects bigint[];
begin
    if tg_op = 'TRUNCATE' then
        insert into bff.change_log (topic) values ('creator');
        return null;
    end if;
    -- OLD is null on insert and NEW on delete. Only the branch taken is checked against the table.
    case tg_argv[1]
    when 'id' then subjects := array[old.id, new.id];
    when 'member_id' then subjects := array[old.member_id, new.member_id];
    when 'creator_id' then subjects := array[old.creator_id, new.creator_id];
    when 'blocked_member_id' then subjects := array[old.blocked_member_id, new.blocked_member_id];
    when 'chat_room_id' then subjects := array[old.chat_room_id, new.chat_room_id];
    when 'id of a creator' then
        subjects := array[case old.role when 'CREATOR' then old.id end, case new.role when 'CREATOR' then new.id end];
    end case;
    insert into bff.change_log (topic, subject)
    select tg_argv[0], subject from (values (subjects[1]), (nullif(subjects[2], subjects[1]))) as changed (subject)
    where subject is not null;
    return null;
end $$;
-- +goose StatementEnd
revoke all on function bff.log_change from public;

-- +goose StatementBegin
do $$
declare
    watched record;
begin
    for watched in select * from (values
        ('member',            'log_creator',   'creator',   'id of a creator'),
        ('live_room',         'log_creator',   'creator',   'member_id'),
        ('content',           'log_creator',   'creator',   'member_id'),
        ('creator_community', 'log_creator',   'creator',   'member_id'),
        ('bff.news_item',     'log_creator',   'creator',   'creator_id'),
        ('member',            'log_profile',   'profile',   'id'),
        ('creator_following', 'log_member',    'member',    'member_id'),
        ('block_member',      'log_member',    'member',    'member_id'),
        ('block_member',      'log_blocked',   'member',    'blocked_member_id'),
        ('chat_participant',  'log_member',    'member',    'member_id'),
        ('bff.mute',          'log_member',    'member',    'member_id'),
        ('bff.news_marker',   'log_member',    'member',    'member_id'),
        ('chat_room',         'log_room',      'room',      'id'),
        ('chat_participant',  'log_room',      'room',      'chat_room_id'),
        ('chat_message',      'log_room',      'room',      'chat_room_id'),
        ('chat_character',    'log_character', 'character', 'id')
    ) as t (relation, name, topic, subject) loop
        execute format('create trigger %I after insert or update or delete on %s for each row execute function bff.log_change(%L, %L)',
                       watched.name, watched.relation, watched.topic, watched.subject);
        execute format('create or replace trigger log_truncate after truncate on %s execute function bff.log_change()',
                       watched.relation);
        execute format('alter table %s enable always trigger %I, enable always trigger log_truncate',
                       watched.relation, watched.name);
    end loop;
end $$;
-- +goose StatementEnd

-- What the calling statement can see of the log and an earlier snapshot could not, whatever order the
-- transactions committed in. Where the log cannot tell, or has over max_rows to list, a null subject says so.
-- Sequential scans are off because a plan made while the log was empty must still serve after a bulk load.
-- +goose StatementBegin
create function bff.changes_since(since pg_snapshot, topics text[], max_rows integer)
returns table (topic text, subject bigint)
language plpgsql stable rows 10 set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    present pg_snapshot := pg_current_snapshot();
    listed  integer;
begin
    if since is not null and pg_snapshot_xmax(since) <= pg_snapshot_xmax(present)
        and pg_snapshot_xmin(since) >= (select pruned_below from bff.change_horizon) then
        return query
            select log.topic, log.subject from bff.change_log log
            where log.topic = any (topics) and log.xid >= pg_snapshot_xmax(since) and log.xid < pg_snapshot_xmax(present)
            union all
            -- Asking only for finished transactions keeps a long bulk load from being scanned by every request.
            select log.topic, log.subject from bff.change_log log
            where log.topic = any (topics) and log.xid = any (array(
                select running from pg_snapshot_xip(since) running where pg_visible_in_snapshot(running, present)))
            limit max_rows + 1;
        get diagnostics listed = row_count;
        if listed <= max_rows then
            return;
        end if;
    end if;
    return query select 'creator', null::bigint;
end $$;
-- +goose StatementEnd
