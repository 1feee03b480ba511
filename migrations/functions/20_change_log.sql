-- The change log keeps every instance's cache exact, and drives subscriptions and chat summaries.

-- Logs a write. The trigger's arguments are the topic and the column that holds the subject.
create or replace function bff.log_change() returns trigger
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
    when 'nobody' then subjects := array[0]; -- the entry says only that the table has changed
    when 'id of a creator' then
        subjects := array[case when bff.enum_is(old.role, 'CREATOR') then old.id end,
                          case when bff.enum_is(new.role, 'CREATOR') then new.id end];
    else subjects := array[(to_jsonb(old) ->> tg_argv[1])::bigint, (to_jsonb(new) ->> tg_argv[1])::bigint]; -- any other column, more slowly
    end case;
    insert into bff.change_log (topic, subject, source)
    select tg_argv[0], subject, tg_table_name from (values (subjects[1]), (nullif(subjects[2], subjects[1]))) as changed (subject)
    where subject is not null;
    return null;
end $$;

-- The columns that homefeed reads of each source table that is watched. An update of other columns, which a team
-- may have added, is not logged. Of a table that is not listed, every column counts.
create or replace function bff.read_columns(source_table name) returns text[] language sql immutable return case source_table
    when 'member' then '{id, nickname, profile_image, role, member_kind, gender, country_code, is_auth, is_adult_content_visible, is_active, created_at}'
    when 'creator_following' then '{member_id, creator_id, is_active, created_at, followed_at}'
    when 'block_member' then '{member_id, blocked_member_id, is_active}'
    when 'live_room' then '{id, member_id, title, channel_name, begin_date_time, is_adult, gender_restriction, is_available_join_creator, is_active}'
    when 'content' then '{id, member_id, title, detail, cover_image, release_date, is_adult, is_active, created_at}'
    when 'photo' then '{id, member_id, title, detail, cover_image, release_date, is_adult, is_active, created_at}'
    when 'creator_community' then '{id, member_id, content, image_path, is_adult, is_active, created_at, price}'
    when 'post_purchase' then '{member_id, post_id, is_active}'
    when 'chat_character' then '{id, creator_member_id, name, description, image_path, original_work_title, is_adult, is_active, created_at}'
    when 'chat_room' then '{id, chat_type, is_active}'
    when 'chat_participant' then '{id, chat_room_id, participant_type, member_id, character_id, is_active}'
    when 'chat_message' then '{id, chat_room_id, participant_id, message_type, message, is_active, created_at}'
end::text[];

-- Has a table's changes logged under a topic. The subject is the column that holds the id to log.
-- The triggers are named for the topic, unless a table has it twice and so needs another name.
create or replace procedure bff.watch(relation regclass, topic text, subject text, trigger_name text default null) language plpgsql as $$
declare
    columns text[] := bff.read_columns((select relname from pg_class where oid = relation));
    -- record_image_ne compares the stored bytes, so it needs no equality of a type, and heeds no collation.
    differs text := case when columns is null then 'record_image_ne(old, new)'
                         else format('record_image_ne(row(old.%s), row(new.%s))', array_to_string(columns, ', old.'), array_to_string(columns, ', new.')) end;
begin
    trigger_name := coalesce(trigger_name, 'log_' || topic);
    execute format('create or replace trigger %I after insert or delete on %s for each row execute function bff.log_change(%L, %L)',
                   trigger_name, relation, topic, subject);
    execute format('create or replace trigger %I after update on %s for each row when (%s) execute function bff.log_change(%L, %L)',
                   trigger_name || '_update', relation, differs, topic, subject);
    execute format('create or replace trigger log_truncate after truncate on %s execute function bff.log_change()', relation);
end $$;

-- bff.announce_rows does this for the tables whose rows become news.
call bff.watch('member', 'creator', 'id of a creator');
call bff.watch('member', 'profile', 'id');
call bff.watch('live_room', 'creator', 'member_id');
call bff.watch('creator_following', 'member', 'member_id');
call bff.watch('block_member', 'member', 'member_id');
call bff.watch('block_member', 'member', 'blocked_member_id', 'log_blocked');
call bff.watch('post_purchase', 'member', 'member_id');
call bff.watch('chat_character', 'character', 'id');
call bff.watch('chat_room', 'room', 'id');
call bff.watch('chat_participant', 'member', 'member_id');
call bff.watch('chat_participant', 'room', 'chat_room_id');
call bff.watch('chat_message', 'message', 'chat_room_id');
call bff.watch('bff.news_item', 'creator', 'creator_id');
call bff.watch('bff.news_checksum', 'creator', 'creator_id');
call bff.watch('bff.news_marker', 'member', 'member_id');
call bff.watch('bff.mute', 'member', 'member_id');
call bff.watch('bff.feed_control', 'member', 'member_id');
call bff.watch('bff.erased_member', 'creator', 'id');
call bff.watch('bff.erased_member', 'profile', 'id');
call bff.watch('bff.client_document', 'creator', 'nobody');

-- public_data may change many times a second, as a count of likes does. So it is not in bff.read_columns, but has a topic
-- of its own, whose subject is the row. domain/publicdata lists the same tables.
do $$
declare
    each_one record;
begin
    for each_one in
        select * from unnest('{member, live_room, content, photo, creator_community}'::regclass[]) relation, (values
            ('insert', 'new.public_data is not null'),
            ('delete', 'old.public_data is not null'),
            ('update', 'record_image_ne(row(old.id, old.public_data), row(new.id, new.public_data))')
        ) t (event, condition)
    loop
        execute format('create or replace trigger %I after %s on %s for each row when (%s) execute function bff.log_change(%L, %L)',
                       'log_public_data_' || each_one.event, each_one.event, each_one.relation, each_one.condition, 'public_data', 'id');
    end loop;
end $$;

-- Whether the log still holds all that happened since a snapshot.
create or replace function bff.log_covers(since pg_snapshot) returns boolean language plpgsql stable as $$
begin
    return since is not null and pg_snapshot_xmax(since) <= pg_snapshot_xmax(pg_current_snapshot())
        and pg_snapshot_xmin(since) >= (select pruned_below from bff.change_horizon);
end $$;

-- Fails unless the change log is the table with this id, or the id is 0. A restore drops every table before it creates the first,
-- so a statement with this condition reads none that is yet to be filled. It is checked even if the statement finds no row.
create or replace function bff.refuse_restored(change_log_id bigint) returns boolean language plpgsql stable as $$
begin
    if change_log_id not in (0, 'bff.change_log'::regclass::oid::bigint) then
        raise object_not_in_prerequisite_state using message = 'the database is being restored';
    end if;
    return true;
end $$;

-- What the calling statement can see of the log and an earlier snapshot could not, whatever order the
-- transactions committed in. The planner inlines it.
create or replace function bff.entries_since(since pg_snapshot, topics text[]) returns setof bff.change_log language sql stable as $$
    select * from bff.change_log log
    where log.topic = any (topics) and log.xid >= pg_snapshot_xmax(since) and log.xid < pg_snapshot_xmax(pg_current_snapshot())
    union all
    -- Asking only for finished transactions keeps a long bulk load from being scanned by every request.
    -- After one bulk write has filled the log, the planner would take an equality to match every entry, and read them all. A range it looks up.
    select log.* from pg_snapshot_xip(since) running
    cross join lateral (select * from bff.change_log where topic = any (topics) and xid between running and running offset 0) log
    where pg_visible_in_snapshot(running, pg_current_snapshot())
$$;

-- What has changed of creators since a snapshot, each once, as "creator:table". A null says that the log cannot tell, that there are
-- over 2,000 of those, or that there are over 100,000 entries, which would take a request too long to read.
-- A row whose public_data has changed is listed as "id:public_data". After over 2,000 such changes, "*:public_data" stands for them all.
-- Sequential scans are off because a plan made while the log was empty must still serve after a bulk load.
create or replace function bff.changed_creators(since pg_snapshot) returns text[]
language plpgsql stable set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
declare
    changes text[];
begin
    if bff.log_covers(since) then
        changes := array(
            select distinct case when e.place <= 100000 then e.subject || ':' || coalesce(e.source, '') end
            from (select log.subject, log.source, row_number() over () as place from bff.entries_since(since, '{creator}') log limit 100001) e
            limit 2001);
    end if;
    if changes is null or cardinality(changes) > 2000 then
        return '{null}';
    end if;
    return changes || (select case when count(*) <= 2000 then array_agg(distinct subject || ':public_data') else '{*:public_data}' end
                       from (select subject from bff.entries_since(since, '{public_data}') limit 2001) e);
end $$;

-- The same for streams: every topic, with each entry's details. A null subject says that the log cannot tell, or has too many entries.
-- Too many changes to public_data are one entry with no source, which stands for every row.
create or replace function bff.activity_since(since pg_snapshot)
returns table (topic text, subject bigint, source text)
language plpgsql stable rows 10 set enable_seqscan = off set jit = off set plan_cache_mode = force_generic_plan as $$
begin
    if bff.log_covers(since) then
        return query
            select distinct e.topic, case when e.place <= 100000 then e.subject end, e.source
            from (select log.*, row_number() over () as place
                  from bff.entries_since(since, '{creator,member,profile,room,message,character}') log limit 100001) e
            union
            select 'public_data', case when e.place <= 2000 then e.subject else 0 end, case when e.place <= 2000 then e.source end
            from (select log.*, row_number() over () as place from bff.entries_since(since, '{public_data}') log limit 2001) e;
    else
        return query select 'creator', null::bigint, null;
    end if;
end $$;
