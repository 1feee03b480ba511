package cli

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/embedded"
)

// DatabaseSettings chooses between a PostgreSQL server and the embedded one.
type DatabaseSettings struct {
	URL     string `name:"database-url" env:"DATABASE_URL" help:"PostgreSQL 15 or later, like postgres://user:password@host:5432/database. Without it, homefeed runs an embedded database."`
	DataDir string `name:"data-dir" env:"HOMEFEED_DATA_DIR" type:"path" placeholder:"DIR" help:"The embedded database's folder. The default is homefeed in the user's data folder."`

	tracer  pgx.QueryTracer                           // nil but for a server that traces
	prepare func(*postgres.DB, context.Context) error // nil but for a command that must not migrate
}

// database is open and migrated.
type database struct {
	*postgres.DB
	url    string
	server *embedded.Server // nil unless this process runs it
}

// openExclusive opens the database for a server, which must be the only one on embedded data.
func (s DatabaseSettings) openExclusive(ctx context.Context, progress io.Writer) (*database, error) {
	if s.URL != "" {
		return s.connect(ctx, s.URL)
	}
	dir, err := s.dataDir()
	if err != nil {
		return nil, err
	}
	return s.startEmbedded(ctx, embedded.Config{Dir: filepath.Join(dir, "postgres"), Progress: progress})
}

// openShared opens the database for a command that may run beside a server, and joins that server's embedded one.
func (s DatabaseSettings) openShared(ctx context.Context, progress io.Writer) (*database, error) {
	for deadline := time.Now().Add(time.Minute); ; time.Sleep(100 * time.Millisecond) {
		db, err := s.openExclusive(ctx, progress)
		inUse, isInUse := errors.AsType[*embedded.InUseError](err)
		switch {
		case !isInUse || time.Now().After(deadline):
			return db, err
		case inUse.URL != "":
			return s.connect(ctx, inUse.URL)
		case ctx.Err() != nil:
			return nil, ctx.Err()
		}
	}
}

func (s DatabaseSettings) dataDir() (string, error) {
	if s.DataDir != "" {
		return s.DataDir, nil
	}
	if data := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(data) {
		return filepath.Join(data, "homefeed"), nil
	}
	home, err := os.UserHomeDir()
	if err != nil {
		return "", errors.New("there is no home folder to keep the database in: set HOMEFEED_DATA_DIR or DATABASE_URL")
	}
	if runtime.GOOS == "darwin" {
		return filepath.Join(home, "Library", "Application Support", "homefeed"), nil
	}
	return filepath.Join(home, ".local", "share", "homefeed"), nil
}

func (s DatabaseSettings) startEmbedded(ctx context.Context, config embedded.Config) (*database, error) {
	server, err := embedded.Start(ctx, config)
	if err != nil {
		return nil, err
	}
	db, err := s.connect(ctx, server.URL())
	if err != nil {
		server.Stop()
		return nil, err
	}
	db.server = server
	return db, nil
}

func (s DatabaseSettings) connect(ctx context.Context, url string) (*database, error) {
	db, err := postgres.Open(ctx, url, s.tracer)
	if err != nil {
		return nil, err
	}
	if s.prepare == nil {
		s.prepare = (*postgres.DB).Migrate
	}
	if err := s.prepare(db, ctx); err != nil {
		db.Close()
		return nil, err
	}
	return &database{DB: db, url: url}, nil
}

// embeddedExited is closed if the embedded server ends, since nobody else would start it again.
func (db *database) embeddedExited() <-chan struct{} {
	if db.server == nil {
		return nil
	}
	return db.server.Exited()
}

// Close closes the connections, and then the embedded server.
func (db *database) Close() {
	db.DB.Close()
	if db.server != nil {
		db.server.Stop()
	}
}
