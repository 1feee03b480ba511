package members_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// revalidate asks for a calendar as an app that has a copy does.
func (w world) revalidate(path, etag string) (status int, newETag string) {
	w.t.Helper()
	request, err := http.NewRequestWithContext(w.t.Context(), http.MethodGet, w.URL+path, nil)
	proctest.Must(w.t, err)
	request.Header.Set("If-None-Match", etag)
	response, err := http.DefaultClient.Do(request)
	proctest.Must(w.t, err)
	proctest.Must(w.t, response.Body.Close())
	return response.StatusCode, response.Header.Get("ETag")
}

func TestACalendarIsSentAgainOnlyWhenItHasChanged(t *testing.T) {
	w := start(t)
	path, other := w.calendarPath(fan), w.peer()
	etag := w.Get(path, "").Header.Get("ETag")
	for _, change := range []string{
		`insert into live_room (member_id, title, begin_date_time) values (1, 'radio', '2026-06-20Z')`,
		`update live_room set begin_date_time = '2026-06-19Z'`,
		`update live_room set title = 'renamed'`,
		`update member set nickname = 'renamed' where id = 1`,
		`update live_room set is_active = false`,
	} {
		w.Exec(change)
		var status int
		status, etag = w.revalidate(path, etag)
		expect.Equal(t, "the status after "+change, status, http.StatusOK)
		for _, wait := range []time.Duration{time.Second, 12 * time.Hour} {
			w.Clock.Advance(wait)
			for _, server := range []world{w, other} {
				status, same := server.revalidate(path, etag)
				expect.Equal(t, "the status with no change", status, http.StatusNotModified)
				expect.Equal(t, "the ETag", same, etag)
			}
		}
	}
}

func TestAnEventThatMovesEarlierIsStillALaterRevision(t *testing.T) {
	w := start(t)
	w.Exec(`insert into live_room (member_id, begin_date_time) values (1, '2026-06-20Z')`)
	path := w.calendarPath(fan)
	before := w.events(path)[0]
	w.Clock.Advance(time.Second)
	w.Exec(`update live_room set begin_date_time = '2026-06-16Z'`)
	after := w.events(path)[0]

	sequence := func(event map[string]string) int64 {
		number, err := strconv.ParseInt(event["SEQUENCE"], 10, 32)
		proctest.Must(t, err)
		return number
	}
	if after["UID"] != before["UID"] || sequence(after) <= sequence(before) || after["DTSTAMP"] <= before["DTSTAMP"] {
		t.Errorf("%v is no revision of %v", after, before)
	}
}

func TestALiveStaysInTheCalendarPastMidnightWhileItIsOnAir(t *testing.T) {
	w := start(t)
	w.Exec(`insert into live_room (id, member_id, title, channel_name, begin_date_time) values
		(1, 1, 'on air', 'c', '2026-06-15 23:50+09'), (2, 1, 'never started', '', '2026-06-15 23:51+09'), (3, 2, 'marathon', 'c', '2026-06-01Z')`)
	path := w.calendarPath(fan)
	w.wantEvents(path, "SUMMARY", "marathon", "on air", "never started")
	w.Clock.Advance(12 * time.Hour)
	w.wantEvents(path, "SUMMARY", "marathon", "on air")
	w.Mutate(w.Token(host), `liveEnd(id: 1)`)
	w.wantEvents(path, "SUMMARY", "marathon")
}

func TestAnEmptyCalendarHasAComponentAndSaysWhenToRefresh(t *testing.T) {
	w := start(t)
	path := w.calendarPath(fan)
	w.wantEvents(path, "UID")
	expect.Equal(t, "the feed", strings.Split(w.Get(path, "").Body, "\r\n"), []string{
		"BEGIN:VCALENDAR", "VERSION:2.0", "PRODID:-//homefeed//Golang ICS Library", "METHOD:PUBLISH", "NAME:팔로잉", "X-WR-CALNAME:팔로잉",
		"REFRESH-INTERVAL;VALUE=DURATION:PT1H", "X-PUBLISHED-TTL:PT1H",
		"BEGIN:VTIMEZONE", "TZID:UTC", "BEGIN:STANDARD", "DTSTART:19700101T000000", "TZOFFSETFROM:+0000", "TZOFFSETTO:+0000", "END:STANDARD", "END:VTIMEZONE",
		"END:VCALENDAR", "",
	})
}
