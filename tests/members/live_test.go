package members_test

import (
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
)

func startWithLive(t *testing.T) *apptest.Server {
	t.Helper()
	s := startServer(t)
	s.Exec(`insert into live_room (id, member_id, title, begin_date_time, gender_restriction) values (1, 1, 'first', '2026-06-20Z', ' all')`)
	return s
}

func TestAnUpdatedLiveMovesInTheScheduleAndTheCalendar(t *testing.T) {
	t.Parallel()
	s := startWithLive(t)
	calendar := apptest.Data[struct{ Viewer struct{ CalendarURL string } }](s.GraphQL(s.Token(fan), `{ viewer { calendarUrl } }`, nil)).Viewer.CalendarURL
	want := func(title, at, inCalendar string) {
		t.Helper()
		s.GraphQL(s.Token(fan), `{ followingTab { monthlySchedules { title scheduledAt } } }`, nil).
			WantData(`{"followingTab": {"monthlySchedules": [{"title": "` + title + `", "scheduledAt": "` + at + `"}]}}`)
		if feed := s.Get(strings.TrimPrefix(calendar, s.URL), "").Body; !strings.Contains(feed, "DTSTART:"+inCalendar) || !strings.Contains(feed, title) {
			t.Errorf("want %s at %s in %s", title, inCalendar, feed)
		}
	}
	want("first", "2026-06-20T00:00:00Z", "20260620T000000Z")
	s.Mutate(s.Token(host), `liveUpdate(id: 1, input: {beginAt: "2026-06-22T09:00:00+09:00"})`)
	want("first", "2026-06-22T00:00:00Z", "20260622T000000Z")
	s.Mutate(s.Token(host), `liveUpdate(id: 1, input: {title: "second", beginAt: null})`)
	want("second", "2026-06-15T03:00:00Z", "20260615T030000Z")
	if s.Count(`select count(*) from live_room where gender_restriction = ' all'`) != 1 {
		t.Error("a restriction that was not changed has lost the other system's spelling")
	}
}

func TestALiveOnAirCanChangeInAllButItsBeginning(t *testing.T) {
	t.Parallel()
	s := startWithLive(t)
	s.Mutate(s.Token(host), `liveStart(id: 1)`)
	wantRefusal(s, s.Token(host), `liveUpdate(id: 1, input: {title: "lost", beginAt: "2026-06-22T00:00:00Z"})`, "INVALID", "beginAt")
	s.GraphQL(s.Token(fan), `{ followingTab { onAirLives { title } } }`, nil).WantData(`{"followingTab": {"onAirLives": [{"title": "first"}]}}`)

	s.GraphQL(s.Token(host), `mutation { liveUpdate(id: 1, input: {beginAt: "2026-06-15T03:00:00Z", isAdult: true, genderRestriction: MALE_ONLY, creatorsMayJoin: false}) { __typename } }`, nil)
	s.GraphQL(s.Token(host), `{ viewer { liveRooms { nodes { isOnAir isAdult genderRestriction creatorsMayJoin } } } }`, nil).
		WantData(`{"viewer": {"liveRooms": {"nodes": [{"isOnAir": true, "isAdult": true, "genderRestriction": "MALE_ONLY", "creatorsMayJoin": false}]}}}`)
	s.GraphQL(s.Token(fan), `{ followingTab { onAirLives { title } } }`, nil).WantData(`{"followingTab": {"onAirLives": []}}`)
}

func TestABadUpdateOfALiveIsRefused(t *testing.T) {
	t.Parallel()
	s := startWithLive(t)
	for _, field := range []string{"title", "isAdult", "genderRestriction", "creatorsMayJoin"} {
		wantRefusal(s, s.Token(host), `liveUpdate(id: 1, input: {`+field+`: null})`, "INVALID", field)
	}
	wantRefusal(s, s.Token(host), `liveUpdate(id: 1, input: {title: "`+strings.Repeat("a", 256)+`"})`, "INVALID", "title")
	s.Mutate(s.Token(host), `liveEnd(id: 1)`)
	wantRefusal(s, s.Token(host), `liveUpdate(id: 1, input: {title: "again"})`, "INVALID", "id")
}
