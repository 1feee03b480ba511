package operations_test

import (
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// A restore in one transaction locks the tables one after another, as this test does.
func TestARequestGivesWayToARestoreWithWhichItIsDeadlocked(t *testing.T) {
	in := startInstance(t)
	restore, err := in.SQL.Begin(t.Context())
	proctest.Must(t, err)
	defer func() { _ = restore.Rollback(t.Context()) }()
	_, err = restore.Exec(t.Context(), `set local deadlock_timeout = '40s'; lock table bff.news_marker`) // the machine may be busy
	proctest.Must(t, err)

	answer := make(chan apptest.Answer, 1)
	go func() { answer <- in.GraphQL(in.Token(fan), `{ viewer { id } }`, nil) }()
	proctest.Await(t, "the request to be past its only check for a deadlock", func() bool {
		return in.Count(`select count(*) from pg_locks where relation = 'bff.news_marker'::regclass and waitstart < clock_timestamp() - interval '1.1 seconds'
			and database = (select oid from pg_database where datname = current_database())`) > 0
	})
	_, err = restore.Exec(t.Context(), `lock table creator_following`)
	proctest.Must(t, err)
	(<-answer).WantError("UNAVAILABLE", "")
}
