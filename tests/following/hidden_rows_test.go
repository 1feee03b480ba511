package following_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

func TestFiftyThousandHiddenRowsTakeAFewStatementsAndAreNotFetched(t *testing.T) {
	w := start(t)
	w.fill()
	w.Exec(`
		insert into creator_following (member_id, creator_id, created_at) values (1001, 2, '2026-01-01Z');
		insert into creator_community (id, member_id, content) select n, 2, 'Hidden' from generate_series(100001, 150000) n;
		insert into bff.news_item (source_key, type, creator_id, target_id, publication, published_at, announced_at, visible_from)
		select 'COMMUNITY_POST:' || id, 'COMMUNITY_POST', 2, id, id, at, at, at
		from creator_community, lateral (values ('2026-06-15 12:00+09'::timestamptz)) t (at) where member_id = 2;
		analyze`)
	const hello = `[{"body": "Hello"}]`
	for _, c := range []struct{ reason, hide, restore string }{
		{"a block", `insert into block_member values (2, 1001)`, `delete from block_member`},
		{"a mute", `insert into bff.mute (member_id, creator_id, muted_at) values (1001, 2, '2026-01-01Z')`, `delete from bff.mute`},
		{"an inactive creator", `update member set is_active = false where id = 2`, `update member set is_active = true`},
		{"the adult rule", `update creator_community set is_adult = true where member_id = 2`, `select`},
		{"deleted sources", `delete from creator_community where member_id = 2`, `select`},
		{"expiry, of late rows", `update bff.news_item set type = 'CREATOR_RANKING', target_id = 2, is_ranking = true, rank = 1, visible_from = '2026-06-01Z' where creator_id = 2;
			insert into bff.news_marker (member_id, visible_from, publication, rank_key, creator_key, event_no)
			values (1001, '2026-06-15 12:00+09', 999999, 0, 0, -1)`, `update bff.news_item set visible_from = '2026-06-14Z' where creator_id = 2`},
		{"an ended follow", `update creator_following set is_active = false where creator_id = 2`, `update creator_following set is_active = true`},
		{"a follow that was renewed", `select`, `select`},
	} {
		w.Exec(c.hide)
		w.LoseInboxes(fan) // an inbox cannot tell that SQL has rewritten the items
		cold := w.peer()
		for _, read := range []struct{ query, want string }{
			{`{ followingTab { recentNews { body } } }`, `{"followingTab": {"recentNews": ` + hello + `}}`},
			{`{ viewer { news { nodes { body } } } }`, `{"viewer": {"news": {"nodes": ` + hello + `}}}`},
			{`{ viewer { news(types: [AUDIO_CONTENT]) { nodes { body } } } }`, `{"viewer": {"news": {"nodes": []}}}`},
			{`{ viewer { unreadNewsCount } }`, `{"viewer": {"unreadNewsCount": 1}}`},
		} {
			before := cold.Metric("homefeed_news_read_total")
			statements := cold.Statements.During(func() { cold.GraphQL(w.Token(fan), read.query, nil).WantData(read.want) })
			statements = slices.DeleteFunc(statements, func(sql string) bool { return isNamed(sql, "NewestRows") }) // only until the inbox is saved
			if rows := cold.Metric("homefeed_news_read_total") - before; len(statements) > 12 || rows > 210 {
				t.Errorf("hidden by %s, %s ran %d statements and fetched %v rows; want at most 12 and 210", c.reason, read.query, len(statements), rows)
			}
		}
		cold.Stop()
		w.Exec(c.restore)
	}
}

// Item n is of creator 1 + n % 2, and its type goes by n % 3. Seven items share a publication, and 21 a time.
// Only every 97th has a source that shows, and Bom is muted.
const sparseInbox = `
	create temp table item as
	select n, 1 + n % 2 as creator, (array['COMMUNITY_POST', 'AUDIO_CONTENT', 'CREATOR_RANKING'])[1 + n % 3] as type,
	       case n % 97 when 0 then 'shown' else (array['adult', 'inactive', 'of another creator', 'gone'])[1 + n / 6 % 4] end as source,
	       '2026-06-14Z'::timestamptz + n / 21 * interval '1 second' as at
	from generate_series(1, 20000) n;
	insert into creator_following (member_id, creator_id, created_at) values (1001, 2, '2026-01-01Z');
	insert into bff.mute (member_id, creator_id, muted_at) values (1001, 2, '2026-01-01Z');
	insert into creator_community (id, member_id, content, is_adult, is_active, created_at)
	select n, case source when 'of another creator' then 3 else creator end, '', source = 'adult', source <> 'inactive', at
	from item where type = 'COMMUNITY_POST' and source <> 'gone';
	insert into content (id, member_id, title, is_adult, is_active, created_at)
	select n, case source when 'of another creator' then 3 else creator end, '', source = 'adult', source <> 'inactive', at
	from item where type = 'AUDIO_CONTENT' and source <> 'gone';
	insert into bff.news_item (source_key, type, creator_id, target_id, publication, published_at, announced_at, visible_from, is_ranking, rank)
	select type || ':' || n, type, creator, case type when 'CREATOR_RANKING' then creator else n end, n / 7, at, at, at,
	       type = 'CREATOR_RANKING', case when type = 'CREATOR_RANKING' and source = 'shown' then 1 end from item;
	drop table item;
	analyze`

func (w *world) pageTargets(types string, size int) (targets []int64) {
	w.t.Helper()
	for vars := (apptest.Vars{}); ; {
		page := apptest.Data[struct {
			Viewer struct {
				News struct {
					Nodes    []news
					PageInfo struct {
						HasNextPage bool
						EndCursor   string
					}
				}
			}
		}](w.GraphQL(w.Token(fan), fmt.Sprintf(`query ($after: String) { viewer { news(types: %s, first: %d, after: $after) {
			nodes { targetId } pageInfo { hasNextPage endCursor } } } }`, types, size), vars)).Viewer.News
		targets = append(targets, tab{RecentNews: page.Nodes}.newsTargets()...)
		if vars["after"] = page.PageInfo.EndCursor; !page.PageInfo.HasNextPage {
			return targets
		}
	}
}

func TestFilteringInTheDatabaseLosesNothingThatShows(t *testing.T) {
	w := start(t)
	w.Exec(sparseInbox)
	var all, audio []int64
	for n := int64(103 * 194); n > 0; n -= 194 {
		all = append(all, []int64{n, n, ara}[n%3])
		if n%3 == 1 {
			audio = append(audio, n)
		}
	}
	for _, size := range []int{1, 7, 100} {
		expect.Equal(t, fmt.Sprint("pages of ", size), w.pageTargets("null", size), all)
		expect.Equal(t, fmt.Sprint("pages of audio of ", size), w.pageTargets("[AUDIO_CONTENT]", size), audio)
	}

	w.wantBadge(100)
	w.do(fan, `newsMarkSeen(newsId: "COMMUNITY_POST:17460")`) // the 90th from the bottom
	w.wantBadge(13)
	w.Exec(`update bff.news_item set event_no = nextval('bff.event_no') where publication < 60`) // two of them show
	w.wantBadge(15)

	w.Exec(`update member set is_auth = true, is_adult_content_visible = true where id = 1001`)
	expect.Equal(t, "the audio that an adult sees", int64(len(w.pageTargets("[AUDIO_CONTENT]", 100))),
		w.Count(`select count(*) from content where member_id = 1 and is_active`))
}

func TestAMemberWithThousandsOfRelationsIsReadAloneAndWhole(t *testing.T) {
	w := start(t)
	// Creator 9000 comes last in every list.
	w.Exec(`insert into member (id, nickname, role) values (9000, 'Last', 'CREATOR');
		insert into creator_following (member_id, creator_id) values (1002, 9000)`)
	const shown = `[{"id": "9000", "isMuted": false}]`
	for _, c := range []struct {
		sql, want  string
		statements int
	}{
		{`insert into creator_following (member_id, creator_id) select 1002, n from generate_series(2001, 2999) n`, shown, 1},
		{`insert into creator_following (member_id, creator_id) select 1002, n from generate_series(3000, 4000) n`, shown, 2},
		{`delete from creator_following where creator_id between 2001 and 4000;
		  insert into bff.mute (member_id, creator_id, muted_at) select 1002, n, now() from generate_series(7000, 9000) n`, `[{"id": "9000", "isMuted": true}]`, 2},
		{`delete from bff.mute; insert into block_member select n, 1002 from generate_series(7000, 9000) n`, `[]`, 2},
	} {
		w.Exec(c.sql)
		statements := 0
		for _, sql := range w.Statements.During(func() {
			w.GraphQL(w.Token(guest), `{ followingTab { followingCreators { id isMuted } } }`, nil).WantData(`{"followingTab": {"followingCreators": ` + c.want + `}}`)
		}) {
			if touches(sql, "creator_following") {
				statements++
			}
		}
		expect.Equal(t, "the member's statements after "+c.sql, statements, c.statements)
	}
}
