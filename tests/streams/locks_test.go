package streams_test

import (
	"context"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// hold keeps back the statements that match, from now until release is called. reached waits for the first of them.
func hold(t *testing.T, s *apptest.Server, matches func(sql string) bool) (reached, release func()) {
	var holding atomic.Bool
	released := make(chan struct{})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	s.Statements.Before(func(_ context.Context, sql string) {
		if matches(sql) {
			holding.Store(true)
			<-released
		}
	})
	return func() { proctest.Await(t, "a statement to be held", holding.Load) }, release
}

// scheduleMany gives the host more scheduled items than an inbox holds. So a follower's stream asks, in a statement of its own, when the next one is due.
// Nobody must have read their news yet. The items are dated so that they also reach the follows that a test adds afterwards.
func scheduleMany(s *apptest.Server) {
	s.Exec(`insert into bff.news_item (source_key, type, creator_id, target_id, publication, published_at, announced_at, visible_from)
	        select 'AUDIO_CONTENT:' || -n, 'AUDIO_CONTENT', 1, -n, n, now() + interval '1 day', now(), '2027-01-01Z' from generate_series(0, $1::int) n`, inbox.Size)
}

func (e event) shows(text string) bool { return strings.Contains(string(e.Data.Change.Tab), text) }

// With a deadline that never passes, a stream that waited for the locked table would stay silent.
func TestALiveReachesEveryStreamWhileAChatTableIsLocked(t *testing.T) {
	t.Parallel()
	for _, table := range []string{"chat_message", "chat_participant"} {
		t.Run(table, func(t *testing.T) {
			t.Parallel()
			s := start(t, func(s *app.Settings) { s.SectionDeadline = 10 * patience })
			say(s, "hello")
			watching := sse.watch(t, s, fan)
			streams := append(crowd(t, s), watching)
			unlock := s.Hold(`lock table ` + table)
			s.Exec(`update member set nickname = 'renamed' where id = 3`) // whose chats that touches is in chat_participant
			goLive(s, host)
			for _, st := range streams {
				if e := st.next(); !slices.Equal(e.Data.Change.Sections, []string{onAir}) || len(e.Errors) > 0 {
					t.Fatalf("want On Air and no error, got %v and %v", e.Data.Change.Sections, e.Errors)
				}
			}
			unlock()
			say(s, "again")
			watching.wantChange(chats)
		})
	}
}

func TestChatsAreCaughtUpWhenTheParticipantsCanBeReadAgain(t *testing.T) {
	t.Parallel()
	s := start(t)
	st := sse.watch(t, s, fan)
	idleSectionReads(t, s)
	unlock := s.Hold(`lock table chat_participant`)
	say(s, "during the lock")
	s.AwaitLog("chats are paused")
	unlock()
	st.wantChange(chats)
}

func TestAStuckSectionHoldsUpNoOtherAndIsCaughtUp(t *testing.T) {
	t.Parallel()
	writer := start(t)
	s := writer.Peer(apptest.Hasty, func(s *app.Settings) { s.StreamConcurrency = 2 })
	scheduleMany(s)
	streams := crowd(t, s)
	// These reads outlast their deadline, and take both of the section's workers.
	reached, release := hold(t, s, func(sql string) bool { return strings.Contains(sql, "name: NextDue ") })
	writer.Mutate(s.Token(host), `postCreate(input: {text: "new"})`)
	reached()
	goLive(s, host)
	for _, st := range streams {
		if e := st.next(); !slices.Equal(e.Data.Change.Sections, []string{onAir}) || !e.shows(`"recentNews":null`) || e.Errors[0].Extensions.Code != "UNAVAILABLE" {
			t.Fatalf("want On Air named and the news unavailable, got %v, %v and %s", e.Data.Change.Sections, e.Errors, e.Data.Change.Tab)
		}
	}
	release()
	for _, st := range streams {
		st.wantChange(news)
	}
}

// hiders are the changes to the fan's side that hide an adult item of the host.
var hiders = map[string]string{
	"a block":        `insert into block_member values (1, 10)`,
	"an unfollow":    `update creator_following set is_active = false where member_id = 10 and creator_id = 1`,
	"the adult rule": `update member set is_adult_content_visible = false where id = 10`,
}

func withEachHider(t *testing.T, test func(t *testing.T, s *apptest.Server, hide string)) {
	t.Parallel()
	for name, hide := range hiders {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t)
			s.Exec(`update member set is_adult_content_visible = true where id = 10`)
			test(t, s, hide)
		})
	}
}

// wantNever reads events up to that of a chat message written now, and requires that none shows the text.
func (st *stream) wantNever(text string) {
	st.t.Helper()
	say(st.server, "the end")
	for e := (event{}); !e.shows("the end") || len(e.Errors) > 0; {
		if e = st.next(); e.shows(text) {
			st.t.Fatalf("an event shows what is hidden: %s", e.Data.Change.Tab)
		}
	}
}

func TestAnEventNeverShowsWhatCameAfterTheMemberLostSightOfIt(t *testing.T) {
	withEachHider(t, func(t *testing.T, s *apptest.Server, hide string) {
		st := sse.watch(t, s, fan)
		idleSectionReads(t, s)
		// No poll reports anything from when the stream sets out to read the lives until it has read them.
		var isReading, hasRead atomic.Bool
		written := make(chan struct{})
		s.Statements.Before(func(_ context.Context, sql string) {
			switch {
			case strings.Contains(sql, "live_room"):
				isReading.Store(true)
				<-written
			case isPoll(sql) && isReading.Load():
				proctest.Await(t, "the lives to be read", hasRead.Load)
			}
		})
		before := sectionReads(s)
		s.Exec(`insert into live_room (member_id, begin_date_time) values (1, '2026-09-01Z')`)
		proctest.Await(t, "the stream to read the lives", isReading.Load)
		s.Exec(hide)
		s.Exec(`insert into live_room (member_id, title, channel_name, begin_date_time, is_adult) values (1, 'secret', 'on', '2026-06-14Z', true)`)
		close(written)
		proctest.Await(t, "both sections to be read", func() bool {
			reads := sectionReads(s)
			return reads["onAirLives"] > before["onAirLives"] && reads["monthlySchedules"] > before["monthlySchedules"]
		})
		hasRead.Store(true)
		st.wantNever("secret")
	})
}

func TestAStuckSectionDoesNotKeepWhatTheMemberLostSightOf(t *testing.T) {
	withEachHider(t, func(t *testing.T, s *apptest.Server, hide string) {
		writer := s
		s = writer.Peer(apptest.Hasty)
		scheduleMany(s)
		writer.Mutate(s.Token(host), `postCreate(input: {text: "secret", isAdult: true})`)
		st := sse.watch(t, s, fan)
		idleSectionReads(t, s)
		// The news is read for the old side, and that read ends only after the side has changed.
		reached, release := hold(t, s, func(sql string) bool { return strings.Contains(sql, "name: NextDue ") })
		writer.Mutate(s.Token(singer), `postCreate(input: {text: "new"})`)
		reached()
		s.Exec(hide)
		goLive(s, singer)
		if e := st.next(); !e.shows(`"recentNews":null`) {
			t.Fatalf("want no news while it is stuck, got %s", e.Data.Change.Tab)
		}
		release()
		st.wantNever("secret")
	})
}

func TestEventsThatWaitForALockedTableHoldUpNoOtherStream(t *testing.T) {
	t.Parallel()
	s := start(t, func(s *app.Settings) {
		s.SectionDeadline, s.HTTP.RequestTimeout, s.StreamsPerMember = 10*patience, 10*patience, 1000
	})
	plain := sse.watch(t, s, friend)
	var waiting []*stream
	for range 2*runtime.GOMAXPROCS(0) + 1 { // more than the workers for plain events
		st := sse.subscribe(t, s, s.Token(fan), `subscription { followingTabChanged { tab { followingCreators { isOnAir posts(first: 1) { nodes { id } } } } } }`)
		if e := st.next(); !e.shows(`"isOnAir":false`) {
			t.Fatalf("want creators who are not on air, got %v and %s", e.Errors, e.Data.Change.Tab)
		}
		waiting = append(waiting, st)
	}
	idleSectionReads(t, s)
	unlock := s.Hold(`lock table creator_community`)
	for _, creator := range []int{host, singer} {
		goLive(s, creator)
		plain.next()
	}
	unlock()
	for _, st := range waiting {
		if e := st.next(); !e.shows(`"isOnAir":true`) {
			t.Fatalf("want the field loaded afresh, got %v and %s", e.Errors, e.Data.Change.Tab)
		}
	}
}

// addBoughtPost announces a paid post that the fan has bought. Its text is "secret".
func addBoughtPost(s *apptest.Server) {
	s.Exec(`insert into creator_community (id, member_id, content, price, created_at) values (1, 1, 'secret', 5, '2026-06-14Z');
		insert into post_purchase (member_id, post_id) values (10, 1)`)
	s.Mutate(s.ServiceToken(), `postAnnounce(id: 1)`)
}

func TestAStreamUnlocksABoughtPostWhenPurchasesCanBeReadAgain(t *testing.T) {
	t.Parallel()
	s := start(t)
	addBoughtPost(s)
	release := s.Hold(`lock table post_purchase`)
	st := socket.watch(t, s, fan)
	if tab := string(st.query()); strings.Contains(tab, "secret") || !strings.Contains(tab, "COMMUNITY_POST:1") {
		t.Fatalf("want the post locked, got %s", tab)
	}
	release()
	s.Clock.Advance(time.Second)
	st.wantChange(news)
}

func TestAnEventsLookUpWaitsForPurchasesSinceNoLaterEventWouldUnlockThePost(t *testing.T) {
	t.Parallel()
	s := start(t)
	addBoughtPost(s)
	st := sse.subscribe(t, s, s.Token(fan), `subscription { followingTabChanged { tab { onAirLives { id } recentNews { target { ... on Post { text } } } } } }`)
	st.next()
	idleSectionReads(t, s)
	release := s.Hold(`lock table post_purchase`)
	goLive(s, singer)
	proctest.Await(t, "the look-up to wait", func() bool {
		return s.Count(`select count(*)`+pgtest.LockWaiters+` and query ~ 'from post_purchase'`) > 0
	})
	release()
	if e := st.next(); !e.shows("secret") {
		t.Errorf("want the bought post's text, got %v and %s", e.Errors, e.Data.Change.Tab)
	}
}
