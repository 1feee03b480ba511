package members_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
)

// startServer serves a world in which the fan and the friend follow both creators.
func startServer(t *testing.T, options ...apptest.Option) *apptest.Server {
	t.Helper()
	return apptest.Start(t, options...).Add(apptest.People{
		Creators: apptest.Nicknames{host: "host", singer: "singer"},
		Users:    apptest.Nicknames{fan: "fan", friend: "friend"},
		Follows:  apptest.Follows{fan: {host, singer}, friend: {host, singer}},
	})
}

func wantRefusal(s *apptest.Server, token, mutation, code, field string) {
	s.GraphQL(token, `mutation { m: `+mutation+` { userErrors { code field } } }`, nil).
		WantData(fmt.Sprintf(`{"m": {"userErrors": [{"code": %q, "field": %q}]}}`, code, field))
}

// wantLogLine requires one line of the log to hold all the parts.
func wantLogLine(t *testing.T, s *apptest.Server, parts ...string) {
	t.Helper()
lines:
	for line := range strings.Lines(s.Log.String()) {
		for _, part := range parts {
			if !strings.Contains(line, part) {
				continue lines
			}
		}
		return
	}
	t.Errorf("no line of the log has %q", parts)
}
