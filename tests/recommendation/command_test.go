package recommendation_test

import (
	"strings"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/recommendation"
	"github.com/homefeed-bff/homefeed/internal/cli"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

// command runs `homefeed snapshot`, which must exit with a status, and returns all that it printed.
func (w *world) command(status int, args ...string) string {
	w.Helper()
	var output strings.Builder
	args = append([]string{"snapshot", "--database-url", w.database.URL}, args...)
	if got := cli.Main(args, &output, &output); got != status {
		w.Fatalf("%v exited with %d, want %d: %s", args[3:], got, status, &output)
	}
	return output.String()
}

func (w *world) prints(output, want string) {
	w.Helper()
	if !strings.Contains(output, want) {
		w.Errorf("want %q in:\n%s", want, output)
	}
}

func TestTheCommandExplainsTheRankingThatRequestsGet(t *testing.T) {
	w := newWorld(t)
	w.active(1, longAgo, 12, 3, 0)
	w.active(2, midnight.AddDate(0, 0, -4), 10, 3, 2)
	w.active(3, midnight.AddDate(0, 0, -25), 0, 0, 1)
	w.exec(`update chat_character set name = (array['Captain Fern', '달빛 사서', e'two\nlines\x1b[2J'])[id]`)
	const explanation = `Activity from 2025-06-24T00:00:00+09:00 until 2025-06-25T00:00:00+09:00
score = (AI chats × 0.45 + active users × 0.35 + new follows × 0.20) × boost

  rank  id  AI chats  active users  new follows  days old  boost   score  name
     1   2        10             3            2         4   1.15  6.8425  "달빛 사서"
     2   1        12             3            0       365   1.00  6.4500  "Captain Fern"
     3   3         0             0            1        25   1.05  0.2100  "two\nlines\x1b[2J"

Candidates: 3. Ranked: 3. `

	expect.Equal(w, "a dry run", w.command(0, "--at", "2025-06-25", "--dry-run"), explanation+"This was a dry run, so nothing was stored.\n")
	expect.Equal(w, "snapshots after it", w.stamps(), nil)
	expect.Equal(w, "a run", w.command(0, "--at", "2025-06-25"), explanation+"Stored: requests now read this snapshot.\n")
	expect.Equal(w, "snapshots", w.stamps(), []time.Time{midnight})
	w.shows(w.serve(), "", 2, 1, 3)

	w.prints(w.command(0, "--at", "2025-06-24"), "Candidates: 0. Ranked: 0. Requests go on reading a later day's snapshot.")
}

func TestTheCommandRunsForTodayByDefault(t *testing.T) {
	w := newWorld(t)
	began := time.Now()
	w.command(0)
	if got := w.stamps()[0]; got.Before(recommendation.DayOf(began, seoul).SnapshotAt()) || got.After(time.Now()) {
		t.Errorf("the snapshot is of %v", got)
	}
}

func TestTheCommandReadsATimeHoweverItIsSpelled(t *testing.T) {
	w := newWorld(t)
	for _, at := range []string{
		"2025-06-25", " 2025-06-25 ", "2025-06-25 06:00", "2025-06-25T23:59:59.999", "2025-06-24T15:00:00Z", "2025-06-24t15:00z",
		"2025-06-25T06:00:00+09:00", "2025-06-25 06:00:00+09", "2025-06-24T11:00:00-0400", "2025-06-25 06:00:00 +0900",
	} {
		w.prints(w.command(0, "--dry-run", "--at", at), "until 2025-06-25T00:00:00+09:00")
	}
	// That day began at 01:00 there.
	w.prints(w.command(0, "--dry-run", "--at", "2024-09-08", "--time-zone", "America/Santiago"), "until 2024-09-08T01:00:00-03:00")
}

func TestTheCommandRefusesAFutureOrUnclearTime(t *testing.T) {
	w := newWorld(t)
	soon := time.Now().Add(time.Hour).Format(time.RFC3339)
	w.prints(w.command(1, "--at", soon), "is in the future")
	w.prints(w.command(1, "--at", soon, "--dry-run"), "is in the future")
	for _, at := range []string{"01/02/2025", "2025-02-30", "yesterday"} {
		w.prints(w.command(1, "--at", at), "is not a time: write it like")
	}
	expect.Equal(w, "snapshots", w.stamps(), nil)
}
