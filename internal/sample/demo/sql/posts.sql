-- Posts with ids that the playground's examples can name: a paid one, one longer than a news body, and one to take down.

insert into creator_community (id, member_id, content, image_path, price, created_at, public_data)
select id, creator_id, content, image, price, @now::timestamptz - interval '1 minute' * age, jsonb_build_object('likes', 48 / id)
from (values
    (1, 2, 'For supporters only: the rain track is four chords and a teapot. Fmaj7, Em7, Dm7, Cmaj7, and one tap on the lid every second bar.',
     'post/teapot.png', 30, 2),
    (2, 4, 'The whole story of the eleventh broth, since so many of you asked. It began with a mistake. I had put a pot on for the tenth, gone to answer the door, and stayed there for an hour, because the neighbour had brought a ladder back and wanted to talk about it. When I returned, the kitchen smelled better than anything that I have ever cooked on purpose.

So I spent the week trying to be that careless again. On Monday I left the onions whole. On Tuesday I forgot the ginger, which was harder than it sounds. On Wednesday I asked the neighbour to borrow the ladder once more, for the sake of the timing, and he has looked at me oddly ever since.

Thursday was a disaster and we will not discuss it.

By Friday I had filled a notebook and every jar in the house. The crew tasted them blind, in the rain, on the back step, and agreed on nothing except that number six should be poured somewhere far from the herbs.

On Saturday I gave up, put the last onion and a strip of kelp in cold water, and went for a nap. That was the one. It was clear as a window and tasted like being let off homework.

Here, then, is the recipe in full: one onion, one strip of kelp, the lowest flame that you have, and somebody at the door.',
     null, 0, 50),
    (3, 6, 'FREE GOLDEN OTTERS!!! Just send me your password. (My little brother has found my keyboard.)', null, 0, 200)
) as post (id, creator_id, content, image, price, age)
on conflict do nothing;
