package members_test

import (
	"encoding/json"
	"math"
	"math/big"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/graph/model"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

const someList core.List = "some"

func FuzzOnlyACursorThatTheListWouldIssueIsAccepted(f *testing.F) {
	good := someList.Cursor(core.Position{At: apptest.Noon, Keys: [3]int64{1, -2, 3}})
	for _, seed := range []string{
		good, good + "=", good + "\n", good[1:], " ", "AAAA", "커서", strings.Repeat("_", 48),
		someList.Cursor(core.Position{At: time.UnixMicro(math.MinInt64)}), someList.Cursor(core.Position{At: time.UnixMicro(math.MaxInt64)}),
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, cursor string) {
		switch request, err := someList.Request(1, &cursor); {
		case err != nil:
			expect.Equal(t, "the code", core.Public(err).Code, core.BadUserInput)
		case request.After == nil:
			expect.Equal(t, "what counts as no cursor", cursor, "")
		case request.After.At.Year() < -4000 || request.After.At.Year() > 200000:
			t.Errorf("the database may refuse %v", request.After.At)
		default:
			expect.Equal(t, "the cursor", someList.Cursor(*request.After), cursor)
		}
	})
}

func FuzzACursorKeepsItsPositionAndShowsAnyDamage(f *testing.F) {
	f.Add(apptest.Noon.UnixMicro(), int64(1), int64(-2), int64(3), uint8(0), byte('B'))
	f.Add(time.Time{}.UnixMicro(), int64(math.MaxInt64), int64(math.MinInt64), int64(0), uint8(47), byte('-'))
	f.Fuzz(func(t *testing.T, micros, a, b, c int64, at uint8, replacement byte) {
		position := core.Position{At: time.UnixMicro(micros % 1e17), Keys: [3]int64{a, b, c}}
		cursor := someList.Cursor(position)
		if request, err := someList.Request(1, &cursor); err != nil || request.After.Compare(position) != 0 {
			t.Fatalf("%v came back as %v, %v", position, request.After, err)
		}
		damaged := []byte(cursor)
		damaged[int(at)%len(damaged)] = replacement
		if _, err := someList.Request(1, new(string(damaged))); err == nil && string(damaged) != cursor {
			t.Errorf("%s was accepted for %s", damaged, cursor)
		}
	})
}

func FuzzAnIDIsItsDecimalValueOrNamesNothing(f *testing.F) {
	for _, seed := range []string{"1", "007", "+7", "-7", "", " 1", "1.0", "1e3", "0x10", "1_0", "١", "9007199254740993", "9223372036854775807", "9223372036854775808"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		want := core.NoID
		if n, ok := new(big.Int).SetString(text, 10); ok && n.IsInt64() {
			want = n.Int64()
		}
		expect.Equal(t, "as an argument", core.ParseID(text), want)
		id, err := model.UnmarshalNumericID(json.Number(text))
		if err != nil || id != want {
			t.Fatalf("as a number, %q is %d, %v", text, id, err)
		}
		var written strings.Builder
		model.MarshalNumericID(id).MarshalGQL(&written)
		expect.Equal(t, "written", written.String(), `"`+strconv.FormatInt(want, 10)+`"`)
	})
}

func FuzzADateTimeThatIsAcceptedIsWrittenBackInUTC(f *testing.F) {
	for _, seed := range []string{
		"2026-06-25T18:30:00+09:00", "2026-06-25t09:30:00.123456789z", "2026-06-25 09:30:00-00:00", "2026-06-25T09:30:00", "2026-06-25T18:30:00+0900",
		"2026-06-25",
		"2026-02-30T00:00:00Z", "2026-06-25T09:30:00+99:00", "", "now", "9999-12-31T23:59:59-09:00", "0000-01-01T00:00:00+09:00",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		read, err := model.UnmarshalDateTime(text)
		if err != nil {
			expect.Equal(t, "the code", core.Public(err).Code, core.BadUserInput)
			return
		}
		if plain, err := time.Parse(time.RFC3339, text); err == nil {
			expect.Equal(t, "the instant", read, plain.Truncate(time.Microsecond))
		}
		var written strings.Builder
		model.MarshalDateTime(read).MarshalGQL(&written)
		again, err := time.Parse(`"2006-01-02T15:04:05Z"`, written.String())
		if err != nil || !again.Equal(read.Truncate(time.Second)) {
			t.Errorf("%q was written as %s: %v", text, written.String(), err)
		}
	})
}
