package cli

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/httpserver"
	"github.com/homefeed-bff/homefeed/internal/logging"
)

type serveCommand struct {
	Database DatabaseSettings `embed:""`
	App      app.Settings     `embed:""`
	Log      logging.Settings `embed:""`
}

func (c *serveCommand) Run(ctx context.Context, console console) error {
	if err := c.App.Check(); err != nil {
		return err
	}
	log := logging.New(c.Log, console.Err)
	return launch{
		settings: c.App,
		log:      log,
		open:     func() (*database, error) { return c.Database.own(ctx, console.Err) },
		announce: func(url string, db *database) error {
			if db.server != nil {
				log.InfoContext(ctx, "running an embedded PostgreSQL", "psql", db.url)
			}
			log.InfoContext(ctx, "serving", "graphql", url+"/graphql")
			return nil
		},
	}.run(ctx)
}

// launch is what serve and demo have in common.
type launch struct {
	settings app.Settings
	log      *slog.Logger
	open     func() (*database, error)
	announce func(url string, db *database) error
}

// run takes its ports before it opens the database, so that a taken one is reported at once.
func (l launch) run(ctx context.Context) error {
	listener, err := httpserver.Listen(ctx, l.settings.HTTP.Addr, "HOMEFEED_ADDR")
	if err != nil {
		return err
	}
	defer listener.Close()
	var admin net.Listener
	if addr := l.settings.HTTP.AdminAddr; addr != "" {
		if admin, err = httpserver.Listen(ctx, addr, "HOMEFEED_ADMIN_ADDR"); err != nil {
			return err
		}
		defer admin.Close()
	}
	db, err := l.open()
	if err != nil {
		return err
	}
	defer db.Close()
	server, err := app.New(ctx, l.settings, app.Options{DB: db.DB, Clock: time.Now, Log: l.log})
	if err != nil {
		return err
	}
	defer server.Close()
	if err := l.announce("http://"+listener.Addr().String(), db); err != nil {
		return err
	}

	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error { return server.Serve(ctx, listener) })
	if admin != nil {
		l.log.InfoContext(ctx, "serving metrics and pprof", "addr", admin.Addr().String())
		group.Go(func() error { return httpserver.ServeAdmin(ctx, admin, server.Metrics()) })
	}
	group.Go(func() error {
		select {
		case <-db.lost():
			return errors.New("the embedded PostgreSQL has stopped: look in its postgres.log, and start homefeed again")
		case <-ctx.Done():
			return nil
		}
	})
	return group.Wait()
}
