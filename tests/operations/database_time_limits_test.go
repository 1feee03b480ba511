package operations_test

import (
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// PostgreSQL has transaction_timeout from version 17 on. CI also runs this on such a version.
func TestAMigrationOutlastsTheDatabasesStatementAndTransactionTimeouts(t *testing.T) {
	t.Parallel()
	// The statements that connect must keep to the limit.
	proctest.Must(t, proctest.InTime(func() error { return migrate(t, slowAndLimited(t)) }, func(err error) bool { return err == nil }))
}

// slowAndLimited returns an empty database, in which a migration takes longer than a statement or a transaction may.
func slowAndLimited(t *testing.T) string {
	database := pgtest.EmptyURL(t)
	execute(t, database, `
		create function be_slow() returns event_trigger language plpgsql as $$ begin perform pg_sleep(1.2); end $$;
		create event trigger be_slow on ddl_command_end when tag in ('CREATE SCHEMA') execute function be_slow();
		do $$ declare name text; begin
			for name in select s.name from pg_settings s where s.name in ('statement_timeout', 'transaction_timeout') loop
				execute format('alter database %I set %I = 1000', current_database(), name);
			end loop;
		end $$`)
	return database
}
