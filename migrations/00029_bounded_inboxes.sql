-- An inbox is one value for each active member, and is built when they first read their news. See domain/inbox.

-- +goose Up
-- What the follows that waited here were about to bring stays unread.
update bff.news_marker m set unread_items = m.unread_items || late.item_ids
from (select k.member_id, array_agg(i.id) as item_ids
      from (select distinct subject, dated_at from bff.news_change where source_table = 'creator_following' and not is_load) c
      join bff.news_marker k on k.member_id = c.subject
      join creator_following f on f.member_id = c.subject and f.followed_at = c.dated_at and f.is_active
      join bff.news_item i on i.creator_id = f.creator_id and i.published_at >= f.followed_at
      where (i.visible_from, i.publication) <= (k.visible_from, k.publication) and i.visible_from >= k.visible_from - interval '90 days'
        and not exists (select from bff.inbox r where r.member_id = k.member_id and r.item_id = i.id)
      group by k.member_id) late
where m.member_id = late.member_id;
delete from bff.news_change where source_table = 'creator_following';
drop trigger if exists queue_new on creator_following;

-- No inbox exists yet, so nothing is left to deliver. The jobs find no row, and end.
delete from bff.delivery;
alter table bff.delivery drop column is_move, drop column last_member;
drop function bff.activity_since(pg_snapshot);
alter table bff.change_log drop column first_member, drop column last_member;

-- An inbox may be lost at any time, so writing it costs no WAL. PostgreSQL empties the table after a crash or a failover.
drop table bff.inbox;
create unlogged table bff.inbox (
    member_id bigint primary key,
    head      bytea not null,
    added     bytea not null default ''
) with (fillfactor = 50); -- a delivery's new row version fits on the same page
alter table bff.inbox alter head set storage external, alter added set storage main;

-- The members whose inboxes are to be dropped, from whichever store has them.
create table bff.inbox_drop (member_id bigint not null);
alter table bff.inbox_drop replica identity full;
create index inbox_drop_by_member on bff.inbox_drop (member_id);

-- Each time that one of a creator's items is published or corrected, the checksum of its row is added here. No row means 0.
create table bff.news_checksum (
    creator_id bigint primary key,
    checksum   bigint not null
) with (fillfactor = 70);
-- These begin at random, so that no inbox passes its check that Valkey has kept from an earlier upgrade of a backup or a copy.
insert into bff.news_checksum select creator_id, floor(random() * 2 ^ 52) from bff.news_item group by creator_id;

create index news_item_by_place on bff.news_item (creator_id, visible_from, publication) include (id, published_at);
alter table bff.news_item add column earlier_published timestamptz[]; -- the published_at that it had at each of its earlier_times
