-- The news inbox. Everything in the schema bff is private to homefeed.

-- +goose Up
create schema if not exists bff;

-- Follows and publications draw from one sequence, which puts them in a single order.
-- Timestamps cannot: now() is the start of a transaction, and clocks differ.
create sequence bff.event_no;

-- +goose StatementBegin
create function bff.stamp_follow() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    if tg_op = 'INSERT' then
        new.follow_no := nextval('bff.event_no');
        new.followed_at := coalesce(new.followed_at, new.created_at);
    elsif new.is_active and not old.is_active then
        new.follow_no := nextval('bff.event_no');
        new.followed_at := coalesce(nullif(new.followed_at, old.followed_at), now());
    else
        new.follow_no := case when (new.member_id, new.creator_id) = (old.member_id, old.creator_id)
                              then old.follow_no else nextval('bff.event_no') end;
        new.followed_at := coalesce(new.followed_at, old.followed_at);
    end if;
    return new;
end $$;
-- +goose StatementEnd
revoke all on function bff.stamp_follow from public;

create trigger stamp_follow before insert or update on creator_following
    for each row execute function bff.stamp_follow();
alter table creator_following enable always trigger stamp_follow;

-- What the items of one ranking share, also when it is published in several calls.
create table bff.ranking (
    period_key   text primary key,
    publication  bigint not null default nextval('bff.event_no'),
    visible_from timestamptz not null
);

-- One row per source key, kept for good so that a key is published once.
-- Text and images are not copied: reads take them from the source row.
create table bff.news_item (
    id           bigint generated always as identity primary key,
    source_key   text not null unique,
    type         text not null,        -- COMMUNITY_POST, AUDIO_CONTENT, CREATOR_RANKING
    creator_id   bigint not null,
    target_id    bigint not null,
    publication  bigint not null,      -- orders the items of one instant, the later first
    cutoff       bigint not null,      -- only follows numbered below this receive the item
    followed_by  timestamptz,          -- if set, only follows made by then receive it
    published_at timestamptz not null,
    visible_from timestamptz not null, -- where the inbox rows belong
    rank         integer               -- rankings only; null once withdrawn
);

-- A row points at an item. It shows only while follow_no is the member's current follow of the creator.
-- The one index serves reads, moves and pruning: each further index would slow every delivery.
create table bff.inbox (
    member_id    bigint not null,
    visible_from timestamptz not null,
    publication  bigint not null,
    item_id      bigint not null,
    creator_id   bigint not null,
    follow_no    bigint not null,
    primary key (member_id, visible_from, publication, item_id) include (creator_id, follow_no)
) with (autovacuum_vacuum_insert_scale_factor = 0.02); -- keeps reads index-only

-- A stretch of a large audience that still has to be visited. Each chunk commits together with the cursor.
create table bff.delivery (
    id           bigint generated always as identity primary key,
    item_id      bigint not null,
    is_move      boolean not null, -- reorder existing rows instead of adding rows
    first_member bigint not null,  -- the cursor
    last_member  bigint not null
);

create table bff.idempotency_key (
    member_id bigint not null,
    mutation  text not null,
    key_hash  bytea not null, -- SHA-256, so that a key of any length fits the index
    result_id bigint,         -- null only inside the transaction that claims the key
    primary key (member_id, mutation, key_hash)
);
