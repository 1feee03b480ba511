package operations_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/hooktest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// report declares the JSON anew, so that a change to its keys fails a test.
type report struct {
	Facts []struct {
		Name, Value string
		IsSet       bool
	}
	Instances []struct {
		Name              string
		DifferingSettings map[string]string
	}
	Queues []struct {
		Name                string
		Size, OldestSeconds int64
	}
	Mirror   struct{ LagSeconds float64 }
	Problems []string
}

// status waits until so many instances are listed, and requires one problem for each of the texts.
func (in instance) status(instances int64, problems ...string) (r report) {
	in.t.Helper()
	proctest.Await(in.t, "the instances", func() bool {
		return in.Count(`select count(*) from bff.instance where seen_at > now() - interval '20 seconds'`) == instances
	})
	status, out, _ := in.command(nil, "status", "--json")
	proctest.Must(in.t, json.Unmarshal([]byte(out), &r))
	if status != min(len(problems), 1) || len(r.Problems) != len(problems) {
		in.t.Errorf("the exit status is %d, with the problems %q; want %q", status, r.Problems, problems)
	}
	expect.Contains(in.t, strings.Join(r.Problems, "\n"), problems...)
	return r
}

func TestStatusShowsTheFactsAndHowInstancesDifferAndNoSecretIsStored(t *testing.T) {
	hook := hooktest.Start(t)
	first := startInstance(t, hook.Configure, apptest.AutoAnnounce, func(s *app.Settings) { s.CDNURL, s.Webhook.URL = "", s.Webhook.URL+"?token=hunter2" })
	second := first.another(func(s *app.Settings) {
		s.CDNURL, s.CacheMiB, s.Kafka.SASLPassword = "https://cdn.example.com", 8, "hunter2"
	})

	r := first.status(2)
	expect.Contains(t, fmt.Sprint(r.Facts), "{HOMEFEED_AUTO_ANNOUNCE true true}", "{HOMEFEED_INBOX_RETENTION 2160h0m0s false}", "{notifications true true}",
		"{HOMEFEED_IDEMPOTENCY_RETENTION 720h0m0s false}")
	for _, in := range r.Instances {
		want := "map[HOMEFEED_CACHE_MIB:64 HOMEFEED_CDN_URL:(not set) HOMEFEED_WEBHOOK_SECRET:(set) HOMEFEED_WEBHOOK_URL:(set) KAFKA_SASL_PASSWORD:(not set)]"
		if strings.HasSuffix(in.Name, strings.TrimPrefix(second.URL, "http://")) {
			want = "map[HOMEFEED_CACHE_MIB:8 HOMEFEED_CDN_URL:https://cdn.example.com HOMEFEED_WEBHOOK_SECRET:(not set) HOMEFEED_WEBHOOK_URL:(not set) KAFKA_SASL_PASSWORD:(set)]"
		}
		expect.Equal(t, in.Name, fmt.Sprint(in.DifferingSettings), want)
	}
	for _, secret := range []string{"hunter2", hooktest.Secret, proctest.Secret} {
		expect.Equal(t, "rows with "+secret, first.Count(`
			select count(*) from (select i::text from bff.instance i union all select f::text from bff.fact f) r (text) where strpos(text, $1) > 0`, secret), 0)
	}
	_, text, _ := first.command(nil, "status")
	expect.Contains(t, strings.Join(strings.Fields(text), " "), "HOMEFEED_AUTO_ANNOUNCE true", "HOMEFEED_MIRROR false (default)", "Running instances: 2",
		"HOMEFEED_CACHE_MIB 8", "deliveries 0 0s", "Nothing needs attention.")

	first.Stop()
	second.status(1, "no running instance can send them")
	second.Stop()
	second.Exec(`insert into bff.instance values ('killed', '', '', now(), now() - interval '21 seconds', '{}', '{"notifications": "true"}')`)
	expect.Equal(t, "instances after the last was killed", len(second.status(0, "no running instance can send them").Instances), 0)
}

func TestAnInstanceThatStopsLeavesTheListAtOnce(t *testing.T) {
	first := startInstance(t)
	left := proctest.InTime(func() int64 { // it has a second for that
		in := first.another()
		listed := func() int64 {
			return in.Count(`select count(*) from bff.instance where name like '%' || $1`, strings.TrimPrefix(in.URL, "http://"))
		}
		proctest.Await(t, "the instance to be listed", func() bool { return listed() == 1 })
		in.Stop()
		return listed()
	}, func(left int64) bool { return left == 0 })
	expect.Equal(t, "its rows", left, 0)
}

func TestStatusNamesAnInstanceThatWouldChangeAFactBack(t *testing.T) {
	in := startInstance(t, apptest.AsMirror)
	in.another(func(s *app.Settings) { s.Mirror = new(false) })
	in.status(2, strings.TrimPrefix(in.URL, "http://")+" was given true for HOMEFEED_MIRROR, and the database now has false")
}

func TestStatusFailsForEachStuckQueueAndForALaggingMirror(t *testing.T) {
	in := startInstance(t, hooktest.Start(t).Configure, apptest.AutoAnnounce)
	in.writePost("announced")
	in.awaitNews("announced")
	proctest.Await(t, "the scan", func() bool {
		return in.Count(`select count(*) from bff.auto_announce where scan_table is null and open_writers = '{}'`) == 1
	})
	in.Stop()
	in.Clock.Set(time.Now().Add(-6 * time.Minute))
	in.writePost("waits")
	in.goLive(1)
	in.Exec(`
		delete from bff.webhook_notification; delete from bff.webhook_news;
		update bff.news_change set queued_at = now() - interval '3 minutes';
		insert into bff.delivery (item_id, first_member, queued_at) values (9, 1, now() - interval '11 minutes');
		update bff.change_horizon set advanced_at = now() - interval '31 minutes';
		insert into bff.mirror (current_at) values (now() - interval '1 minute')`)
	r := in.status(0, "no running instance", `"announcements" has waited for 3m`, `"deliveries" has waited for 11m`,
		`"notifications" has waited for 6m`, `"change log" has waited for 31m`, "The mirror is 1m")
	for _, q := range r.Queues {
		if (q.Size == 0 || q.OldestSeconds == 0) != (q.Name == "erasures") {
			t.Errorf("the queue %v", q)
		}
	}
	expect.Equal(t, "a lag of a minute or more", r.Mirror.LagSeconds >= 60, true)
}

func TestStatusDoesNotMigrateAnEmptyOrOlderDatabase(t *testing.T) {
	in := startInstance(t)
	in.Exec(`delete from homefeed_migration where version_id = (select max(version_id) from homefeed_migration)`)
	for _, database := range []string{in.DatabaseURL, pgtest.EmptyURL(t)} {
		status, _, log := in.command([]string{"DATABASE_URL", database}, "status")
		expect.Equal(t, "the exit status", status, 1)
		expect.Contains(t, log, "run `homefeed migrate`")
	}
}
