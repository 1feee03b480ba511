package graphqlserver_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/alecthomas/kong"
	"github.com/prometheus/client_golang/prometheus"
	"go.uber.org/goleak"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/document"
	"github.com/homefeed-bff/homefeed/graph/plan"
	"github.com/homefeed-bff/homefeed/internal/api/auth"
	"github.com/homefeed-bff/homefeed/internal/api/graphqlserver"
	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
	"github.com/homefeed-bff/homefeed/internal/api/languages"
	"github.com/homefeed-bff/homefeed/internal/api/ratelimit"
	"github.com/homefeed-bff/homefeed/internal/telemetry/logging"
	"github.com/homefeed-bff/homefeed/internal/telemetry/metrics"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

const (
	waitLimit = time.Minute
	tokenTTL  = time.Hour
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

type settings struct {
	GraphQL graphqlserver.Settings
	HTTP    httpserver.Settings
	Rate    ratelimit.Settings
}

// fixture is the endpoint behind the real HTTP server, with a clock that stands still.
type fixture struct {
	t        testing.TB
	url      string
	token    string // member 7's
	client   *http.Client
	registry *prometheus.Registry
	elapsed  atomic.Int64
	shutDown func()

	logMu sync.Mutex
	log   strings.Builder
}

type scopeKey struct{}

// scopeNumber tells which call of Scope the context came from.
func scopeNumber(ctx context.Context) (string, error) {
	number, _ := ctx.Value(scopeKey{}).(int64)
	return strconv.FormatInt(number, 10), nil
}

func start(t testing.TB, schema *toySchema, changes ...func(*settings)) *fixture {
	t.Helper()
	var with settings
	for _, defaults := range []any{&with.GraphQL, &with.HTTP} {
		must(t, kong.ApplyDefaults(defaults))
	}
	// Only a test that is about a time-out meets it.
	with.HTTP.QueueTimeout, with.HTTP.ClientTimeout, with.HTTP.RequestTimeout = waitLimit, waitLimit, waitLimit
	with.HTTP.ShutdownTimeout, with.GraphQL.SocketTimeout = waitLimit, waitLimit
	for _, change := range changes {
		change(&with)
	}
	f := &fixture{t: t, client: &http.Client{Transport: &http.Transport{}}, registry: prometheus.NewRegistry()}
	clock := func() time.Time {
		return time.Date(2026, 6, 25, 0, 0, 0, 0, time.UTC).Add(time.Duration(f.elapsed.Load()))
	}
	log, httpMetrics := logging.New(logging.Settings{Level: slog.LevelWarn}, f), metrics.NewHTTP(f.registry)

	tokens := auth.Settings{Secret: "a secret of at least thirty-two bytes"}
	verifier, err := auth.NewVerifier(t.Context(), tokens, clock, httpMetrics, log)
	must(t, err)
	signer, err := auth.NewSigner(tokens, clock)
	must(t, err)
	f.token, err = signer.Sign(core.Caller{Kind: core.Member, MemberID: 7}, tokenTTL)
	must(t, err)

	var scopes atomic.Int64
	limiter := ratelimit.New(with.Rate, clock)
	served, err := languages.Settings{}.Load()
	must(t, err)
	endpoint := graphqlserver.New(with.GraphQL, graphqlserver.Config{
		Schema:    schema,
		Planner:   func(*plan.Builder, graphql.CollectedField) plan.Root { return nil },
		Languages: served,
		Published: document.NewRegistry(nil, nil, nil), Usage: document.NewUsage(nil, clock), // nothing is published, so no store is asked
		Scope:    func(ctx context.Context) context.Context { return context.WithValue(ctx, scopeKey{}, scopes.Add(1)) },
		Verifier: verifier, Limiter: limiter, WorkTimeout: time.Minute, Clock: clock, Observer: metrics.NewGraphQL(f.registry), Log: log,
	})
	server, err := httpserver.New(with.HTTP, httpserver.Options{
		Routes: []httpserver.Route{endpoint.Route()}, Verifier: verifier, Limiter: limiter, Observer: httpMetrics, Logger: log,
	})
	must(t, err)
	f.serve(server)
	return f
}

func (f *fixture) serve(server *httpserver.Server) {
	listener, err := httpserver.Listen(f.t.Context(), "127.0.0.1:0", "HOMEFEED_ADDR")
	must(f.t, err)
	ctx, cancel := context.WithCancel(context.Background())
	served := make(chan error, 1)
	go func() { served <- server.Serve(ctx, listener) }()
	f.url, f.shutDown = "http://"+listener.Addr().String()+"/graphql", cancel
	f.t.Cleanup(func() {
		f.client.CloseIdleConnections()
		cancel()
		must(f.t, <-served)
	})
}

func (f *fixture) Write(line []byte) (int, error) {
	f.logMu.Lock()
	defer f.logMu.Unlock()
	return f.log.Write(line)
}

func (f *fixture) logged() string {
	f.logMu.Lock()
	defer f.logMu.Unlock()
	return f.log.String()
}

// send posts a query as member 7, and leaves the answer unread.
func (f *fixture) send(accept, query string) *http.Response {
	f.t.Helper()
	body, err := json.Marshal(map[string]string{"query": query})
	must(f.t, err)
	ctx, cancel := context.WithTimeout(context.Background(), waitLimit)
	f.t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, f.url, bytes.NewReader(body))
	must(f.t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {accept}, "Authorization": {"Bearer " + f.token}}
	response, err := f.client.Do(request)
	must(f.t, err)
	f.t.Cleanup(func() { _ = response.Body.Close() })
	return response
}

// answer returns the whole answer to a query.
func (f *fixture) answer(accept, query string) string {
	f.t.Helper()
	text, err := io.ReadAll(f.send(accept, query).Body)
	must(f.t, err)
	return expect.WithoutCost(string(text))
}

func (f *fixture) openSubscriptions() (open int) {
	f.t.Helper()
	families, err := f.registry.Gather()
	must(f.t, err)
	for _, family := range families {
		if family.GetName() == "homefeed_graphql_subscriptions_open" {
			for _, metric := range family.GetMetric() {
				open += int(metric.GetGauge().GetValue())
			}
		}
	}
	return open
}

func (f *fixture) awaitOpenSubscriptions(want int) {
	f.t.Helper()
	eventually(f.t, func() error {
		if open := f.openSubscriptions(); open != want {
			return fmt.Errorf("%d subscriptions are open, want %d", open, want)
		}
		return nil
	})
}

func eventually(t testing.TB, check func() error) {
	t.Helper()
	for deadline := time.Now().Add(waitLimit); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		if check() == nil {
			return
		}
	}
	must(t, check())
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func equal[T comparable](t testing.TB, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("\n got %v\nwant %v", got, want)
	}
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Fatalf("%q is missing from %s", part, text)
		}
	}
}

func await[T any](t testing.TB, signal <-chan T) T {
	t.Helper()
	select {
	case value := <-signal:
		return value
	case <-time.After(waitLimit):
		t.Fatal("the signal never came")
		panic("unreachable")
	}
}

func failing(err error) func(context.Context) (string, error) {
	return func(context.Context) (string, error) { return "", err }
}
