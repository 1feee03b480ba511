package streams_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
)

// withItems gives the host a post and a live on air. The post has the id 7, and the stranger has 2,500 others.
func withItems(s *apptest.Server) {
	s.Exec(`insert into creator_community (id, member_id, content, created_at) select n, case n when 7 then 1 else 3 end, '', '2026-06-14Z' from generate_series(7, 2507) n;
		insert into content (id, member_id, title, created_at, release_date) values (8, 2, 'song', '2026-06-14Z', '2026-06-20Z')`)
	s.Mutate(s.ServiceToken(), `postAnnounce(id: 7)`)
	goLive(s, host)
}

func selecting(t *testing.T, s *apptest.Server, fields string) *stream {
	st := sse.subscribe(t, s, s.Token(fan), `subscription { followingTabChanged { sections tab { `+fields+` } } }`)
	st.next()
	return st
}

func TestAStreamThatSelectsPublicDataGetsEachNewValue(t *testing.T) {
	t.Parallel()
	s := start(t)
	withItems(s)
	st := selecting(t, s, `followingCreators { c: publicData } onAirLives { l: publicData } monthlySchedules { s: publicData }
		recentNews { target { ... on Post { p: publicData } } } news { nodes { n: publicData } }`)
	for _, c := range []struct{ sql, section, shows string }{
		{`update creator_community set public_data = '{"likes": 1}' where id = 7`, news, `"p":{"likes": 1}}}],"news":{"nodes":[{"n":{"likes": 1}`},
		{`update member set public_data = '2' where id = 2`, creators, `"c":2`},
		{`update live_room set public_data = '3'`, onAir, `"l":3`},
		{`update content set public_data = '4'`, schedules, `"s":4`},
		{`update creator_community set public_data = '5' where id <> 7; update creator_community set public_data = '5' where id = 7`, news, `"p":5`},
		{`update creator_community set public_data = null where id = 7`, news, `"p":null`},
		{`insert into live_room (id, member_id, channel_name, begin_date_time, public_data) values (9, 2, 'on', '2026-06-14Z', '6')`, onAir, `"l":6`},
		{`update live_room set public_data = '7' where id = 9`, onAir, `"l":7`},
	} {
		s.Exec(c.sql)
		if e := st.next(); !slices.Equal(e.Data.Change.Sections, []string{c.section}) || !e.shows(c.shows) || len(e.Errors) > 0 {
			t.Fatalf("%s: want %s and %s, got %v and %s with %v", c.sql, c.section, c.shows, e.Data.Change.Sections, e.Data.Change.Tab, e.Errors)
		}
	}
}

func TestAChangeOfPublicDataCostsTheStreamsThatDoNotSelectItNothing(t *testing.T) {
	t.Parallel()
	s := start(t)
	withItems(s)
	streams := []*stream{
		selecting(t, s, `recentChats { lastMessage } recentNews { id creator { id } } unreadNewsCount newsGroups { nodes { id } }`),
		selecting(t, s, `recentChats { lastMessage } recentNews { creator { publicData } }`),
	}
	// Once the streams have sent a later message, they have done all that a change made them do.
	readsAfter := func(sql string) (reads map[string]int, ofPublicData float64) {
		s.Exec(sql)
		say(s, sql)
		for _, st := range streams {
			if got := st.next().Data.Change.Sections; !slices.Equal(got, []string{chats}) {
				t.Fatalf("after %s, the next event names %v, want only the chats", sql, got)
			}
		}
		reads = sectionReads(s)
		delete(reads, "recentChats")
		return reads, s.Metric(`homefeed_cache_misses_total{cache="public_data"}`)
	}
	before, loadedBefore := readsAfter(`select`)
	if before["recentNews"] == 0 || loadedBefore == 0 {
		t.Fatalf("the metrics lack the first reads: %v and %v", before, loadedBefore)
	}

	after, loaded := readsAfter(`update creator_community set public_data = '1' where id = 7; update content set public_data = '1';
		update member set public_data = '1' where id > 1`)
	if !maps.Equal(after, before) || loaded != loadedBefore {
		t.Errorf("the reads of sections went from %v to %v, and those of public data from %v to %v", before, after, loadedBefore, loaded)
	}
	if after, _ := readsAfter(`update creator_community set public_data = '2'`); !maps.Equal(after, before) {
		t.Errorf("more changes than the log lists made the reads of sections go from %v to %v", before, after)
	}
}

func TestAStreamGoesOnWhilePublicDataCannotBeReadAndThenCatchesUp(t *testing.T) {
	t.Parallel()
	s := start(t)
	withItems(s)
	st := selecting(t, s, `recentChats { lastMessage } recentNews { publicData }`)
	s.Exec(`alter table creator_community rename public_data to hidden; update creator_community set hidden = '1' where id = 7`)
	s.AwaitLog("a stream's public data failed")
	say(s, "hello")
	if e := st.next(); !slices.Equal(e.Data.Change.Sections, []string{chats}) || !e.shows(`"publicData":null`) || len(e.Errors) != 1 {
		t.Fatalf("want the chats and an error, got %v, %s and %v", e.Data.Change.Sections, e.Data.Change.Tab, e.Errors)
	}
	s.Exec(`alter table creator_community rename hidden to public_data`)
	if e := st.next(); !e.shows(`"publicData":1`) {
		t.Errorf("got %s", e.Data.Change.Tab)
	}
}
