package operations_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/app"
)

func TestAnAnswerThatIsNoTabNeverAgreesEvenWithItself(t *testing.T) {
	w := startComparing(t)
	whole := w.Get(route, w.Token(1001)).Body
	for _, c := range []struct {
		status int
		body   string
		header []string
		want   string
	}{
		{503, whole, nil, "answers with status 503"},
		{200, "<html>\nWelcome", nil, `something other than a tab: 1 time in 1 tab` + "\n" + `  e.g. member 1001: <html>\nWelcome`},
		{200, "", nil, "something other than a tab"},
		{200, "null", nil, "something other than a tab"},
		{200, whole + "{}", nil, "something other than a tab"},
		{200, `{"success": true, "data": {}}`, nil, "something other than a tab"},
		{200, strings.Replace(whole, `"success":true`, `"success":false`, 1), nil, "something other than a tab"},
		{200, strings.Repeat(" ", 9<<20) + whole, nil, "over the limit of 8 MiB"},
		{200, w.Get(route, "").Body, nil, "asks the member to log in"},
		{200, whole, []string{"X-Degraded-Sections", "recentChats,onAirLives"}, "recentChats: degraded in homefeed"},
		{200, strings.ReplaceAll(whole, "liveId", "id"), nil, "onAirLives: the legacy backend has items without liveId"},
	} {
		w.compare(w.fixed(c.status, c.body, c.header...), "--url", w.fixed(c.status, c.body, c.header...)).
			holds(1, "Tabs that agree: 0 of 1\nTabs that could not be compared: 1\n", c.want, "homefeed: 1 tab could not be compared")
	}
}

func TestAWrongSecretIsNotTakenForAgreement(t *testing.T) {
	w := startComparing(t)
	w.compare(w.legacy(unchanged), "--jwt-secret", strings.Repeat("x", 32), "--ignore", "data,envelope").
		holds(1, "homefeed asks the member to log in", "the legacy backend asks the member to log in")
}

func TestAFailureThatPassesIsCountedApartFromLag(t *testing.T) {
	w := startComparing(t)
	w.compare(w.legacy(func(t tab, request int) { t["success"] = request > 1 })).
		want(0, "Tabs that agree: 0 of 1", "Tabs that failed, and agreed on another try: 1")
}

func TestABackendThatIsDownEndsTheRunEarly(t *testing.T) {
	w := startComparing(t)
	w.Exec(`insert into member (id, nickname) select n, 'Member' from generate_series(2001, 2046) n`)
	down := w.serve(func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	w.sample(down).holds(1, "could not be compared: 10\n", "since the first ones all failed: 40\n", "the legacy backend does not answer: 10 times")
}

func TestATokenGoesNeitherAfterARedirectNorIntoTheReport(t *testing.T) {
	w := startComparing(t)
	elsewhere := w.serve(func(http.ResponseWriter, *http.Request) { t.Error("the redirect was followed") })
	w.compare(w.fixed(http.StatusFound, "", "Location", elsewhere)).holds(1, "the legacy backend redirects", "to "+elsewhere)

	echo := w.serve(func(out http.ResponseWriter, r *http.Request) {
		http.Error(out, "refused "+r.Header.Get("Authorization"), http.StatusUnauthorized)
	})
	w.compare(echo).holds(1, "refused Bearer TOKEN")
}

func TestTokensCarryTheConfiguredClaims(t *testing.T) {
	w := startComparing(t, func(s *app.Settings) { s.Auth.MemberClaim, s.Auth.Issuer, s.Auth.Audience = "uid", "legacy", "apps" })
	legacy := w.frozen()
	w.Exec(`update creator_community set is_adult = true where id = 1`)
	w.compare(legacy, "--jwt-member-claim", "uid", "--jwt-issuer", "legacy", "--jwt-audience", "apps").
		wantOne("recentNews: homefeed leaves out an item (ADULT)", ", item COMMUNITY_POST:1")
}

func TestTheSampleIsOfActivePeopleAndFavoursFollowers(t *testing.T) {
	w := startComparing(t)
	w.Exec(`insert into member (id, nickname, is_active, member_kind) values (5, 'Gone', false, 'HUMAN'), (6, 'Bot', true, 'AI_CHARACTER')`)
	legacy := w.legacy(unchanged)
	w.sample(legacy).want(0, "Tabs that agree: 4 of 4", "  of which empty on both sides: 3")
	w.Exec(`insert into member (id, nickname) select n, 'Member' from generate_series(2001, 3000) n`)
	w.sample(legacy, "--members", "2").want(0, "Tabs that agree: 2 of 2", "  of which empty on both sides: 1")
	w.Exec(`delete from member`)
	w.sample(legacy).holds(1, "no active members", "DATABASE_URL", "--member ID")
}

func TestRequestsKeepToTheRate(t *testing.T) {
	w := startComparing(t)
	var requests atomic.Int64
	legacy, began := w.legacy(func(tab, int) { requests.Add(1) }), time.Now()
	w.sample(legacy, "--rate", "5").holds(0, "4 of 4")
	if took := time.Since(began); requests.Load() != 4 || took < 600*time.Millisecond {
		t.Errorf("%d requests took %s, at 5 a second", requests.Load(), took)
	}
}

func TestAnAddressMayHaveAPrefixOrNameTheRoute(t *testing.T) {
	w := startComparing(t)
	body, routes := w.Get(route, w.Token(1001)).Body, http.NewServeMux()
	routes.HandleFunc("/old"+route, func(out http.ResponseWriter, _ *http.Request) { _, _ = out.Write([]byte(body)) })
	legacy := httptest.NewServer(routes)
	defer legacy.Close()
	for _, path := range []string{"/old", "/old/", "/old" + route} {
		w.compare(legacy.URL+path).want(0, "Tabs that agree: 1 of 1")
	}
}

func TestAMistakeInTheArgumentsIsNamedBeforeAnyRequest(t *testing.T) {
	w := startComparing(t)
	legacy := w.serve(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	for argument, want := range map[string]string{
		"--ignore=news.title":   `no section "news": name one of envelope, data, followingCreators`,
		"--ignore=recentNews.":  "lacks its key",
		"--members=0":           "--members 0",
		"--rate=0":              "--rate 0",
		"--wait=-1s":            "--wait -1s",
		"--jwt-secret=":         "JWT_SECRET",
		"--url=127.0.0.1":       "the address of homefeed is malformed",
		"--url=" + legacy + "/": "the same address",
	} {
		w.compare(legacy, argument).holds(1, want)
	}
}
