package members_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

// withPublicData has one row in each table, all with the id 1. Each value names its table. The post is locked, and the audio is released tonight.
const withPublicData = `
	update member set public_data = '"member"' where id = 1;
	insert into creator_community (id, member_id, content, price, created_at, public_data) values (1, 1, 'Hello', 5, '2026-06-10Z', '"post"');
	insert into content (id, member_id, title, created_at, release_date, public_data) values
	    (1, 1, 'Song', '2026-06-11Z', null, '"audio"'), (2, 1, 'Next', '2026-06-11Z', '2026-06-15 12:00Z', '"release"');
	insert into photo (id, member_id, title, created_at, public_data) values (1, 1, 'Views', '2026-06-12Z', '"photo"');
	insert into live_room (id, member_id, channel_name, begin_date_time, public_data) values (1, 1, 'on', '2026-06-15Z', '"live"');`

func readsOfPublicData(statements []string) int {
	return strings.Count(strings.Join(statements, "\n"), "name: PublicData ")
}

func TestEveryTypeGivesThePublicDataOfItsOwnRow(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(withPublicData)
	w.service(`postAnnounce(id: 1)`, `audioAnnounce(id: 1)`, `photoAnnounce(id: 1)`,
		`creatorRankingPublish(input: {periodKey: "w", visibleFrom: "2026-06-13T00:00:00Z", entries: [{creatorId: 1, rank: 1}]})`,
		`contentRankingPublish(input: {periodKey: "w", visibleFrom: "2026-06-14T00:00:00Z", entries: [{audioId: 1, rank: 1}]})`)
	const query = `{
		creator(id: 1) { d: publicData } none: creator(id: 2) { d: publicData }
		post(id: 1) { isLocked d: publicData } audio(id: 1) { d: publicData } photo(id: 1) { d: publicData } liveRoom(id: 1) { d: publicData }
		followingTab {
			followingCreators { d: publicData } onAirLives { d: publicData } monthlySchedules { d: publicData }
			recentNews { d: publicData target {
				... on Creator { d: publicData } ... on Post { d: publicData } ... on Audio { d: publicData } ... on Photo { d: publicData } } }
		}
	}`
	const want = `{
		"creator": {"d": "member"}, "none": {"d": null},
		"post": {"isLocked": true, "d": "post"}, "audio": {"d": "audio"}, "photo": {"d": "photo"}, "liveRoom": {"d": "live"},
		"followingTab": {
			"followingCreators": [{"d": "member"}], "onAirLives": [{"d": "live"}], "monthlySchedules": [{"d": "live"}, {"d": "release"}],
			"recentNews": [{"d": "audio", "target": {"d": "audio"}}, {"d": "member", "target": {"d": "member"}}, {"d": "photo", "target": {"d": "photo"}},
			               {"d": "audio", "target": {"d": "audio"}}, {"d": "post", "target": {"d": "post"}}]
		}
	}`
	w.ask(fan, query).WantData(want)

	// No mutation wipes a value.
	for _, field := range []string{`postUpdate(id: 1, input: {text: "New"})`, `audioUpdate(id: 1, input: {title: "New"})`, `liveUpdate(id: 1, input: {title: "New"})`} {
		w.Mutate(w.Token(host), "%s", field)
	}
	w.service(`memberUpsert(id: 1, input: {nickname: "New"})`, `postDelete(id: 1)`, `postRestore(id: 1)`, `photoDelete(id: 1)`, `photoRestore(id: 1)`)
	w.ask(fan, query).WantData(want)
	expect.Equal(t, "the reads of a second answer", readsOfPublicData(w.Statements.During(func() { w.ask(fan, query) })), 0)

	for _, table := range []string{"member", "live_room", "content", "photo", "creator_community"} {
		w.Exec(`update ` + table + ` set public_data = to_jsonb('new ' || (public_data #>> '{}'))`)
	}
	w.ask(fan, query).WantData(strings.ReplaceAll(want, `"d": "`, `"d": "new `))
}

func TestPublicDataIsPassedOnAsItIsUpTo4KiB(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(withPublicData)
	text := func(bytes int) string { return `"` + strings.Repeat("a", bytes-2) + `"` }
	oversized := 0.0
	for _, c := range []struct{ stored, served string }{
		{`{"id": 9007199254740993123, "ratio": 0.10000000000000000000010}`, ""},
		{`[1, "</b>\n\"봄\"", {"a": null}]`, ""},
		{`false`, ""},
		{`null`, ""},
		{text(4096), ""},
		{`[0` + strings.Repeat(", 1", 1364) + `]`, ""}, // its stored form is four times as long
		{text(4097), "null"},
		{text(5 << 20), "null"},
		{`1e5000`, "null"},
	} {
		w.Exec(`update creator_community set public_data = $1::text::jsonb`, c.stored)
		if c.served == "" {
			c.served = c.stored
		} else {
			oversized++
		}
		if got, want := w.ask(fan, `{ post(id: 1) { publicData } }`).Body, `{"data":{"post":{"publicData":`+c.served+`}}`; !strings.HasPrefix(got, want) {
			t.Errorf("got %.200s, want %.200s", got, want)
		}
		w.WantMetric(`homefeed_public_data_oversized_total{table="creator_community"}`, oversized)
	}
	if held := w.Metric(`homefeed_cache_bytes{cache="public_data"}`); held > 1000 {
		t.Errorf("the cache holds %v bytes for a value that it does not serve", held)
	}

	w.Exec(`update creator_community set public_data = '9007199254740993123.10'`)
	if body := w.inParts(fan, `{ post(id: 1) { id ... @defer { publicData } } }`); !strings.Contains(body, `"publicData":9007199254740993123.10`) {
		t.Errorf("a deferred number lost digits: %s", body)
	}
}

func TestPublicDataIsNeverStale(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(withPublicData)
	const insert = `insert into creator_community (id, member_id, content, created_at, public_data) `
	for _, c := range []struct{ sql, want string }{
		{`select`, `"post"`},
		{`update creator_community set public_data = null`, `null`},
		{`delete from creator_community; ` + insert + `values (1, 1, '', '2026-06-10Z', '1.0')`, `1.0`},
		{`update creator_community set public_data = '1.00'`, `1.00`},
		{`delete from creator_community; ` + insert + `values (1, 1, '', '2026-06-10Z', null)`, `null`},
		{insert + `values (2, 1, '', '2026-06-10Z', '2')`, `null`},
		{`delete from creator_community where id = 1; update creator_community set id = 1`, `2`},
		{`truncate creator_community; ` + insert + `values (1, 1, '', '2026-06-10Z', null)`, `null`},
		// There are too many to list, and the post's own change comes last.
		{insert + `select n, 2, '', now(), '0' from generate_series(2, 2500) n; update creator_community set public_data = '3' where id = 1`, `3`},
	} {
		w.Exec(c.sql)
		if got := w.ask(fan, `{ post(id: 1) { publicData } }`).Body; !strings.Contains(got, `"publicData":`+c.want+`}`) {
			t.Errorf("after %s: got %s, want %s", c.sql, got, c.want)
		}
	}

	// A service reads no member, so nothing tells the cache of this change.
	w.Exec(`update creator_community set public_data = '4' where id = 1`)
	w.GraphQL(w.ServiceToken(), `mutation { postDelete(id: 1) { post { publicData } } }`, nil).WantData(`{"postDelete": {"post": {"publicData": 4}}}`)
}

func TestAChangeOfPublicDataCostsATabOneReadIfItSelectsItAndElseNothing(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(`insert into creator_community (id, member_id, content, created_at) select n, case when n <= 30 then 1 else 2 end, '', '2026-06-10Z' from generate_series(1, 2500) n`)
	for id := range 30 {
		w.service(fmt.Sprintf(`postAnnounce(id: %d)`, id+1))
	}
	const tab = `{ followingTab { followingCreators { id %[1]s } onAirLives { id %[1]s } monthlySchedules { id %[1]s } recentNews { id %[1]s }
		newsGroups { nodes { items { id %[1]s } } } } }`
	statements := func(field string) []string {
		return slices.Sorted(slices.Values(w.Statements.During(func() { apptest.Data[any](w.ask(fan, fmt.Sprintf(tab, field))) })))
	}
	statements("")
	w.AwaitInboxes(fan)
	statements("publicData")
	idle := statements("")
	expect.Equal(t, "the statements of a tab that selects it", len(statements("publicData")), len(idle))

	for _, change := range []string{
		`update creator_community set public_data = '1' where id <= 30`,
		`update member set public_data = '1'`,
		`update creator_community set public_data = '2'`,
	} {
		w.Exec(change)
		if got := statements(""); !slices.Equal(got, idle) {
			t.Errorf("after %s, a tab that does not select it ran %q", change, got)
		}
		// The three lists that have values load side by side, so each may miss them.
		if got := statements("publicData"); len(got) != len(idle)+readsOfPublicData(got) || readsOfPublicData(got) > 3 {
			t.Errorf("after %s, a tab that selects it ran %q", change, got)
		}
	}
}

func TestPublicDataIsChargedForTheSizeThatItMayHave(t *testing.T) {
	w := startWithStranger(t)
	cost := func(field string) int {
		answer := w.ask(fan, `{ creator(id: 1) { posts(first: 100) { nodes { `+field+` } } } }`)
		return apptest.Decode[struct{ Extensions struct{ Cost int } }](answer).Extensions.Cost
	}
	expect.Equal(t, "the cost of one read and 100 values of 4 KiB, beyond that of ids", cost("publicData")-cost("id"), 100+100*4)
}
