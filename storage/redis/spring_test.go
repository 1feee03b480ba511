package redis

import (
	"encoding/hex"
	"math"
	"testing"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// What JDK 17's ObjectOutputStream writes for a Long, up to the number.
const jdkHeader = "aced00057372000e6a6176612e6c616e672e4c6f6e673b8be490cc8f23df0200014a000576616c7565" +
	"787200106a6176612e6c616e672e4e756d62657286ac951d0b94e08b0200007870"

func TestSpringEncodingIsTheJDKs(t *testing.T) {
	for id, number := range map[int64]string{7: "0000000000000007", 1 << 40: "0000010000000000", -2: "fffffffffffffffe"} {
		if got := hex.EncodeToString([]byte(encodeSpringLong(id))); got != jdkHeader+number {
			t.Errorf("%d is encoded as %s", id, got)
		}
	}
}

func FuzzSpringDecodingAcceptsExactlyWhatEncodingWrites(f *testing.F) {
	seven := encodeSpringLong(7)
	for _, seed := range []string{"", "7", seven, seven + "\x00", seven[:len(seven)-1], seven[1:], springLongHeader, "\xac\xed\x00\x05t\x00\x017"} {
		f.Add(seed, int64(math.MaxInt64))
	}
	f.Fuzz(func(t *testing.T, value string, id int64) {
		if decoded := decodeSpringLong(value); decoded != core.NoID && encodeSpringLong(decoded) != value {
			t.Errorf("%x was read as %d", value, decoded)
		}
		if back := decodeSpringLong(encodeSpringLong(id)); back != id {
			t.Errorf("%d came back as %d", id, back)
		}
	})
}
