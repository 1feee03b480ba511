package recommendation_test

import (
	"testing"

	"github.com/homefeed-bff/homefeed/domain/recommendation"
)

func TestWindowIsTheCalendarDayBeforeTheRun(t *testing.T) {
	for _, c := range []struct{ name, zone, run, start, end string }{
		{"Seoul", "Asia/Seoul", "2026-06-24T21:00:00Z", "2026-06-24T00:00:00+09:00", "2026-06-25T00:00:00+09:00"},
		{"first instant", "Asia/Seoul", "2027-01-01T00:00:00+09:00", "2026-12-31T00:00:00+09:00", "2027-01-01T00:00:00+09:00"},
		{"last instant", "Asia/Seoul", "2026-12-31T23:59:59.999999+09:00", "2026-12-30T00:00:00+09:00", "2026-12-31T00:00:00+09:00"},
		{"23 hours", "America/New_York", "2026-03-09T06:00:00-04:00", "2026-03-08T00:00:00-05:00", "2026-03-09T00:00:00-04:00"},
		{"25 hours", "America/New_York", "2026-11-02T06:00:00-05:00", "2026-11-01T00:00:00-04:00", "2026-11-02T00:00:00-05:00"},
		{"ends at a skipped midnight", "America/Santiago", "2026-09-06T06:00:00-03:00", "2026-09-05T00:00:00-04:00", "2026-09-06T01:00:00-03:00"},
		{"starts at a skipped midnight", "America/Santiago", "2026-09-07T06:00:00-03:00", "2026-09-06T01:00:00-03:00", "2026-09-07T00:00:00-03:00"},
		{"starts at a repeated midnight", "America/Havana", "2026-11-02T06:00:00-05:00", "2026-11-01T00:00:00-04:00", "2026-11-02T00:00:00-05:00"},
	} {
		day := recommendation.DayOf(instant(t, c.run), zoneNamed(t, c.zone))
		if !day.WindowStart().Equal(instant(t, c.start)) || !day.SnapshotAt().Equal(instant(t, c.end)) {
			t.Errorf("%s: the window is %v to %v, want %s to %s", c.name, day.WindowStart(), day.SnapshotAt(), c.start, c.end)
		}
	}
}

func TestAgeCountsCalendarDaysInTheZone(t *testing.T) {
	day := recommendation.DayOf(instant(t, "2026-03-15T06:00:00-04:00"), zoneNamed(t, "America/New_York"))
	for created, want := range map[string]int{
		"2026-03-15T00:00:00-04:00": 0,
		"2026-03-14T23:59:59-04:00": 1,
		"2026-03-05T00:00:00-05:00": 10,
		"2026-03-04T23:59:59-05:00": 11, // less than 10 times 24 hours earlier
		"1626-03-15T12:00:00Z":      146097,
	} {
		if got := day.DaysSince(instant(t, created)); got != want {
			t.Errorf("created at %s: %d days old, want %d", created, got, want)
		}
	}
}

func TestScheduleRunsAtSixOnTheZonesClock(t *testing.T) {
	for _, c := range []struct{ zone, after, want string }{
		{"Asia/Seoul", "2026-06-25T05:59:59.999+09:00", "2026-06-25T06:00:00+09:00"},
		{"Asia/Seoul", "2026-06-25T06:00:00+09:00", "2026-06-26T06:00:00+09:00"},
		{"Asia/Seoul", "2026-12-31T15:00:00Z", "2027-01-01T06:00:00+09:00"},
		{"America/New_York", "2026-03-07T06:00:00-05:00", "2026-03-08T06:00:00-04:00"},
		{"America/New_York", "2026-10-31T06:00:00-04:00", "2026-11-01T06:00:00-05:00"},
	} {
		if got := (recommendation.Schedule{Zone: zoneNamed(t, c.zone)}).Next(instant(t, c.after)); !got.Equal(instant(t, c.want)) {
			t.Errorf("%s after %s: the next run is at %v, want %s", c.zone, c.after, got, c.want)
		}
	}
}
