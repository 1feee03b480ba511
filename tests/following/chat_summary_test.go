package following_test

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5"

	chats "github.com/homefeed-bff/homefeed/domain/chat"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// upkeep holds the lock of the loop that keeps the chat summaries, so they change only when the test says.
type upkeep struct {
	*world
	conn                           *pgx.Conn
	maxRooms, batch, max, deadRows int
}

const manyDeadRows = 1_000_000

func (w *world) takeOverUpkeep() *upkeep {
	w.t.Helper()
	conn, err := pgx.Connect(w.t.Context(), w.DatabaseURL)
	proctest.Must(w.t, err)
	w.t.Cleanup(func() { _ = conn.Close(context.Background()) })
	attempt(w.t, conn.Exec, `select pg_advisory_lock(hashtext('homefeed chat summaries'), 0)`)
	return &upkeep{w, conn, 250, 100, 1000, manyDeadRows}
}

func (u *upkeep) step() (state string) {
	u.t.Helper()
	proctest.Must(u.t, u.conn.QueryRow(u.t.Context(), `select bff.refresh_chat_summaries($1, $2, $3, $4)`, u.maxRooms, u.batch, u.max, u.deadRows).Scan(&state))
	return state
}

func (u *upkeep) finish() {
	u.t.Helper()
	proctest.Await(u.t, "the summaries to be current", func() bool { return u.step() == "idle" })
}

// chatSource tells whether the member's tab would be answered from the stored "list", the stored "rooms" or the "rule".
func (w *world) chatSource(member int64) (source string) {
	w.t.Helper()
	proctest.Must(w.t, w.SQL.QueryRow(w.t.Context(), `select source from bff.tab_chats(array[$1::bigint], 250)`, member).Scan(&source))
	return source
}

func (w *world) usesSummary(member int64) bool {
	w.t.Helper()
	return w.chatSource(member) == "list"
}

// addDMs gives a member a room with each of the members from first to last, under the partner's id. The last has the newest message.
func (w *world) addDMs(member, first, last int64) {
	w.t.Helper()
	w.Exec(fmt.Sprintf(`
		insert into member (id, nickname) select n, 'Partner' from generate_series(%[2]d, %[3]d) n on conflict do nothing;
		insert into chat_room (id, chat_type) select n, 'DM' from generate_series(%[2]d, %[3]d) n;
		insert into chat_participant (chat_room_id, participant_type, member_id) select n, 'USER', unnest(array[n, %[1]d]) from generate_series(%[2]d, %[3]d) n;
		insert into chat_message (chat_room_id, participant_id, created_at)
		select n, 0, timestamptz '2026-06-01Z' + n * interval '1 second' from generate_series(%[2]d, %[3]d) n`, member, first, last))
}

func TestAServerKeepsChatSummariesAndThenReadsNoChatTable(t *testing.T) {
	w := start(t)
	w.fill()
	proctest.Await(t, "the summary", func() bool { return w.usesSummary(fan) })
	w.Exec(`insert into chat_message (id, chat_room_id, participant_id, message, created_at) values (2, 1, 1, '7:새 3:', '2026-06-12Z')`)
	want := []chat{{1, "DM", "Ara", defaultImage, "7:새 3:", "2026-06-12T00:00:00Z"}}
	expect.Equal(t, "the chats at once", w.tab(fan).RecentChats, want)
	proctest.Await(t, "the new summary", func() bool { return w.usesSummary(fan) })

	tx, err := w.SQL.Begin(t.Context())
	proctest.Must(t, err)
	defer tx.Rollback(t.Context()) //nolint:errcheck // it only holds a lock
	attempt(t, tx.Exec, `lock table chat_message, chat_room, chat_participant, chat_character`)
	expect.Equal(t, "the chats while their tables are locked", w.tab(fan).RecentChats, want)
}

func TestOnlyWhoeverAChangeTouchesLosesTheSummaryAndTheMetricsTell(t *testing.T) {
	w := start(t)
	u := w.takeOverUpkeep()
	w.fill()
	w.addDMs(guest, 2001, 2001)
	u.finish()
	w.follow(guest, bom)
	w.Exec(`update chat_message set message = 'Edited' where id = 1`)
	w.addDMs(bom, 2003, 2003)
	for _, member := range []int64{fan, guest, 2001, 2003, cho} { // Cho has no chats
		w.graphTab(member)
	}
	expect.Equal(t, "the metrics", regexp.MustCompile(`(?m)^homefeed_chat_summary_.*`).FindAllString(w.Metrics(), -1),
		[]string{"homefeed_chat_summary_hits_total 3", "homefeed_chat_summary_misses_total 1", "homefeed_chat_summary_partial_hits_total 1"})
}

// wantChatsOf compares the tabs' lists of the members from first to last with the rule's, and returns how many came from each source.
func (w *world) wantChatsOf(first, last int64) (sources map[string]int) {
	w.t.Helper()
	var stale int
	proctest.Must(w.t, w.SQL.QueryRow(w.t.Context(), `
		select jsonb_object_agg(source, total), sum(stale) from (
			select source, count(*) as total, count(*) filter (where list <> bff.chat_list($1 + place - 1)) as stale
			from bff.tab_chats(array(select generate_series($1::bigint, $2::bigint)), 250) with ordinality tab (source, list, place)
			group by source) counted`, first, last).Scan(&sources, &stale))
	expect.Equal(w.t, "the stale lists", stale, 0)
	return sources
}

func TestAStepTakesInAnyNumberOfMessagesAndWritesOnlyABatchOfLists(t *testing.T) {
	w := start(t)
	u := w.takeOverUpkeep()
	w.addDMs(ara, 2001, 2030)
	u.maxRooms = 20 // so only Ara's partners have summaries
	u.finish()
	u.batch, u.max = 5, 10_000
	w.Exec(`insert into chat_message (chat_room_id, participant_id, message) select 2001 + n % 30, 0, 'Said ' || n from generate_series(1, 2100) n`)
	expect.Equal(t, "the sources before the step", w.wantChatsOf(2001, 2030), map[string]int{"rooms": 30})
	u.step()
	expect.Equal(t, "the sources after it", w.wantChatsOf(2001, 2030), map[string]int{"list": 10, "rooms": 20})
	u.finish()
	expect.Equal(t, "the sources in the end", w.wantChatsOf(2001, 2030), map[string]int{"list": 30})
}

func TestTheSummariesStopGrowingBesideALongTransactionAndGoOnAfterIt(t *testing.T) {
	w := startOnNewDatabase(t)
	u := w.takeOverUpkeep()
	w.Exec(`alter table bff.chat_summary set (autovacuum_enabled = off); alter table bff.chat_summary_rooms set (autovacuum_enabled = off)`)
	w.addDMs(ara, 2001, 2030)
	u.finish()
	long, err := w.SQL.BeginTx(t.Context(), pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
	proctest.Must(t, err)
	defer long.Rollback(t.Context()) //nolint:errcheck // it has ended, unless the test failed
	attempt(t, long.Exec, `select`)

	u.deadRows = 40
	sizeAfter := func(rounds int, write string) int64 {
		for range rounds {
			w.Exec(write)
			attempt(t, u.conn.Exec, `select pg_stat_force_next_flush()`) // which otherwise happens within a second
			u.step()
		}
		return w.Count(`select sum(pg_relation_size(oid)) from pg_class where relkind = 'r' and relname ~ '^chat_summary($|_rooms|_queue|_list)'`)
	}
	const messages = `insert into chat_message (chat_room_id, participant_id, message) select n, 0, repeat(random()::text, 30) from generate_series(2001, 2030) n`
	size := sizeAfter(4, messages)
	expect.Equal(t, "the size after more messages", sizeAfter(10, messages), size)
	expect.Equal(t, "the sources beside messages", w.wantChatsOf(2001, 2030), map[string]int{"rooms": 30})
	const renames = `update member set nickname = repeat(random()::text, 30) where id = 1`
	size = sizeAfter(4, renames)
	expect.Equal(t, "the size after more renames", sizeAfter(10, renames), size)
	expect.Equal(t, "the sources beside renames", w.wantChatsOf(2001, 2030), map[string]int{"rule": 30})
	proctest.Await(t, "the upkeep to pause", func() bool { return u.step() == "paused" })

	proctest.Must(t, long.Commit(t.Context()))
	proctest.Await(t, "the upkeep to go on", func() bool {
		w.Exec(`vacuum bff.chat_summary, bff.chat_summary_rooms`)
		return u.step() == "idle"
	})
	expect.Equal(t, "the sources in the end", w.wantChatsOf(2001, 2030), map[string]int{"list": 30})
}

func TestASummaryHoldsAllThatATabShows(t *testing.T) {
	w := start(t)
	u := w.takeOverUpkeep()
	w.addDMs(fan, 2001, 2020)
	w.Exec(`update chat_message set message = repeat('a', 5000)`)
	u.finish()
	expect.Equal(t, "the rooms that have the whole prefix",
		w.Count(`select regexp_count(list, $2) from bff.chat_summary where member_id = $1`, fan, fmt.Sprintf("TEXT%d:a", core.PrefixBytes(chats.PreviewLength))),
		int64(following.SectionChats.Limit))
}

func TestAChatChangeThatCommitsLateIsNotMissed(t *testing.T) {
	w := start(t)
	u := w.takeOverUpkeep()
	w.fill()
	u.finish()
	late, err := w.SQL.Begin(t.Context())
	proctest.Must(t, err)
	defer late.Rollback(t.Context()) //nolint:errcheck // it has committed, unless the test failed
	attempt(t, late.Exec, `update chat_message set message = 'Late'`)
	w.Exec(`update member set nickname = 'Arin' where id = 1`)
	u.finish()
	expect.Equal(t, "the summary is used beside the open transaction", w.usesSummary(fan), true)

	proctest.Must(t, late.Commit(t.Context()))
	want := []chat{{1, "DM", "Arin", defaultImage, "Late", "2026-06-11T00:00:00Z"}}
	expect.Equal(t, "the chats before the next step", w.tab(fan).RecentChats, want)
	u.finish()
	expect.Equal(t, "the chats after it", w.tab(fan).RecentChats, want)
	expect.Equal(t, "the summary is used again", w.usesSummary(fan), true)
}

func TestWhereTheLogCannotTellNoSummaryIsUsedUntilItIsBuiltAgain(t *testing.T) {
	for cause, sql := range map[string]string{
		"a bulk load": `insert into bff.change_log (topic) values ('creator')`,
		"a truncate":  `truncate chat_character`,
		"pruning":     `update bff.change_horizon set pruned_below = pg_current_xact_id()`,
		"an overflow": `insert into bff.change_log (topic, subject) select 'room', -n from generate_series(1, 2001) n`,
		"a flood":     `insert into bff.change_log (topic, subject) select 'message', n from generate_series(1, 1001) n`,
		"a restore":   `with dumped as (delete from bff.chat_summary_progress returning *) insert into bff.chat_summary_progress select * from dumped`,
	} {
		t.Run(cause, func(t *testing.T) {
			w := start(t)
			u := w.takeOverUpkeep()
			w.fill()
			w.addDMs(guest, 2001, 2001)
			u.finish()
			w.Exec(`
				update chat_message set message = 'Unlogged'; delete from member where id = 2001;
				delete from bff.change_log where xid = pg_current_xact_id()`)
			w.Exec(sql)
			u.batch = 1
			proctest.Await(t, "the build to end", func() bool {
				expect.Equal(t, "the message", w.tab(fan).RecentChats[0].LastMessage, "Unlogged")
				return u.step() == "idle"
			})
			expect.Equal(t, "the summary is used again", w.usesSummary(fan), true)
			expect.Equal(t, "summaries of the member who went", w.Count(`select count(*) from bff.chat_summary full join bff.chat_summary_rooms using (member_id) where member_id = 2001`), 0)
		})
	}
}

func TestAnIdleStepWritesOnlyToStayAheadOfPruning(t *testing.T) {
	w := start(t)
	u := w.takeOverUpkeep()
	w.fill()
	u.finish()
	const writer = `select written_by::text::bigint from bff.chat_summary_progress`
	w.Exec(`update bff.change_horizon set marked = '0'`)
	before := w.Count(writer)
	w.follow(guest, bom)
	expect.Equal(t, "the step", u.step(), "idle")
	expect.Equal(t, "the last step that wrote", w.Count(writer), before)

	w.Exec(`update bff.change_horizon set marked = pg_current_xact_id()`)
	u.finish()
	w.Exec(`update bff.change_horizon set pruned_below = marked`)
	expect.Equal(t, "the summary outlives the pruning", w.usesSummary(fan), true)
}

func TestARenamedPartnerOfManyShowsAtOnceAndIsRewrittenInShortSteps(t *testing.T) {
	w := start(t)
	u := w.takeOverUpkeep()
	w.addDMs(ara, 2001, 2300)
	u.finish()
	w.Exec(`update member set nickname = 'Arin' where id = 1`)
	u.batch = 20
	expect.Equal(t, "the step", u.step(), "behind")
	const renamed = `select count(*) from bff.chat_summary where list like '%Arin%'`
	if n := w.Count(renamed); n == 0 || n > 40 {
		t.Errorf("one step rewrote %d summaries, want 1 to 40", n)
	}
	expect.Equal(t, "the lists with the new name",
		w.Count(`select count(*) from bff.tab_chats(array(select generate_series(2001::bigint, 2300)), 250) where list like '%Arin%'`), 300)
	u.finish()
	expect.Equal(t, "the summaries with the new name", w.Count(renamed), 300)
}

func TestThoseInACrowdedRoomHaveNoSummaryToRewrite(t *testing.T) {
	w := start(t)
	u := w.takeOverUpkeep()
	w.fill()
	u.finish()
	w.Exec(`
		insert into member (id, nickname) select n, 'Crowd' from generate_series(2001, 2200) n;
		insert into chat_participant (chat_room_id, participant_type, member_id) select 1, 'USER', n from generate_series(2001, 2200) n`)
	u.finish()
	expect.Equal(t, "the summaries", w.Count(`select count(*) from bff.chat_summary full join bff.chat_summary_rooms using (member_id)`), 0)
	expect.Equal(t, "the rooms", w.tab(fan).roomIDs(), []int64{1})
}

func TestNoSummaryNamesAnErasedMemberAndTheirPartnerStillHasOne(t *testing.T) {
	w := start(t)
	u := w.takeOverUpkeep()
	w.addDMs(fan, 2001, 2002)
	u.finish()
	w.Exec(`update member set nickname = 'Leaver' where id = 2001; insert into bff.erased_member values (2001)`)
	u.finish()
	expect.Equal(t, "the summaries of them or with their name", w.Count(`
		select count(*) from bff.chat_summary full join bff.chat_summary_rooms using (member_id)
		where member_id = 2001 or concat(list, targets) like '%Leaver%'`), 0)
	expect.Equal(t, "the partner's summary is used", w.usesSummary(fan), true)
	expect.Equal(t, "the partner's rooms", w.tab(fan).roomIDs(), []int64{2002})
}

func TestMembersWithThousandsOfRoomsAreServedAndNobodyWaitsForThem(t *testing.T) {
	w := startOnNewDatabase(t)
	w.fill()
	w.addDMs(guest, 10_001, 15_000)
	heavy := append(series(3001, 3007), guest)
	w.Exec(`
		insert into member (id, nickname) select n, 'Heavy' from generate_series(3001, 3007) n;
		insert into chat_participant (chat_room_id, participant_type, member_id)
		select room, 'USER', n from generate_series(10001, 15000) room, generate_series(3001, 3007) n;
		analyze chat_participant`)
	const pageQuery = `query($after: String) { viewer { chats(first: 2, after: $after) { nodes { id } pageInfo { endCursor } } } }`
	page := func(member int64, after any) string {
		return w.GraphQL(w.Token(member), pageQuery, map[string]any{"after": after}).Body
	}

	released := make(chan struct{})
	release := sync.OnceFunc(func() { close(released) })
	w.Statements.Before(func(_ context.Context, sql string) {
		if strings.Contains(sql, "max_rooms => null") {
			<-released
		}
	})
	newest := series(14_991, 15_000)
	slices.Reverse(newest)
	var reads sync.WaitGroup
	defer reads.Wait()
	defer release()
	for _, member := range heavy {
		reads.Go(func() { expect.Equal(t, "the rooms of a member with 5,000", w.graphTab(member).roomIDs(), newest) })
		reads.Go(func() {
			expect.Equal(t, "their first page", strings.Contains(page(member, nil), `[{"id":"15000"},{"id":"14999"}]`), true)
		})
	}
	proctest.Await(t, "one long read to run, and the other 15 to wait for their turns", func() bool {
		return strings.Contains(w.Metrics(), `homefeed_db_share_waiting{work="long_chats"} 15`)
	})
	expect.Equal(t, "another member's rooms", w.tab(fan).roomIDs(), []int64{1})
	expect.Equal(t, "another member's page", strings.Contains(page(fan, nil), `[{"id":"1"}]`), true)
	release()

	cursor := regexp.MustCompile(`"endCursor":"(.*?)"`).FindStringSubmatch(page(guest, nil))[1]
	expect.Equal(t, "the second page", strings.Contains(page(guest, cursor), `[{"id":"14998"},{"id":"14997"}]`), true)

	w.takeOverUpkeep()
	if buffers := w.buffersOf(`select * from bff.tab_chats('{1002}', 250)`); buffers == 0 || buffers > 600 {
		t.Errorf("the statement that others share reads %d buffers for that member, want 1 to 600", buffers)
	}
}
