//go:build clients

package clients_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/graph"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
)

// serveControls lets a JavaScript test do what no client can, through the functions in server.js. It returns their URL.
func serveControls(t *testing.T, s *apptest.Server) string {
	t.Helper()
	const shortLife = time.Minute
	controls := map[string]func(body string) (answer string){
		"/sql":         func(sql string) string { s.Exec(sql); return "" },
		"/service":     func(mutation string) string { s.Mutate(s.ServiceToken(), "%s", mutation); return "" },
		"/short-token": func(string) string { return s.Sign(core.Caller{Kind: core.Member, MemberID: 2}, shortLife) },
		"/expire":      func(string) string { s.Clock.Advance(shortLife); return "" },
		"/restart":     func(string) string { s.Stop(); s = s.Peer(); return s.URL + "/graphql" },
		"/schema": func(string) string {
			var text strings.Builder
			graph.PrintSchema(&text)
			return text.String()
		},
	}
	var mu sync.Mutex
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		body, _ := io.ReadAll(r.Body) // a body that is cut short fails the control
		w.Header().Set("Connection", "close")
		_, _ = io.WriteString(w, controls[r.URL.Path](string(body)))
	}))
	t.Cleanup(server.Close)
	return server.URL
}
