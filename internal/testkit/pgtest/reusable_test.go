package pgtest_test

import (
	"context"
	"errors"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func openReusable(t *testing.T) (*pgtest.Reusable, *pgxpool.Pool) {
	t.Helper()
	t.Parallel()
	database, err := pgtest.NewReusable(t.Context())
	proctest.Must(t, err)
	t.Cleanup(func() { proctest.Must(t, database.Drop(context.Background())) })
	pool, err := pgxpool.New(t.Context(), database.URL+"&pool_max_conns=1")
	proctest.Must(t, err)
	t.Cleanup(pool.Close)
	return database, pool
}

func TestAResetLeavesNoRowsSettingsLocksOrSessions(t *testing.T) {
	database, pool := openReusable(t)
	state := func() (text string) {
		proctest.Must(t, pool.QueryRow(t.Context(), `
			select concat_ws(' ', current_setting('work_mem'),
			    (select count(*) from pg_locks l join pg_database d on d.oid = l.database where locktype = 'advisory' and datname = current_database()),
			    (select string_agg(query_to_xml(format('table %s', relid::regclass), false, true, '')::text, '' order by relid) from pg_stat_user_tables),
			    (select string_agg(concat(sequencename, last_value), '' order by sequencename) from pg_sequences))`).Scan(&text))
		return text
	}
	atFirst := state()
	_, err := pool.Exec(t.Context(), `
		insert into member (nickname) values ('Member'); insert into creator_following (member_id, creator_id) values (1, 2);
		delete from homefeed_migration; set work_mem = '1MB'; create temp table kept (); truncate block_member;
		alter table content rename to away; alter table away rename to content; select pg_advisory_lock(1)`)
	proctest.Must(t, err)
	left, err := pgx.Connect(t.Context(), database.URL)
	proctest.Must(t, err)
	_, err = left.Exec(t.Context(), `begin; insert into member (nickname) values ('Late')`)
	proctest.Must(t, err)

	proctest.Must(t, database.Reset(t.Context(), pool))
	if _, err := left.Exec(t.Context(), `commit`); err == nil {
		t.Error("a session of the last test could still commit")
	}
	if got := state(); got != atFirst {
		t.Errorf("after the reset the database holds\n%s\nand at first it held\n%s", got, atFirst)
	}
}

func TestADatabaseThatHasChangedInMoreThanItsRowsIsNotReset(t *testing.T) {
	t.Parallel()
	for _, change := range []string{
		`alter table member disable trigger all`,
		`alter table member rename nickname to name`,
		`alter table member rename to away`,
		`alter table member set (fillfactor = 50)`,
		`alter table member alter id set increment by 2`,
		`alter table member add check (id > 0)`,
		`revoke select on member from current_user`,
		`create index on member (nickname)`,
		`analyze member`,
		`create or replace function bff.has_active_source(i bff.news_item) returns boolean language sql return true`,
		`do $$ begin execute format('alter database %I set work_mem = 64', current_database()); end $$`,
		`insert into member (nickname) values ('Member'); analyze member`,
		`insert into bff.change_log (topic, subject) select 'member', generate_series(1, 60000)`,
	} {
		t.Run(change, func(t *testing.T) {
			database, pool := openReusable(t)
			_, err := pool.Exec(t.Context(), change)
			proctest.Must(t, err)
			if err := database.Reset(t.Context(), pool); !errors.Is(err, pgtest.ErrChanged) {
				t.Errorf("the reset gave %v", err)
			}
		})
	}
}
