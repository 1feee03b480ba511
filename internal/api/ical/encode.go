package ical

import (
	"strings"
	"time"
	"unicode"

	ics "github.com/arran4/golang-ical"

	"github.com/homefeed-bff/homefeed/domain/following"
)

const (
	refreshInterval = "PT1H"
	liveLength      = time.Hour // a live has no planned end
)

// sequenceEpoch is when SEQUENCE was 0. Counted in seconds, it fits iCalendar's 32 bits until 2088.
var sequenceEpoch = time.Date(2020, 1, 1, 0, 0, 0, 0, time.UTC)

// encode writes the feed as published at a time.
//
// An app takes a changed event only if its SEQUENCE or DTSTAMP has grown, and the source tables do not say
// when a row changed. So both follow the time of publishing, and the ETag tells whether anything changed.
func encode(name string, schedule []*following.Schedule, at time.Time) []byte {
	feed := ics.NewCalendarFor("homefeed")
	feed.SetMethod(ics.MethodPublish)
	feed.SetName(name)
	feed.SetRefreshInterval(refreshInterval)
	feed.SetXPublishedTTL(refreshInterval)
	for _, item := range schedule {
		event := feed.AddEvent(item.ID() + "@homefeed")
		event.SetDtStampTime(at)
		event.SetSequence(int(max(0, at.Unix()-sequenceEpoch.Unix())))
		event.SetStartAt(item.ScheduledAt)
		if item.Type == following.LiveActivity {
			event.SetEndAt(item.ScheduledAt.Add(liveLength))
		}
		event.SetSummary(text(item.Title))
		event.SetDescription(text(item.Creator.Nickname))
		event.AddCategory(string(item.Type))
		event.SetTimeTransparency(ics.TransparencyTransparent)
	}
	if len(schedule) == 0 { // RFC 5545 requires a component, and a time zone is one that apps do not show
		utc := feed.AddTimezone("UTC").AddStandard()
		utc.SetProperty(ics.ComponentPropertyDtStart, "19700101T000000")
		utc.SetProperty(ics.ComponentProperty(ics.PropertyTzoffsetfrom), "+0000")
		utc.SetProperty(ics.ComponentProperty(ics.PropertyTzoffsetto), "+0000")
	}
	return []byte(feed.Serialize(ics.WithNewLineWindows))
}

// text leaves only the control characters that iCalendar can carry. The library escapes "\n" and passes "\r" as it is.
func text(s string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case r == '\r':
			return '\n'
		case unicode.IsControl(r) && r != '\n' && r != '\t':
			return -1
		}
		return r
	}, strings.ReplaceAll(s, "\r\n", "\n"))
}
