package following_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver/riverpgxv5"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// lockHolder returns a connection of its own that has run the SQL. Closing it releases the locks.
func lockHolder(t *testing.T, databaseURL, sql string) *pgx.Conn {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), databaseURL)
	proctest.Must(t, err)
	t.Cleanup(func() { _ = conn.Close(t.Context()) })
	attempt(t, conn.Exec, sql)
	return conn
}

func TestAServerRunsEachScheduledJobWhenItStarts(t *testing.T) {
	t.Parallel()
	s := apptest.StartWithJobs(t, pgtest.URL(t), apptest.NewClock(noon))
	for _, kind := range []string{"prune_inbox", "prune_change_log", "character_snapshot"} {
		proctest.Await(t, kind, func() bool {
			return s.Count(`select count(*) from bff.river_job where kind = $1 and state = 'completed'`, kind) > 0
		})
	}
}

func TestTheInboxIsNotPrunedAgainWhileAPruningRuns(t *testing.T) {
	t.Parallel()
	database := pgtest.URL(t)
	holder := lockHolder(t, database, `begin; lock table bff.inbox_drop in share mode`)
	s := apptest.StartWithJobs(t, database, apptest.NewClock(noon))
	jobs := func(condition string) int64 { return s.Count(`select count(*) from bff.river_job where ` + condition) }
	queue, err := river.NewClient(riverpgxv5.New(s.SQL), &river.Config{Schema: "bff"})
	proctest.Must(t, err)
	// Each new leader queues all the periodic jobs together, and the change log's shows that it has.
	electAgain := func() {
		before := jobs(`kind = 'prune_change_log'`)
		proctest.Must(t, queue.Notify().RequestResign(t.Context()))
		proctest.Await(t, "a new leader", func() bool { return jobs(`kind = 'prune_change_log'`) > before })
	}

	proctest.Await(t, "the first pruning", func() bool { return jobs(`kind = 'prune_inbox' and state = 'running'`) > 0 })
	electAgain()
	expect.Equal(t, "prunings while the first runs", jobs(`kind = 'prune_inbox'`), 1)

	proctest.Must(t, holder.Close(t.Context()))
	proctest.Await(t, "the pruning to end", func() bool { return jobs(`kind = 'prune_inbox' and state <> 'completed'`) == 0 })
	electAgain()
	expect.Equal(t, "prunings after the first has ended", jobs(`kind = 'prune_inbox'`), 2)
}
