// Package apptest starts whole servers inside a test's process, on real PostgreSQL and a clock that the test sets.
// A package that uses it calls pgtest.Main from its TestMain.
//
// Every time-out that has a setting is a minute here, so that no test fails because the machine is slow. A test about a time-out
// sets its own, and puts what must end within it in proctest.InTime. A test with over 32 requests at once uses PeerForCrowd.
//
// The prunings and the snapshot's make-up do not run at the start, where they would come at a random moment of the test. RunJob runs one.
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
	DB         *postgres.DB // the server's pool, which passes to another server after Stop
	// Stop shuts the server down as SIGTERM does. Calling it again does nothing.
	Stop func()

	t        testing.TB
	database *Database // nil if it is from StartOn
	options  []Option
	signer   *auth.Signer
	client   *http.Client
	inboxes  func() inbox.Store
}

// App is what tests use of an app.App. With that type itself here, Go would compile all the generic code that it reaches
// again in every package of tests, which takes seconds for each.
type App interface {
	Metrics() http.Handler
	Patterns() []string
}

// Start starts a server on an empty database, with its clock at [Noon]. An earlier test may have used that database and its connections.
// A test that counts pages, dead rows or the pool's waits uses StartOn with pgtest.URL instead.
func Start(t testing.TB, options ...Option) *Server {
	t.Helper()
	return StartAt(t, NewClock(Noon), options...)
}

// StartAt is Start with another clock.
func StartAt(t testing.TB, clock *Clock, options ...Option) *Server {
	t.Helper()
	return TakeDatabase(t).Start(t, clock, options...)
}

// Start starts a server on the database.
func (d *Database) Start(t testing.TB, clock *Clock, options ...Option) *Server {
	t.Helper()
	p := d.takePool(t)
	s := &Server{DatabaseURL: d.URL, SQL: d.SQL, Clock: clock, t: t, database: d, options: options}
	s.start(p, false, p.release)
	return s
}

// StartOn starts a server on a migrated database, with new connections.
func StartOn(t testing.TB, databaseURL string, clock *Clock, options ...Option) *Server {
	t.Helper()
	return startOn(t, databaseURL, clock, options, false)
}

// StartWithJobs is StartOn for a server that runs its scheduled jobs soon after it starts, as the binary does.
func StartWithJobs(t testing.TB, databaseURL string, clock *Clock) *Server {
	t.Helper()
	return startOn(t, databaseURL, clock, nil, true)
}

func startOn(t testing.TB, databaseURL string, clock *Clock, options []Option, withJobs bool) *Server {
	t.Helper()
	p := openPool(t, databaseURL)
	t.Cleanup(p.db.Close)
	s := &Server{DatabaseURL: databaseURL, SQL: openSQL(t, databaseURL), Clock: clock, t: t, options: options}
	t.Cleanup(s.SQL.Close)
	s.start(p, withJobs, p.db.Close)
	return s
}

// defaults are read once, because that takes as long as the rest of a start.
var defaults = sync.OnceValues(app.Defaults)

// start serves on the pool. disconnect is what Stop does once the server has ended.
func (s *Server) start(on *pool, withJobs bool, disconnect func()) {
	s.t.Helper()
	var err error
	s.Settings, err = defaults()
	proctest.Must(s.t, err)
	forTests(&s.Settings)
	for _, option := range s.options {
		option(&s.Settings)
	}
	proctest.Must(s.t, s.Settings.Check())
	s.DB, s.Log, s.Statements = on.db, new(proctest.Output), new(Statements)
	s.client = &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: 100}}
	if s.Settings.Auth.Secret != "" {
		s.signer, err = auth.NewSigner(s.Settings.Auth, s.Clock.Now)
		proctest.Must(s.t, err)
	}
	on.tracer.statements.Store(s.Statements)
	s.inboxes = sync.OnceValue(s.openInboxes)
	stop := s.serve(withJobs)
	s.Stop = sync.OnceFunc(func() {
		on.awaitIdle()
		stop()
		disconnect()
	})
	s.t.Cleanup(s.Stop)
}

func (s *Server) serve(withJobs bool) (stop func()) {
	s.t.Helper()
	ctx, cancel := context.WithCancel(context.Background())
	s.t.Cleanup(cancel)
	log := logging.New(logging.Settings{Level: slog.LevelInfo}, s.Log)
	instance, err := app.New(ctx, s.Settings, app.Options{DB: s.DB, Clock: s.Clock.Now, Log: log, SkipsJobsAtStart: !withJobs})
	proctest.Must(s.t, err)
	s.App = instance
	listener, err := httpserver.Listen(ctx, "127.0.0.1:0", "the test's address")
	proctest.Must(s.t, err)
	s.URL = "http://" + listener.Addr().String()

	stopped := make(chan error, 1)
	go func() { stopped <- instance.Serve(ctx, listener) }()
	return func() {
		s.client.CloseIdleConnections()
		cancel()
		if err := <-stopped; err != nil {
			s.t.Errorf("the server failed: %v", err)
		}
		instance.Close()
		if text := s.Log.String(); s.t.Failed() {
			s.t.Logf("the end of the server's log:\n%s", text[max(0, len(text)-2000):])
		}
	}
}

// Peer starts another instance on the same database and clock, with this one's options and then the given ones.
func (s *Server) Peer(options ...Option) *Server {
	s.t.Helper()
	if options = slices.Concat(s.options, options); s.database != nil {
		return s.database.Start(s.t, s.Clock, options...)
	}
	return StartOn(s.t, s.DatabaseURL, s.Clock, options...)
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
