package members_test

import (
	"net/http"
	"path"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

// calendarPath returns a member's calendar URL without its origin.
func (w world) calendarPath(member int64) string {
	w.t.Helper()
	answer := w.GraphQL(w.Token(member), `{ viewer { calendarUrl } }`, nil)
	return strings.TrimPrefix(apptest.Data[struct{ Viewer struct{ CalendarURL string } }](answer).Viewer.CalendarURL, w.URL)
}

// events fetches a calendar with no token, checks its lines against RFC 5545, and returns each event's properties as written.
func (w world) events(path string) (events []map[string]string) {
	w.t.Helper()
	answer := w.Get(path, "")
	if answer.Status != http.StatusOK || answer.Header.Get("Content-Type") != "text/calendar; charset=utf-8" {
		w.t.Fatalf("status %d with %v: %s", answer.Status, answer.Header, answer.Body)
	}
	for line := range strings.SplitSeq(answer.Body, "\r\n") {
		if len(line) > 75 || !utf8.ValidString(line) || strings.ContainsAny(line, "\r\n\x1b") {
			w.t.Errorf("the line %q is malformed", line)
		}
	}
	properties := map[string]string{}
	for line := range strings.SplitSeq(strings.ReplaceAll(answer.Body, "\r\n ", ""), "\r\n") {
		if line == "BEGIN:VEVENT" {
			properties = map[string]string{}
			events = append(events, properties)
		}
		name, value, _ := strings.Cut(line, ":")
		properties[name] = value
	}
	return events
}

func (w world) wantEvents(path, property string, want ...string) {
	w.t.Helper()
	expect.Equal(w.t, property, core.Map(w.events(path), func(event map[string]string) string { return event[property] }), want)
}

func (w world) wantNoCalendar(path string) {
	w.t.Helper()
	expect.Equal(w.t, "the status of "+path, w.Get(path, "").Status, http.StatusNotFound)
}

func TestTheCalendarRunsFromMidnightTo60DaysAhead(t *testing.T) {
	w := start(t)
	path := w.calendarPath(fan)
	w.wantEvents(path, "SUMMARY")
	w.Exec(`
		insert into live_room (member_id, title, begin_date_time) values
		    (1, 'yesterday', '2026-06-14 23:59:59+09'), (1, 'midnight', '2026-06-15 00:00+09'), (1, '', '2026-06-20Z'), (2, 'too far', '2026-08-14 12:00+09');
		insert into content (member_id, title, release_date) values
		    (2, 'next month', '2026-07-10Z'), (2, 'third', '2026-06-21Z'), (2, 'last', '2026-08-14 11:59:59+09'), (2, 'released on upload', null)`)
	w.wantEvents(path, "SUMMARY", "midnight", "host님의 라이브", "third", "next month", "last")
}

func TestTheCalendarHidesWhatTheTabHides(t *testing.T) {
	w := start(t)
	w.Exec(`
		insert into live_room (member_id, title, begin_date_time, is_adult, gender_restriction, is_active) values
		    (1, 'open', '2026-06-16Z', false, 'ALL', true), (1, 'adult live', '2026-06-17Z', true, 'ALL', true),
		    (1, 'for men', '2026-06-18Z', false, 'MALE_ONLY', true), (1, 'cancelled', '2026-06-19Z', false, 'ALL', false),
		    (3, 'not followed', '2026-06-20Z', false, 'ALL', true);
		insert into content (member_id, title, release_date, is_adult, is_active) values
		    (2, 'song', '2026-06-21Z', false, true), (2, 'adult song', '2026-06-22Z', true, true), (2, 'deleted', '2026-06-23Z', false, false)`)
	path := w.calendarPath(fan)
	w.wantEvents(path, "SUMMARY", "open", "song")
	w.wantEvents(w.calendarPath(friend), "SUMMARY", "open", "for men", "song")
	w.Mutate(w.Token(fan), `contentPreferenceUpdate(adultContentVisible: true)`)
	w.wantEvents(path, "SUMMARY", "open", "song")
	w.Exec(`update member set is_auth = true`)
	w.wantEvents(path, "SUMMARY", "open", "adult live", "song", "adult song")
	w.Mutate(w.Token(fan), `creatorMute(creatorId: 2)`)
	w.wantEvents(path, "SUMMARY", "open", "adult live")
	w.Mutate(w.Token(host), `memberBlock(memberId: 10)`)
	w.wantEvents(path, "SUMMARY")
}

func TestAMovedItemKeepsItsUID(t *testing.T) {
	w := start(t)
	w.Exec(`
		insert into live_room (id, member_id, begin_date_time) values (1, 1, '2026-06-16 18:30+09');
		insert into content (id, member_id, title, release_date) values (1, 1, 'song', '2026-06-17Z')`)
	path := w.calendarPath(fan)
	w.wantEvents(path, "UID", "LIVE:1@homefeed", "AUDIO:1@homefeed")
	w.wantEvents(path, "DTSTART", "20260616T093000Z", "20260617T000000Z")
	w.Mutate(w.Token(host), `audioUpdate(id: 1, input: {title: "renamed", releaseAt: "2026-06-16T00:00:00Z"})`)
	w.wantEvents(path, "UID", "AUDIO:1@homefeed", "LIVE:1@homefeed")
	w.wantEvents(path, "DTSTART", "20260616T000000Z", "20260616T093000Z")
}

func TestUsersTextStaysTextInTheCalendar(t *testing.T) {
	w := start(t)
	w.Exec(`insert into live_room (member_id, begin_date_time) values (1, '2026-06-16Z')`)
	path, long := w.calendarPath(fan), strings.Repeat("밤의 라디오 🌙", 20)
	for text, written := range map[string]string{
		`a, b; c\n "d": e`:                     `a\, b\; c\\n "d": e`,
		"x\r\nEND:VEVENT\rBEGIN:VEVENT\nUID:1": `x\nEND:VEVENT\nBEGIN:VEVENT\nUID:1`,
		"bell\a and \x1b[31mescape":            "bell and [31mescape",
		long:                                   long,
	} {
		w.Exec(`with renamed as (update member set nickname = $1 where id = 1) update live_room set title = $1`, text)
		w.wantEvents(path, "SUMMARY", written)
		w.wantEvents(path, "DESCRIPTION", written)
	}
}

func TestACalendarURLLastsUntilItIsReset(t *testing.T) {
	w := start(t)
	var (
		first   [8]string
		devices sync.WaitGroup
	)
	for i := range first {
		devices.Go(func() { first[i] = w.GraphQL(w.Token(fan), `{ viewer { calendarUrl } }`, nil).Body })
	}
	devices.Wait()
	old, friends := w.calendarPath(fan), w.calendarPath(friend)
	for _, body := range first {
		expect.Equal(t, "a first answer", expect.WithoutCost(body), `{"data":{"viewer":{"calendarUrl":"`+w.URL+old+`"}}}`)
	}

	reset := w.GraphQL(w.Token(fan), `mutation { calendarUrlReset { viewer { calendarUrl } } }`, nil)
	renewed := w.calendarPath(fan)
	reset.WantData(`{"calendarUrlReset": {"viewer": {"calendarUrl": "` + w.URL + renewed + `"}}}`)
	other := w.peer()
	other.wantNoCalendar(old)
	other.wantEvents(renewed, "UID")
	other.wantEvents(friends, "UID")
}

func TestDeactivationRevokesACalendarURLForGood(t *testing.T) {
	w := start(t)
	old := w.calendarPath(fan)
	w.Exec(`update member set is_active = false where id = 10`)
	w.wantNoCalendar(old)
	w.Exec(`update member set is_active = true where id = 10`)
	w.wantNoCalendar(old)
	renewed := w.calendarPath(fan)
	w.wantEvents(renewed, "UID")
	w.wantNoCalendar(old)
	w.Exec(`delete from member where id = 10`)
	w.wantNoCalendar(renewed)
}

func TestACalendarSecretOpensNothingElseAndStaysOutOfTheLog(t *testing.T) {
	w := start(t)
	address := w.calendarPath(fan)
	secret := strings.TrimSuffix(path.Base(address), ".ics")
	w.wantEvents(address, "UID")
	expect.Equal(t, "as a token", w.GraphQL(secret, `{ viewer { id } }`, nil).Status, http.StatusUnauthorized)
	expect.Equal(t, "a POST", w.Do(http.MethodPost, address, "", "").Status, http.StatusMethodNotAllowed)
	for _, wrong := range []string{secret[1:], secret + "A", strings.ToLower(secret), secret + ".ics/more", "%00", w.Token(fan)} {
		w.wantNoCalendar("/calendar/" + wrong)
	}
	w.Exec(`alter table bff.calendar rename to away`)
	expect.Equal(t, "a failure", w.Get(address, "").Status, http.StatusInternalServerError)

	metrics := w.Metrics()
	w.Stop()
	if text := strings.ToUpper(w.Log.String() + metrics); strings.Contains(text, secret[1:]) || !strings.Contains(text, "/CALENDAR/{SECRET}") {
		t.Errorf("want the route and not the secret %s in:\n%s", secret, w.Log)
	}
}

func TestACalendarURLStartsWithThePublicURL(t *testing.T) {
	w := start(t, func(s *app.Settings) { s.PublicURL = "https://api.example.com/feed/" })
	if url := w.calendarPath(fan); !strings.HasPrefix(url, "https://api.example.com/feed/calendar/") {
		t.Errorf("the URL is %s", url)
	}
}

func TestWithoutAPublicURLACalendarURLUsesHTTPSExceptOnLoopback(t *testing.T) {
	w := start(t)
	for _, c := range []struct{ host, proto, want string }{
		{"api.example.com", "", "https://api.example.com/"}, {"api.example.com", "http", "https://api.example.com/"},
		{"10.0.0.7:8080", "", "https://10.0.0.7:8080/"}, {"localhost", "https", "https://localhost/"},
		{"localhost:8080", "", "http://localhost:8080/"}, {"[::1]:8080", "", "http://[::1]:8080/"},
	} {
		answer := w.Get("/graphql?query=%7Bviewer%7BcalendarUrl%7D%7D", w.Token(fan), "Host", c.host, "X-Forwarded-Proto", c.proto)
		if !strings.Contains(answer.Body, `"`+c.want+"calendar/") {
			t.Errorf("%v: %s", c, answer.Body)
		}
	}
}
