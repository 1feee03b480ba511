package httpserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/semaphore"
)

// This many connections over the limit are kept long enough to be told so. Further ones are closed unread.
const maxExcessConnections = 1000

// Listen opens an address. Its error names the setting that the address came from.
func Listen(ctx context.Context, addr, setting string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", addr)
	switch {
	case errors.Is(err, syscall.EADDRINUSE):
		return nil, fmt.Errorf("%s is already in use: stop what listens there, or set %s to another address", addr, setting)
	case err != nil:
		return nil, fmt.Errorf("cannot listen, so set %s to an address of this machine like 127.0.0.1:8080: %w", setting, err)
	}
	return listener, nil
}

// limitedListener counts its open connections, hijacked ones included, and marks those over the limit.
type limitedListener struct {
	net.Listener
	server          *Server
	allowed, excess *semaphore.Weighted
}

func (s *Server) limit(listener net.Listener) net.Listener {
	return &limitedListener{listener, s, semaphore.NewWeighted(int64(s.settings.MaxConnections)), semaphore.NewWeighted(maxExcessConnections)}
}

func (l *limitedListener) Accept() (net.Conn, error) {
	for {
		accepted, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		for _, slots := range []*semaphore.Weighted{l.allowed, l.excess} {
			if slots.TryAcquire(1) {
				l.server.connections.Add(1)
				return &countedConn{joiningConn: joiningConn{Conn: accepted}, listener: l, slots: slots}, nil
			}
		}
		l.server.options.Observer.Refused(TooManyConnections)
		_ = accepted.Close() // nothing was written
	}
}

type countedConn struct {
	joiningConn
	listener *limitedListener
	slots    *semaphore.Weighted // where it holds one
	closed   atomic.Bool
}

func (c *countedConn) Close() error {
	if !c.closed.Swap(true) {
		c.slots.Release(1)
		c.listener.server.connections.Add(-1)
	}
	return c.Conn.Close()
}

// CloseWrite lets net/http deliver a refusal to a client that is still sending.
func (c *countedConn) CloseWrite() error {
	if tcp, ok := c.Conn.(*net.TCPConn); ok {
		return tcp.CloseWrite()
	}
	return errors.ErrUnsupported
}

type connKey struct{}

func withConn(ctx context.Context, conn net.Conn) context.Context {
	return context.WithValue(ctx, connKey{}, conn)
}

// connOf returns nil outside a Server.
func connOf(ctx context.Context) *countedConn {
	conn, _ := ctx.Value(connKey{}).(*countedConn)
	return conn
}

func isExcess(r *http.Request) bool {
	conn := connOf(r.Context())
	return conn != nil && conn.slots == conn.listener.excess
}
