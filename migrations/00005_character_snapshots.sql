-- The daily ranking of AI characters, and the indexes that keep making it independent of history.

-- +goose Up
-- A run that found no candidate has a row here and none in character_rank.
create table bff.character_snapshot (
    snapshot_at timestamptz primary key, -- 00:00 of the run's day in the configured zone
    made_at     timestamptz not null
);

create table bff.character_rank (
    snapshot_at           timestamptz not null references bff.character_snapshot on delete cascade,
    rank                  integer not null, -- from 1
    character_id          bigint not null,
    ai_chat_count         bigint not null,
    active_user_count     bigint not null,
    follow_increase_count bigint not null,
    new_boost             numeric not null,
    score                 numeric not null,
    total_chat_count      bigint not null,
    primary key (snapshot_at, rank)
);

-- One day's messages and first follows, read from the index alone.
create index chat_message_by_time on chat_message (created_at) include (chat_room_id, participant_id) where is_active;
create index creator_following_by_time on creator_following (created_at) include (creator_id, member_id) where is_active;
-- Every room that a character has been in, for the all-time count.
create index chat_participant_by_character on chat_participant (character_id, chat_room_id)
    where participant_type = 'CHARACTER';
