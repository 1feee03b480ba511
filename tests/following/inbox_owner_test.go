package following_test

import (
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// awaitDrops waits until the inboxes that are to be dropped are gone.
func (w *world) awaitDrops() {
	w.t.Helper()
	proctest.AwaitZero(w.t, "the inboxes to be dropped", func() int64 { return w.Count(`select count(*) from bff.inbox_drop`) })
}

func (w *world) dropIdleInboxes() {
	w.t.Helper()
	w.RunJob("prune_inbox")
	w.awaitDrops()
}

// postToNobody publishes a post of Ara's, for which no inbox may be written.
func (w *world) postToNobody(text string) {
	w.t.Helper()
	expect.Equal(w.t, "publishing wrote to the inboxes", slices.ContainsFunc(w.Statements.During(func() { w.post(ara, text) }), isAppend), false)
	w.wantRows(0)
}

func TestAnIdleMemberHasNoInboxUntilTheyReturn(t *testing.T) {
	t.Parallel()
	for idle, setting := range map[time.Duration]*time.Duration{14 * day: nil, 2 * day: new(2 * day)} {
		t.Run(idle.String(), func(t *testing.T) {
			w := start(t, func(s *app.Settings) { s.InboxIdle = setting })
			w.AwaitInboxes(fan, guest)
			w.Clock.Advance(idle - time.Second)
			w.dropIdleInboxes()
			w.post(ara, "While active")
			w.wantRows(1)
			w.wantRead(inbox.WasCurrent, guest)
			w.WantMetric("homefeed_inboxes_saved_total", 3) // the guest's visit is noted

			w.Clock.Advance(2 * time.Second)
			w.dropIdleInboxes()
			expect.Equal(t, "who has an inbox", []bool{w.HasInbox(fan), w.HasInbox(guest)}, []bool{false, true})
			w.postToNobody("While idle")

			w.wantRead(inbox.WasMissing, fan, "While idle", "While active")
			w.awaitInbox(fan)
			w.post(ara, "Back")
			w.wantRead(inbox.WasCurrent, fan, "Back", "While idle", "While active")
		})
	}
}

func TestADeliveryReachesTheActiveFollowersHoweverFarApartTheirIDsAre(t *testing.T) {
	w := start(t)
	addFollower := func(id int64) {
		w.Exec(`insert into member (id, nickname) values ($1, 'Follower')`, id)
		w.Exec(`insert into creator_following (member_id, creator_id, created_at) values ($1, $2, '2026-01-01Z')`, id, ara)
	}
	const idle, near, far = fan + 3, fan + 4, math.MaxInt64
	addFollower(idle)
	addFollower(near)
	w.AwaitInboxes(fan, guest, near)
	rows := func() []int {
		return core.Map([]int64{fan, guest, idle, near}, func(id int64) int { return len(w.InboxRows(id)) })
	}
	w.post(ara, "To neighbours")
	expect.Equal(t, "the rows of close ids", rows(), []int{1, 0, 0, 1})

	addFollower(far)
	w.AwaitInboxes(far)
	w.post(ara, "To all")
	expect.Equal(t, "the rows of distant ids", append(rows(), len(w.InboxRows(far))), []int{2, 0, 0, 2, 2})
}

func TestWithAnIdleTimeOfZeroNobodyBecomesIdle(t *testing.T) {
	w := start(t, func(s *app.Settings) { s.InboxIdle = new(time.Duration(0)) })
	w.AwaitInboxes(fan)
	w.Clock.Advance(400 * day)
	w.dropIdleInboxes()
	w.post(ara, "Post")
	w.wantRead(inbox.WasCurrent, fan, "Post")
}

func TestADeactivatedOrDeletedMemberHasNoInbox(t *testing.T) {
	w := start(t)
	var posts []string
	for _, c := range []struct{ leave, comeBack string }{
		{`update member set is_active = false where id = 1001`, `update member set is_active = true where id = 1001`},
		{`delete from member where id = 1001`, `insert into member (id, nickname) values (1001, 'Fan')`},
	} {
		w.AwaitInboxes(fan)
		w.Exec(c.leave)
		w.awaitDrops()
		expect.Equal(t, "has an inbox after "+c.leave, w.HasInbox(fan), false)
		w.postToNobody(c.leave)
		posts = slices.Insert(posts, 0, c.leave)
		w.Exec(c.comeBack)
	}
	w.wantRead(inbox.WasMissing, fan, posts...)
}

func TestAMemberWhoIsDeactivatedBeforeTheirInboxIsSavedGetsNone(t *testing.T) {
	w := start(t)
	await, release := w.hold("NoteVisits")
	w.wantNews(fan)
	await()
	w.Exec(`update member set is_active = false where id = 1001`)
	release()
	w.AwaitInboxes(guest) // saves go in turn
	expect.Equal(t, "has an inbox", w.HasInbox(fan), false)
	w.postToNobody("Post")
}

func TestManyFirstReadsBuildAnInboxOnceOnEachInstanceAndOneIsStored(t *testing.T) {
	w := start(t)
	w.postToNobody("Before")
	a, b := &world{w.PeerForCrowd(), t}, &world{w.PeerForCrowd(), t}
	// Until an inbox is saved every read misses it, so this is the most that they can build.
	release := w.Hold(`lock table bff.inbox_owner in share mode`)
	var onA, onB []string
	onA = a.Statements.During(func() {
		onB = b.Statements.During(func() {
			twentyAtOnce(a, b, func(w *world) { expect.Equal(t, "the news", w.graphTab(fan).bodies(), []string{"Before"}) })
		})
	})
	for _, statements := range [][]string{onA, onB} {
		expect.Equal(t, "an instance's builds", len(slices.DeleteFunc(statements, func(sql string) bool { return !readsByRule(sql) })), 1)
	}
	release()
	a.AwaitInboxes(bom) // saves go in turn
	b.AwaitInboxes(cho)
	proctest.Await(t, "one save for each of the three members", func() bool {
		return a.Metric("homefeed_inboxes_saved_total")+b.Metric("homefeed_inboxes_saved_total") == 3
	})
	w.wantRead(inbox.WasCurrent, fan, "Before")
}

func TestAnItemThatIsPublishedDuringAFirstReadIsNotMissed(t *testing.T) {
	t.Parallel()
	for statement, found := range map[string]inbox.Outcome{
		"NewestRows":    inbox.WasCurrent, // before the rule is read
		"NoteVisits":    inbox.WasBehind,  // before the member counts as active
		"CreateInboxes": inbox.WasBehind,  // before the inbox is stored
	} {
		t.Run("before "+statement, func(t *testing.T) {
			w := start(t)
			w.post(ara, "Before")
			await, release := w.hold(statement)
			var reading sync.WaitGroup
			reading.Go(func() { w.GraphQL(w.Token(fan), tabQuery, nil) })
			await()
			w.post(ara, "Meanwhile")
			release()
			reading.Wait()
			w.awaitInbox(fan)
			w.wantRead(found, fan, "Meanwhile", "Before")
		})
	}
}
