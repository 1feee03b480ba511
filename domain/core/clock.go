package core

import "time"

// Clock tells the time. Product rules read no other clock, so tests can set it.
type Clock func() time.Time

// Now returns the time at PostgreSQL's precision, so that it equals itself after being stored.
func (c Clock) Now() time.Time {
	return c().UTC().Truncate(time.Microsecond)
}

// StartOfDay returns the first instant of a calendar day in the zone. Values out of range
// carry over, as in time.Date.
func StartOfDay(year int, month time.Month, day int, zone *time.Location) time.Time {
	start := time.Date(year, month, day, 0, 0, 0, 0, zone)
	if start.Hour() > 12 {
		// Daylight saving skipped midnight, and time.Date chose the evening before.
		_, start = start.ZoneBounds()
	}
	return start
}
