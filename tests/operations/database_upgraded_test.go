package operations_test

import (
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestAnUpgradeByANewerProgramStopsAnInstanceAndRefusesEveryStart(t *testing.T) {
	t.Parallel()
	db := pgtest.Open(t)
	command := proctest.Command{Env: proctest.Env{"DATABASE_URL": db.Pool().Config().ConnString()}}
	running := command.Serve(t, "serve")
	_, err := db.Pool().Exec(t.Context(), `insert into homefeed_migration (version_id, is_applied) select max(version_id) + 1, 'true' from homefeed_migration`)
	proctest.Must(t, err)

	for _, process := range []*proctest.Process{running, command.Start(t, "serve", "--addr=127.0.0.1:0"), command.Start(t, "migrate"), command.Start(t, "status")} {
		expect.Equal(t, "the exit status", process.Wait(), 1)
		expect.Contains(t, process.Stderr.String(), "a newer homefeed has upgraded this database")
	}
}
