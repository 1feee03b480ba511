package following_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// wantRead reads a member's news once, and requires what that finds in the store.
func (w *world) wantRead(found inbox.Outcome, member int64, bodies ...string) {
	w.t.Helper()
	before := w.InboxReads(found)
	expect.Equal(w.t, fmt.Sprint("the news of member ", member), w.graphTab(member).bodies(), bodies)
	expect.Equal(w.t, fmt.Sprintf("the reads of %q that found the inbox %s", bodies, found), w.InboxReads(found)-before, 1)
}

// awaitInbox waits for the save that an earlier read has asked for.
func (w *world) awaitInbox(member int64) {
	w.t.Helper()
	proctest.Await(w.t, fmt.Sprint("the inbox of member ", member), func() bool { return w.HasInbox(member) })
}

// awaitEvent waits until the last tab that a stream has sent has this news.
func (w *world) awaitEvent(stream *watched, bodies ...string) {
	w.t.Helper()
	proctest.Await(w.t, fmt.Sprintf("the stream to send %q", bodies), func() bool {
		latest := stream.latest.Load()
		return latest != nil && slices.Equal(latest.bodies(), bodies)
	})
}

// postUndelivered publishes a post whose delivery to the fan is acknowledged and then lost.
func (w *world) postUndelivered(creator int64, text string) {
	w.t.Helper()
	before := w.StoredInbox(fan)
	w.post(creator, text)
	w.PutInboxBack(before)
}

func TestALostOrOutdatedInboxIsBuiltAgainAndThenReceivesNews(t *testing.T) {
	w := start(t)
	w.AwaitInboxes(fan)
	empty, news := w.StoredInbox(fan), []string{}
	post := func() {
		news = slices.Insert(news, 0, fmt.Sprint("Post ", len(news)))
		w.post(ara, news[0])
	}
	for range 10 { // more than an instance caches of one creator
		post()
	}
	for i, c := range []struct {
		harm  func()
		found inbox.Outcome
	}{
		{func() { w.PutInboxBack(empty) }, inbox.WasOutdated},
		{func() { w.LoseInboxes(fan) }, inbox.WasMissing},
		{func() { w.follow(fan, bom) }, inbox.WasOutdated},
		{func() { w.Exec(`update bff.inbox set head = 'not an inbox'`) }, inbox.WasMissing},
	} {
		w.wantRead(inbox.WasCurrent, fan, news...)
		c.harm()
		w.wantRead(c.found, fan, news...)
		w.WantMetric("homefeed_inboxes_saved_total", float64(i+2))
		post()
	}
	w.wantRead(inbox.WasCurrent, fan, news...)
}

func TestSingleLostDeliveriesChangeNoAnswerAndBuildNothing(t *testing.T) {
	w := start(t)
	w.follow(fan, bom)
	w.AwaitInboxes(fan)
	w.postUndelivered(ara, "Lost")
	w.wantRead(inbox.WasBehind, fan, "Lost")
	w.post(ara, "Delivered")
	w.postUndelivered(bom, "Lost too")
	w.post(bom, "Delivered too")
	w.wantRows(2)
	w.peer().wantRead(inbox.WasBehind, fan, "Delivered too", "Lost too", "Delivered", "Lost")
	w.wantBadge(4)
}

func TestALostDeliveryIsNoticedHoweverManyLaterOnesArrive(t *testing.T) {
	w := start(t)
	w.AwaitInboxes(fan)
	w.postUndelivered(ara, "Lost")
	for range 8 {
		w.post(ara, "Delivered")
	}
	w.wantRead(inbox.WasOutdated, fan, append(slices.Repeat([]string{"Delivered"}, 8), "Lost")...)
}

func TestAnOldInboxThatIsPutBackShowsNothingThatHasEndedOrMoved(t *testing.T) {
	w := start(t)
	w.follow(fan, bom)
	w.AwaitInboxes(fan)
	w.post(bom, "Unfollowed")
	deleted, song := w.post(ara, "Deleted"), w.upload(ara, "Song", noon.Add(time.Minute))
	old := w.StoredInbox(fan)
	w.do(ara, `postDelete(id: %s)`, deleted)
	w.moveRelease(ara, song, noon.Add(time.Hour))
	w.Clock.Advance(time.Minute)
	w.PutInboxBack(old)
	w.wantRead(inbox.WasBehind, fan, "Unfollowed")

	w.unfollow(fan, bom)
	w.follow(fan, bom)
	w.Clock.Advance(time.Hour)
	w.PutInboxBack(old)
	w.wantRead(inbox.WasOutdated, fan, "Song")
}

func TestAStreamGetsAPostWhileItsDeliveryIsHeldBack(t *testing.T) {
	w := start(t, smallChunks)
	w.addAudience(ara, 4)
	w.AwaitInboxes(fan)
	stream := w.watch(fan)
	w.awaitEvent(stream)
	release := w.Hold(`lock table bff.inbox in share mode`)
	w.post(ara, "Post")
	w.awaitEvent(stream, "Post")
	w.wantRows(0)
	expect.Equal(t, "the inboxes that were built again", w.InboxReads(inbox.WasOutdated), 0)
	release()
	w.awaitDelivery()
	w.wantRows(1)
}

func TestAReadNeitherFailsNorWaitsWhileInboxesCannotBeWritten(t *testing.T) {
	w := start(t)
	w.AwaitInboxes(guest, bom)
	w.post(ara, "Post")
	w.Exec(`insert into creator_following (member_id, creator_id, created_at) values (1002, 1, '2026-01-01Z')`)
	w.Clock.Advance(day) // a visit is due to be noted
	release := w.Hold(`lock table bff.inbox, bff.inbox_owner in exclusive mode`)
	for range 2 { // the second time, a save is waiting for the lock
		w.wantRead(inbox.WasMissing, fan, "Post")
		w.wantRead(inbox.WasOutdated, guest, "Post")
		w.wantRead(inbox.WasCurrent, bom)
		w.awaitLockWait()
	}
	release()
	proctest.Await(t, "both inboxes to be saved", func() bool { return w.storedRows() == 2 })
}

func TestWhileTheStoreFailsPublishingSucceedsAndNewsIsReadByTheRule(t *testing.T) {
	w := start(t)
	w.AwaitInboxes(fan)
	w.Exec(`alter table bff.inbox rename to broken`)
	w.post(ara, "Post")
	w.upload(ara, "Song", noon)
	w.rank("week", noon, entries([]int64{ara}))
	w.WantMetric(`homefeed_deliveries_total{outcome="failed"}`, 3)
	w.wantRead(inbox.StoreFailed, fan, "1위", "Song", "Post")
	w.AwaitLog("inboxes cannot be saved")
	w.Exec(`alter table bff.broken rename to inbox`)
	w.wantRead(inbox.WasBehind, fan, "1위", "Song", "Post")
}

func TestWhileTheInboxesAreLockedNewsIsReadByTheRule(t *testing.T) {
	w := start(t)
	w.AwaitInboxes(fan)
	w.post(ara, "Post")
	hasty := w.peer(apptest.Hasty)
	w.Hold(`lock table bff.inbox`)
	hasty.GraphQLInTime(0, w.Token(fan), `{ followingTab { recentNews { body } } }`).
		WantData(`{"followingTab": {"recentNews": [{"body": "Post"}]}}`)
	expect.Equal(t, "the store has failed", hasty.InboxReads(inbox.StoreFailed) > 0, true)
}

func TestAnItemShowsWhileItsCallIsStillDelivering(t *testing.T) {
	w := start(t)
	w.AwaitInboxes(fan)
	await, release := w.hold("AppendToInboxes")
	var publishing sync.WaitGroup
	publishing.Go(func() { w.post(ara, "Slow") })
	await()
	w.post(ara, "Overtaking")
	w.wantRead(inbox.WasBehind, fan, "Overtaking", "Slow")
	release()
	publishing.Wait()
	w.wantNews(fan, "Overtaking", "Slow")
}
