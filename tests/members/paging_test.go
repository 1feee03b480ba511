package members_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

type node struct{ ID string }

func idsOf(nodes []node) []string { return core.Map(nodes, func(n node) string { return n.ID }) }

type page struct {
	Nodes []node
	Edges []struct {
		Node   node
		Cursor string
	}
	PageInfo struct {
		HasNextPage, HasPreviousPage bool
		StartCursor, EndCursor       string
	}
}

func (w world) askPage(field, filter string, first int, after string) apptest.Answer {
	return w.GraphQL(w.Token(fan), `query ($first: Int!, $after: String) { viewer { list: `+field+`(first: $first, after: $after `+filter+`) {
		nodes { id } edges { node { id } cursor } pageInfo { hasNextPage hasPreviousPage startCursor endCursor } } } }`,
		apptest.Vars{"first": first, "after": after})
}

func (w world) page(field, filter string, first int, after string) page {
	w.t.Helper()
	return apptest.Data[struct{ Viewer struct{ List page } }](w.askPage(field, filter, first, after)).Viewer.List
}

// walk pages from a cursor to the end, and checks that every page is well formed, and full unless it is the last.
func (w world) walk(field, filter string, size int, after string) (ids []string) {
	w.t.Helper()
	for len(ids) < 1000 {
		p := w.page(field, filter, size, after)
		info, n := p.PageInfo, len(p.Nodes)
		if n == 0 || n > size || info.HasNextPage && n < size || len(p.Edges) != n || info.HasPreviousPage != (after != "") ||
			info.StartCursor != p.Edges[0].Cursor || info.EndCursor != p.Edges[n-1].Cursor || p.Edges[n-1].Node != p.Nodes[n-1] {
			w.t.Fatalf("a page of %d after %v: %+v", size, ids, p)
		}
		if ids, after = append(ids, idsOf(p.Nodes)...), info.EndCursor; !info.HasNextPage {
			return ids
		}
	}
	w.t.Fatalf("the list does not end: %v", ids[:50])
	return nil
}

func TestEveryConnectionOfTheViewerIsTested(t *testing.T) {
	type field struct {
		Name string
		Args []struct{ Name string }
	}
	var connections []string
	answer := start(t).GraphQL("", `{ viewer: __type(name: "Viewer") { fields { name args { name } } } }`, nil)
	for _, f := range apptest.Data[struct{ Viewer struct{ Fields []field } }](answer).Viewer.Fields {
		if slices.Contains(f.Args, struct{ Name string }{"after"}) {
			connections = append(connections, f.Name)
		}
	}
	expect.Equal(t, "connections", slices.Sorted(slices.Values(connections)), slices.Sorted(maps.Keys(lists)))
}

func TestPaging(t *testing.T) {
	t.Parallel()
	for field, l := range lists {
		t.Run(field, func(t *testing.T) {
			w := start(t)
			l.build(w)
			for _, rule := range []struct {
				name  string
				prove func(world, string, list)
			}{
				{"pages of any size give each item once, in order", pagesGiveEachItemOnce},
				{"the default page is the tab's section", theDefaultPageIsTheSection},
				{"a bad size or cursor is refused by name", badArgumentsAreRefused},
				{"nothing is lost or repeated when items arrive and vanish", changesLoseNothing},
			} {
				t.Run(rule.name, func(t *testing.T) { rule.prove(world{w.Server, t}, field, l) })
			}
		})
	}
}

func pagesGiveEachItemOnce(w world, field string, l list) {
	for _, size := range []int{1, 7, 20, 100} {
		expect.Equal(w.t, fmt.Sprint("pages of ", size), w.walk(field, "", size, ""), l.ids(w))
	}
	all := w.page(field, "", 100, "")
	expect.Equal(w.t, "after an edge", w.walk(field, "", 100, all.Edges[11].Cursor), l.ids(w)[12:])
	var beyond, none page
	beyond.PageInfo.HasPreviousPage, none.PageInfo.HasNextPage = true, true
	expect.Equal(w.t, "after the last item", w.page(field, "", 5, all.PageInfo.EndCursor), beyond)
	expect.Equal(w.t, "a page of none", w.page(field, "", 0, ""), none)
}

func theDefaultPageIsTheSection(w world, field string, l list) {
	answer := w.GraphQL(w.Token(fan), `{ viewer { list: `+field+` { nodes { id } } } }`, nil)
	first := apptest.Data[struct{ Viewer struct{ List page } }](answer).Viewer.List.Nodes
	expect.Equal(w.t, "the default page", idsOf(first), l.ids(w)[:l.size])
	if l.section != "" {
		answer = w.GraphQL(w.Token(fan), `{ followingTab { list: `+l.section+` { id } } }`, nil)
		expect.Equal(w.t, l.section, apptest.Data[struct{ FollowingTab struct{ List []node } }](answer).FollowingTab.List, first)
	}
}

func badArgumentsAreRefused(w world, field string, _ list) {
	w.askPage(field, "", 101, "").WantError("LIMIT_EXCEEDED", "100")
	w.askPage(field, "", -1, "").WantError("BAD_USER_INPUT", "first")
	good := w.page(field, "", 1, "").PageInfo.EndCursor
	for _, cursor := range []string{
		"nonsense", "'; --", "커서", good[1:], good[:len(good)-4], good + "AAAA", good + "\n", strings.ToLower(good),
		core.List("another list").Cursor(core.Position{At: apptest.Noon}),
	} {
		w.askPage(field, "", 5, cursor).WantError("BAD_USER_INPUT", "cursor")
	}
}

func changesLoseNothing(w world, field string, l list) {
	before := l.ids(w)
	cursor := w.page(field, "", 10, "").PageInfo.EndCursor
	l.arrive(w, 141, 146)
	after := l.ids(w)
	want := after[slices.Index(after, before[9])+1:]

	gone := slices.Concat(before[:2], before[9:11], before[15:30]) // the cursor's own item among them
	l.vanish(w, gone...)
	want = slices.DeleteFunc(want, func(id string) bool { return slices.Contains(gone, id) })
	expect.Equal(w.t, "the rest", w.walk(field, "", 4, cursor), want)
}

func TestNewsPagesThroughARankingAndByType(t *testing.T) {
	w := start(t)
	w.Exec(`
		insert into member (id, nickname, role) select generate_series(4, 7), 'creator', 'CREATOR';
		insert into creator_following (member_id, creator_id) select 10, generate_series(3, 7)`)
	w.rank(`{creatorId: 7, rank: 1} {creatorId: 5, rank: 2} {creatorId: 3, rank: 2} {creatorId: 1, rank: 10} {creatorId: 6, rank: 3}`)
	w.post(host, 1, 12)
	ranking := core.Map([]int{7, 3, 5, 6, 1}, func(id int) string { return fmt.Sprintf("CREATOR_RANKING:%d:w", id) })

	all := w.walk("news", "", 1, "")
	expect.Equal(t, "below the posts", all[12:], ranking)
	expect.Equal(t, "rankings", w.walk("news", "types: [CREATOR_RANKING, PHOTO_CONTENT]", 2, ""), ranking)
	expect.Equal(t, "posts", w.walk("news", "types: COMMUNITY_POST", 5, ""), all[:12])
	expect.Equal(t, "no types", w.walk("news", "types: []", 100, ""), all)
}

func TestChatsPageByType(t *testing.T) {
	w := start(t)
	l := lists["chats"]
	l.build(w)
	for kind, lastDigits := range map[string]string{"DM": "02468", "AI": "13579"} {
		want := slices.DeleteFunc(l.ids(w), func(id string) bool { return !strings.Contains(lastDigits, id[2:]) })
		expect.Equal(t, kind, w.walk("chats", "type: "+kind, 3, ""), want)
	}
}

func TestANewsCursorOutlivesItsPrunedItemAndWorksOnAnyInstance(t *testing.T) {
	w := start(t)
	w.post(host, 1, 2)
	w.Clock.Advance(time.Hour)
	w.post(host, 3, 4)
	edges := w.page("news", "", 4, "").Edges
	w.Exec(`delete from bff.news_item where target_id = 3`)
	expect.Equal(t, "below it", w.peer().walk("news", "", 1, edges[1].Cursor), []string{"COMMUNITY_POST:2", "COMMUNITY_POST:1"})
	w.Exec(`delete from bff.news_item where visible_from <= $1`, apptest.Noon)
	expect.Equal(t, "below a pruned end", w.page("news", "", 5, edges[2].Cursor).Nodes, nil)
}

func TestACursorFromTheFutureShowsNothingEarly(t *testing.T) {
	w := start(t)
	w.post(host, 1, 1)
	w.Mutate(w.Token(host), `audioUpload(input: {title: "later", releaseAt: "2026-06-16T00:00:00Z"})`)
	cursor := core.List("news").Cursor(core.Position{At: apptest.Noon.AddDate(1, 0, 0)})
	expect.Equal(t, "news", w.walk("news", "", 5, cursor), []string{"COMMUNITY_POST:1"})
}

func TestRowsWithAbsurdTimesPageLikeAnyOthers(t *testing.T) {
	t.Parallel()
	for field, column := range map[string]string{
		"following": "creator_following set followed_at", "chats": "chat_message set created_at",
		"posts": "creator_community set created_at", "audios": "content set created_at",
	} {
		t.Run(field, func(t *testing.T) {
			w, l := start(t), lists[field]
			l.build(w)
			w.Exec(`update ` + column + ` = (array['-infinity', '0001-01-01Z', '20000-01-01Z', 'infinity']::timestamptz[])[(hashtext(ctid::text) & 3) + 1]`)
			expect.Equal(t, "items", slices.Sorted(slices.Values(w.walk(field, "", 3, ""))), slices.Sorted(slices.Values(l.ids(w))))
		})
	}
}
