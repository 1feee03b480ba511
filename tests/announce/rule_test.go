package announce_test

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func inlineAndQueued(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	for name, options := range map[string][]apptest.Option{"inline": {apptest.AutoAnnounce}, "queued": {apptest.AutoAnnounce, apptest.Queued}} {
		t.Run(name, func(t *testing.T) {
			w := start(t, options...)
			test(t, w)
			w.settle()
			w.inbox(0, "check")
		})
	}
}

// eitherSetting runs a test with automatic announcing and without. The test announces its rows, which does no harm with it.
func eitherSetting(t *testing.T, test func(*testing.T, *world)) {
	t.Parallel()
	for name, option := range map[string]apptest.Option{"automatic": apptest.AutoAnnounce, "by call": manual} {
		t.Run(name, func(t *testing.T) {
			w := start(t, option)
			test(t, w)
			w.settle()
			w.inbox(0, "check")
		})
	}
}

func TestAPlainInsertReachesTheTabWithNoCall(t *testing.T) {
	w := start(t, apptest.AutoAnnounce)
	w.Clock.Advance(time.Hour) // the rows take their time from the database
	w.Exec(`insert into creator_community (member_id, content) values (1, 'post')`)
	w.Exec(`insert into content (member_id, title, detail) values (1, 'Song', 'audio')`)
	w.settle()
	w.GraphQL(w.Token(fan), `{ followingTab { recentNews { body } } }`, nil).
		WantData(`{"followingTab": {"recentNews": [{"body": "audio"}, {"body": "post"}]}}`)
	w.wantNews(guest, "")
}

func TestAFollowThatArrivesLateGetsWhatWasCreatedFromItsDateOn(t *testing.T) {
	inlineAndQueued(t, func(_ *testing.T, w *world) {
		w.post(1, ara, 3*day)
		w.post(2, ara, 2*day)
		w.post(3, ara, day)
		w.rank("week", time.Hour, ara)
		w.settle()
		w.follow(guest, ara, 2*day)
		w.wantNews(guest, "1위* 3* 2*")
		w.follow(guest, ara, 4*day)
		w.wantNews(guest, "1위* 3* 2* 1*")
	})
}

func TestACorrectedRowMovesAndItsAudienceFollowsTheRule(t *testing.T) {
	inlineAndQueued(t, func(_ *testing.T, w *world) {
		w.follow(guest, ara, 2*day)
		w.post(1, ara, 3*day)
		w.post(2, ara, day)
		w.Exec(`insert into content (id, member_id, title, detail, created_at, release_date) values (1, 1, '', 'song', $1, $2)`, w.ago(day), w.ago(-day))
		w.wantNews(guest, "2*")
		for _, c := range []struct {
			sql        string
			age        time.Duration
			fan, guest string
		}{
			{`update creator_community set created_at = $1 where id = 1`, time.Hour, "1* 2*", "1* 2*"},
			{`update creator_community set created_at = $1 where id = 2`, 5 * day, "1* 2*", "1*"},
			{`update content set release_date = $1`, 2 * time.Hour, "1* song* 2*", "1* song*"},
			{`update content set created_at = $1`, 3 * day, "1* song* 2*", "1*"},
			{`update content set release_date = $1`, 100 * day, "1* 2*", "1*"},
			{`update content set release_date = $1`, 10 * day, "1* 2* song*", "1*"},
		} {
			w.Exec(c.sql, w.ago(c.age))
			w.wantNews(fan, c.fan)
			w.wantNews(guest, c.guest)
		}
	})
}

func TestARowThatPassesToAnotherCreatorGoesToThatCreatorsFollowers(t *testing.T) {
	inlineAndQueued(t, func(_ *testing.T, w *world) {
		w.follow(guest, bom, 30*day)
		w.post(1, ara, day)
		w.wantNews(fan, "1*")
		w.Exec(`update creator_community set member_id = 2`)
		w.wantNews(fan, "")
		w.wantNews(guest, "1*")
	})
}

func TestALateFollowGetsWhatMutationsCallsAndSQLPublishedAlike(t *testing.T) {
	eitherSetting(t, func(_ *testing.T, w *world) {
		w.post(1, ara, day)
		w.announce(1)
		w.rank("week", time.Hour, ara)
		w.Mutate(w.Token(ara), `postCreate(input: {text: "made"})`)
		w.follow(guest, ara, 30*day)
		w.wantNews(guest, "made* 1위* 1*")
	})
}

func TestALaterDateOnAnActiveFollowIsANewFollowAtOnce(t *testing.T) {
	eitherSetting(t, func(t *testing.T, w *world) {
		for id, age := range map[int64]time.Duration{1: 3 * day, 2: day} {
			w.post(id, ara, age)
			w.announce(id)
		}
		w.wantNews(fan, "2* 1*")
		w.follow(fan, ara, 2*day)
		expect.Equal(t, "the next read", w.news(fan), "2*")
	})
}

func TestAnUnfollowIsFinalButItsReplayIsNot(t *testing.T) {
	eitherSetting(t, func(_ *testing.T, w *world) {
		w.post(1, ara, day)
		w.announce(1)
		w.mark(fan, 1)
		for _, unfollow := range []string{`update creator_following set is_active = false`, `delete from creator_following`} {
			w.Exec(unfollow)
			w.wantNews(fan, "")
			w.follow(fan, ara, 30*day)
			w.wantNews(fan, "1")
		}
		for _, undated := range []string{`is_active = true`, `is_active = true, followed_at = null`} {
			w.Exec(`update creator_following set is_active = false; update creator_following set ` + undated)
			w.wantNews(fan, "")
			w.follow(fan, ara, 30*day)
			w.Exec(`update creator_following set followed_at = null`) // an active follow keeps its date
			w.wantNews(fan, "1")
		}
	})
}

func TestAnUpsertWithoutADateKeepsAFollowsDateAndUndoesNoUnfollow(t *testing.T) {
	const upsert = `insert into creator_following (member_id, creator_id, created_at, followed_at) values ($1, $2, $3, null)
		on conflict (member_id, creator_id) do update set is_active = true, followed_at = excluded.followed_at`
	w := start(t, apptest.AutoAnnounce)
	w.post(1, bom, 3*day)
	w.post(2, bom, day)
	w.Exec(upsert, fan, bom, w.ago(2*day))
	w.wantNews(fan, "2*")
	w.Exec(upsert, fan, bom, w.ago(30*day))
	w.wantNews(fan, "2*")
	commit := w.begin(`update creator_following set is_active = false`)
	var upserting sync.WaitGroup
	upserting.Go(func() { w.Exec(upsert, fan, bom, w.ago(30*day)) })
	proctest.Await(t, "the upsert to wait for the unfollow", func() bool { return w.Count(`select count(*)`+pgtest.LockWaiters) > 0 })
	commit()
	upserting.Wait()
	w.wantNews(fan, "")
}

func TestNoNewsIsMissingOrUnreadWhenTheFollowsAreLoadedAgain(t *testing.T) {
	eitherSetting(t, func(t *testing.T, w *world) {
		w.follow(guest, ara, 30*day)
		w.post(1, ara, day)
		w.announce(1)
		w.rank("week", time.Hour, ara)
		w.Mutate(w.Token(ara), `postCreate(input: {text: "made"})`)
		w.mark(fan, 1)
		w.Mutate(w.Token(guest), `creatorUnfollow(creatorId: 1)`)
		w.Mutate(w.Token(guest), `creatorFollow(creatorId: 1)`)
		w.settle()

		w.Exec(`create table kept as table creator_following; truncate creator_following; insert into creator_following table kept`)
		expect.Equal(t, "the fan's news", w.news(fan), "made* 1위* 1")
		w.reload()
		w.wantNews(fan, "made* 1위* 1")
		w.wantNews(guest, "")
	})
}

func TestFollowsAndCallsKeepTheirOrderWhenTheInstancesClocksDiffer(t *testing.T) {
	w := start(t)
	w.Clock.Advance(day) // and the database's is far behind both
	ahead := &world{apptest.StartOn(t, w.DatabaseURL, apptest.NewClock(w.ago(-time.Second))), t}
	post := func(on *world, text string) { on.Mutate(on.Token(ara), `postCreate(input: {text: %q})`, text) }
	ahead.Mutate(ahead.Token(guest), `creatorFollow(creatorId: 1)`)
	post(w, "after")
	ahead.wantNews(guest, "after*")

	post(ahead, "before")
	w.Mutate(w.Token(guest), `creatorUnfollow(creatorId: 1)`)
	w.Mutate(w.Token(guest), `creatorFollow(creatorId: 1)`)
	ahead.wantNews(guest, "")
	w.Exec(`update creator_following set is_active = false; update creator_following set is_active = true`)
	ahead.wantNews(fan, "")
	post(w, "last")
	ahead.wantNews(guest, "last*")
	ahead.wantNews(fan, "last*")
}

func TestAFollowDatedAheadChangesNobodyElsesNews(t *testing.T) {
	w := start(t)
	w.Clock.Advance(day)
	w.follow(bom, ara, -50*time.Second)
	w.Mutate(w.Token(ara), `postCreate(input: {text: "made"})`)
	w.follow(guest, ara, -10*time.Second)
	w.wantNews(guest, "")
	w.wantNews(fan, "made*")
}

func TestAFollowThatBecomesActiveInALongTransactionIsDatedAtThatMoment(t *testing.T) {
	w := start(t, apptest.AutoAnnounce)
	w.Clock.Advance(time.Hour)
	long, err := w.SQL.Begin(t.Context())
	proctest.Must(t, err)
	w.Exec(`insert into creator_community (member_id, content) values (1, 'post')`)
	w.wantNews(fan, "post*")
	w.Exec(`update creator_following set is_active = false`)
	_, err = long.Exec(t.Context(), `update creator_following set is_active = true`)
	proctest.Must(t, errors.Join(err, long.Commit(t.Context())))
	w.wantNews(fan, "")
}

func TestAnItemLeavesTheNewsWhenItsRetentionEndsAndNotWhenItIsPruned(t *testing.T) {
	w := start(t)
	w.post(1, ara, day)
	w.announce(1)
	w.Clock.Advance(89 * day)
	w.wantNews(fan, "1*")
	w.Clock.Advance(time.Second)
	w.wantNews(fan, "")
}

func TestALongerRetentionBringsWhatWasWrittenOrCorrectedOutsideTheShorterOne(t *testing.T) {
	eitherSetting(t, func(_ *testing.T, w *world) {
		w.follow(fan, bom, 200*day)
		w.post(1, guest, 100*day)
		w.announce(1)
		w.post(2, bom, 101*day)
		w.Exec(`update creator_community set member_id = $1 where id = 1`, bom)
		w.wantNews(fan, "")
		w.Stop()
		longer := w.peer(func(s *app.Settings) { s.InboxRetention = new(365 * day) })
		longer.wantNews(fan, map[bool]string{false: "1*", true: "1* 2*"}[w.Count(`select count(*) from bff.auto_announce`) > 0])
	})
}

func TestAPostAndAudioOfOneInstantAndIDAreTwoItems(t *testing.T) {
	w := start(t, apptest.AutoAnnounce)
	w.post(1, ara, day)
	w.Exec(`insert into content (id, member_id, title, detail, created_at) values (1, 1, '', 'song', $1)`, w.ago(day))
	w.wantNews(fan, "song* 1*")
	w.mark(fan, 1)
	w.wantNews(fan, "song* 1")
}

func TestAReloadKeepsTheInboxesTheMarksAndTheMutes(t *testing.T) {
	inlineAndQueued(t, func(_ *testing.T, w *world) {
		w.follow(fan, bom, 30*day)
		w.post(1, ara, 3*day)
		w.post(2, bom, 2*day)
		w.post(3, ara, day)
		w.Mutate(w.Token(ara), `postCreate(input: {text: "made"})`)
		w.settle()
		w.mark(fan, 3)
		w.post(4, ara, 4*day)
		w.Mutate(w.Token(fan), `creatorMute(creatorId: 2)`)
		w.wantNews(fan, "made* 3 1 4*")
		w.reload()
		w.wantNews(fan, "made* 3 1 4*")
	})
}

func TestAMutationsItemGoesToNoFollowThatBeganAfterIt(t *testing.T) {
	w := start(t, apptest.AutoAnnounce)
	w.Mutate(w.Token(ara), `postCreate(input: {text: "made"})`)
	w.Mutate(w.Token(guest), `creatorFollow(creatorId: 1)`)
	w.Exec(`update creator_community set created_at = $1`, w.ago(-time.Hour))
	w.Clock.Advance(time.Hour)
	w.wantNews(guest, "")
	w.wantNews(fan, "made*")
	w.Clock.Advance(-time.Hour)
	w.Mutate(w.Token(fan), `creatorUnfollow(creatorId: 1)`)
	w.Mutate(w.Token(fan), `creatorFollow(creatorId: 1)`)
	w.Clock.Advance(time.Hour)
	w.wantNews(fan, "")
	w.inbox(0, "check")
}

func TestAnAnnounceCallStillWorksAndDeliversNothingTwice(t *testing.T) {
	w := start(t, apptest.AutoAnnounce)
	w.post(1, ara, day)
	w.announce(1)
	expect.Equal(t, "the news as soon as the call has answered", w.news(fan), "1*")
	w.settle()
	w.announce(1)
	w.wantNews(fan, "1*")
	w.GraphQL(w.ServiceToken(), `mutation { postAnnounce(id: 2) { userErrors { code } } }`, nil).
		WantData(`{"postAnnounce": {"userErrors": [{"code": "NOT_FOUND"}]}}`)
}

func TestItemsOfOneInstantAreInTheSameOrderHoweverTheyArrive(t *testing.T) {
	w := start(t, apptest.AutoAnnounce)
	for _, id := range []int64{2, 1 << 61, -1, 0, 3} {
		w.post(id, ara, day)
		w.settle()
	}
	w.wantNews(fan, "2305843009213693952* 3* 2* 0* -1*")
	w.inbox(0, "rebuild")
	w.follow(guest, ara, 30*day)
	w.wantNews(guest, "2305843009213693952* 3* 2* 0* -1*")
}

func TestRowsWithAbsurdTimesHoldUpNoOthers(t *testing.T) {
	w := start(t, apptest.AutoAnnounce)
	w.Exec(`
		insert into creator_community (id, member_id, content, created_at) values (7, 1, '7', 'infinity'), (8, 1, '8', '-infinity');
		insert into creator_following (member_id, creator_id, followed_at) values (1002, 1, '-infinity'), (2, 1, 'infinity')`)
	w.post(1, ara, day)
	w.wantNews(guest, "1*")
	w.inbox(0, "check")
}

func TestAFollowThatArrivesWhileARankingIsPublishedGetsIt(t *testing.T) {
	w := start(t, apptest.AutoAnnounce)
	await, release := w.hold("AddToChecksums") // by then the ranking's transaction has read the followers
	var publishing sync.WaitGroup
	publishing.Go(func() { w.rank("week", time.Hour, ara) })
	await()
	w.follow(guest, ara, day)
	w.AwaitInboxes(guest)
	release()
	publishing.Wait()
	w.wantNews(guest, "1위*")
}

func TestANewPostGoesAheadOfABulkLoad(t *testing.T) {
	w := start(t, apptest.AutoAnnounce)
	// Announcing stands still until the new post is there.
	_, release := w.HoldFirst(func(sql string, _ bool) bool {
		return strings.Contains(sql, "pg_advisory_xact_lock(hashtext('homefeed publishing')")
	})
	w.Exec(`insert into creator_community (id, member_id, content, created_at)
		select n, 1, 'old', $1::timestamptz - n * interval '1 second' from generate_series(2, 150) n`, w.ago(day))
	w.post(1, ara, 0)
	release()
	w.settle()
	expect.Equal(t, "fewer than ten old rows were published before the new post",
		w.Count(`select count(*) from bff.news_item where event_no < (select event_no from bff.news_item where target_id = 1)`) < 10, true)
	expect.Equal(t, "the items", w.Count(`select count(*) from bff.news_item`), 150)
	expect.Equal(t, "the news", w.news(fan), "1*"+strings.Repeat(" old*", 99))
	w.inbox(0, "check")
}
