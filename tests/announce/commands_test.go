package announce_test

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestCheckNamesWhatIsMissingAndRebuildRepairsIt(t *testing.T) {
	w := start(t)
	for id := range int64(5) {
		w.post(id+1, ara, time.Duration(10-id)*day)
		w.announce(id + 1)
	}
	w.post(6, ara, day) // not announced, which is its writer's choice
	expect.Equal(t, "the report", w.inbox(0, "check"), "Missing rows: 0\nThe inboxes agree with the source tables.\n")

	w.follow(guest, ara, 30*day)
	w.AwaitInboxes(guest)
	w.follow(fan, ara, 9*day) // this outdates an inbox, which is no fault
	// The last four rows are cut off and the checksum stays, so no read can notice.
	w.Exec(`update bff.inbox set head = substr(head, 1, length(head) - 4 * $1) where member_id = 1002`, inbox.RowBytes)
	const examples = "  e.g. COMMUNITY_POST:4 for member 1002\n  e.g. COMMUNITY_POST:3 for member 1002\n  e.g. COMMUNITY_POST:2 for member 1002\n"
	expect.Equal(t, "the report", w.inbox(1, "check"), "Missing rows: 4\n"+examples)
	expect.Equal(t, "that member's report", w.inbox(1, "check", "--member", "1002"), "Missing rows: 4\n"+examples)
	w.inbox(0, "check", "--member", "1001")
	w.inbox(0, "check", "--member", "2")
	w.wantNews(guest, "5*")

	expect.Equal(t, "the rebuild's report", w.inbox(0, "rebuild"), "Missing rows: 4\n"+examples+"These are repaired: the inboxes agree with the source tables.\n")
	w.wantNews(guest, "5* 4* 3* 2* 1*")
	w.wantNews(fan, "5* 4* 3* 2*")
	w.inbox(0, "check")
	expect.Equal(t, "a second rebuild changes nothing", w.inbox(0, "rebuild"), "Nothing needed repairing.\n")
}

func TestRebuildBuildsTheLostAndOutdatedInboxesOfActiveMembersOnly(t *testing.T) {
	w := start(t)
	w.AwaitInboxes(guest)
	w.post(1, ara, day)
	w.announce(1)
	w.LoseInboxes(fan)
	w.follow(guest, ara, 30*day)
	w.follow(bom, ara, 30*day) // who has never read their news
	w.inbox(0, "check")
	expect.Equal(t, "a check builds an inbox", w.HasInbox(fan), false)

	w.inbox(0, "rebuild")
	expect.Equal(t, "a member who is not active has an inbox", w.HasInbox(bom), false)
	built := func() int { return w.InboxReads(inbox.WasMissing) + w.InboxReads(inbox.WasOutdated) }
	before := built()
	w.wantNews(fan, "1*")
	w.wantNews(guest, "1*")
	expect.Equal(t, "the inboxes that these reads had to build", built()-before, 0)
}

func TestRebuildFollowsTheSourceRowsCurrentValues(t *testing.T) {
	w := start(t)
	w.follow(guest, ara, 2*day)
	for id := range int64(4) {
		w.post(id+1, ara, time.Duration(10-id)*day)
		w.announce(id + 1)
	}
	w.Stop() // or the server would correct them
	w.Exec(`update creator_community set created_at = $1 where id = 1`, w.ago(day))
	w.Exec(`update creator_community set created_at = $1 where id = 2`, w.ago(100*day))
	w.Exec(`update creator_community set member_id = 2 where id = 3`)
	expect.Equal(t, "the outdated items are counted", strings.Contains(w.inbox(1, "check"), "were announced: 3\n"), true)
	w.inbox(0, "rebuild")
	w.Exec(`delete from bff.news_change`)
	w = w.peer()
	w.wantNews(fan, "1* 4*")
	w.wantNews(guest, "1*")
	w.inbox(0, "check")
}

func TestLostRowsComeBackReadUnlessTheyWerePublishedAfterTheLastMark(t *testing.T) {
	w := start(t)
	for _, id := range []int64{2, 3} {
		w.post(id, ara, time.Duration(10-id)*day)
		w.announce(id)
	}
	w.mark(fan, 3)
	w.Clock.Advance(time.Second)
	w.post(1, ara, 9*day)
	w.announce(1)
	w.LoseInboxes(fan)
	w.inbox(0, "rebuild")
	w.wantNews(fan, "3 2 1*")
}

func TestAFirstLoadIsAnnouncedWithoutAServerAndLightsNoBadges(t *testing.T) {
	w := start(t)
	w.follow(guest, ara, 200*day)
	w.post(2, ara, 5*day)
	w.announce(2)
	w.mark(guest, 2)
	w.Stop()
	w.post(0, ara, 100*day)
	w.post(1, ara, 50*day)
	w.post(3, ara, day)
	w.Exec(`insert into content (member_id, title, detail, created_at, release_date) values (1, '', 'song', $1, $2)`, w.ago(day), w.ago(-day))
	w.inbox(0, "rebuild")
	expect.Equal(t, "the items of a plain rebuild", w.Count(`select count(*) from bff.news_item`), 1)
	w.inbox(1, "check", "--auto-announce")

	w.inbox(0, "rebuild", "--announce", "--mark-read")
	w = w.peer()
	w.wantNews(fan, "3 2")
	w.wantNews(guest, "3 2 1")
	w.Clock.Advance(day)
	w.wantNews(fan, "song* 3 2")
	w.inbox(0, "check", "--auto-announce")
}

func TestAQueuedDeliveryIsNoFaultAndRebuildFinishesIt(t *testing.T) {
	w := start(t, apptest.Queued)
	w.follow(guest, ara, 30*day)
	w.AwaitInboxes(guest)
	w.Exec(`alter table bff.inbox add constraint broken check (member_id <> 1002) not valid`)
	w.Mutate(w.Token(ara), `postCreate(input: {text: "made"})`)
	proctest.Await(t, "the first chunk", func() bool { return len(w.InboxRows(fan)) == 1 })
	w.Stop()
	expect.Equal(t, "the rows that the second follower has", len(w.InboxRows(guest)), 0)
	w.inbox(0, "check")
	w.Exec(`alter table bff.inbox drop constraint broken`)
	w.inbox(0, "rebuild")
	expect.Equal(t, "the deliveries left", w.Count(`select count(*) from bff.delivery`), 0)
	expect.Equal(t, "the rows that the second follower has then", len(w.InboxRows(guest)), 1)
	w = w.peer()
	w.wantNews(fan, "made*")
	w.wantNews(guest, "made*")
}

func TestWhileAnnouncingIsAutomaticARowThatNoServerHasAnnouncedIsAFault(t *testing.T) {
	w := start(t, apptest.AutoAnnounce)
	w.Stop()
	w.post(1, ara, day)
	expect.Equal(t, "the post is named", strings.Contains(w.inbox(1, "check"), "not announced: 1\n  e.g. COMMUNITY_POST:1\n"), true)
	expect.Equal(t, "the rebuild says what it did", strings.Contains(w.inbox(0, "rebuild"), "albums now announced: 1\n"), true)
	w.inbox(0, "check")
	w.peer().wantNews(fan, "1*")
}

func TestARebuildThatIsKilledShowsNothingWrongAndCanBeRunAgain(t *testing.T) {
	w := start(t)
	w.follow(guest, ara, 2*day)
	w.AwaitInboxes(guest)
	w.post(1, ara, 3*day)
	w.post(2, ara, day)
	w.LoseInboxes(fan, guest)
	w.Exec(`
		create function hold() returns trigger language plpgsql as $$ begin perform pg_advisory_xact_lock_shared(1); return new; end $$;
		create trigger hold before insert on bff.inbox for each row when (new.member_id = 1002) execute function hold()`)
	release := w.begin(`select pg_advisory_xact_lock(1)`)
	rebuild := proctest.Command{Env: proctest.Env{"DATABASE_URL": w.DatabaseURL}}.Start(t, "inbox", "rebuild", "--announce")
	proctest.Await(t, "the first member's inbox", func() bool { return w.HasInbox(fan) })
	w.Mutate(w.Token(bom), `postCreate(input: {text: "Publishing goes on beside it"})`)
	rebuild.Signal(syscall.SIGKILL)
	rebuild.Wait()
	release()
	w.wantNews(fan, "2* 1*")
	expect.Equal(t, "the second member has an inbox", w.HasInbox(guest), false)
	w.inbox(0, "rebuild")
	expect.Equal(t, "the second member's rows after another run", len(w.InboxRows(guest)), 1)
	w.wantNews(guest, "2*")
}

func TestASeededWorldPassesTheCheck(t *testing.T) {
	t.Parallel()
	homefeed := proctest.Command{Env: proctest.Env{"DATABASE_URL": pgtest.URL(t)}}
	homefeed.Run(t, "seed", "--members", "100", "--creators", "20", "--follows", "10")
	check := homefeed.Start(t, "inbox", "check")
	expect.Equal(t, "the exit status", check.Wait(), 0)
	expect.Equal(t, "the progress names every inbox", strings.Contains(check.Stderr.String(), "Inboxes read: 1"), true)
}

func TestARebuildThatStopsHalfwayLeavesANewPostToTheServer(t *testing.T) {
	w := start(t, apptest.AutoAnnounce)
	w.Stop()
	w.post(1, ara, day)
	w.Exec(`alter table bff.news_item add constraint broken check (type <> 'AUDIO_CONTENT'); insert into content (member_id, title) values (9, '')`)
	w.inbox(1, "rebuild")
	expect.Equal(t, "the items of the stage that ended", w.Count(`select count(*) from bff.news_item`), 1)
	w.Exec(`alter table bff.news_item drop constraint broken`)
	w.peer().wantNews(fan, "1*")
}

func TestAStepThatMeetsFarMoreWorkIsDividedInsteadOfHoldingUpPublishing(t *testing.T) {
	w := start(t)
	w.Stop()
	// Posts that are too old to announce let the steps grow. Each of the last 20 then takes a tenth of a second.
	w.Exec(`
		insert into creator_community (id, member_id, content, created_at)
		select n, 1, '', case when n > 300 then now() else '2020-01-01Z' end from generate_series(1, 320) n;
		create function slow() returns trigger language plpgsql as $$ begin perform pg_sleep(0.1); return new; end $$;
		create trigger slow before insert on bff.news_item for each row execute function slow()`)
	w.inbox(0, "rebuild", "--announce")
	expect.Equal(t, "the items", w.Count(`select count(*) from bff.news_item`), 20)
	expect.Equal(t, "no step wrote more than six", w.Count(`select max(n) from (select count(*) n from bff.news_item group by xmin::text) steps`) <= 6, true)
}

func TestACommandStartsWhileASourceTableIsLocked(t *testing.T) {
	w := start(t)
	commit := w.begin(`lock table chat_message`)
	defer commit()
	expect.Equal(t, "the result", proctest.Command{Env: proctest.Env{"DATABASE_URL": w.DatabaseURL}}.Run(t, "migrate"), "The database is up to date.\n")
}
