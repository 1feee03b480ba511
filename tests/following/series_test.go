package following_test

import (
	"net/http"
	"slices"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

// searchesDuring counts the statements that look for news outside an inbox.
func (w *world) searchesDuring(read func()) int {
	return len(slices.DeleteFunc(w.Statements.During(read), func(sql string) bool {
		return !isNamed(sql, "RowsByRule") && !isNamed(sql, "Series") && !isNamed(sql, "SiftedSeries")
	}))
}

// With a long statement for each tab, a few such followers at once would wait for each other until their news failed.
func TestFollowersShareTheSearchPastACreatorsHiddenItems(t *testing.T) {
	w := start(t)
	w.fill()
	w.addAudience(bom, 1)
	w.Exec(`
		insert into creator_following (member_id, creator_id, created_at) values (1001, 2, '2026-01-01Z');
		insert into creator_community (id, member_id, content, is_adult, is_active) select n, 2, 'Hidden', n % 2 = 0, n % 2 = 0 from generate_series(100001, 103000) n;
		insert into bff.news_item (source_key, type, creator_id, target_id, publication, published_at, announced_at, visible_from)
		select 'COMMUNITY_POST:' || id, 'COMMUNITY_POST', 2, id, id, at, at, at
		from creator_community, lateral (values ('2026-06-15 12:00+09'::timestamptz)) t (at) where member_id = 2`)
	const home = `{ viewer { unreadNewsCount } followingTab { recentNews { body } } }`
	w.GraphQL(w.Token(fan), home, nil).WantData(`{"viewer": {"unreadNewsCount": 1}, "followingTab": {"recentNews": [{"body": "Hello"}]}}`)
	for name, read := range map[string]func(){
		"the tab": func() {
			w.GraphQL(w.Token(5001), `{ followingTab { recentNews { body } } }`, nil).WantData(`{"followingTab": {"recentNews": []}}`)
		},
		"the badge": func() {
			w.GraphQL(w.Token(5001), `{ viewer { unreadNewsCount } }`, nil).WantData(`{"viewer": {"unreadNewsCount": 0}}`)
		},
		"the legacy route": func() { expect.Equal(t, "the status", w.Get(legacyRoute, w.Token(5001)).Status, http.StatusOK) },
	} {
		expect.Equal(t, "the searches for "+name, w.searchesDuring(read), 0)
	}
}

func TestTheStatementsForANewMembersNewsDoNotGrowWithTheirFollows(t *testing.T) {
	w := start(t)
	// Each creator has ten items from before the follow, on a day of their own. Of the newer ones, all that an inbox holds are hidden.
	w.Exec(`
		insert into member (id, nickname, role) select n, 'Creator', 'CREATOR' from generate_series(101, 130) n;
		insert into creator_following (member_id, creator_id, created_at) select 1001, n, '2026-06-14Z' from generate_series(101, 130) n`)
	w.seed(`select n, 101 + n / 10, '2026-05-01Z'::timestamptz + n / 10 * interval '1 day' + n * interval '1 second' from generate_series(1, 299) n
		union all select n, 101, '2026-06-15 11:00+09'::timestamptz from generate_series(300, 500) n`)
	w.Exec(`update content set is_adult = true where id > 300`)
	w.awaitChanges()
	for selection, want := range map[string]string{
		`newsGroups { nodes { count } }`: `{"newsGroups": {"nodes": [{"count": 1}]}}`,
		`news { nodes { targetId } }`:    `{"news": {"nodes": [{"targetId": "300"}]}}`,
		`recentNews { targetId }`:        `{"recentNews": [{"targetId": "300"}]}`,
	} {
		cold := w.peer()
		searches := cold.searchesDuring(func() {
			cold.GraphQL(w.Token(fan), `{ followingTab { `+selection+` } }`, nil).WantData(`{"followingTab": ` + want + `}`)
		})
		if searches > 3 {
			t.Errorf("%s took %d searches; want at most 3", selection, searches)
		}
	}
}

func TestAPageBelowTheInboxLoadsItsCreatorsTogether(t *testing.T) {
	w := start(t)
	// The creators publish twelve items each, one creator after another.
	w.Exec(`
		insert into member (id, nickname, role) select n, 'Creator', 'CREATOR' from generate_series(101, 130) n;
		insert into creator_following (member_id, creator_id, created_at) select 1001, n, '2026-01-01Z' from generate_series(101, 130) n`)
	w.seed(`select n, 101 + n / 12, '2026-06-14Z'::timestamptz + n * interval '1 second' from generate_series(1, 359) n`)
	w.awaitChanges()
	const query = `query ($first: Int!, $after: String) { followingTab { news(first: $first, after: $after) { nodes { targetId } pageInfo { endCursor } } } }`
	type answer struct {
		FollowingTab struct {
			News struct{ PageInfo struct{ EndCursor string } }
		}
	}
	vars := apptest.Vars{"first": 100}
	for range 3 {
		vars["after"] = apptest.Data[answer](w.GraphQL(w.Token(fan), query, vars)).FollowingTab.News.PageInfo.EndCursor
	}
	cold := w.peer()
	searches := cold.searchesDuring(func() {
		cold.GraphQL(w.Token(fan), `query ($after: String) { followingTab { news(first: 1, after: $after) { nodes { targetId } } } }`, apptest.Vars{"after": vars["after"]}).
			WantData(`{"followingTab": {"news": {"nodes": [{"targetId": "59"}]}}}`)
	})
	expect.Equal(t, "the searches", searches, 2)
}

func TestTheSearchPastHiddenItemsEndsAtTheRetention(t *testing.T) {
	w := startOnNewDatabase(t)
	w.seed(`select n, 1, '2026-06-15 11:00+09'::timestamptz - n * interval '1 second' from generate_series(1, 200) n
		union all select n, 1, '2026-02-01Z' from generate_series(201, 3000) n`)
	w.Exec(`update content set is_adult = true; analyze`)
	w.awaitChanges()
	cold := w.peer()
	searches := make(chan []any, 10)
	cold.Statements.BeforeArguments(func(sql string, arguments []any) {
		if isNamed(sql, "SiftedSeries") {
			searches <- append([]any{sql}, arguments...)
		}
	})
	cold.wantNews(fan)
	expect.Equal(t, "the searches", len(searches), 1)
	search := <-searches
	if buffers := w.buffersOf(search[0].(string), search[1:]...); buffers == 0 || buffers > 2000 {
		t.Errorf("the search reads %d buffers, want 1 to 2000", buffers)
	}
}
