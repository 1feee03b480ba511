package recommendation

import (
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// RunHour is the hour of the daily run, in the configured zone.
const RunHour = 6

// Day is the calendar day of a run, in a zone. Under daylight saving it is not always 24 hours long.
type Day struct {
	date time.Time // the date at 00:00 UTC, where arithmetic on days is exact
	zone *time.Location
}

// DayOf returns the day that holds an instant.
func DayOf(t time.Time, zone *time.Location) Day {
	year, month, day := t.In(zone).Date()
	return Day{date: time.Date(year, month, day, 0, 0, 0, 0, time.UTC), zone: zone}
}

// SnapshotAt returns the day's first instant, which names its snapshot and ends its window.
func (d Day) SnapshotAt() time.Time {
	return core.StartOfDay(d.date.Year(), d.date.Month(), d.date.Day(), d.zone)
}

// WindowStart returns the first instant of the day before, whose activity is scored.
func (d Day) WindowStart() time.Time { return d.add(-1).SnapshotAt() }

// DaysSince counts the calendar days from an instant to this day.
func (d Day) DaysSince(t time.Time) int {
	const secondsPerDay = 24 * 60 * 60 // a Duration would overflow at 292 years
	return int((d.date.Unix() - DayOf(t, d.zone).date.Unix()) / secondsPerDay)
}

func (d Day) add(days int) Day { return Day{date: d.date.AddDate(0, 0, days), zone: d.zone} }

func (d Day) runAt() time.Time {
	return time.Date(d.date.Year(), d.date.Month(), d.date.Day(), RunHour, 0, 0, 0, d.zone)
}

// lastRunDay returns the day of the latest daily run that was due at or before t.
func lastRunDay(t time.Time, zone *time.Location) Day {
	day := DayOf(t, zone)
	if t.Before(day.runAt()) {
		return day.add(-1)
	}
	return day
}

// Schedule is the daily run's timetable in a zone.
type Schedule struct{ Zone *time.Location }

// Next returns the time of the first run after t.
func (s Schedule) Next(t time.Time) time.Time {
	return lastRunDay(t, s.Zone).add(1).runAt()
}
