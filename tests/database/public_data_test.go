package database_test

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
