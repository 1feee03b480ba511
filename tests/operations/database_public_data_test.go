package operations_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/migrations"
)

func TestATeamsOwnColumnNamedPublicDataIsKeptIfItIsJSONAndElseRefused(t *testing.T) {
	t.Parallel()
	db := pgtest.Open(t)
	index := slices.IndexFunc(migrations.Numbered(), func(file migrations.File) bool { return strings.Contains(file.SQL, "add column public_data") })
	addColumns := migrations.Numbered()[index].SQL
	_, err := db.Pool().Exec(t.Context(), `insert into member (nickname, public_data) values ('Mina', '1');
		alter table photo drop column public_data cascade;`+addColumns)
	proctest.Must(t, err)
	if got := texts(t, db.Pool(), `select public_data::text from member union all select public_data::text from photo`); !slices.Equal(got, []string{"1"}) {
		t.Errorf("the values are %q", got)
	}

	_, err = db.Pool().Exec(t.Context(), `alter table content drop column public_data cascade, add column public_data text;`+addColumns)
	if err == nil || !strings.Contains(err.Error(), "the table content has a column public_data that is not jsonb") {
		t.Errorf("a column of text gives %v", err)
	}
}

func TestReadingTheLogDoesNotGoThroughAnEarlierBulkWrite(t *testing.T) {
	t.Parallel()
	pool := pgtest.Open(t).Pool()
	_, err := pool.Exec(t.Context(), `insert into bff.change_log (xid, topic, subject)
		select '3', (array['creator', 'public_data', 'member'])[1 + n % 3], n from generate_series(1, 30000) n; analyze bff.change_log`)
	proctest.Must(t, err)
	// The snapshot is from after that write, and saw another transaction running.
	const read = `select pg_stat_get_xact_tuples_returned('bff.change_log_by_topic'::regclass)
		from (select count(*), bff.changed_creators('4:6:4') from bff.activity_since('4:6:4') offset 0) changes`
	var entries int
	proctest.Must(t, pool.QueryRow(t.Context(), read).Scan(&entries))
	if entries > 100 {
		t.Errorf("%d entries were read", entries)
	}
}

func TestAMembersStatementReadsLittleOfABulkChangeToPublicData(t *testing.T) {
	t.Parallel()
	pool := pgtest.Open(t).Pool()
	_, err := pool.Exec(t.Context(), `insert into bff.change_log (xid, topic, subject) select '3', 'public_data', n % 10 from generate_series(1, 30000) n`)
	proctest.Must(t, err)
	const read = `select changes, pg_stat_get_xact_tuples_returned('bff.change_log_by_topic'::regclass) from bff.changed_creators('3:3:') changes`
	var (
		changes []string
		entries int
	)
	proctest.Must(t, pool.QueryRow(t.Context(), read).Scan(&changes, &entries))
	if strings.Join(changes, " ") != "*:public_data" || entries > 2100 {
		t.Errorf("got %q after reading %d entries", changes, entries)
	}
}
