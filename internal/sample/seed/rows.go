package seed

import (
	"encoding/binary"
	"io"
	"runtime"
	"time"
)

const (
	copyHeader    = "PGCOPY\n\xff\r\n\x00" + "\x00\x00\x00\x00" + "\x00\x00\x00\x00"
	copyTrailer   = "\xff\xff"
	nullField     = "\xff\xff\xff\xff"
	postgresEpoch = 946_684_800_000_000 // 2000-01-01, in Unix microseconds
	flushBytes    = 256 << 10
	reportRows    = 2_000_000
)

// rows writes COPY's binary format, a field per call. pgx's CopyFrom cannot ask for FREEZE, and boxes every value.
type rows struct {
	to      io.Writer
	report  func(count int)
	encoded []byte // whole rows that are not yet sent
	row     []byte
	fields  uint16
	count   int
}

// encode streams what write produces. Closing the reader stops it.
func encode(write func(*rows), report func(count int)) io.ReadCloser {
	reader, writer := io.Pipe()
	go func() {
		defer func() { _ = writer.Close() }()
		out := &rows{to: writer, report: report, encoded: []byte(copyHeader)}
		write(out)
		out.encoded = append(out.encoded, copyTrailer...)
		out.flush()
	}()
	return reader
}

func (r *rows) flush() {
	if _, err := r.to.Write(r.encoded); err != nil {
		runtime.Goexit() // the reader has gone, and reports why
	}
	r.encoded = r.encoded[:0]
}

// end finishes a row.
func (r *rows) end() {
	r.encoded = append(binary.BigEndian.AppendUint16(r.encoded, r.fields), r.row...)
	r.row, r.fields = r.row[:0], 0
	if len(r.encoded) >= flushBytes {
		r.flush()
	}
	if r.count++; r.count%reportRows == 0 {
		r.report(r.count)
	}
}

func (r *rows) field(size int) []byte {
	r.fields++
	return binary.BigEndian.AppendUint32(r.row, uint32(size))
}

func (r *rows) null() *rows {
	r.fields++
	r.row = append(r.row, nullField...)
	return r
}

func (r *rows) bigint(n int64) *rows {
	r.row = binary.BigEndian.AppendUint64(r.field(8), uint64(n))
	return r
}

func (r *rows) integer(n int) *rows {
	r.row = binary.BigEndian.AppendUint32(r.field(4), uint32(n))
	return r
}

func (r *rows) text(s string) *rows {
	r.row = append(r.field(len(s)), s...)
	return r
}

func (r *rows) boolean(b bool) *rows {
	if b {
		return r.text("\x01")
	}
	return r.text("\x00")
}

// The writers below give null for a zero value.

func (r *rows) timestamp(t time.Time) *rows {
	if t.IsZero() {
		return r.null()
	}
	return r.bigint(t.UnixMicro() - postgresEpoch)
}

func (r *rows) optionalBigint(n int64) *rows {
	if n == 0 {
		return r.null()
	}
	return r.bigint(n)
}

func (r *rows) optionalInteger(n int) *rows {
	if n == 0 {
		return r.null()
	}
	return r.integer(n)
}

func (r *rows) optionalText(s string) *rows {
	if s == "" {
		return r.null()
	}
	return r.text(s)
}

func (r *rows) optionalJSON(document string) *rows {
	if document == "" {
		return r.null()
	}
	return r.text("\x01" + document) // jsonb's format version
}
