package announce_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestOnlyATableWithChangesKeepsPublishersWaiting(t *testing.T) {
	w := start(t, automatic)
	awaitJobs := func() {
		proctest.Await(t, "the jobs to end", func() bool {
			return w.Count(`select count(*) from bff.river_job where kind = 'apply_news_changes' and state <> 'completed'`) == 0
		})
	}
	awaitJobs()
	var locks atomic.Int64
	w.Statements.Before(func(_ context.Context, sql string) {
		if strings.Contains(sql, "pg_advisory_xact_lock(hashtext('homefeed inboxes')") {
			locks.Add(1)
		}
	})
	w.post(1, ara, time.Hour)
	w.wantNews(fan, "1*")
	awaitJobs()
	same(t, "exclusive locks for one post", locks.Load(), 1)
}
