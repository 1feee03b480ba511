-- Fictional people. Times count back from the present, so that the posts are always within the retention.
set @now = utc_timestamp(6) + interval 9 hour;

insert into member (id, created_at, email, nickname, profile_image, role, is_adult_content_visible, is_active) values
    (1, @now - interval 90 day, 'owl@example.com', 'Night Owl', 'profile/owl.png', 'CREATOR', 0, 1),
    (2, @now - interval 90 day, 'rabbit@example.com', '달토끼 🐇', null, 'CREATOR', 0, 1),
    (11, @now - interval 60 day, 'otter@example.com', 'Sleepy Otter', null, 'USER', 1, 1),
    (12, @now - interval 60 day, 'fox@example.com', 'Paper Fox', null, 'USER', 1, 1),
    (13, @now - interval 60 day, 'heron@example.com', 'Tin Heron', null, 'USER', 0, 1),
    (14, @now - interval 60 day, 'moth@example.com', 'Departed Moth', null, 'USER', 0, 0);

-- Of the two who opted in to adult items, only the otter is verified.
insert into auth (created_at, member_id) values (@now - interval 59 day, 11);

insert into creator_following (created_at, updated_at, member_id, creator_id, is_active) values
    (@now - interval 50 day, null, 11, 1, 1),
    (@now - interval 50 day, null, 11, 1, 1),                  -- a double tap
    (@now - interval 40 day, null, 11, 2, 1),
    (@now - interval 50 day, @now - interval 5 day, 12, 1, 1), -- left, and came back after the first post
    (@now - interval 40 day, null, 12, 2, 1),
    (@now - interval 30 day, null, 13, 1, 1),
    (@now - interval 30 day, null, 13, 2, 1);

-- The heron's first block was lifted, and the second holds.
insert into block_member (member_id, blocked_member_id, is_active) values (13, 2, 0), (13, 2, 1);

insert into live_room (id, member_id, title, channel_name, begin_date_time, is_adult, is_active) values
    (1, 1, 'Rain sounds', 'rain', @now - interval 20 minute, 0, 1),
    (2, 2, '떡방아 라이브', null, @now + interval 1 hour, 0, 1);

insert into community_post (id, created_at, deleted_at, writer_id, body, is_adult) values
    (1, @now - interval 10 day, null, 1, 'A new series starts next week', 0),
    (2, @now - interval 3 day, @now - interval 2 day, 1, 'Posted by mistake', 0),
    (3, @now - interval 2 day, null, 1, 'A story for grown-ups', 1),
    (4, @now - interval 1 day, null, 2, '보름달이 떴어요 🌕', 0);

-- The first post costs money. The otter was refunded and bought it again, and to the heron it is locked.
update community_post set price = 30 where id = 1;
insert into post_order (member_id, post_id, is_refunded) values (11, 1, 1), (11, 1, 0), (13, 1, 1);
