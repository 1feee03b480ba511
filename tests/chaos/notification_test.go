//go:build chaos

package chaos_test

import (
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/testkit/hooktest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestReplicationNotifiesOfALiveButNotOfItsFirstCopy(t *testing.T) {
	const people = `insert into member (id, nickname, role) values (1, 'Mina', 'CREATOR'), (2, 'Fan', 'USER');
		insert into creator_following (member_id, creator_id, created_at) values (2, 1, '2026-01-01Z');`
	source, hook := startPublisher(t), hooktest.Start(t)
	homefeed(source, nil).Run(t, "migrate")
	legacy := connect(t, source)
	execute(t, legacy, people+`
		insert into live_room (id, member_id, channel_name, begin_date_time) values (1, 1, 'on', now()), (2, 1, null, '2026-01-01Z');
		insert into creator_community (member_id, content) values (1, 'in the first copy');
		create publication homefeed for table member, creator_following, live_room, creator_community`)

	ours := migratedServer(t)
	homefeed(ours, proctest.Env{
		"HOMEFEED_AUTO_ANNOUNCE": "true", "HOMEFEED_WEBHOOK_URL": hook.URL, "HOMEFEED_WEBHOOK_SECRET": hooktest.Secret, "HOMEFEED_WEBHOOK_COOLDOWN": "0",
	}).Serve(t, "serve")
	catchUp, conn := subscribe(t, source, ours), connect(t, ours)
	catchUp()
	execute(t, legacy, `update live_room set channel_name = 'on' where id = 2`)
	catchUp()
	proctest.Await(t, "all to be sent", func() bool { return count(t, conn, hooktest.Waiting, time.Now().Add(time.Hour)) == 0 })
	// The copy's rows may arrive before the follow, and then reach nobody anyway. So the notifications are counted too.
	if sent := hook.Take(); len(sent) != 1 || sent[0].String() != "LIVE:2 to 2" || count(t, conn, `select count(*) from bff.webhook_notification`) != 1 {
		t.Errorf("sent %v, want the second live alone", sent)
	}
	execute(t, conn, `drop subscription homefeed`)
}
