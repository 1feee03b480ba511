package operations_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
)

func TestSpacingEscapesAndKeyOrderAreNoDifference(t *testing.T) {
	w := startComparing(t)
	w.compare(w.legacy(unchanged)).want(0, "Tabs that agree: 1 of 1")

	w.Exec(`update creator_community set image_path = 'https://cdn.example/내 사진.png'`)
	notEncoded := func(t tab, _ int) {
		t.item("recentNews", 0)["thumbnailImageUrl"] = "https://cdn.example/내 사진.png"
	}
	w.compare(w.legacy(notEncoded)).want(0, "Tabs that agree: 1 of 1")
}

func TestEachKindOfDifferenceIsNamedOnceWithAnExample(t *testing.T) {
	w := startComparing(t)
	const live = ", item 9007199254740993: "
	setLive := func(key string, value any) func(tab) { return func(t tab) { t.item("onAirLives", 0)[key] = value } }
	for _, c := range []struct {
		change        func(tab)
		kind, example string
	}{
		{setLive("title", "Radio"), "onAirLives.title: the values differ", live + `legacy "Radio", homefeed "라디오"`},
		{setLive("title", nil), "onAirLives.title: the values differ", live + `legacy null, homefeed "라디오"`},
		{setLive("price", nil), "onAirLives.price: only the legacy backend has the key", live + "legacy null, homefeed has none"},
		{setLive("liveId", "9007199254740993"), "onAirLives.liveId: the values differ", live + `legacy "9007199254740993", homefeed 9007199254740993`},
		{
			setLive("startedAtUtc", "2020-01-01T18:30:00.25+09:00"), "onAirLives.startedAtUtc: the same time is written differently",
			live + `legacy "2020-01-01T18:30:00.25+09:00", homefeed "2020-01-01T09:30:00Z"`,
		},
		{
			setLive("startedAtUtc", "2020-01-01T09:30:00"), "onAirLives.startedAtUtc: the same time is written differently",
			live + `legacy "2020-01-01T09:30:00", homefeed "2020-01-01T09:30:00Z"`,
		},
		{
			setLive("startedAtUtc", "2020-01-01T18:30:00Z"), "onAirLives.startedAtUtc: the values differ",
			live + `legacy "2020-01-01T18:30:00Z", homefeed "2020-01-01T09:30:00Z"`,
		},
		{
			func(t tab) { delete(t.item("recentNews", 0), "rank") },
			"recentNews.rank: only homefeed has the key", ", item COMMUNITY_POST:1: legacy has none, homefeed null",
		},
		{func(t tab) { t.data()["recentChats"] = nil }, "recentChats: not a list of items", ": legacy null, homefeed []"},
		{func(t tab) { delete(t.data(), "recentChats") }, "recentChats: not a list of items", ": legacy has none, homefeed []"},
		{func(t tab) { t["message"] = "OK" }, "envelope.message: the values differ", `: legacy "OK", homefeed null`},
		{func(t tab) { t.data()["banners"] = []int{} }, "data.banners: only the legacy backend has the key", ": legacy [], homefeed has none"},
		{func(t tab) { t.data()["onAirLives"] = []int{} }, "onAirLives: only homefeed lists an item", ", item 9007199254740993"},
		{
			func(t tab) { slices.Reverse(t.list("recentNews")[3:]) },
			"recentNews: the order differs", ": legacy has COMMUNITY_POST:30 before COMMUNITY_POST:4, homefeed after it",
		},
		{
			func(t tab) {
				t.data()["recentNews"] = slices.Insert(t.list("recentNews"), 5, t.list("recentNews")[0])[:30]
			},
			"recentNews: the legacy backend lists an item again", ", item COMMUNITY_POST:1",
		},
	} {
		w.compare(w.legacy(func(t tab, _ int) { c.change(t) })).wantOne(c.kind, c.example)
	}
}

func TestNumbersThatOneFloatHoldsStillDiffer(t *testing.T) {
	w := startComparing(t)
	w.compare(w.legacy(func(t tab, _ int) { t.item("onAirLives", 0)["liveId"] = json.Number("9007199254740992") })).holds(1,
		"leaves out an item: 1 time in 1 tab\n  e.g. member 1001, item 9007199254740992",
		"only homefeed lists an item: 1 time in 1 tab\n  e.g. member 1001, item 9007199254740993")
}

func TestAnItemThatIsPushedOverTheLimitIsNoFurtherDifference(t *testing.T) {
	w := startComparing(t)
	with := w.frozen()
	w.Exec(`update creator_community set is_active = false where id = 2`)
	w.compare(with).wantOne("recentNews: homefeed leaves out an item (SOURCE_INACTIVE)", ", item COMMUNITY_POST:2")

	without := w.frozen()
	w.Exec(`update creator_community set is_active = true`)
	w.compare(without).wantOne("recentNews: only homefeed lists an item", ", item COMMUNITY_POST:2")
}

func TestAListThatHasRoomExcusesNoItem(t *testing.T) {
	w := startComparing(t)
	short := w.legacy(func(t tab, _ int) { t.data()["recentNews"] = t.list("recentNews")[:29] })
	w.compare(short).wantOne("recentNews: only homefeed lists an item", ", item COMMUNITY_POST:30")

	shifted := w.legacy(func(t tab, _ int) {
		t.data()["followingCreators"] = []any{map[string]int{"creatorId": 7}, t.list("followingCreators")[0]}
	})
	w.compare(shifted).holds(1, "leaves out an item: 1 time", "only homefeed lists an item: 1 time")
}

func TestNewsThatHomefeedLeavesOutIsCountedByItsReason(t *testing.T) {
	w := startComparing(t)
	w.GraphQL(w.ServiceToken(), `mutation ($at: DateTime!) {
		creatorRankingPublish(input: {periodKey: "week", visibleFrom: $at, entries: [{creatorId: 2, rank: 1}]}) { userErrors { message } } }`,
		apptest.Vars{"at": w.Clock.Now().Add(-time.Minute)}).WantData(`{"creatorRankingPublish": {"userErrors": []}}`)
	legacy := w.frozen()
	w.Exec(`insert into block_member values (2, 1001); update creator_community set is_adult = true where id <= 12`)
	w.compare(legacy, "--ignore", "followingCreators").want(1,
		"Tabs that agree: 0 of 1", "Tabs that differ: 1", "Ignored: followingCreators, which differs in 1 tab",
		"", "recentNews: homefeed leaves out an item (ADULT): 12 times in 1 tab", "  e.g. member 1001, item COMMUNITY_POST:1",
		"", "recentNews: homefeed leaves out an item (BLOCKED): 1 time in 1 tab", "  e.g. member 1001, item CREATOR_RANKING:2")
}

func TestAnItemIsStillReportedWhenNewsExplainIsRefused(t *testing.T) {
	w := startComparing(t)
	legacy := w.frozen()
	w.Exec(`delete from creator_community where id = 2`)
	w.compare(legacy, "--jwt-service-scope", "other").holds(1, "leaves out an item, and newsExplain failed: 1 time", "item COMMUNITY_POST:2: status 401")
}

func TestUsersTextCannotCommandTheTerminal(t *testing.T) {
	w := startComparing(t)
	got := w.compare(w.legacy(func(t tab, _ int) {
		t.item("onAirLives", 0)["title"] = "\x1b[2J\u009b\u202e\n😀"
		t.item("onAirLives", 0)["\x1b]0;key\a"] = 1
	}))
	got.holds(1, `legacy "\u001b[2J\u009b\u202e\n😀"`, `onAirLives.\x1b]0;key\a: only`)
	if strings.ContainsAny(got.report, "\x1b\a\u009b\u202e") {
		t.Errorf("the report holds a control code: %q", got.report)
	}
}

func TestALongValueIsShownWhereItDiffers(t *testing.T) {
	w := startComparing(t)
	w.Exec(`update live_room set title = repeat('가', 500) || '나' || repeat('다', 500)`)
	legacy := w.frozen()
	w.Exec(`update live_room set title = replace(title, '나', '낙')`)
	got := w.compare(legacy)
	got.holds(1, "가나다", "가낙다")
	if len(got.report) > 1000 || strings.Contains(got.report, "\uFFFD") {
		t.Errorf("the values are not cut between characters:\n%s", got.report)
	}
}

func TestIgnoreLeavesOutOnlyWhatItNames(t *testing.T) {
	w := startComparing(t)
	legacy := w.legacy(func(t tab, _ int) {
		t["errorProperty"] = nil
		t.item("recentNews", 0)["title"], t.item("onAirLives", 0)["title"] = "other", "other"
	})
	w.compare(legacy, "--ignore", "recentNews.title", "--ignore", "envelope.errorProperty").holds(1, "onAirLives.title: the values differ")
	w.compare(legacy, "--ignore", "recentNews.title,envelope.errorProperty", "--ignore", "onAirLives", "--ignore", "recentChats.typo").want(0,
		"Tabs that agree: 1 of 1",
		"Ignored: recentNews.title, which differs in 1 tab", "Ignored: envelope.errorProperty, which differs in 1 tab",
		"Ignored: onAirLives, which differs in 1 tab", "Ignored: recentChats.typo, which differs in 0 tabs")
}

func TestADifferenceThatIsGoneOnAnotherTryIsLag(t *testing.T) {
	w := startComparing(t)
	// differing changes the title of one news item for each request.
	differing := func(items ...int) string {
		return w.legacy(func(t tab, request int) {
			if request <= len(items) {
				t.item("recentNews", items[request-1])["title"] = "other"
			}
		})
	}
	const lagged = "Tabs that lagged, and agreed on another try: 1"
	w.compare(differing(0)).want(0, "Tabs that agree: 0 of 1", lagged)
	w.compare(differing(0, 1)).want(0, "Tabs that agree: 0 of 1", lagged)
	w.compare(differing(0, 0)).wantOne("recentNews.title: the values differ", `, item COMMUNITY_POST:1: legacy "other", homefeed "Ara"`)
	w.compare(differing(0, 1, 2)).wantOne("recentNews.title: the values differ", `, item COMMUNITY_POST:3: legacy "other", homefeed "Ara"`)
}
