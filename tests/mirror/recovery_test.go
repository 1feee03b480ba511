//go:build mirror

package mirror_test

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/nettest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// purge removes every log file but a new one. A server keeps a file for a moment after it is closed, and while a replica reads it.
func (w *world) purge() {
	w.t.Helper()
	w.exec("flush binary logs")
	proctest.Await(w.t, "the log to be purged", func() bool {
		files := strings.Split(w.legacyRows("show binary logs"), "; ")
		_, _ = w.legacy.ExecContext(w.t.Context(), "purge binary logs to '"+strings.Fields(files[len(files)-1])[0]+"'")
		return len(files) == 1
	})
}

func (w *world) resetLog() {
	w.t.Helper()
	statement := "reset master"
	if w.isMySQL() {
		statement = "reset binary logs and gtids"
	}
	proctest.Await(w.t, "the log to be reset", func() bool { // MariaDB refuses until it has noticed that a replica is gone
		_, err := w.legacy.ExecContext(w.t.Context(), statement)
		return err == nil
	})
}

func TestAKilledMirrorResumesAcrossRotationsWithoutACopy(t *testing.T) {
	aloneOnEach(t, func(_ *testing.T, w *world) {
		w.exec(memberTable, `insert into member values (1, 'a')`)
		w.mapTables("member: {}")
		mirror := w.follow()
		w.purge() // an idle mirror's position moves on with the log
		w.settle()
		w.kill(mirror)
		w.exec(`insert into member values (2, 'b'); flush binary logs; delete from member where id = 1; flush binary logs`)
		for i := range 1500 { // a backlog long enough to be merged
			w.exec("insert into member values (" + strconv.Itoa(10+i) + ", 'c')")
		}
		mirror = w.follow()
		w.want(`select min(id), count(*) from member`, "2 1501")
		w.wantCopies(mirror, 0)
		mirror.Signal(syscall.SIGTERM)
		if status := mirror.Wait(); status != 0 {
			w.t.Errorf("the exit status after SIGTERM is %d", status)
		}
	})
}

func TestThePositionCommitsWithTheRows(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(memberTable, postTable)
		w.mapTables("member: {}", "creator_community: {}")
		mirror := w.follow()
		unlock := w.lockTable("creator_community")
		w.exec(`begin; insert into member values (1, 'a'); insert into creator_community values (1, 1, 'b'); commit`)
		w.awaitLockWait()
		w.kill(mirror)
		unlock()
		w.want(members, "")
		mirror = w.follow()
		w.want(`select nickname, content from member, creator_community`, "a b")
		w.wantCopies(mirror, 0)
	})
}

// lockTable keeps writers out of a table of ours.
func (w *world) lockTable(table string) (unlock func()) {
	tx, err := w.ours.Begin(w.t.Context())
	proctest.Must(w.t, err)
	unlock = func() { _ = tx.Rollback(w.t.Context()) }
	w.t.Cleanup(unlock)
	_, err = tx.Exec(w.t.Context(), "lock table "+table+" in share mode")
	proctest.Must(w.t, err)
	return unlock
}

func (w *world) awaitLockWait() {
	proctest.Await(w.t, "the mirror to wait for the lock", func() bool {
		return w.rows(`select count(*)`+pgtest.LockWaiters) == "1"
	})
}

func TestALostPositionCopiesAgainWhileTheOldRowsAreServed(t *testing.T) {
	aloneOnEach(t, func(_ *testing.T, w *world) {
		w.exec(memberTable, postTable, `insert into member values (1, 'stays'), (2, 'goes')`)
		w.mapTables("member: {}", "creator_community: {}")
		w.once(0)
		w.exec(`delete from member where id = 2; insert into member values (3, 'comes'); insert into creator_community values (1, 1, '')`)
		w.purge()
		unlock := w.lockTable("member")
		mirror := w.start()
		w.awaitLockWait()
		w.want(members, "1 stays; 2 goes")
		unlock()
		w.wantSoon(members, "1 stays; 3 comes")
		w.wantIn(mirror.Stderr.String(), "the position is not in the binary log any more")
	})
}

func TestAResetLogIsNotMistakenForTheOldOne(t *testing.T) {
	aloneOnEach(t, func(_ *testing.T, w *world) {
		w.exec(memberTable)
		w.mapTables("member: {}")
		w.resetLog()
		w.exec(`insert into member values (1, 'a')`)
		w.once(0)
		w.exec(`do sleep(1)`) // a file is known by the second in which it was made
		w.resetLog()
		w.exec(`insert into member values (2, 'b'); insert into member values (3, 'c')`) // the stored position falls between these
		w.follow()
		w.want(members, "1 a; 2 b; 3 c")
	})
}

func TestTheMirrorWaitsForAMySQLThatIsAway(t *testing.T) {
	aloneOnEach(t, func(t *testing.T, w *world) {
		w.exec(memberTable)
		w.mapTables("member: {}")
		running := w.follow()
		proctest.Must(t, w.server.Kill())
		w.awaitLog(running, "will try again")
		started := w.start()
		w.awaitLog(started, "cannot connect to MySQL")
		proctest.Must(t, w.server.Resume(t.Context()))
		w.exec(`insert into member values (1, 'a')`)
		w.wantSoon(members, "1 a")
		w.wantCopies(running, 1)
		w.wantCopies(started, 0)
	})
}

func TestASecondMirrorWaitsAndTakesOverFromADeadOrFrozenOne(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		const waiting = "another mirror is running"
		w.exec(memberTable)
		w.mapTables("member: {}")
		first, second := w.follow(), w.start()
		w.awaitLog(second, waiting)
		w.exec(`insert into member values (1, 'a')`)
		w.wantSoon(members, "1 a")
		if strings.Contains(second.Stderr.String(), following) {
			t.Fatal("both mirrors ran")
		}
		w.kill(first)
		w.exec(`update member set nickname = 'b'`)
		w.wantSoon(members, "1 b")
		w.wantCopies(second, 0)

		// The third writes differently, so a write of the deposed second would show.
		w.outwait()
		second.Signal(syscall.SIGSTOP)
		w.mapTables("member:\n  select: select id, upper(nickname) as nickname from member")
		w.follow()
		w.exec(`update member set nickname = 'c'`)
		w.wantSoon(members, "1 C")
		second.Signal(syscall.SIGCONT)
		proctest.Await(t, "the deposed mirror to wait", func() bool { return strings.Count(second.Stderr.String(), waiting) == 2 })
		w.want(members, "1 C")
	})
}

// dump returns a function that puts our database back as it is now, under whatever runs.
func (w *world) dump() (restore func()) {
	file := filepath.Join(w.t.TempDir(), "homefeed.dump")
	run := func(program string, args ...string) {
		w.t.Helper()
		command := append([]string{pgtest.NeverLosesADeadlock, program, "--dbname=" + w.env["DATABASE_URL"]}, args...)
		if output, err := exec.Command("env", command...).CombinedOutput(); err != nil {
			w.t.Fatalf("%s: %v\n%s", program, err, output)
		}
	}
	run("pg_dump", "--format=custom", "--file="+file)
	return func() {
		run("pg_restore", "--clean", "--if-exists", "--single-transaction", file)
		w.ours.Reset()
	}
}

func TestARestoreUnderARunningMirrorIsReplayedFromTheRestoredPosition(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(platform, `insert into creator_community (id, content) values (1, 'deleted later'), (2, 'priced later')`)
		w.mapExactly(platformTables...)
		beforeTheMirror := w.dump()
		mirror := w.follow()
		restore := w.dump()
		w.exec(`insert into block_member values (2, 1, true); delete from creator_community where id = 1; update creator_community set price = 5`)
		const state = `select id, price, (select count(*) from block_member) from creator_community`
		w.wantSoon(state, "2 5 1")
		restore()
		w.wantSoon(state, "2 5 1")
		w.wantCopies(mirror, len(platformTables))
		beforeTheMirror()
		w.wantSoon(state, "2 5 1")
	})
}

func TestAMirrorWhoseMySQLGoesSilentSaysSoAndAStandbyTakesOver(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.exec(memberTable)
		w.mapTables("member: {}")
		proxy, direct := nettest.NewProxy(t, "tcp", w.server.Addr), w.env["MYSQL_URL"]
		w.env["MYSQL_URL"] = strings.Replace(direct, w.server.Addr, proxy.Addr(), 1)
		first := w.follow()
		w.env["MYSQL_URL"] = direct
		standby := w.start()
		w.awaitLog(standby, "another mirror is running")
		proxy.Freeze()
		w.exec(`insert into member values (1, 'a')`)
		w.awaitLog(first, "MySQL has not answered for 10s")
		w.awaitLog(standby, following)
		w.wantSoon(members, "1 a")
	})
}

func TestTheMirrorWorksUnderAPublicationOfAllTables(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.rows(`create publication everything for all tables`)
		w.exec(platform, `insert into creator_community (id, content) values (1, null)`)
		w.mapExactly(platformTables...)
		w.follow()
		w.exec(`update creator_community set content = 'mended'; alter table member add extra int`)
		w.wantSoon(posts, "1 mended")
	})
}
