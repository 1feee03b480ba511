//go:build mirror

package mirror_test

import (
	"maps"
	"slices"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/testkit/hooktest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func (w *world) serveWithWebhook(hook *hooktest.Receiver) *proctest.Process {
	env := proctest.Env{
		"HOMEFEED_AUTO_ANNOUNCE": "true", "HOMEFEED_RATE_LIMIT": "0", "HOMEFEED_LOG_LEVEL": "info",
		"HOMEFEED_WEBHOOK_URL": hook.URL, "HOMEFEED_WEBHOOK_SECRET": hooktest.Secret, "HOMEFEED_WEBHOOK_COOLDOWN": "0",
	}
	maps.Copy(env, w.env)
	server := proctest.Command{Env: env}.Serve(w.t, "serve")
	proctest.Await(w.t, "the scan for earlier rows to end", func() bool {
		return w.rows(`select open_writers = '{}' and scan_table is null from bff.auto_announce`) == "t"
	})
	return server
}

func (w *world) awaitNotifications() {
	w.t.Helper()
	proctest.Await(w.t, "the items to be announced and all to be sent", func() bool {
		var waiting int
		return w.ours.QueryRow(w.t.Context(), hooktest.Waiting, time.Now().Add(time.Hour)).Scan(&waiting) == nil && waiting == 0
	})
}

func (w *world) wantSent(hook *hooktest.Receiver, want ...string) {
	w.t.Helper()
	w.awaitNotifications()
	if got := slices.Sorted(slices.Values(core.Map(hook.Take(), hooktest.Request.String))); !slices.Equal(got, want) {
		w.t.Fatalf("sent %q, want %q", got, want)
	}
}

const liveTable = `create table live_room (id bigint primary key, member_id bigint, channel_name text, begin_date_time timestamp null);`

func TestOnlyATablesFirstCopyNotifiesNobody(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		hook := hooktest.Start(t)
		w.serveWithWebhook(hook)
		w.exec(platform, liveTable, `
			create table content (id bigint primary key, member_id bigint, title text);
			insert into live_room values (1, 1, 'on', now()), (2, 1, null, now() - interval 1 day), (3, 1, null, now() - interval 1 day);
			insert into creator_community (id, content) values (1, 'in the first copy'); insert into content values (1, 1, 'mapped later')`)
		w.mapTables(append(platformTables, "live_room: {}")...)
		mirror := w.follow()
		w.wantSent(hook)
		w.want(`select count(*) from bff.news_item`, "1")

		w.exec(`update live_room set channel_name = 'on' where id = 2; insert into creator_community (id, content) values (2, 'from the log');`)
		w.settle()
		w.wantSent(hook, "COMMUNITY_POST:2 to 2", "LIVE:2 to 2")

		w.kill(mirror) // after two hours away, it cannot tell when a live went on air
		w.exec(`update live_room set channel_name = 'on' where id = 3; insert into live_room values (4, 1, 'on', now());`)
		w.rows(`update bff.mirror set current_at = current_at - interval '2 hours'`)
		w.mapTables(append(platformTables, "live_room: {}", "content: {}")...)
		mirror = w.follow()
		w.wantSent(hook, "LIVE:4 to 2")
		w.want(`select count(*) from bff.news_item`, "3")

		w.kill(mirror)
		w.exec(`insert into live_room values (5, 1, 'on', now()); insert into creator_community (id, content) values (3, 'in a second copy');`)
		w.once(0)
		w.wantSent(hook, "COMMUNITY_POST:3 to 2", "LIVE:5 to 2")
	})
}

func TestWhatArrivesInAnOnlineSchemaChangeNotifiesOnce(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		hook := hooktest.Start(t)
		w.exec(platform, liveTable)
		w.mapTables(append(platformTables, "live_room: {}")...)
		w.follow()
		w.serveWithWebhook(hook)
		w.exec(`create table new_posts like creator_community; create table new_lives like live_room;
			insert into new_posts (id, content) values (1, 'only the copy finds this'); insert into new_lives values (1, 1, 'on', now());
			rename table creator_community to old_posts, new_posts to creator_community, live_room to old_lives, new_lives to live_room;
			insert into creator_community (id, content) values (2, 'the log has this too')`)
		w.settle()
		w.wantSent(hook, "COMMUNITY_POST:1 to 2", "COMMUNITY_POST:2 to 2", "LIVE:1 to 2")

		w.exec(`update creator_community set content = null; update live_room set member_id = null`)
		w.wantSoon(posts, "")
		w.exec(`update creator_community set content = 'mended'; update live_room set member_id = 1`)
		w.settle()
		w.wantSent(hook)
	})
}

func TestADraftThatTheQueryLeavesOutNotifiesWhenItIsPublishedAndAnImportDoesNot(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		hook := hooktest.Start(t)
		w.exec(platform, `alter table creator_community add created_at timestamp null`)
		w.mapExactly(append(platformTables[:3:3], "creator_community:\n  select: select * from creator_community where is_active")...)
		w.follow()
		w.serveWithWebhook(hook)
		w.rows(`update bff.mirror_table set mapped_at = now() - interval '1 day'`)
		w.exec(`insert into creator_community (id, content, is_active, created_at) values (1, 'draft', false, now() - interval 2 hour),
			(2, 'imported', true, now() - interval 2 day)`)
		w.settle()
		w.wantSent(hook)
		w.exec(`update creator_community set is_active = true`)
		w.settle()
		w.wantSent(hook, "COMMUNITY_POST:1 to 2")
	})
}
