package members_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

// wantUnread requires the badge to show a number, and that many items at the top of the news to be the unread ones.
func (w world) wantUnread(member int64, want int) {
	w.t.Helper()
	viewer := apptest.Data[struct {
		Viewer struct {
			UnreadNewsCount int
			News            struct{ Nodes []struct{ IsUnread bool } }
		}
	}](w.GraphQL(w.Token(member), `{ viewer { unreadNewsCount news(first: 100) { nodes { isUnread } } } }`, nil)).Viewer
	expect.Equal(w.t, "unreadNewsCount", viewer.UnreadNewsCount, want)
	for i, item := range viewer.News.Nodes {
		expect.Equal(w.t, fmt.Sprint("isUnread of item ", i), item.IsUnread, i < want)
	}
}

func (w world) markSeen(newsID string) {
	w.t.Helper()
	w.Mutate(w.Token(fan), `newsMarkSeen(newsId: %q)`, newsID)
}

// With a second read, a post that is published between the two would count in one field and be missing from another.
func TestAllTheListsAndBadgesOfAnAnswerShareOneReadOfTheInbox(t *testing.T) {
	w := start(t)
	w.post(host, 1, 5)
	w.AwaitInboxes(fan)
	statements := w.Statements.During(func() {
		apptest.Data[struct{}](w.GraphQL(w.Token(fan), `{
			viewer { unreadNewsCount news { nodes { id } } posts: news(types: [COMMUNITY_POST]) { nodes { id } } }
			followingTab { unreadNewsCount recentNews { id } news { nodes { id } } newsGroups { nodes { id } } } }`, nil))
	})
	expect.Equal(t, "the reads of the inbox", strings.Count(strings.Join(statements, "\n"), "from bff.inbox "), 1)
}

func TestTheMarkerOnlyMovesForwardAndIsSharedByAMembersDevices(t *testing.T) {
	w := start(t)
	w.wantUnread(fan, 0)
	w.post(host, 1, 5) // at one instant
	w.wantUnread(fan, 5)
	w.GraphQL(w.Token(fan), `mutation { newsMarkSeen(newsId: "COMMUNITY_POST:3") { viewer { unreadNewsCount } } }`, nil).
		WantData(`{"newsMarkSeen": {"viewer": {"unreadNewsCount": 2}}}`)
	other := w.peer()
	other.wantUnread(fan, 2)
	other.markSeen("COMMUNITY_POST:1")
	w.wantUnread(fan, 2)
	w.wantUnread(friend, 5)

	w.post(host, 6, 20)
	var devices sync.WaitGroup
	for id := 20; id > 0; id-- {
		devices.Go(func() {
			w.GraphQL(w.Token(fan), fmt.Sprintf(`mutation { newsMarkSeen(newsId: "COMMUNITY_POST:%d") { __typename } }`, id), nil)
		})
	}
	devices.Wait()
	w.wantUnread(fan, 0)
}

func TestUnreadNewsIsCountedUpTo100AfterFiltering(t *testing.T) {
	w := start(t)
	w.post(host, 1, 102)
	w.post(singer, 103, 260)
	w.wantUnread(fan, 100)
	w.Exec(`update creator_community set is_adult = true where member_id = 2`)
	for id, want := range []int{100, 100, 99} {
		w.markSeen(fmt.Sprint("COMMUNITY_POST:", id+1))
		w.wantUnread(fan, want)
	}
}

func TestOnlyAnItemThatHasReachedTheMemberMovesTheMarker(t *testing.T) {
	w := start(t)
	w.post(host, 1, 1)
	w.post(3, 5, 5)
	w.Exec(`insert into content (id, member_id, title, release_date) values (1, 1, 'later', '2026-06-16Z')`)
	w.Mutate(w.ServiceToken(), `audioAnnounce(id: 1)`)
	w.Mutate(w.Token(singer), `memberBlock(memberId: %d)`, fan)
	w.post(singer, 6, 6)
	for why, id := range map[string]string{
		"blocked": "COMMUNITY_POST:6", "not followed": "COMMUNITY_POST:5", "not released": "AUDIO_CONTENT:1", "unknown": "COMMUNITY_POST:99", "blank": "", "no key": "1", "with a NUL": `\u0000`,
	} {
		expect.Equal(t, why, w.try(w.Token(fan), `newsMarkSeen(newsId: "%s")`, id), "NOT_FOUND")
	}
	w.wantUnread(fan, 1)
}

func TestMarkingATopItemThatHasJustGoneClearsTheBadge(t *testing.T) {
	w := start(t)
	for i, sql := range []string{
		`update creator_community set is_active = false where member_id = 2`,
		`delete from creator_community where member_id = 2`,
		`update creator_community set is_adult = true where member_id = 2`,
		`insert into bff.mute (member_id, creator_id, muted_at) values (10, 2, now())`,
		`delete from bff.mute; update member set is_active = false where id = 2`,
	} {
		below, top := 2*i+1, 2*i+2
		w.post(host, below, below)
		w.post(singer, top, top)
		w.Exec(sql)
		w.wantUnread(fan, 1)
		w.markSeen(fmt.Sprint("COMMUNITY_POST:", top))
		w.wantUnread(fan, 0)
	}
}

func TestAudioUploadedBeforeTheMarkerAndReleasedAfterItIsUnread(t *testing.T) {
	w := start(t)
	w.Mutate(w.Token(host), `audioUpload(input: {title: "song", releaseAt: "2026-06-15T13:00:00+09:00"})`)
	w.post(host, 1, 1)
	w.markSeen("COMMUNITY_POST:1")
	w.Clock.Advance(time.Hour - time.Second)
	w.wantUnread(fan, 0)
	w.Clock.Advance(time.Second)
	w.wantUnread(fan, 1)
}

func TestTheMarkerCanStandInsideARanking(t *testing.T) {
	w := start(t)
	w.rank(`{creatorId: 1, rank: 2} {creatorId: 2, rank: 1}`)
	w.markSeen("CREATOR_RANKING:1:w")
	w.wantUnread(fan, 1)
	w.markSeen("CREATOR_RANKING:2:w")
	w.wantUnread(fan, 0)
}

func TestHiddenItemsNeverCountSoTheBadgeCanBeCleared(t *testing.T) {
	t.Parallel()
	for name, sql := range map[string]string{
		"deleted":     `update creator_community set is_active = false where member_id = 2`,
		"blocked":     `insert into block_member (member_id, blocked_member_id) values (2, 10)`,
		"muted":       `insert into bff.mute (member_id, creator_id, muted_at) values (10, 2, now())`,
		"unfollowed":  `update creator_following set is_active = false where creator_id = 2`,
		"deactivated": `update member set is_active = false where id = 2`,
	} {
		t.Run(name, func(t *testing.T) {
			w := start(t)
			w.post(singer, 1, 1)
			w.markSeen("COMMUNITY_POST:1") // the marker's own item is hidden too
			w.post(host, 2, 2)
			w.post(singer, 3, 4)
			w.wantUnread(fan, 3)
			w.Exec(sql)
			w.wantUnread(fan, 1)
			w.markSeen("COMMUNITY_POST:2")
			w.wantUnread(fan, 0)
		})
	}
}
