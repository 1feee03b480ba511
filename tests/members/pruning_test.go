package members_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/storage/postgres/changedb"
	"github.com/homefeed-bff/homefeed/storage/postgres/itemdb"
)

const pruningDay = 24 * time.Hour

func TestARankingsItemsArePrunedAndNothingIsPublishedTwice(t *testing.T) {
	for retention, keptFor := range map[time.Duration]time.Duration{time.Hour: 14 * pruningDay, 90 * pruningDay: 90 * pruningDay} {
		t.Run(retention.String(), func(t *testing.T) {
			w := start(t, func(s *app.Settings) { s.InboxRetention = new(retention) })
			const items = `select count(*) from bff.news_item`
			w.post(host, 1, 1)
			w.rank(`{creatorId: 1, rank: 1}, {creatorId: 2, rank: 2}`)
			w.Clock.Advance(keptFor - pruningDay)
			w.RunJob("prune_inbox")
			expect.Equal(t, "items a day before", w.Count(items), 3)

			w.Clock.Advance(2 * pruningDay)
			w.RunJob("prune_inbox")
			expect.Equal(t, "items a day after", w.Count(items), 1)
			w.GraphQL(w.ServiceToken(), `{ newsExplain(memberId: 1, newsId: "CREATOR_RANKING:2:w") }`, nil).WantData(`{"newsExplain": "NO_SUCH_ITEM"}`)

			w.Mutate(w.ServiceToken(), `creatorRankingPublish(input: {periodKey: "w", visibleFrom: %q, entries: [{creatorId: 1, rank: 1}]})`, w.Clock.Now().Format(time.RFC3339))
			w.Mutate(w.ServiceToken(), `postAnnounce(id: 1)`)
			expect.Equal(t, "items after both are published again", w.Count(items), 1)
			expect.Equal(t, "the news", w.page("news", "", 5, "").Nodes, nil)
		})
	}
}

func TestAnIdempotencyKeyExpiresAfter30DaysUnlessItIsKeptForGood(t *testing.T) {
	for name, c := range map[string]struct {
		retention *time.Duration
		posts     int64
	}{"by default": {nil, 3}, "for good": {new(time.Duration(0)), 2}} {
		t.Run(name, func(t *testing.T) {
			w := start(t, func(s *app.Settings) { s.IdempotencyRetention = c.retention })
			post := func(key string) {
				w.Mutate(w.Token(host), `postCreate(input: {text: "text", idempotencyKey: %q})`, key)
			}
			post("older")
			w.Exec(`update bff.idempotency_key set created_at = created_at - interval '2 days'`)
			post("newer")
			w.Exec(`update bff.idempotency_key set created_at = created_at - interval '29 days'`)
			w.RunJob("prune_inbox")
			post("older")
			post("newer")
			expect.Equal(t, "posts", w.Count(`select count(*) from creator_community`), c.posts)
		})
	}
}

func TestOnlyRevocationsThatRevokeSomethingAreKept(t *testing.T) {
	w := start(t)
	const deactivateAll = `update member set is_active = false; update member set is_active = true;`
	revoked := w.calendarPath(fan)
	w.calendarPath(friend)
	w.Exec(deactivateAll + deactivateAll + `insert into bff.calendar_revocation (member_id) select generate_series(100, 12000)`)
	reissued := w.calendarPath(friend)

	w.RunJob("prune_inbox")
	expect.Equal(t, "revocations", w.Count(`select count(*) from bff.calendar_revocation`), 1)
	w.wantNoCalendar(revoked)
	w.wantEvents(reissued, "UID")
}

func TestARevocationIsKeptForASecretThatIsStillBeingIssued(t *testing.T) {
	w := start(t)
	w.RunJob("prune_inbox")
	issuing, err := w.SQL.Begin(t.Context())
	proctest.Must(t, err)
	_, err = issuing.Exec(t.Context(), `insert into bff.calendar (member_id, secret) values (10, 'secret')`)
	proctest.Must(t, err)
	w.Exec(`update member set is_active = false where id = 10`)

	if itemdb.NewCalendars(w.DB).PruneRevocations(t.Context()) == nil {
		t.Error("the pruning did not give way")
	}
	proctest.Must(t, issuing.Commit(t.Context()))
	proctest.Must(t, itemdb.NewCalendars(w.DB).PruneRevocations(t.Context()))
	expect.Equal(t, "revocations", w.Count(`select count(*) from bff.calendar_revocation`), 1)
}

func TestAnOpenTransactionShowsInTheAgeOfTheChangeLogsPruning(t *testing.T) {
	w := start(t)
	ageAfterPruning := func() time.Duration {
		proctest.Must(t, changedb.New(w.DB).Prune(t.Context()))
		return time.Duration(w.Metric("homefeed_change_log_pruning_age_seconds")) * time.Second
	}
	open, err := w.SQL.Begin(t.Context())
	proctest.Must(t, err)
	defer open.Rollback(t.Context()) //nolint:errcheck // it has ended, unless the test fails
	_, err = open.Exec(t.Context(), `update member set nickname = 'renamed' where id = 1`)
	proctest.Must(t, err)
	// Other tests' transactions may be older, and the horizon advances when they end.
	proctest.Await(t, "pruning to make no progress", func() bool {
		w.Exec(`update bff.change_horizon set advanced_at = now() - interval '1 hour'`)
		return ageAfterPruning() >= time.Hour
	})

	proctest.Must(t, open.Commit(t.Context()))
	proctest.Await(t, "pruning to go on", func() bool { return ageAfterPruning() < time.Hour })
}

func TestATransactionThatOnlyReadsShowsInTheChangeLogsDeadRows(t *testing.T) {
	w := start(t)
	long, err := w.SQL.BeginTx(t.Context(), pgx.TxOptions{IsoLevel: pgx.RepeatableRead, AccessMode: pgx.ReadOnly})
	proctest.Must(t, err)
	defer long.Rollback(t.Context()) //nolint:errcheck // it has ended, unless the test fails
	_, err = long.Exec(t.Context(), `select`)
	proctest.Must(t, err)
	w.Exec(`insert into bff.change_log (topic, subject) select 'message', n from generate_series(1, 500) n`)
	w.Exec(`delete from bff.change_log where topic = 'message'; select pg_stat_force_next_flush()`)
	deadAfterVacuum := func() int {
		w.Exec(`vacuum bff.change_log`)
		return int(w.Metric("homefeed_change_log_dead_rows"))
	}
	expect.Equal(t, "the rows are counted", deadAfterVacuum() >= 500, true)

	proctest.Must(t, long.Commit(t.Context()))
	proctest.Await(t, "vacuum to remove them", func() bool { return deadAfterVacuum() < 500 })
}
