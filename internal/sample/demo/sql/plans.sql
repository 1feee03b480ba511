-- One day's schedule. Ids are made from the date, so writing a day again adds nothing.

insert into live_room (id, member_id, title, begin_date_time)
select @date::bigint * 100 + 90, creator_id, title, @start::timestamptz + interval '21 hours'
from (values
    (0, 3, '함께 읽는 「느린 우체국」'), (1, 4, 'Cook along: ten-minute noodles'),
    (2, 5, '물레 돌리며 수다 떨기'), (3, 6, 'Drawing your pets in 32 pixels')
) as show (turn, creator_id, title)
where turn = @date::bigint % 4
on conflict do nothing;

insert into content (id, member_id, title, detail, cover_image, release_date, created_at, public_data)
select @audio::bigint, 2, 'Study Tape No. ' || @number::int, 'Forty minutes, no words.', 'audio/' || @audio::bigint || '.png',
       release, least(release, @now::timestamptz), '{"seconds": 2400}'
from (values (@start::timestamptz + interval '18 hours')) as tape (release)
on conflict do nothing;
