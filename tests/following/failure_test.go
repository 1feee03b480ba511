package following_test

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// Only news that has a paid post needs the purchases.
const makePostPaid = `update creator_community set price = 5`

// wantDegraded checks on both routes that the named sections fail with the code, and that the others are as in whole.
func (w *world) wantDegraded(whole tab, code string, sections ...string) {
	w.t.Helper()
	for _, section := range sections {
		switch section {
		case "onAirLives":
			whole.OnAirLives = nil
		case "recentChats":
			whole.RecentChats = nil
		case "monthlySchedules":
			whole.MonthlySchedules = nil
		case "recentNews":
			whole.RecentNews = nil
		}
	}
	legacy := proctest.InTime(func() apptest.Answer { return w.Get(legacyRoute, w.Token(fan)) },
		func(a apptest.Answer) bool {
			return code == "INTERNAL" || a.Header.Get("X-Degraded-Sections") == strings.Join(sections, ",")
		})
	w.wantLegacy(legacy, whole)
	expect.Equal(w.t, "X-Degraded-Sections", legacy.Header.Get("X-Degraded-Sections"), strings.Join(sections, ","))

	answer := w.GraphQLInTime(len(sections), w.Token(fan), tabQuery)
	expect.Equal(w.t, "the tab", apptest.Decode[struct{ Data struct{ FollowingTab tab } }](answer).Data.FollowingTab, whole)
	var got, want []string
	for _, err := range answer.Errors() {
		got = append(got, fmt.Sprint(err.Path, " ", err.Extensions.Code))
	}
	for _, section := range sections {
		want = append(want, "[followingTab "+section+"] "+code)
		expect.Equal(w.t, section+" is null", strings.Contains(answer.Body, `"`+section+`":null`), true)
	}
	expect.Equal(w.t, "the errors", slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want)))
	expect.Equal(w.t, "the driver's text reaches the client", strings.Contains(answer.Body, "SQLSTATE"), false)
}

func TestASectionThatFailsLeavesTheOthersAndRecovers(t *testing.T) {
	w := start(t)
	w.fill()
	w.Exec(makePostPaid)
	whole := w.tab(fan)
	for table, sections := range map[string][]string{
		"live_room":         {"onAirLives", "monthlySchedules"},
		"bff.chat_summary":  {"recentChats"},
		"content":           {"monthlySchedules"},
		"bff.news_source":   {"recentNews"},
		"bff.news_checksum": {"recentNews"},
		"post_purchase":     {"recentNews"},
	} {
		cold := w.peer()
		w.Exec(`alter table ` + table + ` rename to broken`)
		cold.wantDegraded(whole, "INTERNAL", sections...)
		name, isPrivate := strings.CutPrefix(table, "bff.")
		w.Exec(`alter table ` + map[bool]string{true: "bff."}[isPrivate] + `broken rename to ` + name)
		expect.Equal(t, "the tab once "+table+" is back", cold.tab(fan), whole)
		cold.Stop()
	}
}

func TestASectionPastItsDeadlineLeavesTheOthers(t *testing.T) {
	w := start(t)
	w.fill()
	whole := w.tab(fan)
	hasty := w.peer(apptest.Hasty)
	hasty.Get(legacyRoute, w.Token(fan)) // opens a connection and fills its caches
	w.Hold(`lock table bff.chat_summary`)
	hasty.wantDegraded(whole, "UNAVAILABLE", "recentChats")
}

func TestAStuckListFailsNoOtherListOfTheSameAnswer(t *testing.T) {
	w := start(t)
	w.fill()
	hasty := w.peer(apptest.Hasty)
	w.Hold(`lock table chat_message`)
	answer := hasty.GraphQLInTime(1, w.Token(fan), `{ a: viewer { ...news } b: viewer { chats { nodes { id } } } c: viewer { ...news } }
		fragment news on Viewer { news(first: 1) { nodes { __typename } } }`)
	const news = `{"news":{"nodes":[{"__typename":"News"}]}}`
	expect.Contains(t, answer.Body, `"data":{"a":`+news+`,"b":null,"c":`+news+`}`)
}

func TestLivesThatCannotBeReadAreCountedThoughOnlyIsOnAirIsSelected(t *testing.T) {
	w := start(t)
	w.fill()
	cold := w.peer()
	w.Exec(`alter table live_room rename to broken`)
	cold.GraphQL(w.Token(fan), `{ followingTab { followingCreators { isOnAir } } }`, nil).
		WantData(`{"followingTab": {"followingCreators": [{"isOnAir": false}]}}`)
	cold.WantMetric(`homefeed_sections_degraded_total{section="onAirLives"}`, 1)
}

func TestAMutationPastItsTimeOutIsCancelled(t *testing.T) {
	w := start(t, func(s *app.Settings) { s.MutationTimeout, s.HTTP.RequestTimeout = 50*time.Millisecond, time.Hour })
	release := w.Hold(`lock table creator_community`)
	w.send(ara, `postCreate(input: {text: "Late"})`).WantError("UNAVAILABLE", "")
	release()
	expect.Equal(t, "posts", w.Count(`select count(*) from creator_community`), 0)
}

func TestALockedTableDoesNotTakeTheOtherSectionsConnections(t *testing.T) {
	for _, table := range []string{"chat_message", "bff.chat_summary", "live_room", "content", "bff.inbox", "post_purchase"} {
		t.Run(table, func(t *testing.T) {
			w := start(t)
			w.fill()
			w.Exec(makePostPaid)
			var stalled sync.WaitGroup
			defer stalled.Wait()
			release := w.Hold(`lock table ` + table)
			defer release()
			for range 24 { // more than the pool has connections
				stalled.Go(func() { w.Get(legacyRoute, w.Token(fan)) })
				time.Sleep(20 * time.Millisecond) // too far apart to share a statement
			}
			w.GraphQL(w.Token(fan), `{ followingTab { followingCreators { id } } }`, nil).
				WantData(`{"followingTab": {"followingCreators": [{"id": "1"}]}}`)
			waiting := w.Count(`select count(*)` + pgtest.LockWaiters)
			expect.Equal(t, fmt.Sprint("the ", waiting, " connections that wait are at most half the pool"), waiting <= 8, true)
		})
	}
}

func TestACrowdThatWaitsForALockedTableLeavesOthersAPlace(t *testing.T) {
	const crowd, mayWait = 300, 4*16 + 32 // a batch on each of the section's connections, and those that may queue
	w := start(t)
	w.fill()
	var (
		clients  sync.WaitGroup
		answered atomic.Int64
	)
	defer clients.Wait()
	defer w.Hold(`lock table bff.chat_summary`)()
	for range crowd {
		clients.Go(func() {
			w.GraphQL(w.Token(fan), `{ followingTab { recentChats { id } } }`, nil)
			answered.Add(1)
		})
	}
	proctest.Await(t, "most of the crowd to be answered without chats", func() bool { return answered.Load() >= crowd-mayWait })
	w.GraphQLInTime(0, w.Token(fan), `{ followingTab { followingCreators { id } } }`).
		WantData(`{"followingTab": {"followingCreators": [{"id": "1"}]}}`)
}

func TestWithoutTheMembersOwnRowsNothingIsShownAndNobodyIsToldToLogIn(t *testing.T) {
	w := start(t)
	w.fill()
	whole := w.tab(fan)
	for _, table := range []string{"member", "creator_following", "block_member"} {
		w.Exec(`alter table ` + table + ` rename to broken`)
		legacy := w.Get(legacyRoute, w.Token(fan))
		expect.Equal(t, "the status without "+table, legacy.Status, 503)
		expect.Equal(t, "the answer", apptest.Decode[object](legacy),
			object{"success": false, "message": "the service is unavailable; try again shortly", "data": nil})
		answer := w.GraphQL(w.Token(fan), tabQuery, nil)
		answer.WantError("UNAVAILABLE", "")
		expect.Equal(t, "GraphQL's data", apptest.Decode[object](answer)["data"], nil)
		expect.Equal(t, "an anonymous tab", w.tab(nobody), tab{IsLoginRequired: true})
		w.Exec(`alter table broken rename to ` + table)
		expect.Equal(t, "the tab once "+table+" is back", w.tab(fan), whole)
	}
}
