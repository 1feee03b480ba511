package api_test

import (
	"io"
	"strconv"
	"strings"
	"testing"

	"github.com/getkin/kin-openapi/openapi3"
	"github.com/getkin/kin-openapi/openapi3filter"
	"github.com/getkin/kin-openapi/routers"
	"github.com/getkin/kin-openapi/routers/gorillamux"

	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// contract is the served /openapi.yaml.
type contract struct {
	doc    *openapi3.T
	router routers.Router
	seen   map[string]bool // operation and status
}

func loadContract(t *testing.T, s *server) *contract {
	t.Helper()
	doc, err := openapi3.NewLoader().LoadFromData([]byte(s.get(t, "/openapi.yaml", "").want(t, 200).body))
	proctest.Must(t, err)
	proctest.Must(t, doc.Validate(t.Context()))
	router, err := gorillamux.NewRouter(doc)
	proctest.Must(t, err)
	return &contract{doc: doc, router: router, seen: map[string]bool{}}
}

func (c *contract) validate(t *testing.T, a answer) error {
	t.Helper()
	route, parameters, err := c.router.FindRoute(a.request)
	proctest.Must(t, err)
	c.seen[route.Operation.OperationID+" "+strconv.Itoa(a.status)] = true
	return openapi3filter.ValidateResponse(t.Context(), &openapi3filter.ResponseValidationInput{
		RequestValidationInput: &openapi3filter.RequestValidationInput{Request: a.request, PathParams: parameters, Route: route},
		Status:                 a.status,
		Header:                 a.header,
		Body:                   io.NopCloser(strings.NewReader(a.body)),
	})
}

func (c *contract) check(t *testing.T, a answer, status int, texts ...string) answer {
	t.Helper()
	if err := c.validate(t, a.want(t, status, texts...)); err != nil {
		t.Errorf("%s: %v", a.request.URL.RequestURI(), err)
	}
	return a
}

const (
	homeRoute       = "/api/v2/home/recommendations"
	charactersRoute = homeRoute + "/ai-characters"
	messagesRoute   = "/feign/server/messages/channel"
)

func TestRealAnswersMatchOpenAPIAndEveryListedStatusOccurs(t *testing.T) {
	t.Parallel()
	s := start(t, rateOfOne)
	c := loadContract(t, s)
	proctest.Await(t, "the first snapshot", func() bool { return strings.Contains(s.get(t, homeRoute, s.service).body, "characterId") })

	// What each full answer must hold, so that no schema passes for want of an item.
	full := map[string][]string{
		tabRoute:                       {`"creatorId"`, `"liveId"`, `"DM"`, `"AI"`, `"LIVE:`, `"AUDIO:`, `"rank":1`, `"rank":null`, `"AUDIO_CONTENT:`, `"thumbnailImageUrl":null`},
		homeRoute:                      {`"originalWorkTitle":null`},
		charactersRoute:                {`"characterId"`},
		"/server/1/1":                  {`"emojiId"`, `"fileUrl"`, `"modifiedAt":null`, `"modifiedAt":"`, `"categoryId":null`, `"categoryId":1`},
		"/feign/1/1":                   {`"channelId":1`},
		messagesRoute + "?channelId=1": {`"emojiId"`},
	}
	for path, texts := range full {
		token := s.service
		if path == tabRoute {
			token = s.member
		}
		etag := c.check(t, s.get(t, path, token), 200, texts...).header.Get("ETag")
		c.check(t, s.get(t, path, token, "If-None-Match", etag), 304)
	}

	// The member's allowance is now used up.
	for path := range full {
		c.check(t, s.get(t, path, s.member), 429)
	}
	c.check(t, s.post(t, visitRoute, s.member, visit), 429)

	c.checkSparseAnswers(t, s)
	c.checkRefusals(t, s)

	s.loseDatabase(t)
	for path := range full {
		token := s.service
		if strings.HasPrefix(path, "/api/") {
			token = s.rested()
		}
		c.check(t, s.get(t, path, token), 503)
	}
	c.check(t, s.post(t, visitRoute, s.service, visit), 503)

	for _, item := range c.doc.Paths.Map() {
		for _, operation := range item.Operations() {
			for status := range operation.Responses.Map() {
				if name := operation.OperationID + " " + status; status != "default" && !c.seen[name] {
					t.Errorf("%s is described and never occurred", name)
				}
			}
		}
	}
}

func (c *contract) checkSparseAnswers(t *testing.T, s *server) {
	t.Helper()
	c.check(t, s.get(t, tabRoute, ""), 200, `"isLoginRequired":true`)
	c.check(t, s.get(t, charactersRoute+"?page=9&size=100", ""), 200, `"items":[]`)
	c.check(t, s.get(t, "/server/2/1", s.service), 200, `"channelId":null`, `"messages":null`)
	c.check(t, s.get(t, "/feign/2/1", s.service), 200, `"channelId":null`)
	c.check(t, s.get(t, messagesRoute+"?channelId=1&page=9", s.service), 200, `"empty":true`)
	c.check(t, s.post(t, visitRoute, s.service, visit), 200).wantHeader(t, "Content-Length", "0")
}

func (c *contract) checkRefusals(t *testing.T, s *server) {
	t.Helper()
	c.check(t, s.get(t, charactersRoute+"?size=101", ""), 400, "size")
	for _, path := range []string{"/server/1/2", "/feign/1/1", messagesRoute + "?channelId=1"} {
		c.check(t, s.get(t, path, ""), 401)
		c.check(t, s.get(t, path, "bad"), 401)
		c.check(t, s.get(t, path, s.rested()), 403)
		c.check(t, s.get(t, strings.Replace(path, "1", "x", 1), s.service), 400)
	}
	c.check(t, s.get(t, "/server/9/1", s.service), 200, "30002")
	c.check(t, s.get(t, "/feign/9/1", s.service), 404)
	c.check(t, s.get(t, messagesRoute+"?channelId=9", s.service), 404)

	c.check(t, s.post(t, visitRoute, s.service, `{"userId": 1, "serverId": 1, "channelId": 9}`), 200, "30002")
	c.check(t, s.post(t, visitRoute, s.service, `{"userId": 1}`), 400)
	c.check(t, s.post(t, visitRoute, "", visit), 401)
	c.check(t, s.post(t, visitRoute, s.rested(), `{"userId": 2, "serverId": 1, "channelId": 1}`), 403)
	c.check(t, s.post(t, visitRoute, s.service, padded(visit, mebibyte+1)), 413)
	c.check(t, s.post(t, visitRoute, s.service, visit, "Content-Encoding", "br"), 415)
}

func TestOpenAPIListsEveryTypeOfNews(t *testing.T) {
	t.Parallel()
	listed := loadContract(t, start(t)).doc.Components.Schemas["News"].Value.Properties["type"].Value
	for _, kind := range news.Kinds() {
		if listed.VisitJSON(string(kind.Type)) != nil {
			t.Errorf("the News schema in internal/api/rest/openapi.yaml lacks the type %s", kind.Type)
		}
	}
}

func TestADegradedTabMatchesOpenAPI(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.Exec(`alter table bff.chat_summary rename to elsewhere`)
	loadContract(t, s).check(t, s.get(t, tabRoute, s.member), 200, `"recentChats":[]`).wantHeader(t, "X-Degraded-Sections", "recentChats")
}

func TestOpenAPIRefusesAnAnswerThatDrifts(t *testing.T) {
	t.Parallel()
	s := start(t)
	c, tab := loadContract(t, s), s.get(t, tabRoute, s.member)
	for name, drift := range map[string][2]string{
		"an extra key":     {`"liveId"`, `"extra":1,"liveId"`},
		"a missing null":   {`,"rank":null`, ``},
		"an id as text":    {`"creatorId":2`, `"creatorId":"2"`},
		"a finer time":     {`Z"`, `.5Z"`},
		"a message on 200": {`"message":null`, `"message":"ok"`},
	} {
		drifted := tab
		if drifted.body = strings.Replace(tab.body, drift[0], drift[1], 1); c.validate(t, drifted) == nil {
			t.Errorf("%s passes", name)
		}
	}
}
