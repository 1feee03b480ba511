//go:build clients

// Package clients_test runs each *.test.js file, and with it real client libraries, against a server of its own.
package clients_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/api/graphqlserver"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestMain(m *testing.M) { proctest.Main(m) }

var somePassed = regexp.MustCompile(`(?m)^# pass [1-9]`)

func TestRealClientsWork(t *testing.T) {
	files, _ := filepath.Glob("*.test.js") // the pattern is well formed
	if _, err := os.Stat("node_modules"); err != nil || len(files) == 0 {
		t.Fatal("the clients are not installed: run `make test-clients`")
	}
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			s := apptest.Start(t, func(settings *app.Settings) {
				if file == "documents.test.js" {
					settings.GraphQL.Documents = graphqlserver.OnlyPublished
				}
			})
			s.Exec(`insert into member (id, nickname, role) values (1, 'creator', 'CREATOR'), (2, 'fan', 'USER');
				insert into creator_following (member_id, creator_id, created_at) values (2, 1, '2026-01-01Z');
				insert into server (id, manager_id, name) values (1, 1, 'server');
				insert into server_member (server_id, member_id) values (1, 2);
				insert into channel (id, server_id, name, channel_type) values (1, 1, 'first', 'CHAT'), (2, 1, 'second', 'CHAT');
				insert into member (id, nickname, role, member_kind) values (3, 'character', 'CREATOR', 'AI_CHARACTER');
				insert into chat_character (id, creator_member_id, name, created_at) values (1, 3, 'character', '2026-01-01Z')`)
			// A follow on the day before gets the character recommended.
			s.Exec(`insert into creator_following (member_id, creator_id, created_at) values (1, 3, $1)`, s.Clock.Now().AddDate(0, 0, -1))

			node := exec.CommandContext(t.Context(), "node", "--test", "--test-reporter=tap", "--test-timeout=600000", file)
			node.Env = append(os.Environ(),
				"GRAPHQL_URL="+s.URL+"/graphql", "NOW="+s.Clock.Now().Format(time.RFC3339),
				"CREATOR_ID=1", "CREATOR_TOKEN="+s.Token(1), "FAN_TOKEN="+s.Token(2),
				"CONTROL_URL="+serveControls(t, s), "HOMEFEED_BINARY="+proctest.Binary(t), "DATABASE_URL="+s.DatabaseURL)
			if output, err := node.CombinedOutput(); err != nil || !somePassed.Match(output) {
				t.Errorf("node: %v\n%s", err, output)
			}
		})
	}
}
