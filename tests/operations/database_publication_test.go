package operations_test

import (
	"fmt"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestEveryTableTakesUpdatesAndDeletesWhileAllAreInAPublication(t *testing.T) {
	t.Parallel()
	pool := pgtest.Open(t).Pool()
	_, err := pool.Exec(t.Context(), `create publication everything for all tables`)
	proctest.Must(t, err)
	found, _ := pool.Query(t.Context(), `
		select format('%I.%I', table_schema, table_name), min(quote_ident(column_name))
		from information_schema.columns join pg_tables on (schemaname, tablename) = (table_schema, table_name)
		where table_schema in ('public', 'bff') group by 1`)
	tables, err := pgx.CollectRows(found, pgx.RowToStructByPos[struct{ Name, Column string }])
	if err != nil || len(tables) < 40 {
		t.Fatalf("found %d tables: %v", len(tables), err)
	}
	for _, table := range tables {
		if _, err := pool.Exec(t.Context(), fmt.Sprintf(`update %s set %s = default where false; delete from %[1]s where false`, table.Name, table.Column)); err != nil {
			t.Errorf("give %s a primary key or replica identity full: %v", table.Name, err)
		}
	}
}
