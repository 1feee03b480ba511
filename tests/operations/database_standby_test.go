package operations_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/storage/postgres/embedded"
)

func TestAHotStandbyIsAnOutageUntilItIsPromoted(t *testing.T) {
	t.Parallel()
	t.Run("direct", func(t *testing.T) { moveToStandby(t, "") })
	t.Run("let in, as by a pooler", func(t *testing.T) { moveToStandby(t, "&target_session_attrs=prefer-standby") })
}

func moveToStandby(t *testing.T, parameters string) {
	t.Parallel()
	parent, err := os.MkdirTemp("/tmp", "standby-") //nolint:usetesting // a socket needs a short path that the server's account can reach
	proctest.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(parent) })
	proctest.Must(t, os.Chmod(parent, 0o755))
	config := embedded.Config{Dir: t.TempDir(), SocketDir: filepath.Join(parent, "socket"), Parameters: map[string]string{"fsync": "off"}}
	server, err := embedded.Start(t.Context(), config)
	proctest.Must(t, err)
	t.Cleanup(func() { server.Stop() })
	database := server.URL()
	proctest.Must(t, migrate(t, database))
	execute(t, database, rows)

	s := apptest.StartOn(t, database+parameters, apptest.NewClock(apptest.Noon))
	s.GraphQL(s.Token(2), livesQuery, nil).WantData(oneLive)
	s.RunJob("prune_change_log") // so the job queue has started

	server.Stop()
	proctest.Must(t, os.WriteFile(filepath.Join(config.Dir, "data", "standby.signal"), nil, 0o644))
	server, err = embedded.Start(t.Context(), config)
	proctest.Must(t, err)
	if err := migrate(t, database); err == nil || !strings.Contains(err.Error(), "standby: point DATABASE_URL at the primary") {
		t.Errorf("starting on a standby gives %v; want a refusal that says so", err)
	}
	for range 20 { // more than the pool's connections to the server that is gone
		s.GraphQL(s.Token(2), livesQuery, nil).WantError("UNAVAILABLE", "")
		s.GraphQL(s.ServiceToken(), `mutation { memberUpsert(id: 3, input: {nickname: "New"}) { member { id } } }`, nil).WantError("UNAVAILABLE", "")
		if status := s.Get("/readyz", "").Status; status != http.StatusServiceUnavailable {
			t.Fatalf("/readyz answers %d on a standby", status)
		}
	}

	execute(t, database, `select pg_promote()`, `update live_room set is_active = false`)
	s.GraphQL(s.Token(2), livesQuery, nil).WantData(`{"followingTab": {"onAirLives": []}}`)
}
