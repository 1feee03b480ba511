package redis

import (
	"encoding/binary"
	"strings"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// springLongHeader is how Java's object serialization, Spring Data Redis's default, starts a
// java.lang.Long. The number follows as 8 big-endian bytes.
const springLongHeader = "\xac\xed\x00\x05" + // stream magic and version
	"sr\x00\x0ejava.lang.Long\x3b\x8b\xe4\x90\xcc\x8f\x23\xdf\x02\x00\x01J\x00\x05valuex" + // the class and its one field
	"r\x00\x10java.lang.Number\x86\xac\x95\x1d\x0b\x94\xe0\x8b\x02\x00\x00xp" // its superclass

func encodeSpringLong(id int64) string {
	return string(binary.BigEndian.AppendUint64([]byte(springLongHeader), uint64(id))) //nolint:gosec // two's complement, as in Java
}

// decodeSpringLong returns core.NoID for anything but a serialized Long.
func decodeSpringLong(encoded string) int64 {
	number, isLong := strings.CutPrefix(encoded, springLongHeader)
	if !isLong || len(number) != 8 {
		return core.NoID
	}
	return int64(binary.BigEndian.Uint64([]byte(number))) //nolint:gosec // two's complement, as in Java
}
