package callers_test

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
)

const done, notFound = "done", "NOT_FOUND"

var (
	members     = forMembers(done)
	theMember   = forMembers(notFound).but(done, member)
	anyCreator  = forMembers(forbidden).but(done, creator, otherCreator)
	itsCreator  = anyCreator.but(notFound, otherCreator)
	moderated   = itsCreator.but(done, service)
	backOffices = forMembers(forbidden).but(done, service)
)

const writesSource, writesOwn = true, false

var mutations = map[string]struct {
	arguments    string
	want         outcomes
	writesSource bool
}{
	"creatorFollow":           {`(creatorId: 20)`, members, writesSource},
	"creatorUnfollow":         {`(creatorId: 20)`, members, writesSource},
	"memberBlock":             {`(memberId: 21)`, members, writesSource},
	"memberUnblock":           {`(memberId: 21)`, members, writesSource},
	"contentPreferenceUpdate": {`(adultContentVisible: true)`, members, writesSource},
	"creatorMute":             {`(creatorId: 20)`, members, writesOwn},
	"creatorUnmute":           {`(creatorId: 20)`, members, writesOwn},
	"calendarUrlReset":        {``, members, writesOwn},
	"newsMarkSeen":            {`(newsId: "COMMUNITY_POST:1")`, theMember, writesOwn},
	"channelVisit":            {`(channelId: 1)`, theMember, writesOwn},

	"creatorNotificationsUpdate": {`(creatorId: 3, level: LIVES)`, forMembers("INVALID").but(done, member), writesOwn},
	"creatorFavoriteUpdate":      {`(creatorId: 3, isFavorite: true)`, forMembers("INVALID").but(done, member), writesOwn},
	"mutedWordsUpdate":           {`(words: ["spoiler"])`, members, writesOwn},
	"newsHide":                   {`(newsId: "COMMUNITY_POST:3")`, theMember, writesOwn},
	"newsUnhide":                 {`(newsId: "COMMUNITY_POST:3")`, theMember, writesOwn},

	"postCreate":   {`(input: {text: "new"})`, anyCreator, writesSource},
	"postUpdate":   {`(id: 1, input: {text: "edited"})`, itsCreator, writesSource},
	"postDelete":   {`(id: 2)`, moderated, writesSource},
	"audioUpload":  {`(input: {title: "new"})`, anyCreator, writesSource},
	"audioUpdate":  {`(id: 1, input: {title: "edited"})`, itsCreator, writesSource},
	"audioDelete":  {`(id: 2)`, moderated, writesSource},
	"liveSchedule": {`(input: {})`, anyCreator, writesSource},
	"liveUpdate":   {`(id: 1, input: {title: "edited"})`, itsCreator, writesSource},
	"liveStart":    {`(id: 1)`, itsCreator, writesSource},
	"liveEnd":      {`(id: 2)`, moderated, writesSource},

	"memberUpsert":     {`(id: 30, input: {nickname: "new"})`, backOffices, writesSource},
	"postAccessUpdate": {`(postId: 1, memberId: 2, isGranted: true)`, backOffices, writesSource},
	"memberErase":      {`(id: 31)`, backOffices, writesOwn},
	"photoAnnounce":    {`(id: 1)`, backOffices, writesOwn},
	"photoDelete":      {`(id: 1)`, backOffices, writesSource},
	"photoRestore":     {`(id: 1)`, backOffices, writesSource},
	"postRestore":      {`(id: 1)`, backOffices, writesSource},
	"audioRestore":     {`(id: 1)`, backOffices, writesSource},
	"postAnnounce":     {`(id: 2)`, backOffices, writesOwn},
	"audioAnnounce":    {`(id: 1)`, backOffices, writesOwn},
	"contentRankingPublish": {
		`(input: {periodKey: "w", visibleFrom: "2026-06-15T00:00:00Z", entries: [{audioId: 1, rank: 1}]})`, backOffices, writesOwn,
	},
	"creatorRankingPublish": {
		`(input: {periodKey: "w", visibleFrom: "2026-06-15T00:00:00Z", entries: [{creatorId: 3, rank: 1}]})`, backOffices, writesOwn,
	},
}

// fingerprint changes whenever a row is written in a table that fits the condition. What background work writes is left out.
func fingerprint(s *apptest.Server, condition string) int64 {
	return s.Count(`
		select hashtextextended(string_agg(query_to_xml(format('select xmin::text as version from %I.%I order by ctid', schemaname, tablename), false, true, '')::text,
		                                   '|' order by schemaname, tablename), 0)
		from pg_tables where tablename !~ '^(river|change_|news_change|erasure$|inbox|instance|chat_summary|goose)|snapshot' and ` + condition)
}

const sourceTables, allTables = `schemaname = 'public'`, `schemaname in ('public', 'bff')`

func TestEachCallerChangesOnlyWhatIsTheirs(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *apptest.Server, mirror bool) {
		requireRows(t, mutations, fieldsOf(s, "Mutation"))
		s.Exec(`insert into creator_community (id, member_id, content, created_at) values (3, 3, 'to hide', '2026-06-14Z')`)
		s.Mutate(s.ServiceToken(), `postAnnounce(id: 3)`)
		sources, stored := fingerprint(s, sourceTables), fingerprint(s, allTables)
		for _, field := range slices.Sorted(maps.Keys(mutations)) {
			row := mutations[field]
			if mirror && row.writesSource {
				row.want = forMembers(forbidden) // whoever has to log in is still told so first
			}
			row.want.check(t, s, field, func(token string) string {
				answer := s.GraphQL(token, `mutation { `+field+row.arguments+` { userErrors { code } } }`, nil)
				outcome, before := cmp.Or(outcomeOf(t, answer.Body), done), stored
				if stored = fingerprint(s, allTables); outcome != done && stored != before {
					return outcome + ", and yet a write"
				}
				return outcome
			})
		}
		if unchanged := fingerprint(s, sourceTables) == sources; unchanged != mirror {
			t.Errorf("the source tables are unchanged: %t", unchanged)
		}
	})
}

func TestARefusedCallerIsToldWhoMay(t *testing.T) {
	t.Parallel()
	s := start(t, false)
	for _, try := range []struct{ token, query, want string }{
		{s.ServiceToken(), `mutation { alias: creatorMute(creatorId: 3) { __typename } }`, "creatorMute needs a member's token"},
		{s.ServiceToken(), `mutation { postCreate(input: {text: "a"}) { __typename } }`, "postCreate needs the token of a member whose role is CREATOR"},
		{s.Token(member), `mutation { postCreate(input: {text: "a"}) { __typename } }`, "postCreate needs the token of a member whose role is CREATOR"},
		{s.Token(member), `mutation { postDelete(id: 1) { __typename } }`, "postDelete needs the token of the item's creator, or a service token"},
		{s.Token(member), `mutation { postAnnounce(id: 1) { __typename } }`, "postAnnounce needs a service token"},
		{s.Token(member), `{ newsExplain(memberId: 1, newsId: "a") }`, "newsExplain needs a service token"},
		{s.ServiceToken(), `{ post(id: 1) { id } }`, "this field needs a member's token"},
	} {
		if got := s.GraphQL(try.token, try.query, nil).Body; !strings.Contains(got, try.want) {
			t.Errorf("%s: want %q, got %s", try.query, try.want, got)
		}
	}
}

func TestARoleComesFromTheDatabaseAtEveryRequest(t *testing.T) {
	t.Parallel()
	s := start(t, false)
	token := s.Token(member)
	for _, change := range []struct{ set, want string }{
		{`role = 'CREATOR'`, ""}, {`role = 'ADMIN'`, forbidden}, {`role = 'CREATOR', is_active = false`, unauthenticated},
	} {
		s.Exec(`update member set ` + change.set + ` where id = 1`)
		if got := outcomeOf(t, s.GraphQL(token, `mutation { postCreate(input: {text: "new"}) { userErrors { code } } }`, nil).Body); got != change.want {
			t.Errorf("with %s: want %q, got %q", change.set, change.want, got)
		}
	}
}

func TestAValueThatAnEnumLacksNeverReachesAClient(t *testing.T) {
	t.Parallel()
	s := start(t, false)
	s.Exec(`
		update member set role = 'ADMIN', gender = 'other' where id = 1;
		update live_room set gender_restriction = 'ADULTS';
		insert into channel (id, server_id, name, channel_type) values (2, 1, 'stage', 'STAGE'), (3, 1, 'voice', ' voice');
		update chat_room set chat_type = 'GROUP'`)
	s.GraphQL(s.Token(creator), `mutation { liveSchedule(input: {idempotencyKey: "k"}) { __typename } }`, nil)
	s.Exec(`update live_room set gender_restriction = '' where id > 2`)

	for _, try := range []struct{ token, query, want string }{
		{s.Token(member), `{ viewer { role chats { nodes { chatType } } } followingTab { recentChats { chatType } } }`, "USER"},
		{s.Token(member), `{ server(id: 1) { channels { type } } }`, "CHAT VOICE"},
		{s.ServiceToken(), `mutation { memberUpsert(id: 1, input: {nickname: "renamed"}) { member { role gender } } }`, "USER NONE"},
		{s.Token(creator), `{ viewer { liveRooms { nodes { genderRestriction } edges { node { genderRestriction } } } } }`, strings.Repeat("ALL ", 5) + "ALL"},
		{s.Token(creator), fmt.Sprintf(`mutation { liveStart(id: 1) %s liveEnd(id: 2) %[1]s liveSchedule(input: {idempotencyKey: "k"}) %[1]s }`,
			`{ live { genderRestriction } }`), strings.Repeat("ALL ", 2) + "ALL"},
	} {
		if got := outcomeOf(t, s.GraphQL(try.token, try.query, nil).Body); got != try.want {
			t.Errorf("%s: want %s, got %s", try.query, try.want, got)
		}
	}
	if kept := s.Count(`select (select count(*) from member where role = 'ADMIN' and gender = 'other') +
		(select count(*) from live_room where gender_restriction = 'ADULTS')`); kept != 3 {
		t.Errorf("only %d of 3 rows kept the other system's values", kept)
	}
}
