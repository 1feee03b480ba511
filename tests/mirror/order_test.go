//go:build mirror

package mirror_test

import (
	"fmt"
	"maps"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/homefeed-bff/homefeed/internal/testkit/mysqltest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// Each post's text is the number of blocks committed before it, and the same post is edited again and again:
// a read of it that is newer than the log would show it ahead of its block.
func TestATransactionShowsWholeAndNoBlockShowsAfterALaterPost(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.exec(memberTable, blockTable, postTable, `insert into creator_community values (1, 1, '0')`)
		w.mapTables("creator_community: {}", "member: {}", "block_member: {}")
		w.follow()
		const steps = 600
		var writer errgroup.Group
		var seen atomic.Int64
		writer.Go(func() error {
			for i := 1; i <= steps; i++ {
				for int64(i) > seen.Load()+steps/6 && t.Context().Err() == nil { // so that a slow mirror also shows several states
					time.Sleep(2 * time.Millisecond)
				}
				step := fmt.Sprintf(`begin; insert into block_member values (%d, 1); insert into member values (%[1]d, ''); commit;
					update creator_community set content = '%[1]d'; do sleep(0.002)`, i)
				if i == steps/2 {
					step += "; alter table creator_community add extra int"
				}
				if _, err := w.legacy.ExecContext(t.Context(), step); err != nil {
					return err
				}
			}
			return nil
		})
		states := map[int]bool{}
		for deadline := time.Now().Add(2 * time.Minute); !states[steps] && time.Now().Before(deadline); time.Sleep(2 * time.Millisecond) {
			var post, blocks, members int
			proctest.Must(t, w.ours.QueryRow(t.Context(), `select content::int, (select count(*) from block_member), (select count(*) from member)
				from creator_community`).Scan(&post, &blocks, &members))
			if blocks != members || blocks < post || blocks > post+1 {
				t.Fatalf("MySQL never had post %d with %d blocks and %d members", post, blocks, members)
			}
			states[post] = true
			seen.Store(int64(post))
		}
		seen.Store(steps)
		proctest.Must(t, writer.Wait())
		if !states[steps] || len(states) < 5 {
			t.Errorf("only these states were seen: %v", states)
		}
	})
}

// holdCommit runs a statement whose commit is logged and then waits for a replica that does not exist.
func (w *world) holdCommit(statement string) (release func()) {
	w.t.Helper()
	prefix := "rpl_semi_sync_source_"
	if !w.isMySQL() {
		prefix = "rpl_semi_sync_master_"
		w.setGlobal(prefix+"wait_point", "AFTER_SYNC", "default")
	}
	w.setGlobal(prefix+"timeout", "600000", "default")
	w.setGlobal(prefix+"enabled", "on", "off")
	var commit errgroup.Group
	commit.Go(func() error {
		_, err := w.legacy.ExecContext(w.t.Context(), statement)
		return err
	})
	proctest.Await(w.t, "the commit to wait", func() bool {
		return strings.HasSuffix(w.legacyRows("show global status like '"+prefix+"wait_sessions'"), " 1")
	})
	return func() {
		w.t.Helper()
		w.exec("set global " + prefix + "enabled = off")
		proctest.Must(w.t, commit.Wait())
	}
}

// outwait lets enough rounds pass for a mirror to have given up on a change, if it ever would.
func (w *world) outwait() {
	for end := time.Now().Add(1500 * time.Millisecond); time.Now().Before(end); {
		w.settle()
	}
	w.settle() // the last round may have begun long before the end
}

// withAndWithoutGTIDs runs a test in both of MySQL's modes, which show a commit in progress differently.
func withAndWithoutGTIDs(t *testing.T, test func(*testing.T, *world)) {
	for _, steps := range [][]string{{"ON_PERMISSIVE", "OFF_PERMISSIVE", "OFF"}, {"OFF_PERMISSIVE", "ON_PERMISSIVE", "ON"}} {
		t.Run("gtid_mode="+steps[2], func(t *testing.T) {
			aloneOnEach(t, func(t *testing.T, w *world) {
				if w.isMySQL() && w.legacyRows("select @@gtid_mode") != steps[2] {
					w.exec("set global enforce_gtid_consistency = on; set global gtid_mode = " + strings.Join(steps, "; set global gtid_mode = "))
				}
				test(t, w)
			})
		})
	}
}

func TestACommitThatWaitsForAReplicaIsNotLost(t *testing.T) {
	withAndWithoutGTIDs(t, func(t *testing.T, w *world) {
		w.exec(memberTable)
		w.mapTables("member: {}")
		mirror := w.follow()
		release := w.holdCommit(`insert into member values (1, 'held')`)
		w.outwait()
		if seen := w.legacyRows(members); seen != "" {
			t.Fatalf("the commit was not held back: MySQL shows %s", seen)
		}
		w.kill(mirror) // the stored position must still be before it
		mirror = w.follow()
		release()
		w.wantSoon(members, "1 held")
		w.wantCopies(mirror, 0)
	})
}

func TestAFirstCopyDoesNotLoseACommitThatWaits(t *testing.T) {
	withAndWithoutGTIDs(t, func(t *testing.T, w *world) {
		w.exec(memberTable)
		w.mapTables("member: {}")
		release := w.holdCommit(`insert into member values (1, 'held')`)
		mirror := w.start()
		proctest.Await(t, "the copy to end or to wait", func() bool {
			log := mirror.Stderr.String()
			return strings.Contains(log, following) || strings.Contains(log, "the copy waits for a commit")
		})
		release()
		w.wantSoon(members, "1 held")
	})
}

// MariaDB then reports a position for a snapshot that is past the commit.
func TestACommitThatWaitsWhileTheLogRotatesIsNotLost(t *testing.T) {
	w := newWorld(t, sharedServer(t, mysqltest.MariaDB))
	w.exec(memberTable)
	w.mapTables("member: {}")
	mirror := w.follow()
	w.setGlobal("max_binlog_size", "4096", "default")
	release := w.holdCommit(`insert into member select n, 'held' from ` + numbers(1000))
	w.outwait()

	second := *w
	second.env = maps.Clone(w.env)
	second.usePostgres(pgtest.URL(t))
	second.awaitLog(second.start(), "the copy waits for a commit")
	release()
	w.wantSoon(`select count(*) from member`, "1000")
	w.wantCopies(mirror, 1)
	second.wantSoon(`select count(*) from member`, "1000")
}
