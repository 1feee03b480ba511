package httpserver

import (
	"bufio"
	"cmp"
	"context"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync/atomic"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/api/concurrency"
	"github.com/homefeed-bff/homefeed/internal/telemetry/tracing"
)

// requestState is what the server tracks of one request. It is also the handler's ResponseWriter.
type requestState struct {
	server   *Server
	endpoint *endpoint
	ctx      context.Context //nolint:containedctx // it lives as long as the request
	id       string
	host     string
	isTLS    bool // a proxy says so
	client   netip.Addr
	caller   core.Caller
	timeout  *time.Timer

	span                      tracing.Span
	operation                 string
	clientName, clientVersion string

	raw     http.ResponseWriter // net/http's own
	out     http.ResponseWriter // raw, or a compressor over it
	status  int
	written int
	refused Refusal

	hijacked                       bool
	stream                         atomic.Bool
	slot, largeBodySlot, bulkySlot *concurrency.Slot
}

type stateKey struct{}

// stateFrom returns nil outside a Server.
func stateFrom(ctx context.Context) *requestState {
	state, _ := ctx.Value(stateKey{}).(*requestState)
	return state
}

// ClientAddr returns the address of the request's client, as reported by trusted proxies.
func ClientAddr(ctx context.Context) netip.Addr {
	if state := stateFrom(ctx); state != nil {
		return state.client
	}
	return netip.Addr{}
}

// Origin returns the scheme and the name under which the request's client reached the server. A proxy need not say that
// it took the request over TLS, and a URL may hold a secret, so the scheme is https for all but a plain request to loopback.
func Origin(ctx context.Context) string {
	switch state := stateFrom(ctx); {
	case state == nil:
		return ""
	case isLoopbackHost(state.host) && !state.isTLS:
		return "http://" + state.host
	default:
		return "https://" + state.host
	}
}

// NameOperation adds the name of the request's GraphQL operation to its line in the log.
func NameOperation(ctx context.Context, name string) {
	if state := stateFrom(ctx); state != nil {
		state.operation = name
	}
}

// NameClient adds the app that the request says it comes from to its line in the log, and to its span.
func NameClient(ctx context.Context, name, version string) {
	if state := stateFrom(ctx); state != nil {
		state.clientName, state.clientVersion = name, version
		state.span.NameClient(name, version)
	}
}

// BeginStream declares the request long-lived: it gives up its slot and its time-out, and its span ends.
// The handler must return soon after the channel closes, which it does when the server shuts down.
// Outside a Server the channel is nil.
func BeginStream(ctx context.Context) (closing <-chan struct{}) {
	state := stateFrom(ctx)
	if state == nil {
		return nil
	}
	if !state.stream.Swap(true) {
		state.server.streams.Add(1)
		state.timeout.Stop()
		state.span.Answered(cmp.Or(state.status, http.StatusOK))
		state.releaseSlots()
	}
	return state.server.closing
}

func (state *requestState) releaseSlots() {
	state.largeBodySlot.Release()
	state.bulkySlot.Release()
	state.slot.Release()
}

// finish gives back what the request held, once its handler has returned.
func (state *requestState) finish() {
	state.releaseSlots()
	if state.stream.Load() {
		state.server.streams.Add(-1)
	}
	if !state.hijacked && (state.status == 0 || state.stream.Load()) {
		state.beforeWrite() // net/http has yet to send the header, or a stream's last chunk
	}
}

func (state *requestState) Header() http.Header { return state.raw.Header() }

func (state *requestState) WriteHeader(status int) {
	if state.status != 0 {
		return
	}
	state.status = status
	state.bulkySlot.Release() // the answer is made, and a slow client must not keep others from making theirs
	header := state.Header()
	if status == http.StatusSwitchingProtocols || isStreamed(header.Get("Content-Type")) {
		state.out = state.raw // a compressor would hold parts back, and costs each open stream its memory
	}
	if status != http.StatusSwitchingProtocols && state.server.draining.Load() {
		header["Connection"] = closeConnection
	}
	state.renewDeadline()
	state.out.WriteHeader(status)
}

func (state *requestState) Write(p []byte) (int, error) {
	state.beforeWrite()
	n, err := state.out.Write(p)
	state.written += n
	return n, err
}

func (state *requestState) FlushError() error {
	state.beforeWrite()
	return http.NewResponseController(state.out).Flush()
}

func (state *requestState) Flush() { _ = state.FlushError() } // the next write reports it

func (state *requestState) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	conn, buffers, err := http.NewResponseController(state.raw).Hijack()
	if err == nil {
		state.hijacked, state.status = true, cmp.Or(state.status, http.StatusSwitchingProtocols)
	}
	return conn, buffers, err
}

// Unwrap lets http.ResponseController reach the connection.
func (state *requestState) Unwrap() http.ResponseWriter { return state.raw }

func (state *requestState) beforeWrite() {
	if state.status == 0 {
		state.WriteHeader(http.StatusOK)
	} else {
		state.renewDeadline()
	}
}

// renewDeadline times each write rather than the whole answer, which drops a client
// that has stopped reading and leaves a quiet stream alone.
func (state *requestState) renewDeadline() {
	// It fails only on a closed connection, which the write itself reports.
	_ = http.NewResponseController(state.raw).SetWriteDeadline(time.Now().Add(state.server.settings.ClientTimeout))
}

func isStreamed(contentType string) bool {
	return strings.HasPrefix(contentType, "text/event-stream") || strings.HasPrefix(contentType, "multipart/mixed")
}
