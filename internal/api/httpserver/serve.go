package httpserver

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"time"
)

const (
	// Room for a GraphQL query in the URL and a large token.
	maxHeaderBytes = 32 << 10
	// At shutdown, a request may be on its way over a connection that looks idle. It gets this long to arrive.
	idleGrace = 500 * time.Millisecond
	drainPoll = 5 * time.Millisecond
)

// headerBytes returns the size of a request's line and headers. net/http only bounds it, and lets up to 8 KiB more than its limit pass.
func headerBytes(r *http.Request) int {
	size := len(r.Method) + len(r.RequestURI) + len(r.Proto) + len(r.Host) + len("  \r\nHost: \r\n\r\n")
	for name, values := range r.Header {
		for _, value := range values {
			size += len(name) + len(value) + len(": \r\n")
		}
	}
	return size
}

// Serve answers requests until ctx ends, and then until those it has accepted are answered and
// the streams have closed. It closes the listener. A server serves once.
func (s *Server) Serve(ctx context.Context, listener net.Listener) error {
	requests, abandon := context.WithCancel(context.WithoutCancel(ctx))
	defer abandon()
	server := &http.Server{
		Handler:           s,
		BaseContext:       func(net.Listener) context.Context { return requests },
		ConnContext:       withConn,
		ReadHeaderTimeout: s.settings.ClientTimeout / 2,
		ReadTimeout:       s.settings.ClientTimeout,
		WriteTimeout:      s.settings.ClientTimeout, // for net/http's own answers: a route renews it at each write
		IdleTimeout:       s.settings.IdleTimeout,
		MaxHeaderBytes:    maxHeaderBytes,
		ErrorLog:          slog.NewLogLogger(s.options.Logger.Handler(), slog.LevelWarn),
	}
	defer server.Close()

	stopped := make(chan error, 1)
	go func() { stopped <- server.Serve(limitedListener{listener, s}) }()
	select {
	case err := <-stopped:
		return fmt.Errorf("accept connections: %w", err)
	case <-ctx.Done():
	}

	// Draining tells clients to connect again, and closing the listener resets the connections that it has not accepted yet.
	// So without a delay the listener closes first, and those clients get a refusal, after which any request is safe to repeat.
	s.draining.Store(s.settings.ShutdownDelay > 0)
	time.Sleep(s.settings.ShutdownDelay)
	_ = listener.Close() // only to end Accept
	s.draining.Store(true)
	if err := <-stopped; !errors.Is(err, net.ErrClosed) {
		s.options.Logger.WarnContext(ctx, "stopped accepting connections early", "error", err)
	}
	return s.drain(server)
}

// drain replaces http.Server.Shutdown, which drops a request that it reads after
// being called, and does not wait for hijacked connections.
func (s *Server) drain(server *http.Server) error {
	close(s.closing)
	s.waitUntilIdle(idleGrace)
	server.SetKeepAlivesEnabled(false) // closes the idle connections
	if !s.waitUntilIdle(s.settings.ShutdownTimeout) {
		return fmt.Errorf("cut off %d connections that were still busy after %s: raise HOMEFEED_SHUTDOWN_TIMEOUT to wait longer",
			s.load().Connections, s.settings.ShutdownTimeout)
	}
	return nil
}

func (s *Server) waitUntilIdle(limit time.Duration) bool {
	for deadline := time.Now().Add(limit); s.load() != (Load{}); time.Sleep(drainPoll) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}
