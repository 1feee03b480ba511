package seed_test

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"

	"github.com/homefeed-bff/homefeed/domain/fact"
	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/internal/sample/seed"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/newsdb"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

func small() seed.Options {
	return seed.Options{Members: 200, Creators: 150, Follows: 30, Seed: 1, Now: time.Date(2026, 6, 25, 3, 0, 0, 0, time.UTC)}
}

func seeded(t *testing.T, options seed.Options) *postgres.DB {
	t.Helper()
	db := pgtest.Open(t)
	if err := seed.Run(t.Context(), db, options); err != nil {
		t.Fatal(err)
	}
	return db
}

func column[T any](t *testing.T, db *postgres.DB, sql string) []T {
	t.Helper()
	rows, _ := db.Pool().Query(t.Context(), sql)
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	if err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
	return values
}

// contents returns a digest of every table but the bookkeeping of migrations and changes.
func contents(t *testing.T, db *postgres.DB) map[string]string {
	t.Helper()
	digests := map[string]string{}
	for _, table := range column[string](t, db, `select schemaname || '.' || tablename from pg_tables
		where schemaname in ('public', 'bff') and tablename !~ 'migration|change_log'`) {
		rows := table
		if table == "bff.inbox" { // a head begins with a random version
			rows = fmt.Sprintf(`(select member_id, substr(head, %d), added from bff.inbox)`, inbox.VersionBytes+1)
		}
		digests[table] = column[string](t, db, `select md5(coalesce(string_agg(t::text, '' order by t::text), '')) from `+rows+` t`)[0]
	}
	return digests
}

// structure lists the indexes, constraints and triggers, with the triggers' modes.
func structure(t *testing.T, db *postgres.DB) []string {
	t.Helper()
	return column[string](t, db, `
		select indexdef from pg_indexes where schemaname in ('public', 'bff')
		union all select conname || pg_get_constraintdef(oid) from pg_constraint
		union all select pg_get_triggerdef(oid) || tgenabled::text from pg_trigger
		order by 1`)
}

func TestTheSeedDecidesTheWorld(t *testing.T) {
	t.Parallel()
	first := contents(t, seeded(t, small()))
	if diff := cmp.Diff(first, contents(t, seeded(t, small()))); diff != "" {
		t.Errorf("the same seed gave different tables:\n%s", diff)
	}
	other := small()
	other.Seed++
	if contents(t, seeded(t, other))["bff.inbox"] == first["bff.inbox"] {
		t.Error("another seed gave the same inboxes")
	}
}

func TestTheWorldKeepsTheProductsRules(t *testing.T) {
	t.Parallel()
	db := seeded(t, small())
	for rule, sql := range map[string]string{
		"creators come first, then members": `select bool_and((role = 'CREATOR') = (id <= 150)) and count(*) = 350 and max(id) = 350 from member`,
		"popularity is skewed": `select count(*) filter (where creator_id <= 15) > 3 * count(*) filter (where creator_id > 135)
			from creator_following`,
		"an item has its source's time": `select bool_and(n.visible_from is not distinct from coalesce(p.created_at, a.release_date, a.created_at, r.visible_from))
			from bff.news_item n
			left join creator_community p on n.source_key = 'COMMUNITY_POST:' || p.id and p.member_id = n.creator_id
			left join content a on n.source_key = 'AUDIO_CONTENT:' || a.id and a.member_id = n.creator_id
			left join bff.ranking r on n.source_key = format('CREATOR_RANKING:%s:%s', n.creator_id, r.period_key) and r.publication = n.publication`,
		"later events get later numbers": `select nextval('bff.event_no') > (select max(publication) from bff.news_item)`,
		"later items get unused ids":     `select nextval(pg_get_serial_sequence('bff.news_item', 'id')) > max(id) from bff.news_item`,
		"running servers are told, once": `select count(*) = 1 and bool_and(topic = 'creator' and subject is null) from bff.change_log`,
		"only a server's members write in it": `select bool_and(s.member_id is not null) from server_message m
			join channel c on c.id = m.channel_id left join server_member s using (server_id, member_id)`,
	} {
		if !column[bool](t, db, sql)[0] {
			t.Errorf("broken: %s", rule)
		}
	}
}

func TestEveryMemberHasTheInboxThatTheirFirstReadWouldBuild(t *testing.T) {
	t.Parallel()
	options := small()
	db, rows := seeded(t, options), 0
	owners, err := newsdb.NewOwners(db).From(t.Context(), int64(options.Creators+1), 2*options.Members)
	if err != nil || len(owners) != options.Members {
		t.Fatalf("%d of %d members are active: %v", len(owners), options.Members, err)
	}
	rule, store, retainedFrom := newsdb.NewFeeds(db), newsdb.NewInboxes(db), options.Now.Add(-fact.InboxRetention.In(nil))
	for _, owner := range owners {
		newest, err := rule.Newest(t.Context(), owner.Follows, retainedFrom, inbox.Size+1)
		proctest.Must(t, err)
		stored, err := store.Read(t.Context(), owner.MemberID)
		proctest.Must(t, err)
		built := inbox.New(owner.Follows, newest, retainedFrom, options.Now).Encode()
		if !bytes.Equal(stored.Head[len(stored.Version()):], built[inbox.VersionBytes:]) {
			t.Fatalf("member %d has another inbox than the rule gives", owner.MemberID)
		}
		rows += len(newest.Rows)
	}
	if average := rows / len(owners); average < 80 || average > 105 {
		t.Errorf("an inbox has %d rows on average; want about 90", average)
	}
}

func TestSeedingSurvivesADeadlockWithAReader(t *testing.T) {
	t.Parallel()
	db := pgtest.Open(t)
	awaitWaiters := func(count int) {
		proctest.Await(t, "a wait for a lock", func() bool { return column[int](t, db, `select count(*)`+pgtest.LockWaiters)[0] == count })
	}
	reader, err := db.Pool().Begin(t.Context())
	proctest.Must(t, err)
	_, err = reader.Exec(t.Context(), `set local deadlock_timeout = '10min'; select from bff.news_item`)
	proctest.Must(t, err)
	release := pgtest.Hold(t, db.Pool(), `select from content`)

	var group errgroup.Group
	group.Go(func() error { return seed.Run(t.Context(), db, seed.Options{Members: 2, Creators: 1}) })
	awaitWaiters(1) // the seed has locked member, and not yet bff.news_item
	group.Go(func() error {
		_, err := reader.Exec(t.Context(), `select from member`)
		return errors.Join(err, reader.Rollback(t.Context()))
	})
	awaitWaiters(2)
	release()
	proctest.Must(t, group.Wait())
	if members := column[int](t, db, `select count(*) from member`)[0]; members != 3 {
		t.Errorf("there are %d members, want 3", members)
	}
}

func TestTheWorldHasSomethingForEveryFilter(t *testing.T) {
	t.Parallel()
	db := seeded(t, small())
	for _, rows := range []string{
		`member where not is_active`, `member where profile_image is null`, `creator_following where not is_active`,
		`creator_following where followed_at > created_at`, `block_member where is_active and member_id <= 150`,
		`block_member where is_active and member_id > 150`, `block_member where not is_active`, `bff.mute`,
		`live_room where is_adult`, `live_room where gender_restriction <> 'ALL'`, `content where release_date > '2026-06-26'`,
		`creator_community where price > 0`, `post_purchase where is_active`, `post_purchase where not is_active`,
		`content where is_adult`, `creator_community where not is_active`, `creator_community where length(content) > 1000`,
		`creator_following f join bff.news_item n using (creator_id) where f.is_active and n.published_at between f.created_at and f.followed_at`,
		`chat_room where not is_active`, `chat_message where message_type = 'VOICE'`, `channel where channel_type = 'FORUM'`,
		`server_message where parent_id is not null`, `server_message where files -> 0 ? 'fileUrl'`, `emoji`,
	} {
		if !column[bool](t, db, `select exists (select from `+rows+`)`)[0] {
			t.Errorf("there is no %s", rows)
		}
	}
}

func TestEveryMemberHasTheFollowsAskedForAtAnySize(t *testing.T) {
	t.Parallel()
	for _, size := range []struct{ members, creators, follows, want int }{
		{50, 100, 40, 40}, {5, 10, 0, 0}, {5, 10, 10, 10}, {5, 10, 60, 10}, {1, 1, 1, 1}, {2, 2, 1, 1}, {3, 0, 5, 0}, {0, 3, 2, 0},
	} {
		t.Run(fmt.Sprint(size), func(t *testing.T) {
			db := seeded(t, seed.Options{Members: size.members, Creators: size.creators, Follows: size.follows})
			right := column[int](t, db, fmt.Sprintf(`select count(*) from member m where role = 'USER'
				and (select count(*) from creator_following where member_id = m.id and is_active) = %d`, size.want))[0]
			if right != size.members {
				t.Errorf("%d of %d members have %d follows", right, size.members, size.want)
			}
		})
	}
}

func TestAnImpossibleSizeIsRefusedByName(t *testing.T) {
	t.Parallel()
	db := pgtest.Open(t)
	for want, options := range map[string]seed.Options{
		"--members is -1":   {Members: -1, Creators: 5},
		"--creators is -2":  {Members: 5, Creators: -2},
		"--follows is 5001": {Members: 1, Creators: 6000, Follows: 5001},
		"nobody":            {},
	} {
		if err := seed.Run(t.Context(), db, options); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestADatabaseWithRowsIsRefusedAndKeepsThem(t *testing.T) {
	t.Parallel()
	for want, insert := range map[string]string{
		"already has members":       `insert into member (nickname) values ('Mina')`,
		"rows in creator_community": `insert into creator_community (member_id, content) values (1, 'replicated before its author')`,
	} {
		db := pgtest.Open(t)
		column[bool](t, db, insert+` returning true`)
		before := contents(t, db)
		if err := seed.Run(t.Context(), db, small()); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
		if diff := cmp.Diff(before, contents(t, db)); diff != "" {
			t.Errorf("the refusal changed tables:\n%s", diff)
		}
	}
}

// interrupter cancels when the inboxes are reported to be in.
type interrupter context.CancelFunc

func (cancel interrupter) Write(line []byte) (int, error) {
	if strings.Contains(string(line), "bff.inbox") {
		cancel()
	}
	return len(line), nil
}

func TestAnInterruptedRunLeavesNothingAndTheNextRestoresEveryIndexAndTrigger(t *testing.T) {
	t.Parallel()
	db := pgtest.Open(t)
	empty, migrated := contents(t, db), structure(t, db)

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	options := small()
	options.Progress = interrupter(cancel)
	if err := seed.Run(ctx, db, options); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v, want the cancellation", err)
	}
	if diff := cmp.Diff(empty, contents(t, db)); diff != "" {
		t.Errorf("the interrupted run left rows:\n%s", diff)
	}

	if err := seed.Run(t.Context(), db, small()); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(migrated, structure(t, db)); diff != "" {
		t.Errorf("seeding changed the schema:\n%s", diff)
	}
}
