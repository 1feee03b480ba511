package following_test

import (
	"cmp"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

func TestCreatorsComeByLatestFollowThenHighestID(t *testing.T) {
	w := start(t)
	w.follow(fan, bom)
	w.follow(fan, cho)
	expect.Equal(t, "the creators", w.tab(fan).creatorIDs(), []int64{cho, bom, ara})

	w.Clock.Advance(time.Microsecond)
	w.follow(fan, bom)
	expect.Equal(t, "after following twice", w.tab(fan).creatorIDs(), []int64{cho, bom, ara})

	w.unfollow(fan, ara)
	w.unfollow(fan, ara)
	expect.Equal(t, "after unfollowing twice", w.tab(fan).creatorIDs(), []int64{cho, bom})

	w.follow(fan, ara)
	expect.Equal(t, "after following again", w.tab(fan).creatorIDs(), []int64{ara, cho, bom})
	expect.Equal(t, "follows that kept created_at and moved followed_at",
		w.Count(`select count(*) from creator_following where created_at = '2026-01-01Z' and followed_at = $1`, w.Clock.Now()), 1)
}

func TestOnAirHoldsActiveLivesWithAChannelByLatestStartThenHighestID(t *testing.T) {
	w := start(t)
	w.Exec(`insert into live_room (id, member_id, channel_name, begin_date_time, is_active) values
		(1, 1, 'on', '2026-06-15 11:00+09', true), (2, 1, 'on', '2026-06-15 10:00+09', true), (3, 1, 'on', '2026-06-15 10:00+09', true),
		(4, 1, 'on', '2025-01-01Z', true), (5, 1, null, '2026-06-15 09:00+09', true), (6, 1, '', '2026-06-15 09:30+09', true),
		(7, 1, 'on', '2026-06-15 08:00+09', false), (8, 2, 'on', '2026-06-15 08:00+09', true)`)
	got := w.tab(fan)
	expect.Equal(t, "the lives", got.liveIDs(), []int64{1, 3, 2, 4})
	expect.Equal(t, "on air in the schedule", core.Map(got.MonthlySchedules, func(s schedule) []any { return []any{s.ID, s.IsOnAir} }),
		[][]any{{"LIVE:5", false}, {"LIVE:6", false}, {"LIVE:2", true}})
}

func TestALiveWithABlankTitleIsNamedAfterItsCreator(t *testing.T) {
	w := start(t)
	w.do(ara, `liveStart(id: %s)`, w.do(ara, `liveSchedule(input: {title: " \t"})`))
	w.wantSchedule(fan, "Ara님의 라이브")
	w.do(backOffice, `memberUpsert(id: 1, input: {nickname: "아라"})`)
	expect.Equal(t, "the title on air", w.tab(fan).OnAirLives[0].Title, "아라님의 라이브")
}

func TestALiveStartsOnceAndStaysEnded(t *testing.T) {
	w := start(t)
	id := w.do(ara, `liveSchedule(input: {title: "Radio", beginAt: "2026-06-20T20:00:00+09:00"})`)
	expect.Equal(t, "the tab before the start", w.tab(fan).sizes(), [5]int{1, 0, 0, 1, 0})
	for range 2 {
		w.do(ara, `liveStart(id: %s)`, id)
		expect.Equal(t, "the start", w.tab(fan).OnAirLives[0].StartedAt, "2026-06-15T03:00:00Z")
		w.Clock.Advance(time.Hour)
	}
	w.do(ara, `liveEnd(id: %s)`, id)
	w.refused("INVALID id", ara, `liveStart(id: %s)`, id)
	w.do(ara, `liveEnd(id: %s)`, id)
	w.do(ara, `liveEnd(id: %s)`, w.do(ara, `liveSchedule(input: {title: "Cancelled"})`))
	expect.Equal(t, "the tab after the end", w.tab(fan).sizes(), [5]int{1, 0, 0, 0, 0})
}

func TestTheScheduleRunsFromMidnightToTheEndOfTheMonth(t *testing.T) {
	for kind, insert := range map[string]string{
		"lives": `insert into live_room (member_id, title, begin_date_time)`,
		"audio": `insert into content (member_id, title, release_date)`,
	} {
		t.Run(kind, func(t *testing.T) {
			w := start(t)
			w.Exec(insert + ` values (1, 'yesterday', '2026-12-30 14:59:59.999999Z'), (1, 'midnight', '2026-12-30 15:00:00Z'),
				(1, 'last second', '2026-12-31 14:59:59Z'), (1, 'new year', '2026-12-31 15:00:00Z')`)
			w.Clock.Set(time.Date(2026, 12, 30, 15, 0, 0, 0, time.UTC))
			w.wantSchedule(fan, "midnight", "last second")
			w.Clock.Set(time.Date(2026, 12, 31, 14, 59, 59, 0, time.UTC))
			w.wantSchedule(fan, "midnight", "last second")
			w.Clock.Advance(time.Second)
			w.wantSchedule(fan, "new year")
		})
	}
}

func TestTheScheduleKeepsToTheConfiguredZoneWhenItSkipsMidnight(t *testing.T) {
	w := start(t, func(s *app.Settings) { s.Zone.Name = "America/Santiago" }) // 6 September 2026 begins at 01:00
	w.Exec(`insert into content (member_id, title, release_date) values
		(1, 'yesterday', '2026-09-05 23:59:59-04'), (1, 'today', '2026-09-06 01:00-03'),
		(1, 'last second', '2026-09-30 23:59:59-03'), (1, 'October', '2026-10-01 00:00-03')`)
	w.Clock.Set(time.Date(2026, 9, 6, 12, 0, 0, 0, apptest.Seoul).Add(12 * time.Hour))
	w.wantSchedule(fan, "today", "last second")
}

func TestTheScheduleOrdersByTimeThenLivesFirstThenLowestID(t *testing.T) {
	w := start(t)
	w.Exec(`
		insert into live_room (id, member_id, title, begin_date_time) values (10, 1, 'live 10', '2026-06-20Z'), (9, 1, 'live 9', '2026-06-20Z');
		insert into content (id, member_id, title, release_date, created_at) values
		    (2, 1, 'audio 2', '2026-06-20Z', '2026-06-01Z'), (1, 1, 'audio 1', '2026-06-20Z', '2026-06-01Z'), (3, 1, 'no date', null, '2026-06-15Z')`)
	w.wantSchedule(fan, "live 9", "live 10", "audio 1")
	w.Exec(`update content set release_date = release_date - interval '1 microsecond' where id = 2`)
	w.wantSchedule(fan, "audio 2", "live 9", "live 10")
}

func TestAnImagePathJoinsTheCDNWithOneSlash(t *testing.T) {
	w := start(t)
	w.fill()
	bare := w.peer(func(s *app.Settings) { s.CDNURL = "" })
	for _, c := range []struct{ path, url, bare string }{
		{"a/b.png", cdn + "/a/b.png", "/a/b.png"},
		{"/a.png", cdn + "/a.png", "/a.png"},
		{"//other.example/a.png", cdn + "/other.example/a.png", "/other.example/a.png"},
		{"http://other.example/a.png", "http://other.example/a.png", "http://other.example/a.png"},
		{"HTTPS://other.example/a.png", "HTTPS://other.example/a.png", "HTTPS://other.example/a.png"},
		{"https://[::1]:8/내 1.png?a=b c%2F#d", "https://[::1]:8/%EB%82%B4%201.png?a=b%20c%2F#d", "https://[::1]:8/%EB%82%B4%201.png?a=b%20c%2F#d"},
		{"javascript:alert(1)", cdn + "/javascript:alert(1)", "/javascript:alert(1)"},
	} {
		w.Exec(`with m as (update member set profile_image = $1) update creator_community set image_path = $1`, c.path)
		got := w.tab(fan)
		expect.Equal(t, c.path, []string{got.FollowingCreators[0].ProfileImageURL, got.RecentChats[0].TargetImageURL, *got.RecentNews[0].ThumbnailImageURL},
			[]string{c.url, c.url, c.url})
		expect.Equal(t, c.path+" without a CDN", bare.tab(fan).FollowingCreators[0].ProfileImageURL, c.bare)
	}
	for _, none := range []*string{nil, new(""), new(" ")} {
		w.Exec(`with m as (update member set profile_image = $1) update creator_community set image_path = $1`, none)
		got := w.tab(fan)
		expect.Equal(t, "the profile image", got.FollowingCreators[0].ProfileImageURL, defaultImage)
		expect.Equal(t, "the thumbnail", got.RecentNews[0].ThumbnailImageURL, nil)
	}
}

func TestAnImageURLNamesTheFileWhateverItIsCalled(t *testing.T) {
	w := start(t)
	w.fill()
	for path, want := range map[string]string{
		"post/ep#1.png": "post/ep%231.png", "ep#1.png?v=2": "ep%231.png?v=2", "#1/a.png": "%231/a.png",
		"100%.png": "100%25.png", "5%#1.png": "5%25%231.png", "v1.0/why?.png": "v1.0/why%3F.png",
		"ep.2 why?.png": "ep.2%20why%3F.png", `a\b.png`: "a%5Cb.png", "a\tb\n.png": "a%09b%0A.png",
		"a/내 사진+1.png": "a/%EB%82%B4%20%EC%82%AC%EC%A7%84+1.png", `[1]"<^|>{}.png`: "%5B1%5D%22%3C%5E%7C%3E%7B%7D.png",
		"a%20b c.png?v=1 2&by=é%#x#": "a%20b%20c.png?v=1%202&by=%C3%A9%25#x%23", "a%2": "a%252",
		// These name their file as they are.
		"a%20b.png": "", "ep%231.png": "", "a.png?v=2": "", "a.png?1719": "", "a.png?b.c": "", "42?v2": "", "resize?src=a.png": "",
	} {
		w.Exec(`with m as (update member set profile_image = $1) update creator_community set image_path = $1`, path)
		got, url := w.tab(fan), cdn+"/"+cmp.Or(want, path)
		expect.Equal(t, path, []string{got.FollowingCreators[0].ProfileImageURL, got.RecentChats[0].TargetImageURL, *got.RecentNews[0].ThumbnailImageURL},
			[]string{url, url, url})
	}
}
