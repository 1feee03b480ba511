package members_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

// addCreators has the fan follow more creators, each with a paid post, audio and a live that is on air. All four share an id.
func (w world) addCreators(first, last int) {
	w.t.Helper()
	w.Exec(fmt.Sprintf(`
		create temporary table added on commit drop as select generate_series(%d, %d) as n;
		insert into member (id, nickname, role) select n, 'creator', 'CREATOR' from added;
		insert into creator_following (member_id, creator_id, created_at) select 10, n, '2026-01-01Z' from added;
		insert into creator_community (id, member_id, content, price, created_at) select n, n, 'text', 5, '2026-06-10Z' from added;
		insert into content (id, member_id, title, created_at) select n, n, 'title', '2026-06-10Z' from added;
		insert into live_room (id, member_id, channel_name, begin_date_time) select n, n, 'on', '2026-06-16Z' from added`, first, last))
	for id := first; id <= last; id++ {
		w.service(fmt.Sprintf(`postAnnounce(id: %d)`, id), fmt.Sprintf(`audioAnnounce(id: %d)`, id))
	}
}

// statements counts those of a query once the caches are full.
func (w world) statements(query string) int {
	w.t.Helper()
	w.AwaitInboxes(fan)
	w.ask(fan, query)
	return len(w.Statements.During(func() { apptest.Data[any](w.ask(fan, query)) }))
}

func TestTheNumberOfStatementsDoesNotGrowWithAList(t *testing.T) {
	w := startWithStranger(t)
	const lists = `isOnAir posts(first: 2) { nodes { text } } audios(first: 2) { nodes { id } } liveRooms(first: 2) { nodes { id } }`
	const ofLists = 2 + 1 + 1 // the posts' page and texts; the audio; the lives
	const ofNews = 1          // the inbox
	// Each takes one statement for the member, too.
	queries := map[string]int{
		`{ followingTab { followingCreators { isOnAir } } }`:                                          0,
		`{ followingTab { followingCreators { ` + lists + ` } } }`:                                    ofLists,
		`{ followingTab { onAirLives { creator { ` + lists + ` } } } }`:                               ofLists,
		`{ viewer { following { edges { node { ` + lists + ` } } } } }`:                               ofLists,
		`{ viewer { schedule { nodes { creator { ` + lists + ` } } } } }`:                             2 + ofLists,
		`{ viewer { news { edges { node { creator { ` + lists + ` } } } } } }`:                        ofNews + ofLists,
		`{ followingTab { recentNews { target { ... on Post { text } ... on Audio { detail } } } } }`: ofNews + 2,
		// The creators of posts are one level, and those of audio another.
		`{ followingTab { recentNews { target { ... on Post { creator { ` + lists + ` } }
		   ... on Audio { creator { audios(first: 2) { nodes { id } } } } } } } }`: ofNews + ofLists + 1,
		`{ followingTab { followingCreators { liveRooms(first: 1) { nodes { creator { audios(first: 1) { nodes { creator { id } } } } } } } } }`: 2,
	}
	for _, ids := range [][2]int{{101, 102}, {103, 130}} {
		w.addCreators(ids[0], ids[1])
		for query, want := range queries {
			expect.Equal(t, fmt.Sprintf("the statements with %d creators of %s", ids[1]-100, query), w.statements(query), 1+want)
		}
	}
}

func TestAliasesOfALookUpShareItsStatements(t *testing.T) {
	w := startWithStranger(t)
	w.addCreators(101, 120)
	var fields strings.Builder
	for id := 101; id <= 120; id++ {
		fmt.Fprintf(&fields, `c%[1]d: creator(id: %[1]d) { id } p%[1]d: post(id: "%[1]d") { text } a%[1]d: audio(id: %[1]d) { id } l%[1]d: liveRoom(id: %[1]d) { id } `, id)
	}
	expect.Equal(t, "the member, posts, audio and lives", w.statements("{"+fields.String()+"}"), 4)
}

func TestAliasesWithOtherArgumentsGetTheirOwnPages(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(`insert into creator_community (id, member_id, content, created_at) select n, 1, 'text ' || n, '2026-06-10Z' from generate_series(1, 3) n`)
	cursor := *apptest.Data[struct{ Creator struct{ Posts idPage } }](w.ask(fan, `{ creator(id: 1) { posts(first: 1) `+pageFields+` } }`)).Creator.Posts.PageInfo.EndCursor
	w.ask(fan, `{ followingTab { followingCreators { a: posts(first: 1) { nodes { id } } b: posts(first: 1) { nodes { text } }
		c: posts(first: 2) { nodes { id } } d: posts(first: 1, after: "`+cursor+`") { nodes { id } } } } }`).
		WantData(`{"followingTab": {"followingCreators": [{"a": {"nodes": [{"id": "3"}]}, "b": {"nodes": [{"text": "text 3"}]},
			"c": {"nodes": [{"id": "3"}, {"id": "2"}]}, "d": {"nodes": [{"id": "2"}]}}]}}`)
}
