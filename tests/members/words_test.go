package members_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

func wordsUpdate(words ...string) string {
	list, _ := json.Marshal(append([]string{}, words...)) // strings cannot fail
	return `mutedWordsUpdate(words: ` + string(list) + `)`
}

func (w world) muteWords(words ...string) {
	w.t.Helper()
	w.Mutate(w.Token(fan), "%s", wordsUpdate(words...))
}

// write has the host publish a post for each text, with ids from 1.
func (w world) write(texts ...string) {
	w.t.Helper()
	w.post(host, 1, len(texts))
	w.Exec(`update creator_community set content = ($1::text[])[id]`, texts)
}

func TestMutedWordsHideNewsByItsCurrentText(t *testing.T) {
	w := start(t)
	w.write("a party", "Modern ＡＲＴ!", "스포일러는 없어요", "abc", "a.c")
	w.muteWords("art", "스포", "a.c", "%", `'); --\`)
	w.wantPosts("4", "1")
	w.wantVerdict("COMMUNITY_POST:2", "MUTED_WORD")
	w.wantUnread(friend, 5)
	w.GraphQL(w.Token(fan), `{ post(id: 5) { text } }`, nil).WantData(`{"post": {"text": "a.c"}}`)
	w.Exec(`update creator_community set content = case id when 1 then 'art' else 'craft' end where id <= 2`)
	w.wantPosts("4", "2")
	w.muteWords("abc")
	w.wantPosts("5", "3", "2", "1")
	w.muteWords()
	w.wantPosts("5", "4", "3", "2", "1")
}

func TestMutedWordsHideLivesAndScheduleItemsButMatchNoNicknameOrLabel(t *testing.T) {
	w := start(t)
	w.Exec(`
		insert into live_room (id, member_id, title, channel_name, begin_date_time) values (1, 1, 'Finale talk', 'on', '2026-06-15Z'), (2, 1, '', 'on', '2026-06-15Z'),
			(3, 1, 'finale', null, '2026-06-16Z');
		insert into content (id, member_id, title, detail, release_date, created_at) values (1, 1, 'The finale', '', '2026-06-16Z', '2026-06-01Z'),
			(2, 1, 'Song', 'finale', '2026-06-17Z', '2026-06-01Z'), (3, 1, 'Finale', '', null, '2026-06-01Z'), (4, 1, 'Song', 'finale', null, '2026-06-01Z')`)
	for id := 2; id <= 4; id++ {
		w.Mutate(w.ServiceToken(), `audioAnnounce(id: %d)`, id)
	}
	w.write("hello")
	w.rank(`{creatorId: 1, rank: 1}`)
	w.Mutate(w.ServiceToken(), `contentRankingPublish(input: {periodKey: "w", visibleFrom: "2026-06-15T00:00:00Z", entries: [{audioId: 3, rank: 1}]})`)
	w.muteWords("finale", "host", "라이브", "1위")
	w.GraphQL(w.Token(fan), `{ followingTab { onAirLives { id } monthlySchedules { id } upcomingSchedules { id } recentNews { id } }
		viewer { schedule { nodes { id } } } liveRoom(id: 1) { title } }`, nil).WantData(`{
		"followingTab": {"onAirLives": [{"id": "2"}], "monthlySchedules": [{"id": "LIVE:2"}, {"id": "AUDIO:2"}], "upcomingSchedules": [{"id": "AUDIO:2"}],
			"recentNews": [{"id": "COMMUNITY_POST:1"}, {"id": "CREATOR_RANKING:1:w"}]},
		"viewer": {"schedule": {"nodes": [{"id": "AUDIO:2"}]}}, "liveRoom": {"title": "Finale talk"}}`)
	expect.Equal(t, "events in the calendar", len(w.events(w.calendarPath(fan))), 2)
	w.wantVerdict("AUDIO_CONTENT:2", "NOT_YET_VISIBLE") // its detail cannot be read yet
}

func TestAPaidPostsTextIsMatchedOnlyWhileTheMemberMayReadIt(t *testing.T) {
	w := start(t)
	w.write("free", "the butler did it", "paid")
	w.Exec(`update creator_community set price = 5 where id > 1; insert into post_purchase (member_id, post_id) values (10, 3)`)
	w.muteWords("butler")
	w.wantPosts("3", "2", "1")
	w.wantVerdict("COMMUNITY_POST:2", "SHOWN")
	const bodies = `{ followingTab { recentNews { body isLocked } } }`
	w.GraphQL(w.Token(fan), bodies, nil).WantData(`{"followingTab": {"recentNews": [
		{"body": "paid", "isLocked": false}, {"body": "", "isLocked": true}, {"body": "free", "isLocked": false}]}}`)

	w.Mutate(w.ServiceToken(), `postAccessUpdate(postId: 2, memberId: 10, isGranted: true)`)
	w.wantPosts("3", "1")
	w.wantVerdict("COMMUNITY_POST:2", "MUTED_WORD")

	release := w.Hold(`lock table post_purchase`)
	w.GraphQL(w.Token(fan), bodies, nil).WantData(`{"followingTab": {"recentNews": [
		{"body": "", "isLocked": true}, {"body": "", "isLocked": true}, {"body": "free", "isLocked": false}]}}`)
	release()
	w.Mutate(w.ServiceToken(), `postAccessUpdate(postId: 2, memberId: 10, isGranted: false)`)
	w.wantPosts("3", "2", "1")
}

func TestAWordCountsIfItBeginsInTheBodyThatIsShown(t *testing.T) {
	w := start(t)
	upTo := func(left int) string { return strings.Repeat(".", 1000-left) }
	w.write(upTo(3)+"article", upTo(1)+"art", upTo(0)+"art", upTo(1)+"스포일러", upTo(3)+"art is long")
	w.muteWords("art", "스포")
	w.wantPosts("3", "1")
}

func TestTheListOfWordsIsKeptAsWrittenWithinItsLimits(t *testing.T) {
	w := start(t)
	many := func(count int, stem string) (words []string) {
		for i := range count {
			words = append(words, fmt.Sprintf("%s%02d", stem, i))
		}
		return words
	}
	w.muteWords(many(100, strings.Repeat("😀", 98))...)
	const kept = `{"viewer": {"mutedWords": ["Zebra", "New York", "{\"a\",NULL}"]}}`
	w.GraphQL(w.Token(fan), `mutation { result: `+wordsUpdate(" Zebra\n", "New York", "ZEBRA", `{"a",NULL}`)+` { viewer { mutedWords } } }`, nil).WantData(`{"result": ` + kept + `}`)
	w.wantRefusal("LIMIT_REACHED", "at most 100 words", "%s", wordsUpdate(many(101, "w")...))
	w.wantRefusal("LIMIT_REACHED", "65536 bytes", "%s", wordsUpdate(many(30, strings.Repeat("👨‍👩‍👧‍👦", 98))...))
	w.wantRefusal("INVALID", "word 2 is over the limit of 100 characters", "%s", wordsUpdate("a", strings.Repeat("가", 101)))
	w.wantRefusal("INVALID", "NUL", "%s", wordsUpdate("a\x00b"))
	w.wantRefusal("INVALID", "word 1 must not be blank", "%s", wordsUpdate(" \u200b\u3164"))
	w.GraphQL(w.Token(fan), `{ viewer { mutedWords } }`, nil).WantData(kept)
}
