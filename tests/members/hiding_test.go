package members_test

import (
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

// wantPosts requires the fan's news to be these posts, all unread: in the tab, page by page, in the badge and on the legacy route.
func (w world) wantPosts(ids ...string) {
	w.t.Helper()
	var want, legacy []string
	for _, id := range ids {
		want = append(want, "COMMUNITY_POST:"+id)
	}
	got := apptest.Data[struct {
		FollowingTab struct{ RecentNews []node }
		Viewer       struct{ UnreadNewsCount int }
	}](w.GraphQL(w.Token(fan), `{ followingTab { recentNews { id } } viewer { unreadNewsCount } }`, nil))
	expect.Equal(w.t, "recentNews", idsOf(got.FollowingTab.RecentNews), want)
	expect.Equal(w.t, "unreadNewsCount", got.Viewer.UnreadNewsCount, len(want))
	if want != nil {
		expect.Equal(w.t, "the pages", w.walk("news", "", 1, ""), want)
	}
	for _, item := range apptest.Data[struct{ RecentNews []struct{ NewsID string } }](w.Get("/api/v2/home/following", w.Token(fan))).RecentNews {
		legacy = append(legacy, item.NewsID)
	}
	expect.Equal(w.t, "the legacy route", legacy, want)
}

func (w world) wantVerdict(newsID, want string) {
	w.t.Helper()
	w.GraphQL(w.ServiceToken(), `{ newsExplain(memberId: 10, newsId: "`+newsID+`") }`, nil).WantData(`{"newsExplain": "` + want + `"}`)
}

func TestAHiddenItemLeavesOneMembersNewsUntilItIsUnhidden(t *testing.T) {
	w := start(t)
	w.post(host, 1, 3)
	for range 2 {
		w.GraphQL(w.Token(fan), `mutation { newsHide(newsId: "COMMUNITY_POST:2") { viewer { unreadNewsCount } } }`, nil).
			WantData(`{"newsHide": {"viewer": {"unreadNewsCount": 2}}}`)
	}
	w.wantPosts("3", "1")
	w.wantVerdict("COMMUNITY_POST:2", "HIDDEN")
	w.wantUnread(friend, 3)
	w.GraphQL(w.Token(fan), `{ post(id: 2) { text } }`, nil).WantData(`{"post": {"text": "text"}}`)

	w.Mutate(w.Token(fan), `creatorMute(creatorId: 1)`)
	w.Mutate(w.Token(fan), `newsUnhide(newsId: "COMMUNITY_POST:2")`)
	w.Mutate(w.Token(fan), `creatorUnmute(creatorId: 1)`)
	w.wantPosts("3", "2", "1")
	w.Mutate(w.Token(fan), `newsUnhide(newsId: "COMMUNITY_POST:2")`)
}

func TestHidingTellsNothingOfAnItemOutsideTheMembersNews(t *testing.T) {
	w := start(t)
	w.post(3, 1, 1)
	w.post(host, 2, 2)
	w.Exec(`update creator_community set is_adult = true where id = 2`)
	for _, id := range []string{"COMMUNITY_POST:1", "COMMUNITY_POST:2", "COMMUNITY_POST:3", "", `\u0000`} {
		w.wantRefusal("NOT_FOUND", "no such item", `newsHide(newsId: "%s")`, id)
		w.wantRefusal("NOT_FOUND", "no such item", `newsUnhide(newsId: "%s")`, id)
	}
	expect.Equal(t, "stored rows", w.Count(`select count(*) from bff.feed_control`), 0)
}

func TestAMemberCanHide2000ItemsThatAreWithinTheRetention(t *testing.T) {
	w := start(t)
	w.post(host, 1, 2)
	w.Exec(`
		with others as (
		    insert into bff.news_item overriding system value
		    select (jsonb_populate_record(i, jsonb_build_object('id', 1000 + n, 'source_key', 'COMMUNITY_POST:' || 1000 + n, 'target_id', 1000 + n, 'creator_id', 3))).*
		    from bff.news_item i, generate_series(1, 1999) n where i.target_id = 1 returning id)
		insert into bff.feed_control (member_id, hidden_items) select 10, array_agg(id) from others`)
	w.Mutate(w.Token(fan), `newsHide(newsId: "COMMUNITY_POST:1")`)
	w.Mutate(w.Token(fan), `newsHide(newsId: "COMMUNITY_POST:1")`)
	w.wantRefusal("LIMIT_REACHED", "at most 2000", `newsHide(newsId: "COMMUNITY_POST:2")`)
	w.Exec(`update bff.news_item set visible_from = '2026-01-02Z' where id = 1001`)
	w.Mutate(w.Token(fan), `newsHide(newsId: "COMMUNITY_POST:2")`)
	w.wantPosts()
}
