// Package backoffice_test covers paid posts, and what a service does: taking items down, and reading, writing and erasing members.
package backoffice_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	host, singer = 1, 2 // creators
	fan, friend  = 10, 11
)

// start serves a world in which the fan and the friend follow both creators.
func start(t *testing.T, options ...apptest.Option) *apptest.Server {
	t.Helper()
	s := apptest.Start(t, options...)
	s.Exec(`
		insert into member (id, nickname, role) values (1, 'host', 'CREATOR'), (2, 'singer', 'CREATOR'), (10, 'fan', 'USER'), (11, 'friend', 'USER');
		insert into creator_following (member_id, creator_id, created_at)
		select m, c, '2026-06-01Z' from generate_series(10, 11) m, generate_series(1, 2) c`)
	return s
}

// mutate runs a mutation that must succeed. The field is a format.
func mutate(s *apptest.Server, token, field string, args ...any) {
	s.GraphQL(token, `mutation { m: `+fmt.Sprintf(field, args...)+` { userErrors { message } } }`, nil).WantData(`{"m": {"userErrors": []}}`)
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
