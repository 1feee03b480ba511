-- Paid posts. Each statement commits alone and can be repeated. It locks one table, so it cannot deadlock with a writer.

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
