package callers_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestWhileTheMirrorLagsTooFarOnlyServicesAreServed(t *testing.T) {
	t.Parallel()
	s := start(t, true)
	viewer := apptest.Data[struct{ Viewer struct{ CalendarURL string } }](s.GraphQL(s.Token(member), `{ viewer { calendarUrl } }`, nil)).Viewer
	s.Exec(`insert into bff.mirror (current_at) values (now() - interval '16 minutes')`)
	proctest.Await(t, "/readyz to fail", func() bool { return s.Get("/readyz", "").Status == http.StatusServiceUnavailable })

	unavailable := everybody("UNAVAILABLE")
	for field, row := range queries {
		want := unavailable.but(row.want[service], service)
		switch field {
		case "newsExplain": // it reads as the member would
			want = unavailable
		case "_service": // it shows only the schema
			want = row.want
		}
		want.check(t, s, field, func(token string) string { return outcomeOf(t, s.GraphQL(token, `{ `+field+row.rest+` }`, nil).Body) })
	}
	for field, row := range subscriptions {
		unavailable.but(row.want[service], service).check(t, s, field, func(token string) string {
			return outcomeOf(t, firstEvent(t, s, token, `subscription { `+field+row.rest+` }`))
		})
	}
	for pattern, row := range routes(strings.TrimPrefix(viewer.CalendarURL, s.URL)) {
		if pattern == "/graphql" || pattern == "GET /openapi.yaml" || strings.Contains(pattern, "/playground") { // these show no data
			continue
		}
		method := http.MethodGet
		if row.body != "" {
			method = http.MethodPost
		}
		for _, token := range []string{"", s.Token(member)} {
			if status := s.Do(method, row.path, token, row.body).Status; status != http.StatusServiceUnavailable && !isRefusedAnyway(row, token) {
				t.Errorf("%s with the token %q: status %d", pattern, token, status)
			}
		}
	}
}

func isRefusedAnyway(row route, token string) bool {
	if token == "" {
		return row.want[anonymous] == "401"
	}
	return row.want[member] == "403"
}
