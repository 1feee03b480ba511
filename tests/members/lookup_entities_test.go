package members_test

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

// representations names entities of one type.
func representations(typeName string, ids ...string) []apptest.Vars {
	return core.Map(ids, func(id string) apptest.Vars { return apptest.Vars{"__typename": typeName, "id": id} })
}

// entities asks as a gateway does.
func (w world) entities(caller int64, selection string, of any) apptest.Answer {
	w.t.Helper()
	return w.GraphQL(w.Token(caller), `query ($of: [_Any!]!) { _entities(representations: $of) { `+selection+` } }`, apptest.Vars{"of": of})
}

// entityTexts returns the JSON of each entity.
func (w world) entityTexts(caller int64, typeName, fields string, ids ...string) []string {
	w.t.Helper()
	answer := w.entities(caller, `... on `+typeName+` { `+fields+` }`, representations(typeName, ids...))
	return core.Map(apptest.Data[map[string][]json.RawMessage](answer)["_entities"], func(entity json.RawMessage) string { return string(entity) })
}

// failuresOf describes each of an answer's errors by its path and code.
func failuresOf(answer apptest.Answer) []string {
	return slices.Sorted(slices.Values(core.Map(answer.Errors(), func(e apptest.Error) string { return fmt.Sprint(e.Path, " ", e.Extensions.Code) })))
}

// Beside oneOfEach and hiddenItems, which the albums repeat. Post 5 is paid, and only the stranger has bought it.
const albumsAndPaidPost = `
	insert into photo (id, member_id, title, detail, release_date, is_adult, is_active, created_at)
	select id, member_id, title, detail, release_date, is_adult, is_active, created_at from content;
	insert into creator_community (id, member_id, content, image_path, price, created_at) values (5, 1, 'Paid', 'paid.png', 5, '2026-06-12Z');
	insert into post_purchase (member_id, post_id) values (11, 5);
	update creator_community set public_data = '{"likes": 3}';`

func TestAnEntityIsWhatItsLookUpGivesThatCaller(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(oneOfEach + hiddenItems + albumsAndPaidPost)
	lookUps := []struct{ field, typeName, fields string }{
		{"creator", "Creator", `id nickname publicData isFollowed isMuted isOnAir posts { nodes { id text isLocked } }`},
		{"post", "Post", `id text publicData imageUrl isLocked price creator { id isFollowed }`},
		{"audio", "Audio", `id title detail coverImageUrl creator { id }`},
		{"photo", "Photo", `id title detail creator { id }`},
		{"liveRoom", "LiveRoom", `id title isOnAir creator { id }`},
	}
	ids := []string{"1", "2", "3", "4", "5", "6", "10", "99", "x", "", "1"}
	compare := func(when string) (shown map[string]int) {
		shown = map[string]int{}
		for _, caller := range []int64{host, rival, fan, stranger} {
			for _, of := range lookUps {
				var query strings.Builder
				for i, id := range ids {
					fmt.Fprintf(&query, `at%d: %s(id: %q) { %s } `, i, of.field, id, of.fields)
				}
				lookedUp := apptest.Data[map[string]json.RawMessage](w.ask(caller, "{"+query.String()+"}"))
				for i, entity := range w.entityTexts(caller, of.typeName, of.fields, ids...) {
					expect.Equal(t, fmt.Sprintf("%s %q for member %d %s", of.typeName, ids[i], caller, when), entity, string(lookedUp[fmt.Sprint("at", i)]))
					if caller == fan && entity != "null" {
						shown[of.typeName]++
					}
				}
			}
		}
		return shown
	}
	expect.Equal(t, "what the fan is shown", compare("at first"), map[string]int{"Creator": 3, "Post": 3, "Audio": 2, "Photo": 2, "LiveRoom": 4})
	expect.Equal(t, "the paid post", w.entityTexts(fan, "Post", `text imageUrl isLocked`, "5"), []string{`{"text":"","imageUrl":null,"isLocked":true}`})
	expect.Equal(t, "the bought post", w.entityTexts(stranger, "Post", `text isLocked`, "5"), []string{`{"text":"Paid","isLocked":false}`})

	w.Exec(`insert into block_member (member_id, blocked_member_id) values (1, 10); insert into bff.mute (member_id, creator_id, muted_at) values (11, 1, now())`)
	expect.Equal(t, "what the fan is shown after a block", compare("after a block and a mute"), map[string]int{"Creator": 1})
	w.Exec(`update member set role = 'USER' where id = 1`)
	compare("once the host is no creator")
}

func TestNewsAndLivesAreEntitiesOnlyAsThatCallersTabHasThem(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(oneOfEach + hiddenItems + albumsAndPaidPost + `
		insert into creator_following (member_id, creator_id, created_at) values (2, 1, '2026-01-01Z'), (11, 1, '2026-06-10T12:00Z')`)
	w.service(`postAnnounce(id: 1)`, `postAnnounce(id: 2)`, `postAnnounce(id: 3)`, `postAnnounce(id: 5)`, `audioAnnounce(id: 1)`, `audioAnnounce(id: 3)`, `photoAnnounce(id: 1)`,
		`creatorRankingPublish(input: {periodKey: "w", visibleFrom: "2026-06-15T00:00:00Z", entries: [{creatorId: 1, rank: 1}]})`)
	sections := []struct {
		field, typeName, fields string
		ids                     []string
	}{
		{"recentNews", "News", `id title body publicData thumbnailImageUrl rank isUnread isLocked creator { id isOnAir } target { __typename ... on Post { text price } }`, []string{
			"COMMUNITY_POST:1", "COMMUNITY_POST:2", "COMMUNITY_POST:3", "COMMUNITY_POST:4", "COMMUNITY_POST:5", "AUDIO_CONTENT:1", "AUDIO_CONTENT:3",
			"PHOTO_CONTENT:1", "CREATOR_RANKING:1:w", "CREATOR_RANKING:1", "1", "", "\x00",
		}},
		{"onAirLives", "Live", `id title startedAt creator { id isFavorite }`, []string{"1", "2", "3", "4", "5", "6", "99", "x"}},
	}
	// compare returns the number of the fan's news, and of their lives.
	compare := func(when string) (shown [2]int) {
		for _, caller := range []int64{host, rival, fan, stranger} {
			for i, of := range sections {
				tab := apptest.Data[struct{ Tab map[string][]json.RawMessage }](w.ask(caller, `{ tab: followingTab { `+of.field+` { `+of.fields+` } } }`)).Tab[of.field]
				want := core.Map(of.ids, func(id string) string {
					if at := slices.IndexFunc(tab, func(item json.RawMessage) bool { return strings.HasPrefix(string(item), `{"id":"`+id+`"`) }); at >= 0 {
						return string(tab[at])
					}
					return "null"
				})
				expect.Equal(t, fmt.Sprintf("%s for member %d %s", of.typeName, caller, when), w.entityTexts(caller, of.typeName, of.fields, of.ids...), want)
				if caller == fan {
					shown[i] = len(tab)
				}
			}
		}
		return shown
	}
	expect.Equal(t, "the fan's news and lives", compare("at first"), [2]int{5, 3})
	expect.Equal(t, "the paid post", w.entityTexts(fan, "News", `body isLocked`, "COMMUNITY_POST:5"), []string{`{"body":"","isLocked":true}`})
	expect.Equal(t, "the bought post", w.entityTexts(stranger, "News", `body isLocked`, "COMMUNITY_POST:5"), []string{`{"body":"Paid","isLocked":false}`})

	for _, step := range []struct {
		mutation string
		shown    [2]int
	}{
		{`newsMarkSeen(newsId: "AUDIO_CONTENT:1")`, [2]int{5, 3}},
		{`newsHide(newsId: "PHOTO_CONTENT:1")`, [2]int{4, 3}},
		{`mutedWordsUpdate(words: ["hello", "radio", "paid"])`, [2]int{3, 2}}, // a locked post's text is not matched
		{`creatorMute(creatorId: 1)`, [2]int{}},
		{`creatorUnmute(creatorId: 1)`, [2]int{3, 2}},
		{`memberBlock(memberId: 1)`, [2]int{}},
	} {
		w.Mutate(w.Token(fan), "%s", step.mutation)
		expect.Equal(t, "the fan's news and lives after "+step.mutation, compare("after "+step.mutation), step.shown)
	}
}

func TestOnlyTheCallerIsAViewerEntityAndOthersThanMembersGetWhatTheirLookUpsGive(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(oneOfEach + `update member set is_active = false where id = 11`)
	w.service(`postAnnounce(id: 1)`)
	expect.Equal(t, "the viewers", w.entityTexts(fan, "Viewer", `nickname unreadNewsCount`, "1", "10", "11", "", "10"),
		[]string{"null", `{"nickname":"fan","unreadNewsCount":1}`, "null", "null", `{"nickname":"fan","unreadNewsCount":1}`})

	all := slices.Concat(representations("News", "COMMUNITY_POST:1"), representations("Live", "1"), representations("Viewer", "11"))
	for _, typeName := range []string{"Creator", "Post", "Audio", "Photo", "LiveRoom"} {
		all = append(all, representations(typeName, "1")...)
	}
	for caller, code := range map[int64]string{apptest.Anonymous: "UNAUTHENTICATED", stranger: "UNAUTHENTICATED", apptest.BackOffice: "FORBIDDEN"} {
		answer := w.entities(caller, `__typename`, all)
		expect.Contains(t, answer.Body, `"_entities":[null,null,null,null,null,null,null,null]`)
		expect.Equal(t, "the errors", failuresOf(answer), core.Map([]int{3, 4, 5, 6, 7}, func(i int) string { return fmt.Sprintf("[_entities %d] %s", i, code) }))
	}
}

func TestTheNumberOfStatementsDoesNotGrowWithTheEntities(t *testing.T) {
	w := startWithStranger(t)
	w.addCreators(101, 130)
	w.Exec(`insert into photo (id, member_id, title, created_at) select id, member_id, title, created_at from content`)
	for _, of := range []struct {
		typeName, id, fields string
		statements           int // beside the member's
	}{
		{"Creator", "%d", `isOnAir notificationLevel posts(first: 2) { nodes { id } }`, 3}, // the levels, the pages and their posts
		{"Post", "%d", `text publicData creator { nickname }`, 2},                          // the posts and their creators
		{"Audio", "%d", `detail creator { nickname }`, 2},
		{"Photo", "%d", `detail creator { nickname }`, 2},
		{"LiveRoom", "%d", `title creator { nickname }`, 2},
		{"Live", "%d", `title creator { isOnAir }`, 0},
		{"News", "COMMUNITY_POST:%d", `isUnread creator { isOnAir } target { ... on Post { text } }`, 2}, // the items, then the posts
		{"Viewer", "10", `calendarUrl chats { nodes { id } } posts(first: 1) { nodes { id } }`, 3},
	} {
		var ids []string
		for n := 101; n <= 130; n++ {
			ids = append(ids, strings.Replace(of.id, "%d", fmt.Sprint(n), 1))
		}
		if slices.Contains(w.entityTexts(fan, of.typeName, of.fields, ids...), "null") { // this also fills the caches
			t.Errorf("a %s is null", of.typeName)
		}
		for _, count := range []int{1, 30} {
			statements := w.Statements.During(func() { w.entityTexts(fan, of.typeName, of.fields, ids[:count]...) })
			expect.Equal(t, fmt.Sprintf("the statements for %d of %s", count, of.typeName), len(statements), 1+of.statements)
		}
	}
}

func TestABadRepresentationFailsOnlyItsOwnPosition(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(oneOfEach)
	const selection = `... on Post { text } ... on Audio { title }`
	answer := w.entities(fan, selection, json.RawMessage(`[
		{"__typename": "Post"}, {"__typename": "Post", "id": 1}, {"__typename": "ChatRoom", "id": "1"}, {"__typename": "Audio", "id": "1", "other": [1]},
		{"id": "1"}, {"__typename": "Post", "id": null}, {"__typename": "Post", "id": {"id": 1}}, {"__typename": 7, "id": "1"}, {"__typename": "News", "id": true},
		{"__typename": "Post", "id": "one"}, {"__typename": "Post", "id": 1e99}, {"__typename": "Post", "id": "1"}]`))
	expect.Contains(t, answer.Body, `"_entities":[null,{"text":"Hello"},null,{"title":"Song"},null,null,null,null,null,null,null,{"text":"Hello"}]`,
		"needs an id", "__typename must be one of Audio, Creator, Live, LiveRoom, News, Photo, Post, Viewer")
	expect.Equal(t, "the errors", failuresOf(answer), core.Map([]int{0, 2, 4, 5, 6, 7, 8}, func(i int) string { return fmt.Sprintf("[_entities %d] BAD_USER_INPUT", i) }))

	w.entities(fan, selection, []string{}).WantData(`{"_entities": []}`)
	w.entities(fan, selection, []string{"Post"}).WantError("BAD_USER_INPUT", "representations[0]")
	w.entities(fan, selection, []any{nil}).WantError("BAD_USER_INPUT", "of[0]")
	w.ask(fan, `{ _entities(representations: {__typename: "Post", id: 1}) { ... on _Entity { ... on Post { text } } } }`).WantData(`{"_entities": [{"text": "Hello"}]}`)
	deferred := w.Do("POST", "/graphql", w.Token(fan),
		`{"query": "{ _entities(representations: {__typename: \"Post\", id: 1}) { __typename ... on _Entity @defer { ... on Post { text } } } }"}`, "Accept", "multipart/mixed")
	expect.Contains(t, deferred.Body, `"incremental"`, `"text":"Hello"`)
	w.ask(fan, `{ _entities(representations: [{__typename: "Post", id: 99999999999999999999}]) { __typename } }`).WantError("GRAPHQL_VALIDATION_FAILED", "99999999999999999999")
}

func TestEntitiesAreCostedByTheirNumberAndSelection(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(oneOfEach + `insert into creator_community (id, member_id, content, created_at) values (2, 1, repeat('x', 3 << 20), '2026-06-09Z')`)
	posts := func(count int) []apptest.Vars { return slices.Repeat(representations("Post", "1"), count) }
	cost := func(selection string, of []apptest.Vars) int {
		return apptest.Decode[struct{ Extensions struct{ Cost int } }](w.entities(fan, selection, of)).Extensions.Cost
	}
	const id = `... on Post { id }`
	expect.Equal(t, "the cost of 30 more", cost(id, posts(31))-cost(id, posts(1)), 30*(3+2)) // a representation's values, and an entity's
	expect.Equal(t, "the cost of 30 more fields", cost(`... on Post { id price }`, posts(30))-cost(id, posts(30)), 30)
	expect.Equal(t, "the cost of a second type", cost(id, append(posts(1), representations("Audio", "1")...))-cost(id, posts(2)), 100)
	expect.Equal(t, "the most entities", len(apptest.Data[map[string][]any](w.entities(fan, id, posts(500)))["_entities"]), 500)

	refusals := w.Statements.During(func() {
		w.entities(fan, id, posts(501)).WantError("LIMIT_EXCEEDED", "limit of 500 entities")
		w.entities(fan, `... on Post { text }`, posts(200)).WantError("LIMIT_EXCEEDED", "cost")
		// The viewer's own texts have no limit in bytes, so a look-up under the same key must not hide their cost.
		w.entities(fan, `... on Creator { posts(first: 100) { nodes { text } } } ... on Viewer { posts(first: 100) { nodes { text } } }`,
			representations("Viewer", "10", "10", "10")).WantError("LIMIT_EXCEEDED", "cost")
	})
	expect.Equal(t, "the statements of refused operations", len(refusals), 0)

	long := w.entities(fan, `... on Post { text }`, representations("Post", "2", "2", "1"))
	expect.Equal(t, "the errors of a long text that is repeated", failuresOf(long), []string{"[_entities 1] LIMIT_EXCEEDED"})
}
