package httpserver

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"syscall"

	"github.com/homefeed-bff/homefeed/internal/api/concurrency"
)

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
	server *Server
}

func (l limitedListener) Accept() (net.Conn, error) {
	for {
		accepted, err := l.Listener.Accept()
		if err != nil {
			return nil, err
		}
		slot, excess := l.server.limits.Connections.Acquire(context.Background())
		if excess != nil {
			slot, err = l.server.limits.ExcessConnections.Acquire(context.Background())
		}
		if err == nil {
			return &countedConn{joiningConn: joiningConn{Conn: accepted}, slot: slot, excess: excess}, nil
		}
		l.server.options.Observer.Refused(TooManyConnections)
		_ = accepted.Close() // nothing was written
	}
}

type countedConn struct {
	joiningConn
	slot   *concurrency.Slot
	excess error // set if the connection is over the limit
}

func (c *countedConn) Close() error {
	c.slot.Release()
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

// excessError returns the error for a request on a connection that is over the limit, and nil for any other.
func excessError(r *http.Request) error {
	if conn, ok := r.Context().Value(connKey{}).(*countedConn); ok {
		return conn.excess
	}
	return nil
}
