package following_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// The fan is the first of a large audience to be served, and this member the last.
const audience, last = 60, 5000 + audience

func smallChunks(s *app.Settings) { s.InlineAudience, s.DeliveryChunk = 3, 4 }

func startLarge(t *testing.T) *world {
	t.Helper()
	w := start(t, smallChunks)
	w.addAudience(ara, audience)
	w.AwaitInboxes(append(series(5001, last), fan)...)
	return w
}

func (w *world) awaitDelivery() {
	w.t.Helper()
	proctest.AwaitZero(w.t, "the deliveries", func() int64 { return w.Count(`select count(*) from bff.delivery`) })
}

// awaitChanges waits until the rows and corrections that SQL wrote have taken effect.
func (w *world) awaitChanges() {
	w.t.Helper()
	proctest.AwaitZero(w.t, "the changes", func() int64 { return w.Count(`select count(*) from bff.news_change`) })
}

// storedRows counts the rows in all the stored inboxes.
func (w *world) storedRows() (count int) {
	w.t.Helper()
	rows, _ := w.SQL.Query(w.t.Context(), `select member_id, head, added from bff.inbox`) // its error comes out of the rows
	all, err := pgx.CollectRows(rows, pgx.RowToStructByPos[inbox.Stored])
	proctest.Must(w.t, err)
	for _, stored := range all {
		count += len(inbox.Decode(stored).Above(inbox.Place{}))
	}
	return count
}

func (w *world) wantRows(rows int) {
	w.t.Helper()
	expect.Equal(w.t, "inbox rows", w.storedRows(), rows)
}

func isAppend(sql string) bool { return isNamed(sql, "AppendToInboxes") }

// holdBetweenChunks stops this instance's worker after its first chunk, while it holds no lock.
func (w *world) holdBetweenChunks() (await, release func()) {
	var served atomic.Bool
	return w.HoldFirst(func(sql string, inRequest bool) bool {
		if !inRequest && isAppend(sql) {
			served.Store(true)
		}
		return served.Load() && isNamed(sql, "Delivery")
	})
}

// midDelivery publishes, acts when only a part of the audience is served, and waits for the rest.
func (w *world) midDelivery(publish, act func()) {
	w.t.Helper()
	await, release := w.holdBetweenChunks()
	publish()
	await()
	act()
	release()
	w.awaitDelivery()
}

func TestEveryAudienceSizeIsServedInFull(t *testing.T) {
	w := startLarge(t)
	rows := 0
	for _, size := range []int{0, 3, 4, 5, 8, 39, 40, 41, audience} { // around the threshold, a chunk and a job's turn
		w.Exec(`delete from creator_following`)
		w.addAudience(ara, int64(size))
		statements := w.Statements.During(func() { w.post(ara, "Post") })
		expect.Equal(t, "delivered inside the request to "+literal(size), slices.ContainsFunc(statements, isAppend), size == 3)
		w.awaitDelivery()
		rows += size
		w.wantRows(rows)
	}
}

func TestAMostlyIdleAudienceIsServedInFewChunks(t *testing.T) {
	w := start(t, smallChunks)
	w.addAudience(ara, 400) // a hundred reads of four
	active := []int64{fan, 5010, 5011, 5012, 5200, 5400}
	w.AwaitInboxes(active...)
	var chunks atomic.Int64
	w.Statements.Before(func(_ context.Context, sql string) {
		if isNamed(sql, "AdvanceDelivery") {
			chunks.Add(1)
		}
	})
	w.post(ara, "Post")
	w.awaitDelivery()
	for _, member := range active {
		expect.Equal(t, "the rows of member "+literal(member), len(w.InboxRows(member)), 1)
	}
	w.wantRows(len(active))
	if got := chunks.Load(); got < 10 || got > 12 {
		t.Errorf("the delivery took %d chunks; want about one for every ten reads", got)
	}
}

func TestFollowsThatChangeInMidDeliveryGetNothing(t *testing.T) {
	w := startLarge(t)
	w.Exec(`insert into member (id, nickname) values (6000, 'Newcomer')`)
	w.midDelivery(func() { w.post(ara, "Post") }, func() {
		w.wantNews(fan, "Post")
		w.wantNews(last, "Post")
		for _, member := range []int64{fan, last - 1, last - 2} {
			w.unfollow(member, ara)
		}
		for _, member := range []int64{fan, last - 1, 6000} {
			w.follow(member, ara)
		}
	})
	w.follow(last-2, ara)
	for _, member := range []int64{fan, last - 1, last - 2, 6000} {
		w.wantNews(member)
	}
	w.wantNews(last, "Post")
}

func TestADeletionInMidDeliveryHidesTheItemFromEverybody(t *testing.T) {
	w := startLarge(t)
	var id int64
	w.midDelivery(func() { id = w.post(ara, "Post") }, func() {
		w.wantNews(fan, "Post")
		w.do(ara, `postDelete(id: %s)`, id)
		w.wantNews(fan)
	})
	w.wantNews(last)
}

func TestASmallCreatorDoesNotWaitBehindALargeOne(t *testing.T) {
	w := startLarge(t)
	w.follow(guest, bom)
	w.AwaitInboxes(guest)
	w.addAudience(cho, 4) // too large for the call, and one chunk
	await, release := w.holdBetweenChunks()
	w.post(ara, "Large")
	await()
	w.post(bom, "Small")
	expect.Equal(t, "the rows of the small creator's follower", len(w.InboxRows(guest)), 1)

	w.post(cho, "Queued")
	var chunks atomic.Int64
	awaitLater, releaseLater := w.HoldFirst(func(sql string, _ bool) bool { return isAppend(sql) && chunks.Add(1) == 15 })
	release()
	awaitLater()
	expect.Equal(t, "the rows of a follower of both", len(w.InboxRows(5004)), 2)
	expect.Equal(t, "the rows of the large creator's last follower", len(w.InboxRows(last)), 0)
	releaseLater()
}

func TestAPostDoesNotWaitBehindARankingThatWasQueuedBeforeIt(t *testing.T) {
	w := startLarge(t)
	w.addAudience(cho, 8)
	await, release := w.hold("AppendToInboxes")
	w.rank("week", noon, entries([]int64{ara, cho}))
	await()
	w.post(cho, "Post")
	awaitNext, releaseNext := w.HoldFirst(func(sql string, _ bool) bool {
		return isAppend(sql) && w.Count(`select count(*) from bff.delivery join bff.news_item i on i.id = item_id where not is_ranking`) == 0
	})
	release()
	awaitNext()
	expect.Equal(t, "the ranking had no more than the turn that was under way", w.storedRows()-8 <= 40, true)
	releaseNext()
}

func TestADeliveryThatTwoInstancesWorkAtOnceLeavesEveryInboxCurrent(t *testing.T) {
	w := startLarge(t)
	await, release := w.hold("AppendToInboxes")
	w.post(ara, "Post")
	await()
	w.peer().awaitDelivery() // an instance that starts takes up what is unfinished
	release()
	proctest.AwaitZero(t, "the first job to end", func() int64 {
		return w.Count(`select count(*) from bff.river_job where kind = 'deliver_news' and state = 'running'`)
	})
	w.wantRows(audience + 1)
	w.wantRead(inbox.WasCurrent, fan, "Post") // who has received the row twice
	w.wantRead(inbox.WasCurrent, last, "Post")
}

func TestADeliveryThatIsInterruptedResumesAfterARestart(t *testing.T) {
	w := startLarge(t)
	await, _ := w.holdBetweenChunks()
	w.post(ara, "Post")
	await()
	w.Stop()
	w.wantRows(4)
	w = w.peer()
	w.awaitDelivery()
	w.wantRows(audience + 1)
}

func TestAFailedDeliveryHidesNothingAndIsRetried(t *testing.T) {
	w := startLarge(t)
	w.Exec(`alter table bff.inbox add constraint broken check (member_id <> 5060) not valid`)
	w.post(ara, "Post")
	w.AwaitCounted(`homefeed_deliveries_total{outcome="failed"}`)
	w.wantRead(inbox.WasBehind, last, "Post")
	w.Exec(`alter table bff.inbox drop constraint broken`)
	w.awaitDelivery()
	w.wantRows(audience + 1)
	w.WantMetric(`homefeed_deliveries_total{outcome="succeeded"}`, 1)
}

func TestARankingGoesThroughTheQueueAndTakesCorrectionsMeanwhile(t *testing.T) {
	w := startLarge(t)
	w.follow(last, bom)
	w.midDelivery(func() { w.rank("week", noon, entries([]int64{ara, bom})) }, func() {
		w.wantNews(last, "1위", "2위")
		w.rank("week", noon, `{creatorId: 1, rank: 3}`)
	})
	w.wantNews(last, "2위", "3위")
	w.wantNews(fan, "3위")
	w.wantRows(audience + 2)
}

func TestAReleaseMovesThroughTheQueueAndNeverShowsEarly(t *testing.T) {
	w := startLarge(t)
	id := w.upload(ara, "Song", noon.Add(time.Hour))
	w.upload(ara, "Other", noon.Add(2*time.Hour))
	w.awaitDelivery()
	w.midDelivery(func() { w.moveRelease(ara, id, noon.Add(4*time.Hour)) }, func() {
		w.Clock.Advance(2 * time.Hour)
		w.wantNews(last, "Other")
		w.moveRelease(ara, id, noon.Add(3*time.Hour))
	})
	w.Clock.Advance(time.Hour)
	w.wantNews(fan, "Song", "Other")
	w.wantNews(last, "Song", "Other")
}

func TestAReleaseThatMovesWhileAChunkIsWrittenEndsUpInPlaceForEverybody(t *testing.T) {
	w := startLarge(t)
	await, release := w.hold("AppendToInboxes")
	id := w.upload(ara, "Song", noon.Add(day))
	await()
	w.moveRelease(ara, id, noon)
	release()
	w.awaitDelivery()
	w.wantRead(inbox.WasCurrent, fan, "Song")
	w.wantNews(last, "Song")
	w.Clock.Advance(day) // its old row is due
	w.wantNews(fan, "Song")
}
