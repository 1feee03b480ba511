-- One creator's uploads of today, which the news shows as one group. Ids are made from the date, so writing a day again adds nothing.

insert into content (id, member_id, title, detail, cover_image, created_at, public_data)
select @before::bigint + n, 1, '오늘의 사연 ' || n || '부: ' || title, detail, 'audio/episode-' || n || '.png',
       greatest(@now::timestamptz - interval '1 minute' * (6 - n), @start::timestamptz), jsonb_build_object('seconds', 300 + 47 * n)
from (values
    (1, '주인 없는 우산', '분실물 센터에서 온 편지.'),
    (2, '옥상의 토마토',  '딱 한 알이 익었대요.'),
    (3, '막차의 기사님',  '종점까지 들은 노래 한 곡.'),
    (4, '고양이의 출근',  '매일 아홉 시, 책방 문 앞.'),
    (5, '달에게 쓴 답장', '오늘의 마지막 사연이에요.')
) as episode (n, title, detail)
on conflict do nothing;
