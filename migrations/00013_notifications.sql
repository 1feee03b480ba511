-- Notifications: members' levels, and what waits for the webhook.
-- Each statement commits alone and can be repeated. It locks one table that others write, so it cannot deadlock with a writer.

-- +goose NO TRANSACTION
-- +goose Up
create table if not exists bff.notification_level (
    member_id  bigint not null,
    creator_id bigint not null,
    level      text not null, -- ALL, LIVES, NONE
    primary key (member_id, creator_id)
);
create index if not exists notification_level_by_creator on bff.notification_level (creator_id, member_id);
create index if not exists mute_by_creator on bff.mute (creator_id, member_id);

-- It has a row while the instances have a webhook.
create table if not exists bff.webhook (
    id         boolean primary key default true check (id),
    seen_at    timestamptz not null default now(),            -- when such an instance last ran
    written_by xid not null default pg_current_xact_id()::xid -- differs from xmin in a row that was restored or replicated
);

-- Whether to record events. That ends by itself when no instance has run for a day, and does not pass to a copy of the database.
-- +goose StatementBegin
create or replace function bff.webhook_is_on() returns boolean language plpgsql stable as $$
begin
    return exists (select from bff.webhook where written_by = xmin and seen_at > now() - interval '1 day');
end $$;
-- +goose StatementEnd

-- +goose StatementBegin
create or replace function bff.webhook_is_a_copy() returns boolean language plpgsql stable as $$
begin
    return exists (select from bff.webhook where not written_by = xmin);
end $$;
-- +goose StatementEnd

-- Whether this session is loading rows that exist elsewhere: it says so, or it makes a subscription's first copy of a table.
-- +goose StatementBegin
create or replace function bff.is_loading() returns boolean language plpgsql stable as $$
begin
    if current_setting('homefeed.loading', true) = 'on' then
        return true;
    elsif current_setting('session_replication_role') <> 'replica' then
        return false;
    end if;
    return exists (select from pg_stat_get_subscription(null) where pid = pg_backend_pid() and relid is not null);
end $$;
-- +goose StatementEnd

alter table bff.news_change add column if not exists is_load boolean not null default bff.is_loading();

-- News items that are to notify when they become visible.
create table if not exists bff.webhook_news (
    item_id    bigint primary key,
    visible_at timestamptz not null
);
create index if not exists webhook_news_by_time on bff.webhook_news (visible_at);

-- Lives that went on air. One became visible at the later of the two times.
create table if not exists bff.webhook_live (
    id         uuid primary key default gen_random_uuid(),
    live_id    bigint not null,
    is_insert  boolean not null,
    begin_at   timestamptz not null, -- the row's begin_date_time, or -infinity if that lay ahead
    written_at timestamptz           -- by the database's clock; null if the writer has dated the start
);

-- A creator's lives or news items, on their way to the followers. The row outlasts that, because it also marks the cooldown.
create table if not exists bff.webhook_notification (
    id          bigint generated always as identity primary key,
    creator_id  bigint not null,
    is_live     boolean not null,
    subjects    bigint[] not null,      -- the lives or the items, the oldest first
    visible_at  timestamptz[] not null, -- of each
    due_at      timestamptz not null,
    next_member bigint default -9223372036854775808, -- the cursor; null after the last follower
    free_at     timestamptz not null default '-infinity' -- when a worker may take it, by the database's clock; -infinity: none has
);
create index if not exists webhook_notification_by_creator on bff.webhook_notification (creator_id, due_at);
create index if not exists webhook_notification_by_time on bff.webhook_notification (due_at);
create index if not exists webhook_notification_in_turn on bff.webhook_notification (is_live desc, free_at, id) where next_member is not null;

-- A request that the receiver has not taken yet.
create table if not exists bff.webhook_request (
    id              text primary key, -- its webhook-id
    notification_id bigint not null references bff.webhook_notification on delete cascade,
    subject         bigint not null,
    count           integer not null,
    member_ids      bigint[] not null,
    failures        integer not null default 0,
    free_at         timestamptz not null -- as above
);
alter table bff.webhook_request alter member_ids set storage external; -- compressing would take longer than the row lasts
create index if not exists webhook_request_by_notification on bff.webhook_request (notification_id);
create index if not exists webhook_request_in_turn on bff.webhook_request (free_at);

-- The notifications that a worker can take further once they are due. One stays behind the delivery of its items.
-- It also stops at eight open requests, which bounds both its part of the workers and its backlog for a dead receiver.
create or replace view bff.webhook_ready as
select n.id, n.is_live, n.due_at, n.free_at from bff.webhook_notification n
where n.next_member is not null and n.free_at <= now()
  and (select count(*) from bff.webhook_request r where r.notification_id = n.id) < 8
  and (n.is_live or not exists (select from bff.delivery d where d.item_id = any (n.subjects) and d.first_member <= n.next_member));

-- An insert may be a replay, so its begin_date_time dates it, as does one that the update sets. Any other update starts
-- a live that was planned for some other time. The mirror knows only that this happened since it was last current.
-- +goose StatementBegin
create or replace function bff.record_live_start() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
declare
    is_ahead   boolean := new.begin_date_time > clock_timestamp();
    written_at timestamptz;
begin
    if not bff.webhook_is_on() or bff.is_loading() then
        return null;
    end if;
    if is_ahead or new.begin_date_time = old.begin_date_time then
        written_at := coalesce((select current_at from bff.mirror where current_setting('homefeed.mirror', true) = 'on'), clock_timestamp());
    end if;
    insert into bff.webhook_live (live_id, is_insert, begin_at, written_at)
    values (new.id, tg_op = 'INSERT', case when is_ahead then '-infinity' else new.begin_date_time end, written_at);
    return null;
end $$;
-- +goose StatementEnd
revoke all on function bff.record_live_start from public;

-- The conditions only spare the queue. Whether a live is on air is decided when it is sent.
create or replace trigger record_new_live after insert on live_room
    for each row when (new.is_active and new.channel_name <> '') execute function bff.record_live_start();
create or replace trigger record_live_start after update on live_room
    for each row when (new.is_active and new.channel_name <> '' and (old.is_active and old.channel_name <> '') is not true)
    execute function bff.record_live_start();
alter table live_room enable always trigger record_new_live, enable always trigger record_live_start;
