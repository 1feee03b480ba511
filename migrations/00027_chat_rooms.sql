-- A chat summary is now two rows, so that a message touches only the small one. The summaries are built again in the background.

-- +goose Up
drop table bff.chat_summary;
truncate bff.chat_summary_queue, bff.chat_summary_progress;

-- What no message changes: a member's rooms, and whom they are with.
create table bff.chat_summary_rooms (
    member_id  bigint primary key,
    depends_on bigint[] not null, -- the bff.chat_key of all that can change the member's list, sorted
    rooms      bigint[] not null, -- those that are listed once they have a message: DM before AI, then by falling id
    targets    text[] not null,   -- for each room, from bff.chat_target
    authors    bigint[] not null  -- the rooms' participants who are known not to be erased
) with (toast_tuple_target = 4000, autovacuum_vacuum_threshold = 50, autovacuum_vacuum_scale_factor = 0.1);
create index chat_summary_by_dependency on bff.chat_summary_rooms using gin (depends_on) with (fastupdate = off);

-- The finished list. A message replaces or deletes it. The free space lets an update stay within its page.
-- Both tables are vacuumed well before they have the dead rows at which bff.is_bloated stops writes to them.
create table bff.chat_summary (
    member_id bigint primary key,
    list      text not null
) with (fillfactor = 75, toast_tuple_target = 4000, autovacuum_vacuum_threshold = 50, autovacuum_vacuum_scale_factor = 0.1);

-- Members whose list was deleted, and is yet to be written again.
create table bff.chat_summary_list_queue (member_id bigint primary key);

-- Messages have their own topic in the change log.
drop trigger if exists log_room on chat_message;

drop function if exists bff.chat_changes(integer);
drop function if exists bff.tab_chats(bigint[], integer);
drop function if exists bff.rewrite_chat_summaries(bigint[], integer);
