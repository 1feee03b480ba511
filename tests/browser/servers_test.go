//go:build browser

package browser_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/sample/demo"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// eveningZone is where it is now between 21:00 and 22:00: the demo's schedule for the day is over, and midnight is far.
// The Etc zones count hours west of Greenwich.
var eveningZone = fmt.Sprintf("Etc/GMT%+d", (time.Now().UTC().Hour()-21+36)%24-12)

// demoCommand runs what `make run` does.
func demoCommand(t *testing.T) []string { return serveDemo(t, "") }

// demoBuiltWithoutNpm runs a binary that was built as if GraphiQL had not been bundled.
func demoBuiltWithoutNpm(t *testing.T) []string {
	root, dir := proctest.Root(t), t.TempDir()
	bundles, err := filepath.Glob(filepath.Join(root, "internal/api/web/playground/graphiql/*"))
	proctest.Must(t, err)
	absent := map[string]string{}
	for _, bundle := range bundles {
		absent[bundle] = ""
	}
	content, err := json.Marshal(struct{ Replace map[string]string }{absent})
	proctest.Must(t, err)
	overlay, binary := filepath.Join(dir, "overlay.json"), filepath.Join(dir, "homefeed")
	proctest.Must(t, os.WriteFile(overlay, content, 0o600))
	build := exec.CommandContext(t.Context(), "go", "build", "-C", root, "-overlay", overlay, "-ldflags=-w", "-o", binary, ".")
	build.Stderr = t.Output()
	proctest.Must(t, build.Run())
	return serveDemo(t, binary)
}

func serveDemo(t *testing.T, binary string) []string {
	server := proctest.Command{Binary: binary, Env: proctest.Env{"HOMEFEED_TIME_ZONE": eveningZone}}.Serve(t, "demo")
	t.Cleanup(func() {
		if strings.Contains(server.Stderr.String(), "level=ERROR") {
			t.Error("the server logged an error")
		}
	})
	return []string{"SERVER_URL=" + server.URL}
}

// demoWithSQL serves the demo in this process, beside a URL that runs the SQL that is posted to it.
func demoWithSQL(t *testing.T) []string {
	clock := apptest.NewClock(time.Now())
	go func() { // the browser's clock runs, so the server's must too
		for ; t.Context().Err() == nil; time.Sleep(time.Millisecond) {
			clock.Set(time.Now())
		}
	}()
	server := startDemo(t, clock)
	sql := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		statements, err := io.ReadAll(r.Body)
		if err == nil {
			_, err = server.SQL.Exec(r.Context(), string(statements))
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
		}
	}))
	t.Cleanup(sql.Close)
	return []string{"SERVER_URL=" + server.URL, "SQL_URL=" + sql.URL}
}

// demoAtOneInstant serves the demo with a stopped clock, so that nothing comes due while a test counts the news.
func demoAtOneInstant(t *testing.T) []string {
	return []string{"SERVER_URL=" + startDemo(t, apptest.NewClock(time.Now())).URL}
}

func startDemo(t *testing.T, clock *apptest.Clock) *apptest.Server {
	return apptest.StartOn(t, pgtest.URL(t), clock, func(s *app.Settings) {
		s.Demo, s.CDNURL, s.Zone.Name = true, demo.PicturesPath, eveningZone
		s.Languages.Codes = core.Map(core.Languages, core.Language.String)
	})
}

// plainServer is no demo, and has one member.
func plainServer(t *testing.T) []string {
	server := apptest.Start(t)
	server.Exec(`insert into member (id, nickname) values (1, 'Reader')`)
	return []string{"SERVER_URL=" + server.URL, "TOKEN=" + server.Token(1)}
}
