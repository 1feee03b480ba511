package operations_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/homefeed-bff/homefeed/internal/cli"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

const route = "/api/v2/home/following"

// Member 1001 follows the creators 1 and 2. Creator 1 has the posts 1 to 35, the newest first, so the news is full.
// Member 1002 follows nobody.
const worldSQL = `
	insert into member (id, nickname, role) values (1, 'Ara', 'CREATOR'), (2, 'Bom', 'CREATOR'), (1001, 'Fan', 'USER'), (1002, 'Guest', 'USER');
	insert into creator_following (member_id, creator_id, created_at) values (1001, 1, now() - interval '9 days'), (1001, 2, now() - interval '8 days');
	insert into live_room (id, member_id, title, channel_name, begin_date_time) values (9007199254740993, 1, '라디오', 'radio', '2020-01-01 09:30Z');
	insert into creator_community (id, member_id, content, created_at) select n, 1, 'Post ' || n, now() - n * interval '1 hour' from generate_series(1, 35) n`

type compareWorld struct {
	*apptest.Server
	t *testing.T
}

// startComparing runs the test in parallel, on a world of its own. Its clock starts at the real time, by which compare signs.
func startComparing(t *testing.T, options ...apptest.Option) *compareWorld {
	t.Helper()
	t.Parallel()
	w := &compareWorld{apptest.StartAt(t, apptest.NewClock(time.Now()), options...), t}
	w.Exec(worldSQL)
	for id := range 35 {
		w.Mutate(w.ServiceToken(), `postAnnounce(id: %d)`, id+1)
	}
	return w
}

// tab is an answer of the route, for a test to change.
type tab map[string]any

func (t tab) data() map[string]any { return t["data"].(map[string]any) }

func (t tab) list(section string) []any { return t.data()[section].([]any) }

func (t tab) item(section string, i int) map[string]any { return t.list(section)[i].(map[string]any) }

func (w *compareWorld) tab(token string) tab { return apptest.Decode[tab](w.Get(route, token)) }

func (w *compareWorld) serve(handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	w.t.Cleanup(server.Close)
	return server.URL
}

// legacy starts a backend that answers as homefeed does, after a change that is told which request this is, from 1.
func (w *compareWorld) legacy(change func(t tab, request int)) string {
	var (
		mu       sync.Mutex
		requests int
	)
	return w.serve(func(out http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		answer := w.tab(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))
		requests++
		change(answer, requests)
		text, _ := json.MarshalIndent(answer, "", " ") // with sorted keys, unlike homefeed's
		_, _ = out.Write(bytes.ReplaceAll(text, []byte("라"), []byte(`\ub77c`)))
	})
}

func unchanged(tab, int) {}

// frozen starts a backend that keeps giving the answer that member 1001 gets at this moment.
func (w *compareWorld) frozen() string {
	return w.fixed(http.StatusOK, w.Get(route, w.Token(1001)).Body)
}

func (w *compareWorld) fixed(status int, body string, header ...string) string {
	return w.serve(func(out http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			out.Header().Set(pair[0], pair[1])
		}
		out.WriteHeader(status)
		_, _ = out.Write([]byte(body))
	})
}

type outcome struct {
	status         int
	report, stderr string
	t              *testing.T
}

// sample runs the command. A later flag overrides an earlier one.
func (w *compareWorld) sample(legacy string, args ...string) outcome {
	var stdout, stderr strings.Builder
	status := cli.Main(append([]string{
		"compare", "--legacy", legacy, "--url", w.URL, "--jwt-secret", proctest.Secret, "--database-url", w.DatabaseURL, "--wait", "0s", "--rate", "1000",
	}, args...), &stdout, &stderr)
	return outcome{status, stdout.String(), stderr.String(), w.t}
}

// compare runs the command for member 1001, with a database that it could not open.
func (w *compareWorld) compare(legacy string, args ...string) outcome {
	return w.sample(legacy, append([]string{"--member", "1001", "--database-url", "not a URL"}, args...)...)
}

func (o outcome) want(status int, lines ...string) {
	o.t.Helper()
	if diff := cmp.Diff(strings.Join(lines, "\n")+"\n", o.report); diff != "" || o.status != status {
		o.t.Errorf("status %d, want %d; the report (-want +got):\n%s\n%s", o.status, status, diff, o.stderr)
	}
}

// wantOne wants member 1001's tab to differ once, in one way.
func (o outcome) wantOne(kind, example string) {
	o.t.Helper()
	o.want(1, "Tabs that agree: 0 of 1", "Tabs that differ: 1", "", kind+": 1 time in 1 tab", "  e.g. member 1001"+example)
}

func (o outcome) holds(status int, words ...string) {
	o.t.Helper()
	for _, word := range words {
		if text := o.report + o.stderr; o.status != status || !strings.Contains(text, word) {
			o.t.Errorf("want status %d and %q, got %d and:\n%s", status, word, o.status, text)
		}
	}
}
