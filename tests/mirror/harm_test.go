//go:build mirror

package mirror_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// slowPosts maps posts so that MySQL sleeps at every thousandth, for as long as the table pace says.
const slowPosts = `creator_community:
  select: >
    select id, member_id, content, is_adult, is_active, price + if(id % 1000 = 0, sleep((select seconds from pace)), 0) as price
    from creator_community`

// withSlowCopies mirrors a platform with 60,000 posts. A copy of them takes seconds until hurry is called.
func (w *world) withSlowCopies(moreSchema string) (mirror *proctest.Process, hurry func()) {
	w.exec(platform, moreSchema, `create table pace (seconds double); insert into pace values (0);
		insert into creator_community (id, member_id, content) select n, 5, 'old' from `+numbers(60_000))
	w.mapExactly(append(platformTables[:3:3], slowPosts)...)
	mirror = w.follow("--admin-addr", "127.0.0.1:0")
	w.session(`set sql_log_bin = 0; update pace set seconds = 0.15`)
	return mirror, func() { w.session(`set sql_log_bin = 0; update pace set seconds = 0`) }
}

func (w *world) wantCopyingPosts() {
	w.t.Helper()
	w.want(`select copy_cause <> '' from bff.mirror_table where source_table = 'creator_community'`, "t")
}

func TestACopyHoldsUpNeitherAnAlterNorABlockNorANewPost(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		mirror, hurry := w.withSlowCopies("")
		w.session(`set sql_log_bin = 0; delete from creator_community where id in (7, 59001)`)
		w.exec(`alter table creator_community add extra int`)
		w.awaitRound()
		w.exec(`alter table creator_community add another int first`) // it would wait for a copy that is one transaction
		w.exec(`insert into block_member values (2, 1, true); insert into creator_community (id, content) values (70001, 'new')`)
		w.awaitRound()
		w.want(`select (select count(*) from block_member), (select content from creator_community where id = 70001)`, "1 new")
		w.wantCopyingPosts()

		w.kill(mirror) // the copy goes on from where it was
		w.want(`select copy_from > 0 from bff.mirror_table where source_table = 'creator_community'`, "t")
		hurry()
		mirror = w.follow("--admin-addr", "127.0.0.1:0")
		w.want(`select count(*) from creator_community`, "59999")
		if got := w.metric(mirror, `homefeed_mirror_copies_total{cause="altered",table="creator_community"}`); got < 1 {
			t.Errorf("%v copies are counted for the ALTER", got)
		}
	})
}

func TestABlockDoesNotWaitForTheCopyAfterACascadeWhichCountsAsLag(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		_, hurry := w.withSlowCopies(`create table tenant (id int primary key); insert into tenant values (1), (2);
			alter table creator_community add tenant_id int, add foreign key (tenant_id) references tenant (id) on delete cascade;`)
		w.exec(`update creator_community set tenant_id = 2 where id = 59001`)
		w.awaitRound()
		w.exec(`delete from tenant where id = 2; insert into block_member values (2, 1, true)`)
		w.awaitRound()
		w.want(`select count(*) from block_member`, "1")
		w.wantCopyingPosts()
		w.want(`select current_at < round_at from bff.mirror`, "t")
		hurry()
		w.wantSoon(`select count(*) from creator_community`, "59999")
	})
}

func TestNoPostShowsBeforeAnEarlierBlockThatOnlyACopyCanFind(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.exec(platform, `insert into block_member select n, 0, true from `+numbers(100_000))
		w.mapExactly(platformTables...)
		w.follow()
		w.session(`set binlog_format = statement; insert into block_member values (200000, 1, true);
			set binlog_format = row; insert into creator_community (id, content) values (1, 'later')`)
		proctest.Await(t, "the post", func() bool {
			got := w.rows(`select (select count(*) from creator_community), (select count(*) from block_member where member_id = 200000)`)
			if got == "1 0" {
				t.Fatal("the post shows, and the block does not")
			}
			return got == "1 1"
		})
	})
}

func TestALockedTableWaitsAloneAndNoneOfItsRowsIsHidden(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.exec(platform, `insert into creator_community (id, content) values (1, 'before')`)
		w.mapExactly(platformTables...)
		mirror := w.follow()
		locker, err := w.legacy.Conn(t.Context())
		proctest.Must(t, err)
		defer locker.Close()
		_, err = locker.ExecContext(t.Context(), `lock tables creator_community write; update creator_community set content = 'after'`)
		proctest.Must(t, err)
		w.exec(`insert into block_member values (2, 9, true)`)
		w.awaitRound()
		w.want(`select content, (select count(*) from block_member), (select current_at < round_at from bff.mirror) from creator_community`, "before 1 t")
		_, err = locker.ExecContext(t.Context(), `unlock tables`)
		proctest.Must(t, err)
		w.wantSoon(posts, "1 after")
		w.wantCopies(mirror, len(platformTables))
	})
}

func TestAMirrorThatWaitsForPostgreSQLGivesWayToAnAlter(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(memberTable)
		w.mapTables("member: {}")
		mirror := w.follow()
		w.rows(`create function stall() returns trigger language plpgsql as $$ begin
				while not exists (select from category) loop perform pg_sleep(0.05); end loop; return new; end $$`)
		w.rows(`create trigger stall before insert on member for each row execute function stall()`)
		w.exec(`insert into member values (1, 'a')`)
		proctest.Await(w.t, "the mirror to stall", func() bool {
			return w.rows(`select count(*) from pg_stat_activity where datname = current_database() and wait_event = 'PgSleep'`) == "1"
		})
		w.session(`set lock_wait_timeout = 60; alter table member add extra int`)
		w.awaitLog(mirror, "stopped a slow read, because an ALTER")
		w.rows(`insert into category (server_id, name) values (1, 'ends the stall')`)
		w.wantSoon(members, "1 a")
	})
}

func TestStatementsThatOnlyMentionAWatchedTableCopyNothing(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec("create table user (uid int primary key, name text); create table `user-contact` (uid int); create table checksums (tbl text, n int);",
			`insert into user values (1, 'a')`)
		w.mapTables("member:\n  select: select uid as id, name as nickname from user\n  watch: {user: {id: uid}}")
		mirror := w.follow()
		w.session(fmt.Sprintf("create user %s; drop user %[1]s; alter table `user-contact` add note text comment 'the user';", w.database) +
			"set binlog_format = statement; replace into checksums select 'user', count(*) from `user`; update checksums set n = 0 where tbl = 'user'")
		w.settle()
		w.wantCopies(mirror, 1)
	})
}

func TestShortTimeOutsOnEitherServerDoNotEndACopy(t *testing.T) {
	aloneOnEach(t, func(_ *testing.T, w *world) {
		w.exec(memberTable, postTable, `insert into member values (1, 'a'); insert into creator_community values (1, 1, 'b')`)
		w.mapTables("member: {}", "creator_community: {}")
		w.rows(`do $$ declare setting text; begin
			for setting in select name from pg_settings where name ~ '^(transaction|statement|idle_in_transaction_session)_timeout$' loop
				execute format('alter database %I set %s = 1500', current_database(), setting);
			end loop; end $$`) // after the test's own session has begun
		unlock := w.lockTable("member")
		w.legacy.SetMaxOpenConns(1) // likewise
		w.setGlobal("wait_timeout", "1", "default")
		mirror := w.start("--once")
		w.awaitLockWait()
		w.exec(`do sleep(2.5)`)
		unlock()
		if log := w.wantExit(mirror, 0); !strings.Contains(log, "the copy is complete") {
			w.t.Error(log)
		}
		w.want(`select nickname, content from member, creator_community`, "a b")
	})
}
