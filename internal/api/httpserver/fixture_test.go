package httpserver_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/alecthomas/kong"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/homefeed-bff/homefeed/internal/api/auth"
	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
	"github.com/homefeed-bff/homefeed/internal/api/ratelimit"
	"github.com/homefeed-bff/homefeed/internal/telemetry/logging"
	"github.com/homefeed-bff/homefeed/internal/telemetry/metrics"
)

// These tests give the server routes that hang, panic and stream on demand.
// What the product's own routes can show is tested in tests/api.

const waitLimit = time.Minute

var tokens = auth.Settings{Secret: "thirty-two bytes make one secret"}

type observer struct {
	*metrics.HTTP
	load func() httpserver.Load
}

func (o *observer) Watch(load func() httpserver.Load) { o.load = load }

type logBuffer struct {
	mu   sync.Mutex
	text strings.Builder
}

func (b *logBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.Write(p)
}

func (b *logBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.text.String()
}

type fixture struct {
	*observer
	t        *testing.T
	addr     string
	client   *http.Client
	log      logBuffer
	release  chan struct{} // lets /hold answer, and /events send
	shutDown context.CancelFunc
	served   func() error // waits for Serve
}

func defaults(t testing.TB, log io.Writer) (httpserver.Settings, httpserver.Options, *observer) {
	t.Helper()
	var settings httpserver.Settings
	must(t, kong.ApplyDefaults(&settings))
	seen := &observer{HTTP: metrics.NewHTTP(prometheus.NewRegistry())}
	verifier, err := auth.NewVerifier(t.Context(), tokens, time.Now, seen, slog.Default())
	must(t, err)
	return settings, httpserver.Options{
		Verifier: verifier,
		Limiter:  ratelimit.New(ratelimit.Settings{PerSecond: 1_000_000}, time.Now),
		Ready:    func(context.Context) error { return nil },
		Observer: seen,
		Logger:   logging.New(logging.Settings{}, log),
	}, seen
}

func start(t *testing.T, change func(*httpserver.Settings, *httpserver.Options)) *fixture {
	t.Helper()
	t.Parallel()
	f := &fixture{t: t, release: make(chan struct{}), client: &http.Client{Transport: &http.Transport{}, Timeout: waitLimit}}
	settings, options, seen := defaults(t, &f.log)
	f.observer, options.Routes = seen, f.routes()
	// Only a test that is about a time-out meets it.
	settings.QueueTimeout, settings.ClientTimeout, settings.RequestTimeout, settings.ShutdownTimeout = waitLimit, waitLimit, waitLimit, waitLimit
	if change != nil {
		change(&settings, &options)
	}
	server, err := httpserver.New(settings, options)
	must(t, err)
	listener, err := httpserver.Listen(t.Context(), "127.0.0.1:0", "HOMEFEED_ADDR")
	must(t, err)

	ctx, cancel := context.WithCancel(context.Background())
	done := make(chan error, 1)
	go func() { done <- server.Serve(ctx, listener) }()
	f.addr, f.shutDown, f.served = listener.Addr().String(), cancel, sync.OnceValue(func() error { return <-done })
	t.Cleanup(func() {
		f.client.CloseIdleConnections()
		cancel()
		_ = f.served()
	})
	return f
}

func route(pattern string, handler http.HandlerFunc) httpserver.Route {
	return httpserver.Route{Pattern: pattern, Handler: handler}
}

func (f *fixture) routes() []httpserver.Route {
	return []httpserver.Route{
		route("/echo", func(w http.ResponseWriter, r *http.Request) { _, _ = io.Copy(w, r.Body) }),
		route("/client", func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, httpserver.ClientAddr(r.Context())) }),
		route("/hold", func(w http.ResponseWriter, r *http.Request) {
			select {
			case <-f.release:
			case <-r.Context().Done():
				http.Error(w, context.Cause(r.Context()).Error(), http.StatusGatewayTimeout)
			}
		}),
		route("/events", func(w http.ResponseWriter, r *http.Request) {
			closing := httpserver.BeginStream(r.Context())
			w.Header().Set("Content-Type", "text/event-stream")
			for http.NewResponseController(w).Flush() == nil {
				select {
				case <-f.release:
					fmt.Fprintln(w, "event")
				case <-closing:
					fmt.Fprintln(w, "goodbye")
					return
				case <-r.Context().Done():
					return
				}
			}
		}),
	}
}

type answer struct {
	status int
	header http.Header
	body   string
	err    error
}

// send makes a request with header names and values in turn.
func (f *fixture) send(method, path string, body io.Reader, header ...string) answer {
	request, err := http.NewRequestWithContext(f.t.Context(), method, "http://"+f.addr+path, body)
	if err != nil {
		return answer{err: err}
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Add(header[i], header[i+1])
	}
	return read(f.client.Do(request))
}

func (f *fixture) get(path string, header ...string) answer {
	return f.send(http.MethodGet, path, nil, header...)
}

func (f *fixture) getLater(path string) <-chan answer {
	later := make(chan answer, 1)
	go func() { later <- f.get(path) }()
	return later
}

func read(response *http.Response, err error) answer {
	if err != nil {
		return answer{err: err}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	return answer{status: response.StatusCode, header: response.Header, body: string(body), err: err}
}

func (a answer) want(t *testing.T, status int, text string) answer {
	t.Helper()
	if a.err != nil || a.status != status || !strings.Contains(a.body, text) {
		t.Fatalf("got %d %.200q, %v; want %d with %.200q", a.status, a.body, a.err, status, text)
	}
	return a
}

// conn is a client that writes its requests byte for byte.
type conn struct {
	net.Conn
	in *bufio.Reader
}

func (f *fixture) dial(text string) conn {
	f.t.Helper()
	c, err := new(net.Dialer).DialContext(f.t.Context(), "tcp", f.addr)
	must(f.t, err)
	f.t.Cleanup(func() { _ = c.Close() })
	must(f.t, c.SetDeadline(time.Now().Add(2*waitLimit)))
	_, err = io.WriteString(c, text)
	must(f.t, err)
	return conn{c, bufio.NewReaderSize(c, 512)}
}

func rawGet(path string) string {
	return "GET " + path + " HTTP/1.1\r\nHost: test\r\nAccept-Encoding: gzip\r\n\r\n"
}

func (c conn) answer() answer { return read(http.ReadResponse(c.in, nil)) }

// openStream returns the body of /events, once its header has come.
func (f *fixture) openStream() *bufio.Reader {
	f.t.Helper()
	response, err := http.ReadResponse(f.dial(rawGet("/events")).in, nil)
	must(f.t, err)
	if response.StatusCode != http.StatusOK || response.Header.Get("Content-Encoding") != "" {
		f.t.Fatalf("the stream began with %d %v", response.StatusCode, response.Header)
	}
	return bufio.NewReaderSize(response.Body, 16)
}

func (f *fixture) await(holds func(httpserver.Load) bool) {
	f.t.Helper()
	for deadline := time.Now().Add(waitLimit); !holds(f.load()); time.Sleep(2 * time.Millisecond) {
		if time.Now().After(deadline) {
			f.t.Fatalf("gave up waiting, at %+v", f.load())
		}
	}
}

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
