package api_test

import (
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

func TestAValueThatCannotBeCoercedIsBadUserInputAndIsNamed(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	const (
		page     = `query ($n: Int! = 1, $type: ChatType) { viewer { chats(first: $n, type: $type) { nodes { id } } } }`
		schedule = `mutation ($input: LiveInput!) { liveSchedule(input: $input) { userErrors { code } } }`
	)
	for _, bad := range []struct{ query, variables, cause string }{
		{page, `{"n":true}`, "variable.n: cannot use bool as Int"},
		{page, `{"n":null}`, "variable.n: cannot be null"},
		{page, `{"n":1.5}`, "variable.n: cannot use float64 as Int"},
		{page, `{"n":1e30}`, "fits 32 bits"},
		{page, `{"type":1}`, "variable.type: enums must be strings"},
		{page, `{"type":"SMS"}`, "SMS is not a valid ChatType"},
		{schedule, `{}`, "variable.input: must be defined"},
		{schedule, `{"input":{"colour":1}}`, "variable.input.colour: unknown field"},
		{schedule, `{"input":{"beginAt":"2026-06-25T09:00:00"}}`, "offset"},
		{schedule, `{"input":{"beginAt":"2026-06-25T09:00"}}`, "offset"},
		{schedule, `{"input":{"beginAt":"2026-06-25T09:00[Asia/Seoul]"}}`, "offset"},
		{schedule, `{"input":{"beginAt":"2026-02-30T09:00Z"}}`, "RFC 3339"},
		{schedule, `{"input":{"beginAt":12}}`, "input.beginAt: "},
		{`mutation { creatorMute(creatorId: 1, until: "soon") { userErrors { code } } }`, "", "until: "},
		{`query ($on: Boolean = true) { __typename @include(if: $on) }`, `{"on":null}`, "variable.on: cannot be null"},
		{`{ viewer { news(after: "mangled") { nodes { id } } } }`, "", "after is not a cursor"},
	} {
		w.post(bad.query, bad.variables).WantError("BAD_USER_INPUT", bad.cause)
	}
}

func TestABlockStringLosesTheCommonIndentOfTheLinesAfterItsFirst(t *testing.T) {
	t.Parallel()
	w := startAsFan(t).as(creator)
	for block, want := range map[string]string{
		"first\n    second\n      third":   `first\nsecond\n  third`,
		"first\r\n\tsecond\r\n\r\n\tthird": `first\nsecond\n\nthird`,
		"\n    first\n      second\n    ":  `first\n  second`,
	} {
		w.post(`mutation { postCreate(input: { text: """`+block+`""" }) { post { text } } }`, "").
			wantText(t, `{"data":{"postCreate":{"post":{"text":"`+want+`"}}}}`)
	}
}

func TestAnIDSentAsANumberKeepsAll64Bits(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	const id = "9007199254740993" // the first integer that a float64 cannot hold
	w.Exec(`insert into member (id, nickname, role) values (` + id + `, 'late', 'CREATOR')`)
	w.post(`mutation ($id: ID!) { creatorFollow(creatorId: $id) { creator { id } } }`, `{"id":`+id+`}`).
		wantText(t, `{"data":{"creatorFollow":{"creator":{"id":"`+id+`"}}}}`)
}

func TestIntrospectionCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	on, off := startAsFan(t), startAsFan(t, func(s *app.Settings) { s.GraphQL.Introspection = false })
	on.post(introspection.Query, "").wantSuccess(t)
	on.post(`{ viewr { id } }`, "").wantRefused(t, "GRAPHQL_VALIDATION_FAILED", `Did you mean "viewer"`)

	off.post(introspection.Query, "").wantRefused(t, "GRAPHQL_VALIDATION_FAILED", "introspection is turned off")
	off.post(`{ ... { t: __type(name: "Query") { name } } }`, "").wantRefused(t, "GRAPHQL_VALIDATION_FAILED", "introspection is turned off")
	expect.Contains(t, on.post(`{ _service { sdl } }`, "").Body, `type Post @key(fields: \"id\")`)
	off.post(`{ _service { sdl } }`, "").wantRefused(t, "GRAPHQL_VALIDATION_FAILED", "introspection is turned off")
	off.post(`{ _entities(representations: []) { __typename } }`, "").wantSuccess(t)
	off.post(`{ __typename }`, "").wantSuccess(t)
	if got := off.post(`{ viewr { id } }`, ""); strings.Contains(got.Body, "viewer") {
		t.Errorf("a hint gives the schema away: %s", got.Body)
	}
}

func TestAnEnumVariableInAnyLetterCaseIsStoredAsDeclared(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	w.token = w.ServiceToken()
	for id, upsert := range map[string][2]string{
		"11": {`($in: MemberInput!) { memberUpsert(id: 11, input: $in)`, `{"in":{"nickname":"n","gender":"male","role":"Creator"}}`},
		"12": {`($g: Gender, $r: Role) { memberUpsert(id: 12, input: { nickname: "n", gender: $g, role: $r })`, `{"g":"Male","r":"creator"}`},
	} {
		w.post(`mutation `+upsert[0]+` { member { gender role } } }`, upsert[1]).
			WantData(`{"memberUpsert":{"member":{"gender":"MALE","role":"CREATOR"}}}`)
		if w.Count(`select count(*) from member where gender = 'MALE' and role = 'CREATOR' and id = `+id) != 1 {
			t.Errorf("member %s is not stored in the declared spelling", id)
		}
	}
}

func TestAnEnumVariableInAListOrInPlaceOfOneIsComparedAsDeclared(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	w.as(creator).post(`mutation { postCreate(input: { text: "hello" }) { post { id } } }`, "").wantSuccess(t)
	for _, types := range []string{`["audio_content", "Community_Post"]`, `"community_post"`} {
		w.post(`query ($types: [NewsType!]) { viewer { news(types: $types) { nodes { body } } } }`, `{"types":`+types+`}`).
			WantData(`{"viewer":{"news":{"nodes":[{"body":"hello"}]}}}`)
	}
}

func TestAWholeNumberMayEndInPointZero(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	w.post(`query ($n: Int!) { viewer { following(first: $n) { nodes { id } } } }`, `{"n":20.0}`).
		WantData(`{"viewer":{"following":{"nodes":[{"id":"1"}]}}}`)
	const follow = `mutation ($id: ID!) { creatorFollow(creatorId: $id) { userErrors { code } } }`
	w.post(follow, `{"id":1.0}`).WantData(`{"creatorFollow":{"userErrors":[]}}`)
	w.post(follow, `{"id":1.5}`).WantData(`{"creatorFollow":{"userErrors":[{"code":"NOT_FOUND"}]}}`)
}

func TestAVariableThatIsLeftOutLeavesItsFieldOut(t *testing.T) {
	t.Parallel()
	w := startAsFan(t).as(creator)
	w.Exec(`insert into creator_community (id, member_id, content, image_path) values (7, 1, 'old', 'kept.png')`)
	const update = `mutation ($image: String) { postUpdate(id: 7, input: { text: "new", imagePath: $image }) { post { imagePath } } }`
	w.post(update, `{}`).WantData(`{"postUpdate":{"post":{"imagePath":"kept.png"}}}`)
	w.post(update, `{"image":null}`).WantData(`{"postUpdate":{"post":{"imagePath":null}}}`)
	w.post(`mutation ($join: Boolean) { liveSchedule(input: { creatorsMayJoin: $join }) { live { creatorsMayJoin } } }`, `{}`).
		WantData(`{"liveSchedule":{"live":{"creatorsMayJoin":true}}}`)
}

func TestTextArrivesUnchangedHoweverItIsEscaped(t *testing.T) {
	t.Parallel()
	w := startAsFan(t).as(creator)
	for literal, variables := range map[string]string{
		`"달 🌙"`:                 "",
		`"""달 🌙"""`:             "",
		`"\uB2EC \uD83C\uDF19"`: "",
		`$text`:                 `{"text":"\ub2ec \ud83c\udf19"}`,
	} {
		declaration := ""
		if variables != "" {
			declaration = `($text: String!)`
		}
		w.post(`mutation `+declaration+` { postCreate(input: { text: `+literal+` }) { post { text } } }`, variables).
			WantData(`{"postCreate":{"post":{"text":"달 🌙"}}}`)
	}
}

func TestATimeMayHaveAnyOffsetAndAnyUsualSpelling(t *testing.T) {
	t.Parallel()
	w := startAsFan(t).as(creator)
	for _, at := range []string{
		"2026-06-25T00:00:00Z", "2026-06-25T09:00:00+09:00", "2026-06-24T20:30:00.000-03:30", "2026-06-25t00:00:00z",
		"2026-06-25T09:00+09:00", "2026-06-25T00:00Z", "2026-06-25T09:00+09:00[Asia/Seoul]", // Java
		"2026-06-25 09:00:00+09",                               // PostgreSQL
		"2026-06-25 09:00:00 +0900", "2026-06-25 00:00:00 UTC", // Ruby
		"2026-06-25T09:00:00+0900", "2026-06-25T09:00:00,000000000+09:00", "20260625T000000Z", " 2026-06-25T00:00:00Z ",
	} {
		w.post(`mutation ($at: DateTime) { liveSchedule(input: { beginAt: $at }) { live { beginAt } } }`, `{"at":"`+at+`"}`).
			WantData(`{"liveSchedule":{"live":{"beginAt":"2026-06-25T00:00:00Z"}}}`)
	}
}
func TestANumberTooLargeToReadIsTheCallersMistake(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	const huge = "99999999999999999999"
	for _, query := range []string{
		`{ viewer { news(first: ` + huge + `) { nodes { id } } } }`,
		`mutation { creatorFollow(creatorId: ` + huge + `) { userErrors { code } } }`,
		`mutation { creatorMute(creatorId: 1, until: ` + huge + `) { userErrors { code } } }`,
		`mutation { creatorMute(creatorId: 1, until: [{ at: 1e999 }]) { userErrors { code } } }`,
		`mutation ($id: ID = ` + huge + `) { creatorFollow(creatorId: $id) { userErrors { code } } }`,
	} {
		w.post(query, "").wantRefused(t, "GRAPHQL_VALIDATION_FAILED", "")
	}
}
