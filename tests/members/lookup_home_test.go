package members_test

import (
	"context"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func homeQuery(t *testing.T) string {
	t.Helper()
	text, err := os.ReadFile("../../bench/home.graphql")
	proctest.Must(t, err)
	return string(text)
}

func TestTheHomeQueryTakesTheStatementsOfThePlainTab(t *testing.T) {
	w := startWithStranger(t)
	w.addCreators(101, 120)
	const ofThePlainTab = 3 // the member, their chats and their inbox
	expect.Equal(t, "the statements with all news unread", w.statements(homeQuery(t)), ofThePlainTab)
	w.Mutate(w.Token(fan), `newsMarkSeen(newsId: "AUDIO_CONTENT:110")`)
	expect.Equal(t, "the statements with a marker", w.statements(homeQuery(t)), ofThePlainTab)
	expect.Equal(t, "the statements under aliases", w.statements(`{ a: viewer { unreadNewsCount n: unreadNewsCount }
		b: followingTab { recentNews { x: target { ... on Post { price creator { ring: isOnAir } } } y: target { ... on Audio { title coverImageUrl } } } }
		c: followingTab { recentChats { id } recentNews { creator { isOnAir } } } }`), ofThePlainTab)

	cost := apptest.Decode[struct{ Extensions struct{ Cost int } }](w.ask(fan, homeQuery(t))).Extensions.Cost
	if cost < 2000 || cost > 3000 {
		t.Errorf("the home query costs %d; want 2,000 to 3,000, well below what is expensive", cost)
	}
}

func TestTheBadgeCountsLateNewsFarBelowTheRowsThatTheTabReads(t *testing.T) {
	w := startWithStranger(t)
	post := func(first, last int, date string) {
		w.Exec(`insert into creator_community (id, member_id, content, created_at) select n, 1, 'text', $3 from generate_series($1::int, $2) n`, first, last, date)
		for id := first; id <= last; id++ {
			w.service(fmt.Sprintf(`postAnnounce(id: %d)`, id))
		}
	}
	wantUnread := func(count int) {
		t.Helper()
		w.ask(fan, `{ viewer { unreadNewsCount } }`).WantData(fmt.Sprintf(`{"viewer": {"unreadNewsCount": %d}}`, count))
	}
	post(1, 60, "2026-06-10Z")
	wantUnread(60)
	w.Mutate(w.Token(fan), `newsMarkSeen(newsId: "COMMUNITY_POST:60")`)
	wantUnread(0)
	post(61, 61, "2026-06-01Z")
	wantUnread(1)
	post(62, 95, "2026-06-12Z") // more than are cached of a creator's latest events
	wantUnread(35)
}

func TestATargetFromTheCacheIsWhatItsLookUpGives(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(`
		insert into creator_community (id, member_id, content, image_path, price, created_at) values
		    (1, 1, 'free', 'a b.png', 0, '2026-06-01Z'), (2, 1, 'bought', 'b.png', 5, '2026-06-02Z'), (3, 1, 'paid', 'c.png', 7, '2026-06-03Z');
		insert into post_purchase (member_id, post_id) values (10, 2);
		insert into content (id, member_id, title, cover_image, release_date, created_at) values
		    (1, 1, 'at once', null, null, '2026-06-04Z'), (2, 1, 'dated', 'd.png', '2026-06-05Z', '2026-06-05Z');
		insert into photo (id, member_id, title, cover_image, release_date, created_at) values (1, 1, 'album', 'e.png', '2026-06-07Z', '2026-06-06Z')`)
	w.service(`postAnnounce(id: 1)`, `postAnnounce(id: 2)`, `postAnnounce(id: 3)`, `audioAnnounce(id: 1)`, `audioAnnounce(id: 2)`, `photoAnnounce(id: 1)`,
		`contentRankingPublish(input: {periodKey: "week", visibleFrom: "2026-06-14T00:00:00Z", entries: [{audioId: 1, rank: 1}]})`)
	const fragments = `
		fragment short on NewsTarget {
			... on Post { id imagePath imageUrl price isLocked isAdult createdAt creator { ...C } }
			... on Audio { id title coverImagePath coverImageUrl releaseAt isAdult createdAt creator { ...C } }
			... on Photo { id title coverImageUrl releaseAt isAdult createdAt creator { ...C } } }
		fragment C on Creator { id nickname isFollowed isOnAir }`
	type item struct{ Target map[string]any }
	compare := func() {
		t.Helper()
		got := apptest.Data[struct {
			Tab                        struct{ RecentNews []item }
			P1, P2, P3, A1, A2, Photo1 map[string]any
		}](w.ask(fan, `{ tab: followingTab { recentNews { target { ...short } } } photo1: photo(id: 1) { ...short }
			p1: post(id: 1) { ...short } p2: post(id: 2) { ...short } p3: post(id: 3) { ...short } a1: audio(id: 1) { ...short } a2: audio(id: 2) { ...short } }`+fragments))
		expect.Equal(t, "the targets", got.Tab.RecentNews, []item{{got.A1}, {got.Photo1}, {got.A2}, {got.A1}, {got.P3}, {got.P2}, {got.P1}})
	}
	compare()
	w.Exec(`update creator_community set price = 9 - price; update content set title = 'new', release_date = created_at; update photo set cover_image = null`)
	compare()
}

func TestWhileLivesCannotBeReadTheOtherSectionsAreServedWithNobodyOnAir(t *testing.T) {
	w := startWithStranger(t)
	w.addCreators(101, 101)
	const query = `{ followingTab { followingCreators { id isOnAir } onAirLives { id } } }`
	hasty := w.Peer(apptest.Hasty)
	hasty.Statements.Before(func(ctx context.Context, sql string) {
		if strings.Contains(sql, "name: ActiveLives") {
			<-ctx.Done()
		}
	})
	answer := hasty.GraphQLInTime(1, w.Token(fan), query)
	answer.WantError("UNAVAILABLE", "")
	expect.Contains(t, answer.Body, `{"id":"101","isOnAir":false}`, `"onAirLives":null`)
	expect.Contains(t, w.ask(fan, query).Body, `{"id":"101","isOnAir":true}`)
}
