package operations_test

import (
	"encoding/hex"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

const (
	host, tracedFan = 1, 10

	traceID, callerSpanID = "4bf92f3577b34da6a3ce929d0e0e4736", "00f067aa0ba902b7"
	traceparent           = "00-" + traceID + "-" + callerSpanID + "-01"

	sections = `{ followingCreators { id } onAirLives { id } recentChats { id } monthlySchedules { id } recentNews { id body } }`
	tabQuery = `query Tab { followingTab ` + sections + ` }`
)

// receiver is an OTLP/HTTP collector.
type receiver struct {
	url string

	mu    sync.Mutex
	sent  strings.Builder // every byte of every export
	spans []*otlp.Span
}

func newReceiver(t *testing.T) *receiver {
	t.Helper()
	r := new(receiver)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		var export otlp.TracesData // the same on the wire as ExportTraceServiceRequest
		if err != nil || proto.Unmarshal(body, &export) != nil || request.URL.Path != "/v1/traces" {
			t.Errorf("a broken export to %s: %v", request.URL, err)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.sent.Write(body)
		for _, resource := range export.GetResourceSpans() {
			for _, scope := range resource.GetScopeSpans() {
				r.spans = append(r.spans, scope.GetSpans()...)
			}
		}
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

// paths names each span of a trace, or of all if id is empty, after its ancestors: "POST /graphql > query Tab".
func (r *receiver) paths(id string) (paths []string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	byID := map[string]*otlp.Span{}
	for _, span := range r.spans {
		byID[string(span.GetSpanId())] = span
	}
	for _, span := range r.spans {
		if id != "" && hex.EncodeToString(span.GetTraceId()) != id {
			continue
		}
		path := span.GetName()
		for parent := byID[string(span.GetParentSpanId())]; parent != nil; parent = byID[string(parent.GetParentSpanId())] {
			path = parent.GetName() + " > " + path
		}
		paths = append(paths, path)
	}
	return paths
}

func (r *receiver) find(t *testing.T, name string) *otlp.Span {
	t.Helper()
	r.mu.Lock()
	defer r.mu.Unlock()
	i := slices.IndexFunc(r.spans, func(span *otlp.Span) bool { return span.GetName() == name })
	if i < 0 {
		t.Fatalf("there is no span %q", name)
	}
	return r.spans[i]
}

func (r *receiver) received() string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.sent.String()
}

type tracingWorld struct {
	*proctest.Process
	*receiver
	t   *testing.T
	sql *pgx.Conn
}

// startTracing serves with the receiver as its endpoint. Unless env says otherwise, only a shutdown sends the spans.
func startTracing(t *testing.T, env proctest.Env) tracingWorld {
	t.Helper()
	t.Parallel()
	return serveTracing(t, env)
}

// traced starts a server, uses it and stops it. A shutdown has two seconds to send the spans, so it begins anew if the machine was too slow for that.
func traced(t *testing.T, env proctest.Env, use func(tracingWorld)) tracingWorld {
	t.Helper()
	t.Parallel()
	return proctest.InTime(func() tracingWorld {
		w := serveTracing(t, env)
		use(w)
		w.stop()
		return w
	}, func(w tracingWorld) bool { return !strings.Contains(w.Stderr.String(), "tracing failed") })
}

func serveTracing(t *testing.T, env proctest.Env) tracingWorld {
	t.Helper()
	w, database := tracingWorld{t: t, receiver: newReceiver(t)}, pgtest.URL(t)
	var err error
	w.sql, err = pgx.Connect(t.Context(), database)
	proctest.Must(t, err)
	t.Cleanup(func() { _ = w.sql.Close(t.Context()) })
	w.exec(`
		insert into member (id, nickname, role) values (1, 'host', 'CREATOR'), (10, 'fan', 'USER');
		insert into creator_following (member_id, creator_id, created_at) values (10, 1, '2020-01-01Z')`)
	all := proctest.Env{"DATABASE_URL": database, "OTEL_EXPORTER_OTLP_ENDPOINT": w.url, "OTEL_BSP_SCHEDULE_DELAY": "3600000", "HOMEFEED_RATE_LIMIT": "0"}
	maps.Copy(all, env)
	w.Process = proctest.Command{Env: all}.Serve(t, "serve")
	return w
}

func (w tracingWorld) exec(sql string) {
	w.t.Helper()
	_, err := w.sql.Exec(w.t.Context(), sql)
	proctest.Must(w.t, err)
}

func (w tracingWorld) stop() {
	w.t.Helper()
	w.Signal(syscall.SIGTERM)
	if status := w.Wait(); status != 0 {
		w.t.Errorf("the server exited with %d", status)
	}
}

// withHeader adds a header to every request.
type withHeader struct{ name, value string }

func (h withHeader) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set(h.name, h.value)
	r.Close = true
	return http.DefaultTransport.RoundTrip(r)
}

// tab reads the fan's tab within a trace.
func (w tracingWorld) tab(parent string) {
	client := &http.Client{Transport: withHeader{"Traceparent", parent}}
	if answer := proctest.Send(w.t.Context(), client, w.URL+"/graphql", proctest.Token(w.t, tracedFan), tabQuery); answer.Status != http.StatusOK {
		w.t.Error(answer)
	}
}

func wantAmong(t *testing.T, paths []string, wanted ...string) {
	t.Helper()
	for _, want := range wanted {
		if !slices.ContainsFunc(paths, func(path string) bool { return strings.HasPrefix(path, want) }) {
			t.Errorf("no span begins with %q among:\n%s", want, strings.Join(paths, "\n"))
		}
	}
}
