package members_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

func (w world) schedule(arguments string, first int) []string {
	w.t.Helper()
	return slices.Concat(w.walkPages(fan, fmt.Sprintf(`{ of: viewer { list: schedule(%s first: %d, after: $after) %s } }`, arguments, first, pageFields))...)
}

func TestTheScheduleCoversAnyWindowAndByDefaultTheNext60Days(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(`
		insert into live_room (id, member_id, begin_date_time) values
		    (1, 1, '2025-01-01Z'), (2, 1, '2026-06-15 11:59:59+09'), (3, 1, '2026-06-15 12:00+09'), (4, 1, '2026-08-14 11:59:59+09'),
		    (5, 1, '2026-08-14 12:00+09'), (6, 1, 'infinity'), (7, 2, '2026-06-20Z');
		insert into content (id, member_id, title, release_date) values (1, 1, '', '2025-12-31Z'), (2, 1, '', null), (3, 1, '', '-infinity')`)
	for arguments, want := range map[string][]string{
		``:                                  {"LIVE:3", "LIVE:4"},
		`from: null, to: null`:              {"LIVE:3", "LIVE:4"},
		`to: "2026-07-01T00:00:00+09:00"`:   {"LIVE:3"},
		`from: "2026-06-15T00:00:00+09:00"`: {"LIVE:2", "LIVE:3"},
		`from: "2025-01-01T00:00:00Z", to: "2026-01-02T00:00:00Z"`: {"LIVE:1", "AUDIO:1"},
		`from: "2025-01-01T00:00:00Z", to: "2025-01-01T00:00:00Z"`: nil,
		`from: "9999-12-01T00:00:00Z"`:                             nil,
		`from: "0000-12-01T00:00:00Z"`:                             nil,
	} {
		expect.Equal(t, arguments, w.schedule(arguments, 1), want)
	}
}

func TestAWindowThatIsBackwardsOrOver366DaysIsRefused(t *testing.T) {
	w := startWithStranger(t)
	w.ask(fan, `{ viewer { schedule(to: "2026-06-01T00:00:00Z") { nodes { id } } } }`).WantError("BAD_USER_INPUT", "before from")
	w.ask(fan, `{ viewer { schedule(from: "2025-01-01T00:00:00Z", to: "2026-01-02T00:00:01Z") { nodes { id } } } }`).WantError("LIMIT_EXCEEDED", "366 days")
}

func TestTheSchedulePagesThroughTiesAndHiddenItemsInTheTabsOrder(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(`
		insert into creator_following (member_id, creator_id, created_at) values (10, 2, '2026-01-01Z');
		insert into live_room (id, member_id, is_adult, begin_date_time)
		select n, 1 + n % 2, n not in (1, 300, 301, 600), timestamptz '2026-06-20Z' + n / 600 * interval '1 day' from generate_series(1, 600) n;
		insert into content (id, member_id, title, is_adult, release_date) select id, member_id, '', is_adult, begin_date_time from live_room`)
	for _, first := range []int{1, 2, 3, 100} {
		expect.Equal(t, fmt.Sprint("pages of ", first), w.schedule("", first), []string{"LIVE:1", "LIVE:300", "LIVE:301", "AUDIO:1", "AUDIO:300", "AUDIO:301", "LIVE:600", "AUDIO:600"})
	}
	w.Exec(`insert into bff.mute (member_id, creator_id, muted_at) values (10, 1, now())`)
	expect.Equal(t, "without the muted creator", w.schedule("", 2), []string{"LIVE:1", "LIVE:301", "AUDIO:1", "AUDIO:301"})
}
