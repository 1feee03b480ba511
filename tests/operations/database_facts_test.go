package operations_test

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/hooktest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/storage/postgres/statedb"
)

const day = 24 * time.Hour

func TestAnInstanceWithoutTheWebhookOrAutomaticAnnouncingChangesNothing(t *testing.T) {
	hook := hooktest.Start(t)
	first := startInstance(t, hook.Configure, apptest.AutoAnnounce)
	first.Stop()
	first.goLive(1)

	plain := first.another()
	plain.writePost("by SQL")
	plain.awaitNews("by SQL")
	plain.goLive(2)
	plain.RunJob("prune_change_log")
	plain.WantMetric("homefeed_notifications_waiting", 3)
	expect.Equal(t, "requests from the instance without a webhook", len(hook.Requests()), 0)

	first.another(hook.Configure, func(s *app.Settings) { s.Webhook.Cooldown = 0 })
	expect.Equal(t, "notifications", len(hook.Await(3)), 3)
}

func TestAnInstanceThatIsGivenNothingRefusesToWriteAMirror(t *testing.T) {
	plain := startInstance(t, apptest.AsMirror).another()
	plain.GraphQL(plain.Token(creator), createPost, nil).WantError("FORBIDDEN", "mirror")
}

func TestARunningInstanceRefusesToWriteAsSoonAsTheDatabaseIsAMirror(t *testing.T) {
	in := startInstance(t)
	in.GraphQL(in.Token(creator), createPost, nil).WantData(created)
	proctest.Must(t, statedb.NewFacts(in.DB, time.Now, slog.New(slog.DiscardHandler)).MarkAsMirror(t.Context()))
	in.GraphQL(in.Token(creator), createPost, nil).WantError("FORBIDDEN", "mirror")
	in.writePost("by the mirror")
	in.awaitNews("by the mirror")
	expect.Contains(t, in.Log.String(), `"a fact of the database has changed","fact":"HOMEFEED_MIRROR","from":"false","to":"true"`)
}

func TestAMirrorLeavesTheFactsThatWereSet(t *testing.T) {
	in := startInstance(t, func(s *app.Settings) { s.AutoAnnounce = new(false) })
	proctest.Must(t, statedb.NewFacts(in.DB, time.Now, slog.New(slog.DiscardHandler)).MarkAsMirror(t.Context()))
	expect.Equal(t, "the facts", in.facts(), "HOMEFEED_AUTO_ANNOUNCE=false HOMEFEED_MIRROR=true")
}

func TestAnInstanceWithoutTheLongerRetentionsPrunesNothingEarly(t *testing.T) {
	first := startInstance(t, func(s *app.Settings) { s.InboxRetention, s.IdempotencyRetention = new(365*day), new(30*day) })
	first.GraphQL(first.Token(creator), `mutation { postCreate(input: {text: "old", idempotencyKey: "k"}) { userErrors { message } } }`, nil).WantData(created)
	first.Mutate(first.ServiceToken(), `creatorRankingPublish(input: {periodKey: "w", visibleFrom: %q, entries: [{creatorId: 1, rank: 1}]})`, first.Clock.Now().Format(time.RFC3339))
	first.Stop()
	const rows = `select (select count(*) from bff.news_item where is_ranking) + (select count(*) from bff.idempotency_key)`

	first.Clock.Advance(364 * day)
	first.Exec(`update bff.idempotency_key set created_at = now() - interval '29 days'`)
	plain := first.another()
	plain.RunJob("prune_inbox")
	expect.Equal(t, "rows within the retentions", plain.Count(rows), 2)
	expect.Contains(t, plain.news(), "old")

	plain.Clock.Advance(2 * day)
	plain.Exec(`update bff.idempotency_key set created_at = now() - interval '31 days'`)
	plain.RunJob("prune_inbox")
	expect.Equal(t, "rows past the retentions", plain.Count(rows), 0)
}

func TestAnExplicitValueTurnsAFactOffForEveryInstanceAndIsLogged(t *testing.T) {
	hook := hooktest.Start(t)
	in := startInstance(t, hook.Configure, apptest.AsMirror, apptest.AutoAnnounce)
	expect.Contains(t, in.Log.String(), `"stored a fact of the database","fact":"notifications","from":"false","to":"true"`)

	status, _, log := in.command([]string{"HOMEFEED_MIRROR", "false", "HOMEFEED_WEBHOOK_URL", "OFF"}, "migrate", "--auto-announce=false")
	expect.Equal(t, "the exit status", status, 0)
	expect.Contains(t, log, "fact=HOMEFEED_MIRROR from=true to=false", "fact=HOMEFEED_AUTO_ANNOUNCE from=true to=false", "fact=notifications from=true to=false")

	in.AwaitLog(`"fact":"HOMEFEED_MIRROR","from":"true","to":"false"`)
	in.GraphQL(in.Token(creator), createPost, nil).WantData(created)
	in.writePost("by SQL")
	in.goLive(1)
	in.wantSent(hook, "")
	expect.Equal(t, "the unannounced post is news", strings.Contains(in.news(), "by SQL"), false)
}

func TestInboxCheckGoesByTheStoredFactsAndStoresNoneWhileRebuildDoes(t *testing.T) {
	in := startInstance(t, apptest.AutoAnnounce, func(s *app.Settings) { s.InboxRetention = new(3650 * day) })
	in.Clock.Set(time.Now().Add(-100 * day))
	in.writePost("old")
	proctest.Await(t, "the post to be announced", func() bool { return in.Count(`select count(*) from bff.news_item`) == 1 })
	in.Stop()
	in.Exec(`delete from bff.news_item`)

	status, _, _ := in.command(nil, "inbox", "check", "--inbox-retention=24h")
	expect.Equal(t, "the exit status of a check of one day", status, 0)
	expect.Equal(t, "the facts after it", in.facts(), "HOMEFEED_AUTO_ANNOUNCE=true HOMEFEED_INBOX_RETENTION=87600h0m0s")
	in.command(nil, "inbox", "rebuild")
	expect.Equal(t, "items after a rebuild that is given nothing", in.Count(`select count(*) from bff.news_item`), 1)
	in.command([]string{"HOMEFEED_INBOX_RETENTION", "4800h"}, "inbox", "rebuild")
	expect.Equal(t, "the facts after a rebuild", in.facts(), "HOMEFEED_AUTO_ANNOUNCE=true HOMEFEED_INBOX_RETENTION=4800h0m0s")
}

func TestEventsThatNoInstanceCanSendAreDroppedAfterADayWithAWarning(t *testing.T) {
	first := startInstance(t, hooktest.Start(t).Configure)
	first.Stop()
	plain := first.another()
	plain.goLive(1)
	plain.GraphQL(plain.Token(creator), createPost, nil).WantData(created)
	plain.Clock.Advance(23 * time.Hour)
	plain.RunJob("prune_change_log")
	plain.WantMetric("homefeed_notifications_waiting", 2)
	plain.WantMetric("homefeed_notifications_oldest_age_seconds", 82800)

	plain.Clock.Advance(2 * time.Hour)
	plain.RunJob("prune_change_log")
	plain.WantMetric("homefeed_notifications_waiting", 0)
	expect.Contains(t, plain.Log.String(), `to stop making notifications","count":2`)
}

func TestAStoredValueThatCannotBeReadIsNamedAndCanBeReplaced(t *testing.T) {
	in := startInstance(t)
	in.Stop()
	in.Exec(`insert into bff.fact values ('HOMEFEED_INBOX_RETENTION', 'a year')`)
	status, _, log := in.command(nil, "serve")
	expect.Equal(t, "the exit status", status, 1)
	expect.Contains(t, log, `"a year" for HOMEFEED_INBOX_RETENTION`)
	status, _, _ = in.command(nil, "migrate", "--inbox-retention=8760h")
	expect.Equal(t, "the exit status with a new value", status, 0)
}

func TestAnInstanceOrACommandThatIsGivenNoTimeZoneGoesByTheDatabases(t *testing.T) {
	plain := startInstance(t)
	plain.another(func(s *app.Settings) { s.Zone.Name = "Pacific/Honolulu" })
	plain.AwaitLog(`"fact":"HOMEFEED_TIME_ZONE","from":"Asia/Seoul","to":"Pacific/Honolulu"`)
	plain.GraphQL(plain.Token(fan), `{ homeRecommendations { aiCharacters(first: 1) { id } } }`, nil) // which makes the first snapshot
	const snapshots = `select count(*) from bff.character_snapshot where (snapshot_at at time zone 'Pacific/Honolulu')::time = '00:00'`
	proctest.Await(t, "a snapshot of a day in Honolulu", func() bool { return plain.Count(snapshots) == 1 })

	_, out, _ := plain.command(nil, "snapshot", "--at=2025-06-25")
	expect.Contains(t, out, "until 2025-06-25T00:00:00-10:00")
}
