// Package apptest starts whole servers inside a test's process, on real PostgreSQL and a clock that the test sets.
// A package that uses it calls pgtest.Main from its TestMain.
//
// Every time-out that has a setting is a minute here, so that no test fails because the machine is slow. A test about a time-out
// sets its own, and puts what must end within it in proctest.InTime. A test with over 32 requests at once uses PeerForCrowd.
package apptest

import (
	"context"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	_ "time/tzdata" // as in the binary

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/internal/api/auth"
	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/telemetry/logging"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// Server is a running instance. It stops when its test ends.
type Server struct {
	URL         string
	DatabaseURL string
	// SQL is another system's connection to the same database.
	SQL        *pgxpool.Pool
	Clock      *Clock
	Log        *proctest.Output
	Statements *Statements
	Settings   app.Settings
	App        App
	DB         *postgres.DB // the server's own pool
	// Stop shuts the server down as SIGTERM does. Calling it again does nothing.
	Stop func()

	t       testing.TB
	options []Option
	signer  *auth.Signer
	client  *http.Client
	inboxes func() inbox.Store
}

// App is what tests use of an app.App. With that type itself here, Go would compile all the generic code that it reaches
// again in every package of tests, which takes seconds for each.
type App interface {
	Metrics() http.Handler
	Patterns() []string
}

// Start starts a server on a new database, with its clock at [Noon].
func Start(t testing.TB, options ...Option) *Server {
	t.Helper()
	return StartOn(t, pgtest.URL(t), NewClock(Noon), options...)
}

// StartOn starts a server on a migrated database.
func StartOn(t testing.TB, databaseURL string, clock *Clock, options ...Option) *Server {
	t.Helper()
	settings, err := app.Defaults()
	proctest.Must(t, err)
	forTests(&settings)
	for _, option := range options {
		option(&settings)
	}
	proctest.Must(t, settings.Check())
	s := &Server{
		DatabaseURL: databaseURL, Clock: clock, Log: new(proctest.Output), Statements: new(Statements), Settings: settings,
		t: t, options: options, client: &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}},
	}
	if settings.Auth.Secret != "" {
		s.signer, err = auth.NewSigner(settings.Auth, clock.Now)
		proctest.Must(t, err)
	}
	s.SQL, err = pgxpool.New(t.Context(), databaseURL)
	proctest.Must(t, err)
	t.Cleanup(s.SQL.Close)
	s.inboxes = sync.OnceValue(s.openInboxes)
	s.serve()
	return s
}

func (s *Server) serve() {
	s.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	s.t.Cleanup(cancel)
	db, err := postgres.Open(ctx, s.DatabaseURL, reusingTracer{s.Statements})
	proctest.Must(s.t, err)
	s.t.Cleanup(db.Close)
	log := logging.New(logging.Settings{Level: slog.LevelInfo}, s.Log)
	instance, err := app.New(ctx, s.Settings, app.Options{DB: db, Clock: s.Clock.Now, Log: log})
	proctest.Must(s.t, err)
	s.App, s.DB = instance, db
	listener, err := httpserver.Listen(ctx, "127.0.0.1:0", "the test's address")
	proctest.Must(s.t, err)
	s.URL = "http://" + listener.Addr().String()

	stopped := make(chan error, 1)
	go func() { stopped <- instance.Serve(ctx, listener) }()
	s.Stop = sync.OnceFunc(func() {
		s.client.CloseIdleConnections()
		cancel()
		if err := <-stopped; err != nil {
			s.t.Errorf("the server failed: %v", err)
		}
		instance.Close()
		db.Close()
		if text := s.Log.String(); s.t.Failed() {
			s.t.Logf("the end of the server's log:\n%s", text[max(0, len(text)-2000):])
		}
	})
	s.t.Cleanup(s.Stop)
}

// Peer starts another instance on the same database and clock, with this one's options and then the given ones.
func (s *Server) Peer(options ...Option) *Server {
	s.t.Helper()
	return StartOn(s.t, s.DatabaseURL, s.Clock, slices.Concat(s.options, options)...)
}

// PoolForCrowd ends a database's URL with a pool so large that no statement waits for a connection. With the usual pool,
// a machine that stalls for half a second has a crowd's requests refused, as a stuck database does.
const PoolForCrowd = "&pool_max_conns=1000"

// PeerForCrowd starts a peer with [PoolForCrowd].
func (s *Server) PeerForCrowd() *Server {
	s.t.Helper()
	return StartOn(s.t, s.DatabaseURL+PoolForCrowd, s.Clock, s.options...)
}

// AwaitLog waits until the server has logged a text.
func (s *Server) AwaitLog(text string) {
	s.t.Helper()
	proctest.Await(s.t, "the log to say "+text, func() bool { return strings.Contains(s.Log.String(), text) })
}
