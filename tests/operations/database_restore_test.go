//go:build chaos

package operations_test

import (
	"bufio"
	"context"
	"log/slog"
	"net/http"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/notification"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/hooktest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/internal/worker/jobs"
	"github.com/homefeed-bff/homefeed/storage/postgres/notifydb"
)

// The ways to put a dump in the place of a database that instances serve.
var restores = map[string]string{
	"in one transaction": `pg_restore --clean --single-transaction --dbname="$URL" "$DUMP"`,
	"step by step":       `pg_restore --clean --exit-on-error --dbname="$URL" "$DUMP"`,
	"into a new database of the same name": `name=$(psql -Atc 'select current_database()' "$URL") &&
		psql -qv ON_ERROR_STOP=1 -c '\connect postgres' -c "drop database $name with (force)" -c "create database $name" "$URL" &&
		pg_restore --file=- "$DUMP" | psql -qv ON_ERROR_STOP=1 "$URL"`,
}

func (in instance) shell(script, dump string) {
	in.t.Helper()
	if output, err := exec.Command("env", pgtest.NeverLosesADeadlock, "URL="+in.DatabaseURL, "DUMP="+dump, "bash", "-o", "pipefail", "-c", script).CombinedOutput(); err != nil {
		in.t.Fatalf("%s: %v\n%s", script, err, output)
	}
}

func (in instance) dump() (path string) {
	in.t.Helper()
	path = filepath.Join(in.t.TempDir(), "homefeed.dump")
	in.shell(`pg_dump --format=custom --file="$DUMP" "$URL"`, path)
	return path
}

func (in instance) restore(script, dump string) {
	in.t.Helper()
	in.shell(script, dump)
	in.SQL.Reset()
	in.AwaitLog("serving the restored database")
}

// watch opens a stream, and returns what waits until its latest event is so.
func (in instance) watch(query string) (await func(what string, isSo func(event string) bool)) {
	request, err := http.NewRequestWithContext(in.t.Context(), http.MethodPost, in.URL+"/graphql", strings.NewReader(`{"query": "`+query+`"}`))
	proctest.Must(in.t, err)
	request.Header = http.Header{"Content-Type": {"application/json"}, "Accept": {"text/event-stream"}, "Authorization": {"Bearer " + in.Token(fan)}}
	response, err := http.DefaultTransport.RoundTrip(request)
	proctest.Must(in.t, err)
	in.t.Cleanup(func() { _ = response.Body.Close() })
	lines := bufio.NewScanner(response.Body)
	return func(what string, isSo func(string) bool) {
		in.t.Helper()
		defer time.AfterFunc(time.Minute, func() { _ = response.Body.Close() }).Stop()
		for last := ""; last == "" || strings.Contains(last, `"errors"`) || !isSo(last); {
			if !lines.Scan() {
				in.t.Fatalf("the stream never showed %s; its last event was %s", what, last)
			}
			if event, found := strings.CutPrefix(lines.Text(), "data: "); found {
				last = event
			}
		}
	}
}

func (in instance) post(text string) {
	in.t.Helper()
	in.GraphQL(in.Token(creator), strings.Replace(createPost, "by mutation", text, 1), nil).WantData(created)
}

func TestARestoreUnderARunningInstanceCorrectsItsStreamsAndCaches(t *testing.T) {
	t.Parallel()
	const tab = `{ followingCreators { nickname } recentChats { lastMessage } recentNews { body } }`
	for name, script := range restores {
		t.Run(name, func(t *testing.T) {
			in := startInstance(t)
			in.Exec(`
				insert into chat_room (id, chat_type) values (1, 'DM');
				insert into chat_participant (id, chat_room_id, participant_type, member_id) values (1, 1, 'USER', 1), (2, 1, 'USER', 2);
				insert into chat_message (chat_room_id, participant_id, message) values (1, 1, 'kept message')`)
			in.post("kept post")
			ask := func() string { return in.GraphQL(in.Token(fan), `{ followingTab `+tab+` }`, nil).Body }
			in.RunJob("prune_inbox") // so that the dump has a completed job
			want, dump := ask(), in.dump()

			await := in.watch(`subscription { followingTabChanged { tab ` + tab + ` } }`)
			in.Exec(`update member set nickname = 'lost name' where id = 1; update chat_message set message = 'lost message'`)
			in.post("lost post")
			await("the changes", func(event string) bool { return strings.Count(event, "lost ") == 3 })

			in.restore(script, dump)
			expect.Equal(t, "the tab", ask(), want)
			await("the dump's tab", func(event string) bool {
				return !strings.Contains(event, "lost ") && strings.Count(event, "kept ") == 2
			})

			in.post("new post") // it gets the ids that the lost post had
			in.Exec(`update chat_message set message = 'new message'`)
			await("new changes", func(event string) bool { return strings.Count(event, "new ") == 2 })
			proctest.Await(t, "the chat summaries", func() bool {
				return in.Count(`select count(*) from bff.chat_summary where list like '%new message%'`) == 2
			})
			in.RunJob("prune_inbox")
		})
	}
}

func TestTheFirstRequestAfterARestoreGetsNothingFromTheCache(t *testing.T) {
	in := startInstance(t)
	dump := in.dump()
	in.Exec(`update member set nickname = 'lost name' where id = 1`)
	const query = `{ followingTab { followingCreators { nickname } } }`
	expect.Contains(t, in.GraphQL(in.Token(fan), query, nil).Body, "lost name")
	release := in.holdMonitor(nil)
	in.shell(restores["in one transaction"], dump)
	in.GraphQL(in.Token(fan), query, nil).WantError("UNAVAILABLE", "")
	release()
	in.AwaitLog("serving the restored database")
	in.GraphQL(in.Token(fan), query, nil).WantData(`{"followingTab": {"followingCreators": [{"nickname": "Mina"}]}}`)
}

// holdMonitor keeps the monitor from noticing a restore until the release. before, unless nil, is called ahead of every other statement.
func (in instance) holdMonitor(before func(sql string)) (release func()) {
	released, release := context.WithCancel(in.t.Context())
	in.Statements.Before(func(_ context.Context, sql string) {
		if strings.Contains(sql, "name: RestoreProgress") {
			<-released.Done()
		} else if before != nil {
			before(sql)
		}
	})
	return release
}

// The restore is stopped when it has created the tables, and again when it has filled all but the blocks.
func TestAHalfRestoredDatabaseIsRefusedBeforeTheMonitorHasNoticed(t *testing.T) {
	in := startInstance(t)
	in.Exec(`insert into block_member (member_id, blocked_member_id) values (1, 2);
		insert into bff.calendar (member_id, secret) values (2, 'AAAAAAAAAAAAAAAAAAAAAAAAAA')`)
	const query, calendar = `{ followingTab { followingCreators { nickname } } }`, "/calendar/AAAAAAAAAAAAAAAAAAAAAAAAAA.ics"
	dump := in.dump()
	in.Exec(`delete from block_member; update member set nickname = 'lost name' where id = 1`)
	await := in.watch(`subscription { followingTabChanged { tab { followingCreators { nickname } } } }`)
	await("the first tab", func(event string) bool { return strings.Contains(event, "lost name") })

	var polls atomic.Int64
	release := in.holdMonitor(func(sql string) {
		if strings.Contains(sql, "bff.activity_since") {
			polls.Add(1)
		}
	})
	const restoreListed = ` | pg_restore --use-list=/dev/stdin --exit-on-error --dbname="$URL" "$DUMP"`
	for _, script := range []string{
		`psql -qc 'drop schema bff, public cascade; create schema public' "$URL" && pg_restore --section=pre-data --exit-on-error --dbname="$URL" "$DUMP"`,
		`pg_restore --list --section=data "$DUMP" | grep -v 'DATA public block_member '` + restoreListed,
	} {
		in.shell(script, dump)
		in.GraphQL(in.Token(fan), query, nil).WantError("UNAVAILABLE", "")
		in.GraphQL(in.ServiceToken(), `mutation { memberUpsert(id: 1, input: {nickname: "twice"}) { userErrors { message } } }`, nil).WantError("UNAVAILABLE", "")
		expect.Equal(t, "the legacy route's status", in.Get("/api/v2/home/following", in.Token(fan)).Status, http.StatusServiceUnavailable)
		expect.Equal(t, "the calendar's status", in.Get(calendar, "").Status, http.StatusServiceUnavailable)
		expect.Equal(t, "its Retry-After", in.Get(calendar, "").Header.Get("Retry-After"), "1")
		_, err := notifydb.New(in.DB).Followers(t.Context(), &notification.Notification{Topic: notification.Topic{CreatorID: creator}}, []int64{fan})
		expect.Equal(t, "reading whom to notify is an outage", core.Is(err, core.Unavailable), true)
		before := polls.Load()
		proctest.Await(t, "the stream to be polled for", func() bool { return polls.Load() > before+1 })
	}

	in.shell(`pg_restore --list --section=data "$DUMP" | grep 'DATA public block_member '`+restoreListed+
		` && pg_restore --section=post-data --exit-on-error --dbname="$URL" "$DUMP"`, dump)
	release()
	await("the dump's tab", func(event string) bool {
		expect.Equal(t, "the stream shows the creator who has blocked the member", strings.Contains(event, "Mina"), false)
		return strings.Contains(event, `"followingCreators":[]`)
	})
	expect.Equal(t, "the calendar's status", in.Get(calendar, "").Status, http.StatusOK)
}

type probeJob struct{}

func (probeJob) Kind() string { return "probe" }

func TestAJobWaitsUntilARestoreHasBeenTakenIn(t *testing.T) {
	t.Parallel()
	db := pgtest.Open(t)
	db.SetChangeLogID(1) // of tables that are gone
	var hasRun atomic.Bool
	runner := jobs.NewRunner(db, slog.New(slog.DiscardHandler), nil)
	jobs.Handle(runner, time.Minute, func(context.Context, probeJob) error {
		hasRun.Store(true)
		return nil
	})
	_, err := db.Pool().Exec(t.Context(), `insert into bff.river_job (kind, args, max_attempts) values ('probe', '{}', 1)`)
	proctest.Must(t, err)
	stopped := make(chan error, 1)
	go func() { stopped <- runner.Run(t.Context()) }()
	t.Cleanup(func() { proctest.Must(t, <-stopped) })

	proctest.Await(t, "the job to be put off", func() bool {
		return hasRun.Load() || len(texts(t, db.Pool(), `select kind from bff.river_job where metadata ? 'snoozes'`)) > 0
	})
	expect.Equal(t, "the job has run", hasRun.Load(), false)
	db.SetChangeLogID(0)
	proctest.Await(t, "the job to run", hasRun.Load)
}

func TestARestoreUnderARunningInstanceSendsNothingAgainAndFinishesWhatWaited(t *testing.T) {
	hook := hooktest.Start(t)
	first := startInstance(t, hook.Configure, apptest.AutoAnnounce, func(s *app.Settings) { s.Webhook.Cooldown = 0 })
	first.post("queued")
	first.wantSent(hook, "COMMUNITY_POST:1099511627776 to 2")
	first.Stop()
	first.goLive(1)
	first.writePost("by SQL")
	first.Exec(`
		insert into bff.delivery (item_id, first_member) select id, 1 from bff.news_item;
		insert into bff.webhook_notification (creator_id, is_live, subjects, visible_at, due_at) select 1, false, array[id], array[visible_from], visible_from from bff.news_item`)
	dump := first.dump()
	in := instance{first.Peer(), t}
	in.wantSent(hook, "COMMUNITY_POST:1099511627776 to 2, COMMUNITY_POST:1099511627777 to 2, LIVE:1 to 2")

	in.restore(restores["in one transaction"], dump)
	in.awaitNews("queued")
	in.awaitNews("by SQL")
	proctest.Await(t, "the dump's delivery", func() bool { return in.Count(`select count(*) from bff.delivery`) == 0 })
	in.wantSent(hook, "")
	expect.Contains(t, in.Log.String(), `came from a dump","count":2`)
	in.goLive(2)
	in.wantSent(hook, "LIVE:2 to 2")
}

func TestAfterARestoreTheDumpsFactsHoldUnlessARunningInstanceWasGivenOthers(t *testing.T) {
	first := startInstance(t, func(s *app.Settings) { s.IdempotencyRetention = new(time.Hour) })
	first.Stop()
	dump := first.dump()
	in := first.another(apptest.AsMirror, apptest.AutoAnnounce)
	first.another(func(s *app.Settings) { s.AutoAnnounce, s.IdempotencyRetention = new(false), new(day) }).Stop()
	in.AwaitLog(`"fact":"HOMEFEED_AUTO_ANNOUNCE","from":"true","to":"false"`)

	in.restore(restores["in one transaction"], dump)
	expect.Equal(t, "the facts", in.facts(), "HOMEFEED_IDEMPOTENCY_RETENTION=1h0m0s HOMEFEED_MIRROR=true")
	in.GraphQL(in.Token(creator), createPost, nil).WantError("FORBIDDEN", "mirror")
}

func TestRowsThatAreRestoredWithoutTriggersAreNoticedToo(t *testing.T) {
	in := startInstance(t)
	dump := in.dump()
	in.Exec(`update member set nickname = 'lost name' where id = 1`)
	await := in.watch(`subscription { followingTabChanged { tab { followingCreators { nickname } } } }`)
	await("the change", func(event string) bool { return strings.Contains(event, "lost name") })
	in.shell(`(echo 'alter table member disable trigger all; delete from member;'; pg_restore --data-only --disable-triggers --table=member --file=- "$DUMP") |
		psql -q --single-transaction -v ON_ERROR_STOP=1 -f - "$URL"`, dump)
	await("the dump's name", func(event string) bool { return strings.Contains(event, "Mina") })
	expect.Equal(t, "triggers that replication would not fire", in.Count(`select count(*) from pg_trigger where not tgisinternal and tgenabled <> 'A'`), 0)
}
