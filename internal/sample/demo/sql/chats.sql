-- A room's two participants have the ids 10 * room + 1 and 10 * room + 2.

create temporary table room (id bigint, member_id bigint, other_member_id bigint, character_id bigint) on commit drop;

insert into room values
    (1, 101, 102, null), (2, 101, null, 1), (3, 101, 1, null), (4, 101, null, 3), (5, 101, 104, null),
    (6, 102, null, 2), (7, 103, null, 5), (8, 103, 108, null);

-- The other fans have a room with every character, where each day's activity happens.
insert into room
select 1000 * c.id + fan, fan, null, c.id from chat_character c, generate_series(104, 109) as fan;

insert into chat_room (id, chat_type)
select id, case when character_id is null then 'DM' else 'AI' end from room;

insert into chat_participant (id, chat_room_id, participant_type, member_id, character_id)
select 10 * id + 1, id, 'USER', member_id, null from room
union all
select 10 * id + 2, id, case when character_id is null then 'USER' else 'CHARACTER' end, other_member_id, character_id from room;

insert into chat_message (chat_room_id, participant_id, message_type, message, created_at)
select room, 10 * room + side, kind, message, @now::timestamptz - interval '1 minute' * age
from (values
    (1, 1, 'TEXT',  'Did you hear the new Juniper tape?', 19),
    (1, 2, 'TEXT',  'On repeat! The rain track is my favourite so far', 12),
    (2, 1, 'TEXT',  '오늘은 어느 별에 다녀왔어?', 52),
    (2, 2, 'TEXT',  '북극성 옆집이요! 또 길을 잃었어요 ✨', 51),
    (3, 1, 'TEXT',  '사연 읽어 주셔서 고마워요', 31),
    (3, 2, 'VOICE', '', 8),
    (4, 1, 'TEXT',  '잠이 안 올 땐 무슨 차가 좋아?', 1501),
    (4, 2, 'TEXT',  '대추차지! 삼백 년 전에도 그랬어.', 1500),
    (5, 2, 'IMAGE', '', 3100),
    (6, 1, 'TEXT',  'My left sock is missing.', 96),
    (6, 2, 'TEXT',  'Touch nothing. I am on my way.', 95),
    (7, 1, 'TEXT',  '안녕, 미르!', 131),
    (7, 2, 'TEXT',  '우산 챙겼어? 곧 내가 갈 거야.', 130),
    (8, 2, 'TEXT',  '가입 축하해요 🌱', 700)
) as line (room, side, kind, message, age);
