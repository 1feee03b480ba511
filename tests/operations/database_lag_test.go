package operations_test

import (
	"context"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/hooktest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func (in instance) setLag(lag string) {
	in.t.Helper()
	in.Exec(`insert into bff.mirror (current_at) values (now() - nullif($1, '')::interval) on conflict (id) do update set current_at = excluded.current_at`, lag)
}

func (in instance) awaitReadiness(status int) {
	in.t.Helper()
	proctest.Await(in.t, "/readyz", func() bool { return in.Get("/readyz", "").Status == status })
}

func TestAnInstanceIsReadyUnlessTheLagHasPassedItsLimit(t *testing.T) {
	in := startInstance(t)
	unlimited := in.another(func(s *app.Settings) { s.MaxLag = 0 })
	for _, withinLimit := range []string{"14 minutes", ""} { // a first or retired copy has no lag
		in.setLag("16 minutes")
		in.awaitReadiness(http.StatusServiceUnavailable)
		expect.Contains(t, in.Get("/readyz", "").Body, "mirror")
		expect.Equal(t, "/healthz", in.Get("/healthz", "").Status, http.StatusOK)
		expect.Equal(t, "/readyz of an instance that starts now", in.another().Get("/readyz", "").Status, http.StatusServiceUnavailable)
		expect.Equal(t, "/readyz with no limit", unlimited.Get("/readyz", "").Status, http.StatusOK)

		in.setLag(withinLimit)
		in.awaitReadiness(http.StatusOK)
		in.GraphQL(in.Token(fan), `{ viewer { id } }`, nil).WantData(`{"viewer": {"id": "2"}}`)
	}
	in.AwaitLog("has passed HOMEFEED_MAX_LAG")
}

func TestTheLagKeepsGrowingWhileItCannotBeRead(t *testing.T) {
	in := startInstance(t)
	in.setLag("14 minutes 58 seconds")
	late := in.another()
	in.Hold(`lock table bff.mirror`)
	late.awaitReadiness(http.StatusServiceUnavailable)
	expect.Contains(t, late.Get("/readyz", "").Body, "mirror")
}

func TestNotificationsWaitForAStaleMirrorAndThenGoByWhatItBrings(t *testing.T) {
	hook := hooktest.Start(t)
	in := startInstance(t, hook.Configure)
	in.Exec(`insert into member (id, nickname) values (3, 'Ara'); insert into creator_following (member_id, creator_id, created_at) values (3, 1, '2025-01-01Z')`)
	in.setLag("1 hour")
	in.AwaitLog("notifications are paused")
	in.goLive(1)
	var polls atomic.Int64
	in.Statements.Before(func(_ context.Context, sql string) {
		if strings.Contains(sql, "name: DatabaseState") { // as frequent as the poll for events
			polls.Add(1)
		}
	})
	proctest.Await(t, "the event to have waited for several polls", func() bool { return polls.Load() > 3 })
	in.Exec(`insert into block_member (member_id, blocked_member_id) values (3, 1)`)
	in.setLag("0")
	in.wantSent(hook, "LIVE:1 to 2")
}
