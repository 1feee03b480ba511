package httpserver

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"runtime/debug"
	"sync/atomic"
	"time"

	"github.com/klauspost/compress/gzhttp"
	"github.com/klauspost/compress/gzip"
	"golang.org/x/sync/singleflight"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/api/auth"
	"github.com/homefeed-bff/homefeed/internal/api/concurrency"
	"github.com/homefeed-bff/homefeed/internal/api/ratelimit"
	"github.com/homefeed-bff/homefeed/internal/telemetry/requestid"
	"github.com/homefeed-bff/homefeed/internal/telemetry/tracing"
)

// Options is what a server is made of. Every field but Tracer is required.
type Options struct {
	Routes   []Route
	Verifier *auth.Verifier
	Limiter  *ratelimit.Limiter
	Ready    func(context.Context) error // whether requests can be served, for /readyz
	Observer Observer
	Logger   *slog.Logger
	Tracer   *tracing.Tracer
}

// Server serves the routes, /healthz and /readyz.
type Server struct {
	settings  Settings
	options   Options
	proxies   proxies
	handler   http.Handler
	unmatched *endpoint
	limits    concurrency.HTTP
	streams   atomic.Int64

	readiness singleflight.Group
	draining  atomic.Bool
	closing   chan struct{} // closed when streams must end
}

// endpoint is a route, with the level at which its requests are logged.
type endpoint struct {
	Route
	level slog.Level
}

// New returns a server that is not yet listening.
func New(settings Settings, options Options) (*Server, error) {
	trusted, badProxies := parseProxies(settings.TrustedProxies)
	origins, badOrigins := parseOrigins(settings.CORSOrigins)
	if err := cmp.Or(badProxies, badOrigins); err != nil {
		return nil, err
	}
	// The fastest level: a higher one costs a tab more time than it saves on the wire.
	compress, err := gzhttp.NewWrapper(gzhttp.CompressionLevel(gzip.BestSpeed), gzhttp.EnableZstd(false))
	if err != nil {
		return nil, fmt.Errorf("set up compression: %w", err)
	}
	s := &Server{
		settings: settings, options: options, proxies: trusted,
		limits: concurrency.NewHTTP(settings.Settings, settings.RequestTimeout), closing: make(chan struct{}),
	}
	s.unmatched = s.newEndpoint(Route{Pattern: "other"}, slog.LevelInfo)

	mux := http.NewServeMux()
	for _, route := range options.Routes {
		mux.Handle(route.Pattern, s.withChecks(s.newEndpoint(route, slog.LevelInfo), compress))
	}
	for _, probe := range s.probes() {
		mux.Handle(probe.Pattern, withoutChecks(s.newEndpoint(probe, slog.LevelDebug)))
	}
	s.handler = withCORS(origins, ignoreTrailingSlash(mux))
	if settings.LoopbackOnly {
		s.handler = loopbackOnly(s.handler)
	}
	options.Observer.Watch(s.load)
	return s, nil
}

func (s *Server) newEndpoint(route Route, level slog.Level) *endpoint {
	if route.Refuse == nil {
		route.Refuse = refuseInText
	}
	s.options.Observer.AddRoute(route.Pattern)
	return &endpoint{Route: route, level: level}
}

func (s *Server) load() Load {
	return Load{
		Connections: s.limits.Connections.Held() + s.limits.ExcessConnections.Held(),
		InFlight:    s.limits.Requests.Held() + s.limits.Openings.Held(),
		Queued:      s.limits.Requests.Queued() + s.limits.Openings.Queued() + s.limits.BulkyAnswers.Queued(),
		Streams:     int(s.streams.Load()),
	}
}

// ServeHTTP gives a request its id and headers, routes it, and records the answer.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	start := time.Now()
	state := &requestState{server: s, endpoint: s.unmatched, raw: w, out: w, host: r.Host, isTLS: r.Header.Get("X-Forwarded-Proto") == "https"}
	state.client, state.id = s.proxies.identify(r)
	state.ctx = requestid.With(context.WithValue(tracing.Continue(r.Context(), r.Header), stateKey{}, state), state.id)
	setCommonHeaders(w.Header(), state.id)

	defer func() {
		cause := recover()
		abort := cause != nil && !s.recovered(state, r, cause)
		state.finish()
		s.record(state, r, time.Since(start))
		if abort {
			panic(http.ErrAbortHandler)
		}
	}()
	if headerBytes(r) > maxHeaderBytes {
		refuseInText(state, r, http.StatusRequestHeaderFieldsTooLarge, "the URL and headers are over the limit of 32 KiB: send fewer cookies, or send a long query with POST")
	} else {
		s.handler.ServeHTTP(state, r)
	}
	if state.endpoint == s.unmatched {
		discardUnroutedBody(state, r)
	}
}

// recovered logs a panic and answers with 500. It reports false when part of another answer
// has been sent: only a broken connection can then tell the client that the rest is missing.
func (s *Server) recovered(state *requestState, r *http.Request, cause any) bool {
	if cause == http.ErrAbortHandler { //nolint:errorlint // net/http compares it this way too
		return false
	}
	s.options.Logger.ErrorContext(state.ctx, "panic", "route", state.endpoint.Pattern, "cause", cause, "stack", string(debug.Stack()))
	if state.status != 0 {
		state.status = http.StatusInternalServerError
		s.options.Observer.Refused(Panicked)
		return false
	}
	for _, name := range []string{"Content-Length", "Content-Encoding", "Etag"} {
		state.Header().Del(name)
	}
	s.refuse(state, r, &refusal{Panicked, "internal error; request id " + state.id})
	return true
}

// record logs the route's pattern and never the URL, which may hold a secret.
func (s *Server) record(state *requestState, r *http.Request, took time.Duration) {
	state.span.Answered(state.status)
	s.options.Observer.Answered(state.endpoint.Pattern, state.status, took, state.stream.Load())
	if !s.options.Logger.Enabled(state.ctx, state.endpoint.level) {
		return
	}
	attrs := append(make([]slog.Attr, 0, 11),
		slog.String("method", r.Method),
		slog.String("route", state.endpoint.Pattern),
		slog.Int("status", state.status),
		slog.Int64("duration_us", took.Microseconds()),
		slog.Int("bytes", state.written),
		slog.String("client", state.client.String()),
	)
	switch state.caller.Kind {
	case core.Member:
		attrs = append(attrs, slog.Int64("member", state.caller.MemberID))
	case core.Service:
		attrs = append(attrs, slog.Bool("service", true))
	case core.Anonymous:
	}
	if state.operation != "" {
		attrs = append(attrs, slog.String("operation", state.operation))
	}
	if state.clientName != "" || state.clientVersion != "" {
		attrs = append(attrs, slog.String("client_name", state.clientName), slog.String("client_version", state.clientVersion))
	}
	if state.refused != "" {
		attrs = append(attrs, slog.String("refused", string(state.refused)))
	}
	line := slog.NewRecord(time.Now(), state.endpoint.level, "request", 0) // Logger.LogAttrs would walk the stack for a source line
	line.AddAttrs(attrs...)
	_ = s.options.Logger.Handler().Handle(state.ctx, line)
}
