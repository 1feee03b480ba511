package main

import (
	"context"
	"crypto/rand"
	"database/sql"
	_ "embed"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/internal/testkit/mysqltest"
	"github.com/homefeed-bff/homefeed/storage/postgres/embedded"
)

// The names that the guide uses.
const (
	database   = "homefeed"
	owner      = "homefeed_owner"
	replicator = "replicator"
	password   = "change-me"
	cdnURL     = "https://cdn.example.com"
)

// administrator may create roles and databases but is no superuser, as on a managed service.
const administrator = "administrator"

var (
	//go:embed schema.sql
	schemaSQL string
	//go:embed data.sql
	dataSQL string
)

// site is what a team has before it adopts homefeed, and then the commands that it has started.
type site struct {
	mysql       *sql.DB
	postgres    *url.URL // as the superuser
	homefeedURL string
	env         []string
	ended       chan error // gets the error of a background command that ends
	stops       []func()
}

func (s *site) start(ctx context.Context) error {
	mysqlAddr, err := s.startMySQL(ctx)
	if err != nil {
		return err
	}
	if err := s.startPostgres(ctx); err != nil {
		return err
	}
	secret := rand.Text() + rand.Text()
	legacy := httptest.NewServer(backend{s.mysql, secret})
	s.stops = append(s.stops, legacy.Close)

	bin, err := filepath.Abs(filepath.Dir(binaryPath))
	if err != nil {
		return err
	}
	free, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	s.homefeedURL, s.ended = "http://"+free.Addr().String(), make(chan error, 1)
	// Nothing else is inherited, so that no command can reach the user's own servers.
	s.env = []string{
		"PATH=" + bin + string(filepath.ListSeparator) + os.Getenv("PATH"),
		"DATABASE_URL=" + s.postgresURL(owner, database),
		"MYSQL_URL=mysql://homefeed:" + password + "@" + mysqlAddr + "/legacy",
		"JWT_SECRET=" + secret, "HOMEFEED_CDN_URL=" + cdnURL, "HOMEFEED_ADDR=" + free.Addr().String(),
		"LEGACY_URL=" + legacy.URL,
	}
	return free.Close()
}

func (s *site) startMySQL(ctx context.Context) (addr string, err error) {
	server, err := mysqltest.Start(ctx, mysqltest.MariaDB)
	if err != nil {
		return "", err
	}
	root := server.Open("")
	defer root.Close()
	s.mysql = server.Open("legacy")
	s.stops = append(s.stops, server.Close, func() { _ = s.mysql.Close() })
	_, err = root.ExecContext(ctx, "create database legacy; use legacy;\n"+schemaSQL+dataSQL)
	return server.Addr, err
}

func (s *site) startPostgres(ctx context.Context) error {
	server, err := embedded.Start(ctx, embedded.Config{Progress: os.Stderr})
	if err != nil {
		return err
	}
	s.stops = append(s.stops, server.Stop)
	if s.postgres, err = url.Parse(server.URL()); err != nil {
		return err
	}
	return execute(ctx, server.URL(), "create role "+administrator+" login createrole createdb")
}

func (s *site) postgresURL(role, database string) string {
	address, query := *s.postgres, s.postgres.Query()
	query.Set("user", role)
	address.Path, address.RawQuery = "/"+database, query.Encode()
	return address.String()
}

// execute runs statements in PostgreSQL, one by one.
func execute(ctx context.Context, address string, statements ...string) error {
	conn, err := pgx.Connect(ctx, address)
	if err != nil {
		return err
	}
	for _, statement := range statements {
		if _, err = conn.Exec(ctx, statement); err != nil {
			err = fmt.Errorf("%s: %w", statement, err)
			break
		}
	}
	return errors.Join(err, conn.Close(ctx))
}

func (s *site) close() {
	for _, stop := range slices.Backward(s.stops) {
		stop()
	}
}
