package httpserver

import (
	"context"
	"net"
	"sync"
)

// net/http writes through a buffer of this size. An answer of over twice that fills it once, and the rest follows at once in a second write.
const httpBufferBytes = 4096

var heads = sync.Pool{New: func() any { return new([httpBufferBytes]byte) }}

// joiningConn can send those two writes in one system call, which also wakes the client once.
type joiningConn struct {
	net.Conn
	mu        sync.Mutex
	isJoining bool
	head      *[httpBufferBytes]byte // the first write, while it waits for the second
}

// JoinWrites runs write, which sends so many bytes on the request's connection, with one system call if they are many.
func JoinWrites(ctx context.Context, size int, write func() error) error {
	conn := connOf(ctx)
	if conn == nil || size <= 2*httpBufferBytes {
		return write()
	}
	conn.mu.Lock()
	conn.isJoining = true
	conn.mu.Unlock()

	err := write()

	conn.mu.Lock()
	defer conn.mu.Unlock()
	conn.isJoining = false
	if conn.head != nil && err == nil { // a compressor left less to send
		_, err = conn.writeAfterHead(nil)
	}
	return err
}

func (c *joiningConn) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	switch {
	case c.head != nil:
		return c.writeAfterHead(p)
	case c.isJoining && len(p) == httpBufferBytes:
		c.head = heads.Get().(*[httpBufferBytes]byte)
		return copy(c.head[:], p), nil
	}
	return c.Conn.Write(p)
}

func (c *joiningConn) writeAfterHead(p []byte) (int, error) {
	both := net.Buffers{c.head[:], p}
	written, err := both.WriteTo(c.Conn)
	heads.Put(c.head)
	c.head = nil
	return max(0, int(written)-httpBufferBytes), err
}
