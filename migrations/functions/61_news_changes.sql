-- Recording the writes that news has to follow: new rows, corrections and drafts.
-- The arguments of each trigger are its table and the type of its news.

-- Records a new row while automatic announcing is on. A correction is recorded either way, as is an announced row that is loaded again.
create or replace function bff.queue_news_change() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
begin
    if tg_op = 'UPDATE' or exists (select from bff.auto_announce) or exists (select from bff.news_item where source_key = tg_argv[1] || ':' || new.id) then
        insert into bff.news_change (source_table, subject, dated_at) values (tg_argv[0], new.id, new.created_at);
    end if;
    return null;
end $$;

-- A row that is inserted under an announced id is no draft: it comes back, as a hidden row does when it is activated.
-- A row that is hidden before it is announced becomes a draft, if it is new enough to notify.
-- A load cannot tell when a row was activated, so that counts as long ago.
create or replace function bff.record_activity() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
declare
    key text := tg_argv[1] || ':' || new.id;
begin
    if tg_op = 'INSERT' and bff.is_loading() then
        return null;
    elsif not new.is_active then
        if tg_op = 'INSERT' or new.created_at > now() - interval '1 hour' then
            insert into bff.draft (source_key) select key where not exists (select from bff.news_item where source_key = key);
        end if;
    elsif tg_op = 'UPDATE' or exists (select from bff.news_item where source_key = key) then
        insert into bff.news_change (source_table, subject, dated_at, activated_at)
        values (tg_argv[0], new.id, new.created_at, case when bff.is_loading() then 'epoch' else bff.written_at() end);
    end if;
    return null;
end $$;

-- A query that leaves drafts out makes the mirror insert a post only when it is published, maybe long after its created_at.
-- If it was created while its table was mirrored, it cannot have shown before, so it counts as a draft that is activated now.
create or replace function bff.record_mirrored_draft() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp set enable_seqscan = off set jit = off as $$
declare
    key text := tg_argv[1] || ':' || new.id;
begin
    if new.created_at < bff.written_at() then
        insert into bff.draft (source_key, activated_at)
        select key, bff.written_at() from bff.mirror_table
        where source_table = tg_argv[0] and mapped_at < new.created_at and not exists (select from bff.news_item where source_key = key);
    end if;
    return null;
end $$;

-- Gives a table the triggers by which its rows become news. It needs the columns id, member_id, is_active and created_at.
-- The last argument names the column that holds a row's release.
create or replace procedure bff.announce_rows(relation regclass, news_type text, release_column text) language plpgsql as $$
declare
    each_one record;
begin
    call bff.watch(relation, 'creator', 'member_id');
    for each_one in select * from (values
        ('queue_new', 'insert', 'queue_news_change', 'true'),
        ('queue_changed', 'update', 'queue_news_change',
         format('(old.id, old.member_id, old.created_at, old.%1$I) is distinct from (new.id, new.member_id, new.created_at, new.%1$I)', release_column)),
        ('record_new', 'insert', 'record_activity', 'true'),
        ('record_is_active', 'update', 'record_activity', 'new.is_active <> old.is_active'),
        ('record_mirrored_draft', 'insert', 'record_mirrored_draft',
         $c$new.is_active and current_setting('homefeed.mirror', true) = 'on' and current_setting('homefeed.loading', true) is distinct from 'on'$c$)
    ) t (name, event, runs, condition) loop
        execute format('create or replace trigger %I after %s on %s for each row when (%s) execute function bff.%I(%L, %L)',
                       each_one.name, each_one.event, relation, each_one.condition, each_one.runs, (select relname from pg_class where oid = relation), news_type);
    end loop;
end $$;
revoke all on routine bff.announce_rows from public;
