package members_test

import (
	"testing"
	"time"
)

func TestUpcomingSchedulesHoldTheNextThreeThatHaveNotBegunWithin60Days(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(`
		insert into live_room (id, member_id, channel_name, begin_date_time) values
		    (1, 1, null, '2026-06-15 09:00+09'), (2, 1, 'early', '2026-06-15 13:00+09'), (3, 1, null, '2026-06-15 14:00+09'), (4, 1, null, '2026-08-14 14:00+09');
		insert into content (id, member_id, title, release_date, is_adult) values
		    (1, 1, 'out', '2026-06-15 12:00+09', false), (2, 1, 'adult', '2026-06-16Z', true), (3, 1, 'next', '2026-06-15 14:00+09', false),
		    (4, 1, 'July', '2026-07-20Z', false), (5, 1, 'fourth', '2026-07-21Z', false), (6, 2, 'not followed', '2026-06-16Z', false)`)
	const upcoming = `{ followingTab { upcomingSchedules { id } } }`
	w.ask(fan, `{ followingTab { upcomingSchedules { id } monthlySchedules { id } } }`).WantData(`{"followingTab": {
		"upcomingSchedules": [{"id": "LIVE:3"}, {"id": "AUDIO:3"}, {"id": "AUDIO:4"}], "monthlySchedules": [{"id": "LIVE:1"}, {"id": "AUDIO:1"}, {"id": "LIVE:2"}]}}`)
	w.Clock.Advance(2 * time.Hour)
	w.ask(fan, upcoming).WantData(`{"followingTab": {"upcomingSchedules": [{"id": "AUDIO:4"}, {"id": "AUDIO:5"}]}}`)
	w.Clock.Advance(time.Microsecond)
	w.ask(fan, upcoming).WantData(`{"followingTab": {"upcomingSchedules": [{"id": "AUDIO:4"}, {"id": "AUDIO:5"}, {"id": "LIVE:4"}]}}`)
	w.GraphQL("", upcoming, nil).WantData(`{"followingTab": {"upcomingSchedules": []}}`)
}
