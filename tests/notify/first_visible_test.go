package notify_test

import (
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

const (
	insertPost  = `insert into creator_community (id, member_id, content, created_at, is_active) values ($1, 1, '', $2, $3)`
	insertAudio = `insert into content (id, member_id, title, created_at, release_date) values (1, 1, 't', $1, $2)`
)

// eachWay runs a test with automatic announcing, and with calls. announce makes the call, if one is needed.
func eachWay(t *testing.T, test func(w *world, announce func(call string))) {
	t.Parallel()
	t.Run("automatic", func(t *testing.T) { test(start(t, noCooldown, apptest.AutoAnnounce), func(string) {}) })
	t.Run("by call", func(t *testing.T) {
		w := start(t, noCooldown, apptest.Queued)
		test(w, func(call string) { w.mutate(w.ServiceToken(), call, "") })
	})
}

func (w *world) markSeen(memberID int64, key string) {
	w.t.Helper()
	w.mutate(w.Token(memberID), `newsMarkSeen(newsId: "`+key+`")`, "")
}

// readNewerPost has member 101 read a new post, which puts their marker above all that is older.
func (w *world) readNewerPost() {
	w.t.Helper()
	key := w.post(2, `text: "newer"`)
	w.want(key + " to 101 102")
	w.markSeen(101, key)
}

func (w *world) wantUnread(memberID int64, want int) {
	w.t.Helper()
	type data struct{ Viewer struct{ UnreadNewsCount int } }
	if got := apptest.Data[data](w.GraphQL(w.Token(memberID), `{ viewer { unreadNewsCount } }`, nil)).Viewer.UnreadNewsCount; got != want {
		w.t.Errorf("member %d has %d unread items, want %d", memberID, got, want)
	}
}

// hideAndReinsert takes a table's rows away and brings them back, in each way that a mirror does, and wants nothing sent.
func (w *world) hideAndReinsert(table string) {
	w.t.Helper()
	for _, statement := range []string{
		`update ` + table + ` set is_active = false`,
		`update ` + table + ` set is_active = true`,
		`create table kept as table ` + table + `; delete from ` + table,
		`insert into ` + table + ` table kept`,
		`delete from ` + table + `; update kept set is_active = false; insert into ` + table + ` table kept; drop table kept`,
		`update ` + table + ` set is_active = true`,
	} {
		w.Exec(statement)
		w.want()
	}
}

func TestADraftNotifiesOnceWhenItIsActivatedAndIsUnread(t *testing.T) {
	eachWay(t, func(w *world, announce func(string)) {
		w.Exec(insertPost, 1, w.Clock.Now(), false)
		announce(`postAnnounce(id: 1)`)
		w.want()
		w.Clock.Advance(48 * time.Hour)
		w.readNewerPost()

		w.Exec(`update creator_community set is_active = true`)
		w.want("COMMUNITY_POST:1 to 101 102")
		w.wantUnread(101, 1)

		w.markSeen(101, "COMMUNITY_POST:1")
		w.hideAndReinsert("creator_community")
		w.wantUnread(101, 0)
		w.WantMetric(suppressed("repeat"), 6) // two posts, three times
	})
}

func TestANewRowThatIsHiddenBeforeItIsAnnouncedNotifiesOnceWhenItShows(t *testing.T) {
	eachWay(t, func(w *world, announce func(string)) {
		w.Clock.Set(time.Now()) // the trigger goes by the database's clock
		w.Exec(`update creator_following set followed_at = now() - interval '1 day';
			insert into creator_community (id, member_id, content, created_at) values (1, 1, '', now() - interval '1 minute');
			update creator_community set is_active = false`)
		announce(`postAnnounce(id: 1)`)
		w.want()
		w.Clock.Advance(2 * time.Hour)
		w.readNewerPost()

		w.Exec(`update creator_community set is_active = true`)
		w.want("COMMUNITY_POST:1 to 101 102")
		w.wantUnread(101, 1)
		w.hideAndReinsert("creator_community")
	})
}

func TestAnOldDraftThatIsAnnouncedAfterItsActivationNotifies(t *testing.T) {
	w := start(t, noCooldown)
	for id := 1; id <= 2; id++ {
		w.Exec(insertPost, id, w.Clock.Now().Add(-48*time.Hour), false)
	}
	w.Exec(`update creator_community set is_active = true where id = 1`)
	w.want()
	w.mutate(w.ServiceToken(), `postAnnounce(id: 1)`, "")
	w.Exec(`update creator_community set is_active = true where id = 2`)
	w.mutate(w.ServiceToken(), `postAnnounce(id: 2)`, "") // before the activation has been applied
	w.want("COMMUNITY_POST:1 to 101 102", "COMMUNITY_POST:2 to 101 102")
	w.hideAndReinsert("creator_community")
}

func TestADraftFromBeforeTheWebhookNotifiesUnlessItWasActivatedLongAgo(t *testing.T) {
	w := start(t, noCooldown, apptest.AutoAnnounce, noWebhook)
	w.Exec(insertPost, 1, w.Clock.Now().Add(-3*time.Hour), false)
	w.Exec(insertPost, 2, w.Clock.Now().Add(-3*time.Hour), false)
	w.want()
	w.restart(nothing, w.hook.Configure)
	w.Exec(`update creator_community set is_active = true where id = 1`)
	w.Exec(`begin; set local homefeed.mirror = on; insert into bff.mirror (current_at) values (now() - interval '2 hours');
		update creator_community set is_active = true where id = 2; delete from bff.mirror; commit`)
	w.want("COMMUNITY_POST:1 to 101 102")
	w.WantMetric(suppressed("too_old"), 1)
}

func TestARowThatCameInactiveInALoadNeverNotifies(t *testing.T) {
	eachWay(t, func(w *world, announce func(string)) {
		w.Exec(`begin; set local homefeed.loading = on;
			insert into creator_community (id, member_id, content, created_at, is_active) values (1, 1, '', '2026-06-15 03:00Z', false);
			insert into live_room (id, member_id, channel_name, begin_date_time, is_active) values (1, 1, 'on', '2026-06-15 03:00Z', false); commit`)
		announce(`postAnnounce(id: 1)`)
		w.want()
		w.Exec(`update creator_community set is_active = true; update live_room set is_active = true`)
		w.want()
		w.wantUnread(101, 1)
		w.WantMetric(suppressed("repeat"), 2)
	})
}

func TestAReleaseThatSQLPostponesNotifiesOnceAtItsNewTimeAndIsUnread(t *testing.T) {
	eachWay(t, func(w *world, announce func(string)) {
		w.Exec(insertAudio, w.Clock.Now(), w.Clock.Now().Add(time.Hour))
		announce(`audioAnnounce(id: 1)`)
		w.want()
		w.Exec(`update content set release_date = release_date + interval '5 hours'`)
		w.Clock.Advance(2 * time.Hour)
		w.readNewerPost()

		w.Clock.Advance(4 * time.Hour)
		w.want("AUDIO_CONTENT:1 to 101 102")
		w.wantUnread(101, 1)

		w.Exec(`update content set release_date = release_date + interval '1 hour'`)
		w.want()
		w.Clock.Advance(time.Hour)
		w.want()
	})
}

func TestAReleaseThatIsHiddenAtItsTimeNotifiesWhenItShows(t *testing.T) {
	w := start(t, noCooldown)
	key := "AUDIO_CONTENT:" + w.mutate(w.Token(1), `audioUpload(input: {title: "t", releaseAt: `+w.in(time.Hour)+`})`, "audio")
	w.Exec(`update content set is_active = false`)
	w.Clock.Advance(3 * time.Hour)
	w.readNewerPost()
	w.WantMetric(suppressed("hidden"), 1)
	w.Exec(`update content set is_active = true`)
	w.want(key + " to 101 102")
}

func TestARankingThatIsWithdrawnAtItsTimeNotifiesOnceWhenItComesBack(t *testing.T) {
	w := start(t, noCooldown)
	visibleFrom := w.in(time.Hour)
	publish := func(rank string) {
		w.mutate(w.ServiceToken(), `creatorRankingPublish(input: {periodKey: "w", visibleFrom: `+visibleFrom+`, entries: [{creatorId: 1, rank: `+rank+`}]})`, "")
	}
	publish("1")
	publish("null")
	w.Clock.Advance(3 * time.Hour)
	w.readNewerPost()
	publish("2")
	w.want("CREATOR_RANKING:1:w to 101 102")
	w.wantUnread(101, 1)

	publish("null")
	publish("3")
	w.want()
}

func TestAnItemThatIsHiddenOrPostponedDuringACooldownNotifiesWhenItShows(t *testing.T) {
	w := start(t, apptest.AutoAnnounce)
	w.want(w.post(1, `text: "starts the cooldown"`) + " to 101 102")
	w.Exec(insertPost, 1, w.Clock.Now(), true)
	w.Exec(insertAudio, w.Clock.Now(), nil)
	w.want()
	w.Exec(`update creator_community set is_active = false where id = 1`)
	w.Exec(`update content set release_date = $1`, w.Clock.Now().Add(3*time.Hour))
	w.Clock.Advance(cooldown)
	w.want()
	w.Clock.Advance(cooldown)
	w.Exec(`update creator_community set is_active = true where id = 1`)
	w.want("COMMUNITY_POST:1 to 101 102")
	w.Clock.Advance(3 * time.Hour)
	w.want("AUDIO_CONTENT:1 to 101 102")
}

func TestAReleaseThatPassesToAnotherCreatorNotifiesTheirFollowers(t *testing.T) {
	eachWay(t, func(w *world, announce func(string)) {
		w.Exec(`delete from creator_following where (member_id, creator_id) in ((101, 2), (102, 1))`)
		w.Exec(insertAudio, w.Clock.Now(), w.Clock.Now().Add(time.Hour))
		announce(`audioAnnounce(id: 1)`)
		w.want()
		w.Exec(`update content set member_id = 2`)
		w.want()
		w.Clock.Advance(time.Hour)
		w.want("AUDIO_CONTENT:1 to 102")
	})
}

func TestALiveThatShowsAgainDoesNotNotifyAgainButANewBroadcastInItsRowDoes(t *testing.T) {
	w := start(t, noCooldown)
	w.goLive(1, 1)
	w.want("LIVE:1 to 101 102")
	w.Clock.Advance(3 * time.Hour)
	w.Exec(`delete from bff.webhook_notification`) // as pruning does
	w.hideAndReinsert("live_room")
	w.WantMetric(suppressed("repeat"), 3)

	w.Exec(`update live_room set is_active = false`)
	w.Exec(`update live_room set is_active = true, begin_date_time = $1`, w.Clock.Now())
	w.want("LIVE:1 to 101 102")
}

func TestALiveThatShowsAgainReachesThoseWhoWereNotTold(t *testing.T) {
	w := start(t, noCooldown)
	w.betweenTries(func() { w.goLive(1, 1) }, func() { w.Exec(`update live_room set is_active = false`) })
	w.want()
	w.WantMetric(suppressed("hidden"), 1)
	w.Clock.Advance(10 * time.Minute)
	w.Exec(`update live_room set is_active = true`)
	w.want("LIVE:1 to 101 102")
}

func TestPruningForgetsOnlyWhatIsGone(t *testing.T) {
	w := start(t, noCooldown)
	for id := 1; id <= 2; id++ {
		w.Exec(insertPost, id, w.Clock.Now(), false)
		w.goLive(id, id)
	}
	w.Exec(`insert into content (id, member_id, title, is_active) values (2, 1, 't', false)`)
	w.want("LIVE:1 to 101 102", "LIVE:2 to 101 102")
	w.Exec(`delete from creator_community where id = 2; delete from live_room where id = 2;
		insert into bff.webhook_news (item_id, visible_at) values (-1, 'infinity')`)
	w.Clock.Advance(100 * 24 * time.Hour)
	w.RunJob("prune_inbox")
	expect.Equal(t, "the events of items that are gone", w.Count(`select count(*) from bff.webhook_news`), 0)
	const kept = `select count(*) from (select array(select source_key from bff.draft order by 1) as drafts, array(select live_id from bff.aired_live) as lives) k
		where drafts = '{AUDIO_CONTENT:2,COMMUNITY_POST:1}' and lives = '{1}'`
	if w.Count(kept) != 1 {
		t.Error("want the drafts and the live that still have their rows, and no others")
	}
}
