package members_test

import (
	"context"
	"log/slog"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/erasuredb"
)

// ringOfMembers gives each of $N members the same few rows in every table, shared with their neighbours.
// Triggers are off while it loads, which is quicker, and autovacuum stays off, because its reads would be counted.
const ringOfMembers = `
	create view ring as select n, n % $N + 1 as next, (n + 1) % $N + 1 as later from generate_series(1, $N) n;
	create procedure on_every_table(change text) language plpgsql as $$
	declare name regclass;
	begin
		for name in select relid from pg_stat_user_tables loop execute format('alter table %s %s', name, change); end loop;
	end $$;
	call on_every_table('set (autovacuum_enabled = false), disable trigger user');
	insert into member (id, nickname) select n, 'member' from ring;
	insert into creator_following (member_id, creator_id, is_active, followed_at)
		select n, next, true, now() from ring union all select n, later, false, now() from ring;
	insert into block_member select n, next, false from ring union all select n, later, true from ring;
	insert into creator_community (id, member_id, content, is_active) select n, n, '', true from ring union all select -n, n, '', false from ring;
	insert into content (member_id, title, is_active) select n, '', is_active from ring, unnest('{t,f}'::boolean[]) is_active;
	insert into photo (member_id, title, is_active) select n, '', is_active from ring, unnest('{t,f}'::boolean[]) is_active;
	insert into live_room (member_id, begin_date_time, is_active) select n, now(), is_active from ring, unnest('{t,f}'::boolean[]) is_active;
	insert into post_purchase select n, next from ring;
	insert into chat_character (creator_member_id, name) select n, '' from ring;
	insert into chat_participant (chat_room_id, participant_type, member_id, is_active) select n, 'USER', n, false from ring;
	insert into bff.news_item (source_key, type, creator_id, target_id, publication, published_at, announced_at, visible_from)
		select n, 'COMMUNITY_POST', n, n, n, now(), now(), now() from ring;
	insert into bff.delivery (item_id, first_member) select n, 0 from ring;
	insert into bff.news_checksum select n, n from ring;
	insert into bff.inbox select n, '' from ring;
	insert into bff.inbox_owner select n, now() from ring;
	insert into bff.inbox_drop select -n from ring;
	insert into bff.news_marker (member_id, visible_from, publication, rank_key, creator_key, followed_creators, followed_since)
		select n, now(), next, -1, -next, array[next], array[now()] from ring;
	insert into bff.mute select n, next, now() from ring;
	insert into bff.feed_control select n, array[next] from ring;
	insert into bff.notification_level select n, next, 'NONE' from ring;
	insert into bff.webhook_notification (creator_id, is_live, subjects, visible_at, due_at) select n, true, '{}', '{}', now() from ring;
	insert into bff.webhook_request (id, notification_id, subject, count, member_ids, free_at) select n, next, 1, 1, array[n], now() from ring;
	insert into bff.calendar (member_id, secret) select n, n from ring;
	insert into bff.calendar_revocation (member_id) select n from ring;
	insert into bff.location select n, 1, 1, now() from ring;
	insert into bff.idempotency_key select n, '', '' from ring;
	insert into bff.news_change (source_table, subject, dated_at) select 'content', n, now() from ring;
	insert into bff.change_log (topic, subject) select 'member', n from ring;
	insert into bff.erased_member select -n from ring;
	call on_every_table('enable trigger user');
	analyze;
	select pg_stat_force_next_flush()`

// pagesReadToErase erases one member of a ring, with no server running, and returns how many pages it read of each table with its indexes.
func pagesReadToErase(t *testing.T, members int) map[string]int64 {
	t.Helper()
	url := pgtest.URL(t)
	conn, err := pgx.Connect(t.Context(), url)
	proctest.Must(t, err)
	defer conn.Close(t.Context())
	exec := func(sql string) {
		_, err := conn.Exec(t.Context(), sql)
		proctest.Must(t, err)
	}
	exec(strings.ReplaceAll(ringOfMembers, "$N", strconv.Itoa(members)))
	exec(`select pg_stat_reset()`)

	db, err := postgres.Open(t.Context(), url, nil)
	proctest.Must(t, err)
	isMirror := func(context.Context) (bool, error) { return false, nil }
	eraser := &member.Eraser{Store: erasuredb.New(db, 1000), IsMirror: isMirror, Log: slog.New(slog.DiscardHandler)}
	proctest.Must(t, eraser.Erase(t.Context(), 500))
	for hasEnded := false; !hasEnded; {
		exec(`update bff.erasure set due_at = now()`)
		progress, err := eraser.Continue(t.Context(), 1, time.Minute)
		proctest.Must(t, err)
		hasEnded = progress.HasEnded
	}
	db.Close()
	proctest.Await(t, "the connections to report what they read, as they end", func() (isAlone bool) {
		proctest.Must(t, conn.QueryRow(t.Context(), `select count(*) = 1 from pg_stat_activity where datname = current_database()`).Scan(&isAlone))
		return isAlone
	})

	var pages map[string]int64
	proctest.Must(t, conn.QueryRow(t.Context(), `
		select json_object_agg(relname, heap_blks_hit + heap_blks_read + coalesce(idx_blks_hit + idx_blks_read, 0)) from pg_statio_user_tables`).Scan(&pages))
	return pages
}

func TestErasingAMemberReadsNoMoreInAWorldOfTenTimesAsManyOthers(t *testing.T) {
	t.Parallel()
	small, large := pagesReadToErase(t, 1000), pagesReadToErase(t, 10_000)
	if small["inbox"] == 0 {
		t.Fatalf("no reads were counted: %v", small)
	}
	const slack = 15 // a scan of the smallest index takes 25 pages more
	for table, pages := range large {
		if pages > small[table]+slack {
			t.Errorf("%s: %d pages among 1,000 members, and %d among 10,000", table, small[table], pages)
		}
	}
}
