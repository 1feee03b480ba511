package operations_test

import (
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestSourceTablesAreInPublicUnlessTheSearchPathNamesAnotherSchema(t *testing.T) {
	t.Parallel()
	for _, c := range []struct{ role, setUp, schema string }{
		{"bff", `select`, "public"},
		{"with_schema", `create schema with_schema`, "public"},
		{"with_tables", `create schema with_tables; create table with_tables.member (legacy text)`, "public"},
		{"with_path", `create schema chosen; alter role with_path set search_path = chosen, public`, "chosen"},
	} {
		t.Run(c.role, func(t *testing.T) {
			t.Parallel()
			admin := pgtest.EmptyURL(t)
			database := pgtest.AsOwner(t, admin, c.role)
			execute(t, database, c.setUp)
			proctest.Must(t, migrate(t, database))
			proctest.Must(t, migrate(t, database))
			execute(t, admin, `set search_path = `+c.schema, rows)

			s := apptest.StartOn(t, database, apptest.NewClock(apptest.Noon))
			s.GraphQL(s.Token(2), livesQuery, nil).WantData(oneLive)
			const tables = `select count(*) from pg_tables where tablename in ('live_room', 'server', 'homefeed_migration')`
			if all, there := s.Count(tables), s.Count(tables+` and schemaname = $1`, c.schema); all != 3 || there != 3 {
				t.Errorf("%d of %d tables are in %s; want 3 of 3", there, all, c.schema)
			}
		})
	}
}
