package operations_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"syscall"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestTheLogIsJSONAndARequestsIDFindsItsLine(t *testing.T) {
	t.Parallel()
	server := command{Env: env{"DATABASE_URL": pgtest.URL(t)}}.Serve(t, "serve")
	response, err := http.Get(server.URL + "/graphql?query={__typename}")
	proctest.Must(t, err)
	response.Body.Close()
	server.Signal(syscall.SIGTERM)
	server.Wait()

	var routes []string
	for line := range strings.Lines(server.Stderr.String()) {
		var record struct {
			Level, Route string
			RequestID    string `json:"request_id"`
		}
		isStall := strings.Contains(line, "deadline exceeded") // a poll warns of a machine that stalls
		if err := json.Unmarshal([]byte(line), &record); err != nil || record.Level != "INFO" && !isStall {
			t.Errorf("an uneventful run logged %s", line)
		}
		if record.RequestID == response.Header.Get("X-Request-Id") {
			routes = append(routes, record.Route)
		}
	}
	if len(routes) != 1 || !strings.HasSuffix(routes[0], "/graphql") {
		t.Errorf("the request's id finds the routes %q; want /graphql once", routes)
	}
}

func TestAnOrdinaryRoleWithShortTimeoutsCanMigrateSeedAndServe(t *testing.T) {
	t.Parallel()
	address, err := url.Parse(pgtest.EmptyURL(t))
	proctest.Must(t, err)
	admin, err := pgx.Connect(t.Context(), address.String())
	proctest.Must(t, err)
	defer func() { _ = admin.Close(t.Context()) }()
	execute := func(sql string) {
		_, err := admin.Exec(t.Context(), sql)
		proctest.Must(t, err)
	}
	role := "owner_of_" + address.Path[1:]
	parameters := address.Query()
	parameters.Set("user", role)
	address.RawQuery = parameters.Encode()
	c := command{Env: env{"DATABASE_URL": address.String()}}

	execute(`create role ` + role + ` login`)
	refused(t, c, []string{"migrate"}, "permission denied", "owner")
	execute(`alter database ` + address.Path[1:] + ` owner to ` + role)

	// Another instance holds the lock for longer than the role may wait for one.
	execute(`alter role ` + role + ` set lock_timeout = '100ms'`)
	execute(`select pg_advisory_lock(hashtext('homefeed migrations'), 0)`)
	migrate := c.Start(t, "migrate")
	proctest.Await(t, "the wait to outlast the time-out", func() (outlasted bool) {
		proctest.Must(t, admin.QueryRow(t.Context(), `select exists (select from pg_stat_activity
			where usename = $1 and wait_event = 'advisory' and query_start < now() - interval '300ms')`, role).Scan(&outlasted))
		return outlasted || migrate.Stderr.String() != ""
	})
	execute(`alter role ` + role + ` reset lock_timeout; select pg_advisory_unlock_all()`)
	if status := migrate.Wait(); status != 0 {
		t.Fatalf("migrate exited with %d", status)
	}

	c.Run(t, smallSeed...)
	expect.Contains(t, c.Serve(t, "serve").Data(proctest.Token(t, 4), viewerQuery), `"id":"4"`)
}

func TestASecondSignalEndsAShutdownAtOnce(t *testing.T) {
	t.Parallel()
	server := command{Env: env{"DATABASE_URL": pgtest.URL(t), "HOMEFEED_SHUTDOWN_DELAY": "1h"}}.Serve(t, "serve")
	server.Signal(syscall.SIGINT)
	proctest.Await(t, "/readyz to fail", func() bool { return server.Get("/readyz", "").Status == http.StatusServiceUnavailable })
	server.Data("", `{ __typename }`) // still served, for a load balancer that has yet to notice
	server.Signal(syscall.SIGTERM)    // a shell's background job would ignore a second SIGINT
	if status := server.Wait(); status == 0 {
		t.Error("a shutdown that was cut short reported success")
	}
}
