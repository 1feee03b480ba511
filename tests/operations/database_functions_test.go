package operations_test

import (
	"context"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

const (
	ourFunctions = `from pg_proc p where pronamespace = 'bff'::regnamespace and proname not like 'river%'`
	definitions  = `
		select pg_get_functiondef(oid) || has_function_privilege('public', oid, 'execute') ` + ourFunctions + `
		union all select pg_get_triggerdef(oid) || tgenabled::text from pg_trigger where not tgisinternal
		union all select viewname || definition from pg_views where schemaname in ('bff', 'public')
		order by 1`
)

func texts(t *testing.T, pool *pgxpool.Pool, sql string) []string {
	t.Helper()
	rows, _ := pool.Query(t.Context(), sql)
	found, err := pgx.CollectRows(rows, pgx.RowTo[string])
	proctest.Must(t, err)
	return found
}

func TestTheDatabaseHasExactlyTheFunctionsViewsAndTriggersOfTheFolder(t *testing.T) {
	t.Parallel()
	db := pgtest.Open(t)
	migrated := texts(t, db.Pool(), definitions)
	for _, drop := range texts(t, db.Pool(), `
		select format('drop routine if exists %s cascade', oid::regprocedure) `+ourFunctions+`
		union all select format('drop view if exists %I.%I cascade', schemaname, viewname) from pg_views where schemaname in ('bff', 'public')`) {
		_, err := db.Pool().Exec(t.Context(), drop)
		proctest.Must(t, err)
	}
	if left := texts(t, db.Pool(), definitions); len(left) > 0 || len(migrated) < 50 {
		t.Fatalf("of %d definitions, these were not dropped: %q", len(migrated), left)
	}

	_, err := db.Pool().Exec(t.Context(), `comment on table homefeed_migration is 'functions of another text'`)
	proctest.Must(t, err)
	proctest.Must(t, db.Migrate(t.Context()))
	if diff := cmp.Diff(migrated, texts(t, db.Pool(), definitions)); diff != "" {
		t.Errorf("add these to migrations/functions, or drop them in a numbered file (-migrated +folder):\n%s", diff)
	}
}

func TestEveryTriggerFiresForReplicationAndNeedsNoRightsOfItsWriter(t *testing.T) {
	t.Parallel()
	faulty := texts(t, pgtest.Open(t).Pool(), `
		select pg_get_triggerdef(g.oid) from pg_trigger g join pg_proc p on p.oid = tgfoid
		where not tgisinternal and (tgenabled <> 'A' or not prosecdef or has_function_privilege('public', p.oid, 'execute'))`)
	if len(faulty) > 0 {
		t.Errorf("make the functions of these triggers security definer: %q", faulty)
	}
}

// begin opens a transaction with a statement, as another system's writer would.
func begin(t *testing.T, pool *pgxpool.Pool, statement string) pgx.Tx {
	t.Helper()
	tx, err := pool.Begin(t.Context())
	proctest.Must(t, err)
	t.Cleanup(func() { _ = tx.Rollback(context.Background()) })
	_, err = tx.Exec(t.Context(), statement)
	proctest.Must(t, err)
	return tx
}

func TestAStartWithUnchangedFunctionsWaitsForNoWriter(t *testing.T) {
	t.Parallel()
	db := pgtest.Open(t)
	begin(t, db.Pool(), `lock table `+strings.Join(postgres.SourceTableNames, ", ")+` in exclusive mode`)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	proctest.Must(t, db.Migrate(ctx))
}

func TestChangedFunctionsGiveWayToAWriterThatWouldDeadlockWithThem(t *testing.T) {
	t.Parallel()
	db := pgtest.Open(t)
	_, err := db.Pool().Exec(t.Context(), `comment on table homefeed_migration is null; drop trigger log_blocked on block_member`)
	proctest.Must(t, err)
	writer := begin(t, db.Pool(), `insert into post_purchase values (2, 1)`) // the last table to be locked
	migrated := make(chan error, 2)
	for range cap(migrated) {
		go func() { migrated <- db.Migrate(t.Context()) }()
	}
	proctest.Await(t, "the migration to wait for the writer", func() bool {
		return len(texts(t, db.Pool(), `select query from pg_stat_activity where datname = current_database() and wait_event = 'relation'`)) > 0
	})
	_, err = writer.Exec(t.Context(), rows)
	proctest.Must(t, errors.Join(err, writer.Commit(t.Context()), <-migrated, <-migrated))
	if len(texts(t, db.Pool(), `select tgname::text from pg_trigger where tgname = 'log_blocked'`)) != 1 {
		t.Error("the functions were not applied")
	}
}
