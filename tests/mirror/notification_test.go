//go:build mirror

package mirror_test

import (
	"slices"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/testkit/hooktest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestACopyNotifiesNobodyAndWhatFollowsItDoes(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		hook := hooktest.Start(t)
		proctest.Command{Env: proctest.Env{
			"DATABASE_URL": w.env["DATABASE_URL"], "HOMEFEED_MIRROR": "true", "HOMEFEED_AUTO_ANNOUNCE": "true",
			"HOMEFEED_WEBHOOK_URL": hook.URL, "HOMEFEED_WEBHOOK_SECRET": hooktest.Secret, "HOMEFEED_WEBHOOK_COOLDOWN": "0",
		}}.Serve(t, "serve")
		wantSent := func(inboxRows string, want ...string) {
			t.Helper()
			proctest.Await(t, "the posts to be announced and all to be sent", func() bool {
				var waiting int
				return w.rows(`select count(*) from bff.inbox`) == inboxRows &&
					w.ours.QueryRow(t.Context(), hooktest.Waiting, time.Now()).Scan(&waiting) == nil && waiting == 0
			})
			if got := slices.Sorted(slices.Values(core.Map(hook.Take(), hooktest.Request.String))); !slices.Equal(got, want) {
				t.Fatalf("sent %q, want %q", got, want)
			}
		}

		w.exec(postTable, `
			create table member (id bigint primary key, nickname text, role text);
			create table creator_following (member_id bigint, creator_id bigint, created_at datetime, primary key (member_id, creator_id));
			create table live_room (id bigint primary key, member_id bigint, channel_name text, begin_date_time timestamp null);
			insert into member values (1, 'Mina', 'CREATOR'), (2, 'Fan', 'USER');
			insert into creator_following values (2, 1, '2026-01-01');
			insert into live_room values (1, 1, 'on', now()), (2, 1, null, now() - interval 1 day), (3, 1, null, now() - interval 1 day);
			insert into creator_community values (1, 1, 'in the first copy');`)
		w.mapTables("member: {}", "creator_following: {}", "live_room: {}", "creator_community: {}")
		mirror := w.follow()
		wantSent("1")

		w.exec(`update live_room set channel_name = 'on' where id = 2; insert into creator_community values (2, 1, 'from the log');`)
		w.settle()
		wantSent("2", "COMMUNITY_POST:2 to 2", "LIVE:2 to 2")

		w.kill(mirror) // after two hours away, it cannot tell when a live went on air
		w.exec(`update live_room set channel_name = 'on' where id = 3; insert into live_room values (4, 1, 'on', now());`)
		w.rows(`update bff.mirror set current_at = current_at - interval '2 hours'`)
		mirror = w.follow()
		w.settle()
		wantSent("2", "LIVE:4 to 2")

		w.kill(mirror)
		w.exec(`insert into live_room values (5, 1, 'on', now()); insert into creator_community values (3, 1, 'in a second copy');`)
		w.once(0)
		wantSent("3")
	})
}
