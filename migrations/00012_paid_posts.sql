-- Paid posts, and erasing members. Each statement commits alone and can be repeated.
-- It locks one table, so it cannot deadlock with a writer.

-- +goose NO TRANSACTION
-- +goose Up
-- A column and not a table, so that a replicated post never arrives before its price.
alter table creator_community add column if not exists price integer not null default 0;

create table if not exists post_purchase (
    member_id bigint not null,
    post_id   bigint not null,
    is_active boolean not null default true, -- false once refunded
    primary key (member_id, post_id) include (is_active)
);

call bff.watch('post_purchase', 'member', 'member_id');

-- Ours, like follow_no. It marks a row that an erasure has not deleted yet, or may not delete because another system owns it.
-- As a column it goes when that system deletes the row, so no list of erased ids has to be kept, and the id can come back.
alter table member add column if not exists is_erased boolean not null default false;
create index if not exists member_erased on member (id) where is_erased;

-- An erasure that has not ended. Its job names it by id, because finished jobs are kept and must not name a member.
create table if not exists bff.erasure (
    id            bigint generated always as identity primary key,
    member_id     bigint not null unique,
    keeps_sources boolean not null,         -- asked of a mirror
    redis_failed  boolean not null,         -- the first try to delete their Redis keys did
    due_at        timestamptz not null,     -- when the next step may run
    step          text not null default '', -- its name; empty before the first
    next_key      bigint not null default 0 -- where a step that scans its table goes on
);
