// Package embedded runs a private PostgreSQL server that lives no longer than this process.
//
// The server opens no TCP port. Its socket and its data are in folders that other users cannot enter.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

const (
	superuser    = "homefeed"
	pollInterval = 20 * time.Millisecond
)

// tuning suits short indexed reads and bursts of inbox writes, on a machine shared with the server.
// Durability is PostgreSQL's default: on.
var tuning = map[string]string{
	"shared_buffers":   "512MB", // reserved, and resident only once used
	"work_mem":         "16MB",
	"max_wal_size":     "4GB", // a large delivery must not force checkpoints
	"random_page_cost": "1.1",
	"jit":              "off", // compiling costs more than any of our statements
	"timezone":         "UTC",
}

// Config says where a server keeps its data. The zero value gives a throwaway server.
type Config struct {
	// Dir holds data that outlasts the server. When it is empty, the data is temporary,
	// and is removed however this process ends.
	Dir string
	// SocketDir gives the server an address that outlasts it. It is created, and removed when the
	// server stops. The default is a new folder under /tmp.
	SocketDir string
	// Parameters override PostgreSQL's settings.
	Parameters map[string]string
	// Progress is told about a download. It may be nil.
	Progress io.Writer
}

// Server is a running PostgreSQL.
type Server struct {
	url       string
	socketDir string // empty once stopped
	cluster   *cluster
	process   *child
}

// Start creates the data if there is none, and returns when the server accepts connections.
// The context bounds the start only. Data that another process has open gives an [*InUseError].
func Start(ctx context.Context, config Config) (*Server, error) {
	if _, err := os.Stat(shell); err != nil { // as in the container image
		return nil, fmt.Errorf("the embedded database needs %s, which is not here: set DATABASE_URL", shell)
	}
	runAs, err := serverAccount()
	if err != nil {
		return nil, err
	}
	socketDir, err := makeSocketDir(config.SocketDir, runAs)
	if err != nil {
		return nil, fmt.Errorf("create a folder for the embedded database's socket: %w", err)
	}
	server := &Server{url: connectionURL(socketDir), socketDir: socketDir}
	if server.cluster, err = openCluster(ctx, config.Dir, socketDir, runAs); err != nil {
		return nil, errors.Join(err, os.RemoveAll(socketDir))
	}
	if err := server.launch(ctx, config); err != nil {
		server.Stop()
		return nil, err
	}
	return server, nil
}

func (s *Server) launch(ctx context.Context, config Config) error {
	major, err := s.cluster.majorVersion()
	if err != nil {
		return err
	}
	bin, err := systemFinder(s.cluster.runAs, config.Progress).find(ctx, major)
	if err != nil {
		return err
	}
	if major == anyVersion {
		if err := s.cluster.create(ctx, bin); err != nil {
			return err
		}
	}

	parameters := maps.Clone(tuning)
	maps.Copy(parameters, config.Parameters)
	args := []string{"-h", "", "-p", "5432", "-k", s.socketDir}
	for _, name := range slices.Sorted(maps.Keys(parameters)) {
		args = append(args, "-c", name+"="+parameters[name])
	}
	if s.process, err = s.cluster.run(filepath.Join(bin, "postgres"), args, s.cluster.data, s.socketDir); err != nil {
		return err
	}
	if err := s.awaitReady(ctx); err != nil {
		return err
	}
	return s.cluster.recordAddress(s.url)
}

// awaitReady has no deadline of its own, because recovery after a power cut takes as long as it takes.
func (s *Server) awaitReady(ctx context.Context) error {
	config, err := pgconn.ParseConfig(s.url)
	if err != nil {
		return fmt.Errorf("the PG* environment variables conflict with the embedded database, so unset them: %w", err)
	}
	for {
		conn, err := pgconn.ConnectConfig(ctx, config)
		if err == nil {
			return conn.Close(ctx)
		}
		if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Code != "57P03" { // cannot_connect_now
			return fmt.Errorf("the embedded database refuses connections: %w", refusal)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-s.process.exited:
			return fmt.Errorf("the embedded database did not start: %s", s.cluster.lastError())
		case <-time.After(pollInterval):
		}
	}
}

// URL is the superuser's connection string. It holds no secret: the socket's folder is the guard.
func (s *Server) URL() string { return s.url }

// Exited is closed when the server has ended, whether it was asked to or not.
func (s *Server) Exited() <-chan struct{} { return s.process.exited }

// Stop disconnects the clients, waits for a clean shutdown, and releases the data. It may be called twice.
func (s *Server) Stop() {
	if s.process != nil {
		s.process.stop()
	}
	s.cluster.close()
	_ = os.RemoveAll(s.socketDir) // wrapperScript has, unless it never ran or its account may not
	s.socketDir = ""
}

func makeSocketDir(dir string, runAs account) (string, error) {
	var err error
	if dir == "" {
		// Not TMPDIR: a socket's path is limited to about 100 bytes, and the server's account must reach it.
		dir, err = os.MkdirTemp("/tmp", "homefeed-")
	} else {
		err = os.Mkdir(dir, 0o700)
	}
	if err != nil {
		return "", err
	}
	return dir, runAs.chown(dir)
}

// connectionURL spells out every part, so that PGHOST and its like cannot redirect it.
func connectionURL(socketDir string) string {
	query := url.Values{"host": {socketDir}, "port": {"5432"}, "user": {superuser}, "sslmode": {"disable"}}
	return "postgres:///postgres?" + query.Encode()
}
