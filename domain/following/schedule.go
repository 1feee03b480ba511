package following

import (
	"strconv"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// ActivityType tells what is scheduled.
type ActivityType string

// The types.
const (
	LiveActivity  ActivityType = "LIVE"
	AudioActivity ActivityType = "AUDIO"
)

// order puts a live before audio of the same time.
func (t ActivityType) order() int64 {
	if t == LiveActivity {
		return 0
	}
	return 1
}

// Schedule is a live or a release in a member's schedule.
type Schedule struct {
	Creator     *member.Creator
	Title       string
	Type        ActivityType
	TargetID    int64
	ScheduledAt time.Time
	IsOnAir     bool
}

// ID returns "{TYPE}:{targetId}".
func (s *Schedule) ID() string {
	return string(s.Type) + ":" + strconv.FormatInt(s.TargetID, 10)
}

// position is the item's place in the schedule, which unlike other lists runs from the least up.
func (s *Schedule) position() core.Position {
	return core.Position{At: s.ScheduledAt, Keys: [3]int64{s.Type.order(), s.TargetID}}
}

// Window is a time range that includes its start and not its end.
type Window struct {
	From, To   time.Time
	StillOnAir bool // it also holds the lives that began earlier and are on air
}

// RestOfMonth runs from 00:00 today to 00:00 on the first of next month.
func RestOfMonth(now *core.Moment, zone *time.Location) Window {
	year, month, day := now.Time.In(zone).Date()
	now.Expect(core.StartOfDay(year, month, day+1, zone))
	return Window{From: core.StartOfDay(year, month, day, zone), To: core.StartOfDay(year, month+1, 1, zone)}
}

func (w Window) contains(t time.Time) bool { return !t.Before(w.From) && t.Before(w.To) }

// Schedules picks the first lives and releases in a window: by time, then a live before audio, then id.
func Schedules(
	lives []creator.By[creator.LiveRoom], releases []creator.By[creator.Release], window Window, limit int, language core.Language,
) []*Schedule {
	top := core.NewTop(limit, func(a, b Schedule) int { return a.position().Compare(b.position()) })
	for _, live := range lives {
		if room := live.Item; window.contains(room.BeginAt) || window.StillOnAir && room.IsOnAir() && room.BeginAt.Before(window.From) {
			top.Offer(Schedule{
				Creator: live.Creator, Title: room.ShownTitle(live.Creator.Nickname, language), Type: LiveActivity,
				TargetID: room.ID, ScheduledAt: room.BeginAt, IsOnAir: room.IsOnAir(),
			})
		}
	}
	for _, release := range releases {
		if audio := release.Item; window.contains(audio.At) {
			top.Offer(Schedule{Creator: release.Creator, Title: audio.Title, Type: AudioActivity, TargetID: audio.AudioID, ScheduledAt: audio.At})
		}
	}
	return core.Map(top.Items(), func(s Schedule) *Schedule { return &s })
}
