package callers_test

import (
	"bufio"
	"encoding/json"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

const (
	unauthenticated = "UNAUTHENTICATED"
	forbidden       = "FORBIDDEN"
)

// forMembers is the rule for what only an active member may do.
func forMembers(outcome string) outcomes {
	return everybody(outcome).but(unauthenticated, anonymous, deactivated, unknown).but(forbidden, service)
}

// read is a field's arguments and selection, and each caller's answer: an error code, or the values in it.
type read struct {
	rest string
	want outcomes
}

var queries = map[string]read{
	"followingTab": {`{ isLoginRequired followingCreators { id } recentChats { id } recentNews { id } }`,
		everybody("true").but("false", otherMember, creator, otherCreator).but("false 4 3 1 COMMUNITY_POST:1", member)},
	"viewer":              {`{ id }`, outcomes{"null", "1", "2", "3", "4", "null", "null", "null"}},
	"homeRecommendations": {`{ aiCharacters { id } }`, everybody("")},
	"account":             {`(id: 5) { nickname }`, forMembers(forbidden).but("deactivated", service)},
	"newsExplain":         {`(memberId: 1, newsId: "COMMUNITY_POST:1")`, forMembers(forbidden).but("SHOWN", service)},
	"creator":             {`(id: 3) { id isOnAir posts ` + ids + ` audios ` + ids + ` liveRooms ` + ids + ` }`, forMembers("3 false 2 1 2 1").but("3 false 2 1 2 1 2 1", creator)},
	"creators":            {`(ids: [4, 5, 3]) { id isFavorite }`, forMembers("4 false null 3 false").but("4 true null 3 false", member)},
	"post":                {`(id: 1) { text creator { id } }`, forMembers("post 3")},
	"photo":               {`(id: 1) { title }`, forMembers("null").but("album", creator)}, // it is not released
	"audio":               {`(id: 1) { title }`, forMembers("null").but("audio", creator)}, // it is not released
	"liveRoom":            {`(id: 1) { id }`, forMembers("1")},
	"server":              {`(id: 1) { name }`, forMembers("null").but("server", member)},
	"_service":            {`{ __typename }`, everybody("_Service")},
	"_entities":           {`(representations: {__typename: "Post", id: 1}) { ... on Post { text } }`, forMembers("post")},
}

// forViewers is the rule for a field of Viewer, which is null as a whole for anyone but an active member.
func forViewers(outcome string) outcomes {
	return everybody(outcome).but("null", anonymous, deactivated, unknown, service)
}

const ids = `{ nodes { id } }`

var viewerFields = map[string]read{
	"id":                  {"", queries["viewer"].want},
	"nickname":            {"", outcomes{"null", "member", "another member", "creator", "another creator", "null", "null", "null"}},
	"role":                {"", forViewers("USER").but("CREATOR", creator, otherCreator)},
	"adultContentVisible": {"", forViewers("false")},
	"canViewAdultContent": {"", forViewers("false")},
	"calendarUrl":         {"", forViewers("URL")},
	"unreadNewsCount":     {"", forViewers("0").but("1", member)},
	"following":           {ids, forViewers("").but("4 3", member)},
	"blockedMembers":      {ids, forViewers("").but("21", member)},
	"mutedCreators":       {ids, forViewers("").but("4", member)},
	"favoriteCreators":    {ids, forViewers("").but("4", member)},
	"mutedWords":          {"", forViewers("").but("ending", member)},
	"news":                {ids, forViewers("").but("COMMUNITY_POST:1", member)},
	"schedule":            {ids, forViewers("").but("LIVE:1 LIVE:2", member)},
	"chats":               {ids, forViewers("").but("1", member)},
	"servers":             {ids, forViewers("").but("1", member)},
	"posts":               {ids, forViewers("").but("2 1", creator)},
	"audios":              {ids, forViewers("").but("2 1", creator)},
	"liveRooms":           {ids, forViewers("").but("2 1", creator)},
}

var subscriptions = map[string]read{
	"followingTabChanged": {`{ tab { followingCreators { id } } }`, forMembers("").but("4 3", member)},
}

var (
	keyOrPunctuation = regexp.MustCompile(`"\w+":|[][{},"]`)
	url              = regexp.MustCompile(`http://\S+`)
)

// outcomeOf returns an answer's first error code, or else the values of its data with spaces between.
func outcomeOf(t *testing.T, body string) string {
	var answer struct {
		Data   json.RawMessage
		Errors []apptest.Error
	}
	if err := json.Unmarshal([]byte(body), &answer); err != nil {
		t.Fatalf("%v in %s", err, body)
	}
	values := strings.Join(strings.Fields(keyOrPunctuation.ReplaceAllString(string(answer.Data), " ")), " ")
	if len(answer.Errors) == 0 {
		return url.ReplaceAllString(values, "URL")
	}
	if values != "" && values != "null" {
		t.Errorf("a refusal came with data: %s", body)
	}
	return answer.Errors[0].Extensions.Code
}

func TestEachCallerReadsOnlyWhatIsTheirs(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *apptest.Server, _ bool) {
		check := func(query string, want outcomes) {
			want.check(t, s, query, func(token string) string { return outcomeOf(t, s.GraphQL(token, query, nil).Body) })
		}
		requireRows(t, queries, fieldsOf(s, "Query"))
		for field, row := range queries {
			check(`{ `+field+row.rest+` }`, row.want)
		}
		requireRows(t, viewerFields, fieldsOf(s, "Viewer"))
		for field, row := range viewerFields {
			check(`{ viewer { `+field+row.rest+` } }`, row.want)
		}
	})
}

func TestOnlyActiveMembersSubscribe(t *testing.T) {
	inBothModes(t, func(t *testing.T, s *apptest.Server, _ bool) {
		requireRows(t, subscriptions, fieldsOf(s, "Subscription"))
		for field, row := range subscriptions {
			row.want.check(t, s, field, func(token string) string {
				return outcomeOf(t, firstEvent(t, s, token, `subscription { `+field+row.rest+` }`))
			})
		}
	})
}

func firstEvent(t *testing.T, s *apptest.Server, token, query string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/graphql", strings.NewReader(`{"query": "`+query+`"}`))
	proctest.Must(t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}}
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request)
	proctest.Must(t, err)
	defer response.Body.Close()
	for lines := bufio.NewScanner(response.Body); lines.Scan(); {
		if data, found := strings.CutPrefix(lines.Text(), "data: "); found {
			return data
		}
	}
	t.Fatalf("status %d, and no event", response.StatusCode)
	return ""
}
