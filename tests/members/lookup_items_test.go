package members_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

const oneOfEach = `
	insert into creator_community (id, member_id, content, image_path, created_at) values (1, 1, 'Hello', 'p.png', '2026-06-10Z');
	insert into content (id, member_id, title, detail, cover_image, created_at) values (1, 1, 'Song', 'La', 'a.png', '2026-06-11Z');
	insert into live_room (id, member_id, title, channel_name, begin_date_time) values (1, 1, 'Radio', 'secret', '2026-06-15Z');`

func TestALookUpNeedsNoFollowAndIgnoresAMute(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(oneOfEach + `insert into bff.mute (member_id, creator_id, muted_at) values (10, 1, now())`)
	for member, isFan := range map[int64]bool{fan: true, stranger: false} {
		w.ask(member, `{
			creator(id: 1) { isOnAir posts { nodes { text } } audios { edges { node { detail } } } liveRooms { nodes { id } } }
			post(id: 1) { text imageUrl creator { nickname isFollowed isMuted } }
			audio(id: "1") { detail coverImageUrl creator { id } }
			liveRoom(id: 1) { title isOnAir creator { id } }
		}`).WantData(fmt.Sprintf(`{
			"creator": {"isOnAir": true, "posts": {"nodes": [{"text": "Hello"}]}, "audios": {"edges": [{"node": {"detail": "La"}}]}, "liveRooms": {"nodes": [{"id": "1"}]}},
			"post": {"text": "Hello", "imageUrl": "https://cdn.example/p.png", "creator": {"nickname": "host", "isFollowed": %[1]t, "isMuted": %[1]t}},
			"audio": {"detail": "La", "coverImageUrl": "https://cdn.example/a.png", "creator": {"id": "1"}},
			"liveRoom": {"title": "Radio", "isOnAir": true, "creator": {"id": "1"}}}`, isFan))
	}
}

// The ids from 2 on are hidden from the rival, each for another reason. The last of each table is deleted.
const hiddenItems = `
	insert into creator_community (id, member_id, content, is_adult, created_at, is_active) values
	    (2, 1, '', true, '2026-06-01Z', true), (3, 1, '', false, '2026-07-01Z', true), (4, 1, '', false, '2026-06-01Z', false);
	insert into content (id, member_id, title, is_adult, release_date, created_at, is_active) values
	    (2, 1, '', true, null, '2026-06-01Z', true), (3, 1, '', false, '2026-07-01Z', '2026-06-12Z', true), (4, 1, '', false, null, '2026-06-01Z', false);
	insert into live_room (id, member_id, channel_name, begin_date_time, is_adult, gender_restriction, is_available_join_creator, is_active) values
	    (2, 1, 'on', '2026-06-15Z', true, 'ALL', true, true), (3, 1, 'on', '2026-06-15Z', false, 'ALL', false, true),
	    (5, 1, 'on', '2026-06-15Z', false, 'FEMALE_ONLY', true, true), (6, 1, 'on', '2026-06-15Z', false, 'VIP', true, true),
	    (4, 1, 'on', '2026-06-15Z', false, 'ALL', true, false);
	update member set gender = 'MALE' where id = 2;`

func everyWay() string {
	query := `{ creator(id: 1) { isOnAir posts(first: 1) ` + pageFields + ` audios(first: 1) ` + pageFields + ` liveRooms(first: 1) ` + pageFields + ` }`
	for id := 2; id <= 6; id++ {
		query += fmt.Sprintf(` p%[1]d: post(id: %[1]d) { id } a%[1]d: audio(id: %[1]d) { id } l%[1]d: liveRoom(id: %[1]d) { id }`, id)
	}
	return query + ` }`
}

func TestHiddenItemsChangeNoByteOfAnAnswer(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(oneOfEach + `update live_room set channel_name = null`)
	before := w.ask(rival, everyWay()).Body
	if !strings.Contains(before, `"posts":{"nodes":[{"id":"1"}],"pageInfo":{"hasNextPage":false`) {
		t.Fatalf("the answer without hidden items is %s", before)
	}
	w.Exec(hiddenItems)
	expect.Equal(t, "the answer", w.ask(rival, everyWay()).Body, before)
}

func TestAHiddenCreatorAndTheirItemsAreAsIfUnknown(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(oneOfEach)
	const query = `{ creator(id: %[1]s) { id } post(id: %[1]s) { id } audio(id: %[1]s) { id } liveRoom(id: %[1]s) { id } }`
	const nothing = `{"creator": null, "post": null, "audio": null, "liveRoom": null}`
	for _, id := range []string{`99`, `10`, `"x"`, `""`, `"99999999999999999999"`, `-1`} {
		w.ask(fan, fmt.Sprintf(query, id)).WantData(nothing)
	}
	for _, hide := range []string{
		`insert into block_member (member_id, blocked_member_id) values (1, 10)`,
		`insert into block_member (member_id, blocked_member_id) values (10, 1)`,
		`update member set is_active = false where id = 1`,
		`update member set role = 'USER' where id = 1`,
	} {
		w.ask(fan, fmt.Sprintf(query, "1")).WantData(`{"creator": {"id": "1"}, "post": {"id": "1"}, "audio": {"id": "1"}, "liveRoom": {"id": "1"}}`)
		w.Exec(hide)
		w.ask(fan, fmt.Sprintf(query, "1")).WantData(nothing)
		w.Exec(`delete from block_member; update member set is_active = true, role = 'CREATOR' where id = 1`)
	}
	w.Exec(`insert into member (id, nickname, role) values (99, 'new', 'creator')`)
	w.ask(fan, `{ creator(id: 99) { nickname } }`).WantData(`{"creator": {"nickname": "new"}}`)
}

func TestACreatorSeesAllThatIsTheirOwnUntilItIsDeleted(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(hiddenItems + `update creator_community set price = 5, content = 'Paid' where id = 2`)
	w.ask(host, `{
		creator(id: 1) { isOnAir posts { nodes { id } } audios { nodes { id } } liveRooms { nodes { id } } }
		post(id: 2) { text isLocked } audio(id: 3) { id } liveRoom(id: 6) { genderRestriction } deleted: post(id: 4) { id } ended: liveRoom(id: 4) { id }
	}`).WantData(`{
		"creator": {"isOnAir": true, "posts": {"nodes": [{"id": "3"}, {"id": "2"}]}, "audios": {"nodes": [{"id": "3"}, {"id": "2"}]},
		            "liveRooms": {"nodes": [{"id": "6"}, {"id": "5"}, {"id": "3"}, {"id": "2"}]}},
		"post": {"text": "Paid", "isLocked": false}, "audio": {"id": "3"}, "liveRoom": {"genderRestriction": "ALL"}, "deleted": null, "ended": null}`)
}

func TestAListPagesPastAnyNumberOfHiddenItems(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(`
		insert into creator_community (id, member_id, content, is_adult, created_at)
		select n, 1, '', n not in (100, 101, 2000, 2999), case when n < 200 then '-infinity' else '2026-06-01Z' end::timestamptz from generate_series(1, 3000) n;
		insert into content (id, member_id, title, is_adult, created_at) select id, 1, '', is_adult, created_at from creator_community;
		insert into live_room (id, member_id, is_adult, begin_date_time) select id, 1, is_adult, created_at from creator_community`)
	for _, list := range []string{"posts", "audios", "liveRooms"} {
		expect.Equal(t, list, w.walkPages(fan, `{ of: creator(id: 1) { list: `+list+`(first: 2, after: $after) `+pageFields+` } }`), [][]string{{"2999", "2000"}, {"101", "100"}})
		w.ask(fan, `{ creator(id: 1) { `+list+`(first: 101) { nodes { id } } } }`).WantError("LIMIT_EXCEEDED", "first")
		w.ask(fan, `{ creator(id: 1) { `+list+`(after: "x") { nodes { id } } } }`).WantError("BAD_USER_INPUT", "after")
	}
}

func TestATargetHoldsTheWholeTextOfATruncatedItem(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(oneOfEach + `
		update creator_community set content = repeat('가', 1001); update content set detail = repeat('가', 1000);
		insert into creator_community (id, member_id, content, image_path, price, created_at) values (2, 1, repeat('x', 1001), 'p.png', 5, '2026-06-09Z')`)
	w.service(`postAnnounce(id: 1)`, `postAnnounce(id: 2)`, `audioAnnounce(id: 1)`,
		`creatorRankingPublish(input: {periodKey: "w", visibleFrom: "2026-06-15T00:00:00Z", entries: [{creatorId: 1, rank: 1}]})`)
	w.ask(fan, `{ followingTab { recentNews { isTruncated target {
		__typename ... on Post { text imageUrl } ... on Audio { detail } ... on Creator { nickname } } } } }`).WantData(fmt.Sprintf(`{"followingTab": {"recentNews": [
		{"isTruncated": false, "target": {"__typename": "Creator", "nickname": "host"}},
		{"isTruncated": false, "target": {"__typename": "Audio", "detail": "%[1]s"}},
		{"isTruncated": true, "target": {"__typename": "Post", "text": "%[1]s가", "imageUrl": "https://cdn.example/p.png"}},
		{"isTruncated": false, "target": {"__typename": "Post", "text": "", "imageUrl": null}}]}}`, strings.Repeat("가", 1000)))
}

func TestNewsCanBeNarrowedToOneCreator(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(`
		insert into creator_following (member_id, creator_id, created_at) values (10, 2, '2026-01-01Z');
		insert into creator_community (id, member_id, content, created_at) select n, 1 + n % 2, '', '2026-06-10Z' from generate_series(1, 5) n`)
	for id := 1; id <= 5; id++ {
		w.service(fmt.Sprintf(`postAnnounce(id: %d)`, id))
	}
	for creator, want := range map[string][][]string{
		`2`: {{"COMMUNITY_POST:5", "COMMUNITY_POST:3"}, {"COMMUNITY_POST:1"}}, `1`: {{"COMMUNITY_POST:4", "COMMUNITY_POST:2"}}, `99`: {{}}, `"x"`: {{}},
	} {
		expect.Equal(t, "the news of "+creator, w.walkPages(fan, `{ of: viewer { list: news(creatorId: `+creator+`, first: 2, after: $after) `+pageFields+` } }`), want)
	}
}

func TestAChatRoomTellsTheTypeOfItsLastMessage(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(`
		insert into chat_room (id, chat_type) select n, 'DM' from generate_series(1, 4) n;
		insert into chat_participant (chat_room_id, participant_type, member_id) select n, 'USER', unnest(array[1, 10]) from generate_series(1, 4) n;
		insert into chat_message (chat_room_id, participant_id, message_type, created_at)
		select n, 0, (array['TEXT', 'image', 'VOICE', 'STICKER'])[n], '2026-06-01Z' from generate_series(1, 4) n`)
	const types = `[{"t": "TEXT"}, {"t": "VOICE"}, {"t": "IMAGE"}, {"t": "TEXT"}]`
	w.ask(fan, `{ followingTab { recentChats { t: lastMessageType } } viewer { chats { nodes { t: lastMessageType } } } }`).
		WantData(`{"followingTab": {"recentChats": ` + types + `}, "viewer": {"chats": {"nodes": ` + types + `}}}`)
}

func TestAnItemsCreatorResolvesForItsOwnerAndAServiceWhenTheyAreNoCreator(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(oneOfEach + `update member set role = 'USER' where id = 1`)
	w.ask(host, `{ viewer { posts { nodes { creator { nickname posts { nodes { id } } } } } } }`).
		WantData(`{"viewer": {"posts": {"nodes": [{"creator": {"nickname": "host", "posts": {"nodes": []}}}]}}}`)
	w.Exec(`delete from member where id = 1`)
	w.GraphQL(w.ServiceToken(), `mutation { postDelete(id: 1) { post { creator { id nickname isOnAir } } } }`, nil).
		WantData(`{"postDelete": {"post": {"creator": {"id": "1", "nickname": "", "isOnAir": false}}}}`)
	w.GraphQL(w.ServiceToken(), `mutation { liveEnd(id: 1) { live { creator { posts { nodes { id } } } } } }`, nil).WantError("FORBIDDEN", "member's token")
}
