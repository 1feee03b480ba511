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

-- The rows of member that an erasure has not deleted yet, or may not delete because another system owns them.
-- It is not a column of member, so that no writer has to know of it, and a member stays erased through a truncate and a reload.
create table if not exists bff.erased_member (id bigint primary key);
call bff.watch('bff.erased_member', 'creator', 'id');
call bff.watch('bff.erased_member', 'profile', 'id');

-- The mark goes with the row, so the id is not kept and can come back. An erasure locks the member's row before it marks it,
-- as a delete does before this runs, so the two cannot deadlock.
-- +goose StatementBegin
create or replace function bff.unmark_erased() returns trigger
language plpgsql security definer set search_path = pg_catalog, pg_temp as $$
begin
    delete from bff.erased_member where id = old.id;
    return null;
end $$;
-- +goose StatementEnd
revoke all on function bff.unmark_erased from public;
create or replace trigger unmark_erased after delete on member for each row execute function bff.unmark_erased();
alter table member enable always trigger unmark_erased;

-- It has a row once anybody has been erased. From then on, an id with no member row may be an erased member's.
create table if not exists bff.erasure_used (is_used boolean primary key check (is_used));

-- An erasure that has not ended. Its job names it by id, because finished jobs are kept and must not name a member.
create table if not exists bff.erasure (
    id            bigint generated always as identity primary key,
    member_id     bigint not null unique,
    keeps_sources boolean not null,         -- asked of a mirror
    redis_failed  boolean not null,         -- the first try to delete their Redis keys did
    began_at      timestamptz not null default now(),
    due_at        timestamptz not null,     -- when the next step may run
    step          text not null default '', -- its name; empty before the first
    next_key      bigint not null default 0 -- where a step that scans its table goes on
);
