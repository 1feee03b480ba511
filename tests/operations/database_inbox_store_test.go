package operations_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/internal/testkit/redistest"
)

// awaitInboxIn reads the fan's news until their inbox is in a Redis.
func (in instance) awaitInboxIn(redis *redistest.Server) {
	in.t.Helper()
	proctest.Await(in.t, "the inbox in Redis", func() bool {
		in.news()
		return redis.Client.Exists(in.t.Context(), fmt.Sprint("homefeed:inbox:", fan)).Val() == 1
	})
}

func TestWithoutTheInboxStoresAddressNothingStartsUnlessItIsTurnedOff(t *testing.T) {
	redis := redistest.Start(t)
	url := strings.Replace(redis.URL, "//", "//default:hunter2@", 1)
	in := startInstance(t, apptest.InboxesIn(url))
	name := redis.URL + "/0"
	expect.Equal(t, "the facts", in.facts(), "inbox store="+name)
	expect.Contains(t, fmt.Sprint(in.status(1).Facts), "{inbox store "+name+" true}")
	expect.Equal(t, "the instances that store the password", in.Count(`select count(*) from bff.instance i where i::text like '%hunter2%'`), 0)

	for _, args := range [][]string{{"serve"}, {"inbox", "check"}, {"inbox", "rebuild"}} {
		status, _, log := in.command(nil, args...)
		expect.Equal(t, fmt.Sprint("the exit status of ", args), status, 1)
		expect.Contains(t, log, name, "set HOMEFEED_INBOX_URL")
	}
	status, _, log := in.command([]string{"HOMEFEED_INBOX_URL", "redis+cluster://:hunter2@["}, "migrate")
	if status != 1 || !strings.Contains(log, "HOMEFEED_INBOX_URL is malformed") || strings.Contains(log+in.Log.String(), "hunter2") {
		t.Errorf("a malformed URL gave the status %d and %s", status, log)
	}
	expect.Equal(t, "the facts", in.facts(), "inbox store="+name)

	in.another(apptest.InboxesIn("off"))
	expect.Equal(t, "the facts", in.facts(), "inbox store=PostgreSQL")
}

func TestAnInstanceThatLacksTheCurrentInboxStoreUsesNone(t *testing.T) {
	old, current := redistest.Start(t), redistest.Start(t)
	early := startInstance(t, apptest.InboxesIn(old.URL))
	early.awaitInboxIn(old)
	late := early.another(apptest.InboxesIn(current.URL))
	proctest.Await(t, "the early instance to stop using its store", func() bool {
		early.news()
		return early.Metric(`homefeed_inbox_reads_total{found="store_failed"}`) > 0
	})
	late.awaitInboxIn(current)

	early.GraphQL(early.Token(creator), createPost, nil).WantData(created)
	expect.Contains(t, early.news(), "by mutation")
	expect.Contains(t, late.news(), "by mutation")
	expect.Equal(t, "the length of the old store's list", old.Client.Do(t.Context(), "llen", fmt.Sprint("homefeed:inbox:", fan)).Val(), any(int64(1)))
	expect.Equal(t, "the inboxes in PostgreSQL", early.Count(`select count(*) from bff.inbox`), 0)
	early.status(2, "Restart it with that HOMEFEED_INBOX_URL", "its next start changes the database back")
}

func TestInboxesThatMoveToRedisLeavePostgreSQLAndAreRebuiltAndErasedThere(t *testing.T) {
	redis, first := redistest.Start(t), startInstance(t)
	proctest.Await(t, "the inbox in PostgreSQL", func() bool {
		first.news()
		return first.Count(`select count(*) from bff.inbox`) == 1
	})
	first.Stop()
	inRedis := func() int { return len(redis.Client.Keys(t.Context(), "homefeed:inbox:*").Val()) }
	status, _, log := first.command([]string{"HOMEFEED_INBOX_URL", redis.URL, "HOMEFEED_INBOX_IDLE", "0"}, "inbox", "rebuild")
	if status != 0 || inRedis() != 1 {
		t.Fatalf("the rebuild left %d inboxes in Redis, with the status %d and %s", inRedis(), status, log)
	}

	second := first.another(apptest.InboxesIn(redis.URL))
	proctest.Await(t, "PostgreSQL's inboxes to be dropped", func() bool { return second.Count(`select count(*) from bff.inbox`) == 0 })
	second.Mutate(second.ServiceToken(), `memberErase(id: %d)`, fan)
	proctest.Await(t, "the erased member's inbox to be dropped", func() bool { return inRedis() == 0 })
}

func TestSeedWritesNoInboxesToADatabaseThatKeepsThemInRedis(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, apptest.InboxesIn(redistest.Start(t).URL))
	s.Stop() // or it would empty the table
	proctest.Command{Env: proctest.Env{"DATABASE_URL": s.DatabaseURL}}.Run(t, "seed", "--members", "3", "--creators", "2")
	expect.Equal(t, "the active members", s.Count(`select count(*) from bff.inbox_owner`), 3)
	expect.Equal(t, "the inboxes in PostgreSQL", s.Count(`select count(*) from bff.inbox`), 0)
}
