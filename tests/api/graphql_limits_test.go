package api_test

import (
	"fmt"
	"strings"
	"testing"
)

// numbered repeats a pattern, with each # replaced by the repetition's number.
func numbered(count int, pattern string) string {
	var text strings.Builder
	for i := range count {
		text.WriteString(strings.ReplaceAll(pattern, "#", fmt.Sprint(i)) + " ")
	}
	return text.String()
}

func nested(count int, open, middle, end string) string {
	return strings.Repeat(open, count) + middle + strings.Repeat(end, count)
}

func TestEachLimitPassesJustUnderAndRefusesJustOver(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	for name, limit := range map[string]struct {
		most    int
		request func(n int) (query, variables string)
		message string
	}{
		"tokens": {10_000, func(n int) (string, string) {
			return `{ __typename }` + strings.Repeat("\n#", n-3), ""
		}, "10000 tokens"},
		"depth": {15, func(n int) (string, string) {
			return `{ __type(name: "Query") ` + nested(n-2, `{ ofType `, `{ name }`, `}`) + `}`, ""
		}, "depth limit of 15"},
		"depth through fragments": {15, func(n int) (string, string) {
			return `{ __type(name: "Query") { ofType { ...F } } } fragment F on __Type ` + nested(n-3, `{ ofType `, `{ name }`, `}`), ""
		}, "depth limit of 15"},
		"mutation fields": {10, func(n int) (string, string) {
			const follow = `: creatorFollow(creatorId: 1) { userErrors { code } }`
			return `mutation { first` + follow + ` ...F } fragment F on Mutation { ` + numbered(n-1, `m#`+follow) + `}`, ""
		}, "10 fields"},
		// viewer 100, news 100 + 1 for first, nodes 1 + 100 × (1 + 156): that leaves 98.
		"cost": {98, func(n int) (string, string) {
			return `{ viewer { news(first: 100) { nodes { ` + numbered(156, `a#: id`) + `} } ` + numbered(n, `a#: id`) + `} }`, ""
		}, "cost of 16001 is over the limit of 16000"},
		"cost by a variable": {49, func(n int) (string, string) {
			return `query ($n: Int!) { viewer { news(first: $n) { edges { node { ` + numbered(318, `a#: id`) + `} } } } }`, fmt.Sprintf(`{"n":%d}`, n)
		}, "limit of 16000"},
		// creator 100 + 1 for id, and each alias 100 for the batch + 1 for the row.
		"aliases of a look-up": {157, func(n int) (string, string) {
			return `{ creator(id: 1) { ` + numbered(n, `a#: notificationLevel`) + `} }`, ""
		}, "limit of 16000"},
		"aliases of a field that reads the database": {159, func(n int) (string, string) {
			return `{ viewer { ` + numbered(n, `a#: unreadNewsCount`) + `} }`, ""
		}, "limit of 16000"},
		"name length": {255, func(n int) (string, string) {
			return `{ ` + strings.Repeat("a", n) + `: __typename }`, ""
		}, "255 characters"},
		"nesting": {64, func(n int) (string, string) {
			return nested(n-1, `{ ... `, `{ __typename }`, `}`), ""
		}, "64 levels"},
		"nesting of variables": {64, func(n int) (string, string) {
			return `{ __typename }`, nested(n, `{"a":`, `"\"[{"`, `}`)
		}, "64 levels"},
		"values in variables": {10_000, func(n int) (string, string) {
			return `{ __typename }`, `{"a":[` + strings.Repeat(`",",`, n-2) + `0]}`
		}, "10000 values"},
		// 315 × 316 / 2 is the last such sum below the limit.
		"repeats of one field": {315, func(n int) (string, string) {
			return `{ ` + strings.Repeat(`__typename `, n) + `}`, ""
		}, "50000 steps"},
	} {
		t.Run(name, func(t *testing.T) {
			w.post(limit.request(limit.most)).wantSuccess(t)
			w.post(limit.request(limit.most+1)).wantRefused(t, "LIMIT_EXCEEDED", limit.message)
		})
	}
}

func TestAMutationOverALimitStoresNothing(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	w.post(`mutation { `+numbered(11, `m#: creatorUnfollow(creatorId: 1) { userErrors { code } }`)+`}`, "").wantRefused(t, "LIMIT_EXCEEDED", "10 fields")
	w.post(`{ followingTab { followingCreators { id } } }`, "").wantText(t, `{"data":{"followingTab":{"followingCreators":[{"id":"1"}]}}}`)
}

func TestTheBudgetIsAboutTenFullTabs(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	// The tab is that of the first release, whose queries must keep fitting.
	added := []string{"Creator.isOnAir", "Creator.notificationLevel", "News.isLocked", "News.isTruncated", "ChatRoom.lastMessageType",
		"Creator.isFavorite", "FollowingTab.upcomingSchedules", "FollowingTab.unreadNewsCount", "FollowingTab.news", "FollowingTab.newsGroups",
		"Creator.publicData", "Live.publicData", "Schedule.publicData", "News.publicData"}
	tabs := func(n int) string {
		return `{ ` + numbered(n, `t#: followingTab { ...Tab }`) + `} fragment Tab on FollowingTab ` + everyField("FollowingTab", added...)
	}
	w.post(tabs(10), "").wantSuccess(t)
	w.post(tabs(11), "").wantRefused(t, "LIMIT_EXCEEDED", "cost")
}

func TestAPageOf100WithEveryFieldPasses(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	pages := 0
	for parent, around := range map[string]string{
		"Viewer":              `{ viewer { %s } }`,
		"HomeRecommendations": `{ homeRecommendations { %s } }`,
		"Channel":             `{ server(id: 1) { lastChannel { %s } } }`,
	} {
		for _, field := range schema.Types[parent].Fields {
			if field.Arguments.ForName("first") != nil {
				pages++
				w.post(fmt.Sprintf(around, field.Name+`(first: 100) `+everyField(field.Type.Name())), "").wantSuccess(t)
			}
		}
	}
	if pages < 11 {
		t.Errorf("only %d paged fields were found", pages)
	}
}

func TestARankingOf1000EntriesPassesAsALiteralAndAsAVariable(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	w.token = w.ServiceToken()
	const head = `creatorRankingPublish(input: { periodKey: "p", visibleFrom: "2030-01-01T00:00:00Z", entries: `
	w.post(`mutation { `+head+`[`+numbered(1000, `{ creatorId: #, rank: 1 }`)+`] }) { userErrors { code } } }`, "").wantSuccess(t)
	w.post(`mutation ($e: [CreatorRankInput!]!) { `+head+`$e }) { userErrors { code } } }`,
		`{"e":[`+strings.TrimSuffix(numbered(1000, `{"creatorId":#,"rank":1},`), ", ")+`]}`).wantSuccess(t)
}
