package members_test

import (
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/internal/testkit/redistest"
	"github.com/homefeed-bff/homefeed/migrations"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// The schema of the last release that freed an erased id.
const releasedMigration = 17

// Erasures as that release leaves them. Member 1 is queued, 2 stands in the scan of the inboxes, 3 was deleted by the
// mutation, 4 waits for Redis, and 5 is a mirror's. The id 6 has gone to somebody new while its job was queued.
const releasedErasures = `
	insert into member (id, nickname, is_active) values (1, '', false), (2, '', false), (5, 'mirrored', true), (6, 'newcomer', true), (10, 'fan', true);
	insert into bff.erased_member values (1), (2), (5);
	insert into bff.erasure_used values (true);
	insert into bff.erasure (member_id, keeps_sources, redis_failed, due_at, step, next_key) values
		(1, false, false, now(), '', 0), (2, false, false, now(), 'bff.inbox: creator_id = any (@erased)', 5), (3, false, false, now(), '', 0),
		(4, false, true, now(), 'finish', 0), (5, true, false, now(), 'bff.mute: member_id = any (@erased)', 0), (6, false, false, now(), '', 0);
	insert into creator_following (member_id, creator_id) values (10, 1), (10, 5), (6, 10);
	insert into creator_community (member_id, content) values (1, 'post');
	insert into bff.inbox select 10, '2026-06-15Z', n, n, n, 0 from unnest('{1, 2, 5}'::bigint[]) n;
	insert into bff.delivery (item_id, is_move, first_member, last_member) values (1, false, 0, 100);
	insert into bff.news_marker values (10, '2026-06-15Z', 2, 0, -2);
	insert into bff.mute values (5, 10, now()), (6, 10, now())`

func TestErasuresThatTheReleaseLeftQueuedOrHalfDoneFinishAfterTheUpgrade(t *testing.T) {
	t.Parallel()
	url, redis := pgtest.EmptyURL(t), redistest.Start(t)
	config, err := pgx.ParseConfig(url)
	proctest.Must(t, err)
	released := stdlib.OpenDB(*config)
	defer released.Close()
	provider, err := goose.NewProvider(goose.DialectPostgres, released, migrations.Files, goose.WithTableName("homefeed_migration"))
	proctest.Must(t, err)
	_, err = provider.UpTo(t.Context(), releasedMigration)
	proctest.Must(t, err)
	_, err = released.ExecContext(t.Context(), releasedErasures)
	proctest.Must(t, err)
	for _, key := range []string{"LOCATION:STATE4", "LOCATION:STATE6"} {
		proctest.Must(t, redis.Client.HSet(t.Context(), key, "1", "1").Err())
	}

	db, err := postgres.Open(t.Context(), url, nil)
	proctest.Must(t, err)
	defer db.Close()
	proctest.Must(t, db.Migrate(t.Context()))
	s := apptest.StartOn(t, url, apptest.NewClock(apptest.Noon), withRedis(redis))
	awaitErasures(t, s)
	awaitInboxDrops(t, s)

	for _, rule := range []string{
		`array(select id from bff.erased_member order by 1) = '{1, 2, 3, 4, 5}'`,
		`array(select id from member order by 1) = '{5, 6, 10}'`,
		`array(select creator_id from creator_following order by 1) = '{5, 10}'`,
		`array(select member_id from bff.mute) = '{6}'`,
		`array(select creator_key from bff.news_marker) = '{0}'`,
		`not exists (select from bff.news_marker where followed_creators <> '{}' or followed_since <> '{}')`,
		`array(select member_id from bff.inbox_owner) = '{6}'`, // the erased creators' follower has lost theirs
		`not exists (select from creator_community) and not exists (select from bff.delivery)`,
	} {
		if s.Count(`select count(*) where `+rule) == 0 {
			t.Errorf("want %s", rule)
		}
	}
	s.GraphQL(s.Token(6), `{ viewer { nickname } }`, nil).WantData(`{"viewer": {"nickname": "newcomer"}}`)
	if keys := redis.Client.Keys(t.Context(), "*").Val(); len(keys) != 1 || keys[0] != "LOCATION:STATE6" {
		t.Errorf("Redis has %q; want only the newcomer's key", keys)
	}
}
