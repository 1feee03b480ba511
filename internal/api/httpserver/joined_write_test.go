package httpserver

import (
	"bufio"
	"bytes"
	"io"
	"net"
	"testing"
)

func TestJoinedWritesArriveWholeAndInOrder(t *testing.T) {
	const header = "header\n"
	// The last is what a compressor can make of a long answer: it fills the buffer, and no second write follows.
	for _, c := range []struct{ announced, size int }{{10, 10}, {5000, 5000}, {3 * httpBufferBytes, 3 * httpBufferBytes}, {30000, 30000}, {30000, 5000}} {
		client, server := net.Pipe()
		received := make(chan []byte)
		go func() {
			all, _ := io.ReadAll(client)
			received <- all
		}()
		conn := &countedConn{joiningConn: joiningConn{Conn: server}}
		buffered, body := bufio.NewWriterSize(conn, httpBufferBytes), bytes.Repeat([]byte("0123456789"), c.size)[:c.size]
		_, _ = buffered.WriteString(header)
		err := JoinWrites(withConn(t.Context(), conn), c.announced, func() error {
			_, err := buffered.Write(body)
			return err
		})
		if err != nil || conn.head != nil {
			t.Errorf("%+v: got %v; a write is still held back: %t", c, err, conn.head != nil)
		}
		_ = buffered.Flush()
		_ = server.Close()
		if got := <-received; string(got) != header+string(body) {
			t.Errorf("%+v: %d bytes arrived, which differ from those sent", c, len(got))
		}
	}
}
