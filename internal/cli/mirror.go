package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"

	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/telemetry/logging"
	"github.com/homefeed-bff/homefeed/internal/telemetry/metrics"
	"github.com/homefeed-bff/homefeed/internal/worker/mirror"
	"github.com/homefeed-bff/homefeed/storage/mysql"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/mirrordb"
)

type mirrorCommand struct {
	Config    string `default:"mirror.yaml" placeholder:"FILE" help:"The mapping file."`
	Once      bool   `xor:"check,repair" help:"Copy every table, and exit. The exit status is 1 if a row cannot be written."`
	Check     bool   `xor:"check" help:"Print what each column is filled from, and compare every row with MySQL. The exit status is 1 if they differ."`
	Repair    bool   `xor:"repair" help:"Check, and have the running mirror mend the rows that differ."`
	Retire    bool   `xor:"check,repair" help:"Record that the stopped mirror will not run again, so that instances stop counting its lag. Nothing is copied."`
	MySQLURL  string `name:"mysql-url" env:"MYSQL_URL" placeholder:"URL" help:"MySQL 8 or MariaDB 10.11 or later, like mysql://user:password@host:3306/database."`
	AdminAddr string `name:"admin-addr" env:"HOMEFEED_ADMIN_ADDR" help:"The address for /metrics and pprof, which need no token. Off when empty."`

	Database DatabaseSettings `embed:""`
	Facts    FactSettings     `embed:""`
	Log      logging.Settings `embed:""`
}

func (c *mirrorCommand) Run(ctx context.Context, console console) error {
	if c.Retire {
		return c.retire(ctx, console)
	}
	err := c.run(ctx, console)
	if faults, ok := errors.AsType[mirror.FaultsError](err); ok {
		fmt.Fprintln(console.Err, faults)
		return errors.New("nothing was written: correct what is listed above")
	}
	return err
}

func (c *mirrorCommand) run(ctx context.Context, console console) error {
	mapping, mappingErr := mirror.ReadMapping(c.Config)
	address, addressErr := mysql.ParseURL(c.MySQLURL)
	if err := cmp.Or(mappingErr, addressErr); err != nil {
		return err
	}
	if c.Check || c.Repair {
		c.Database.prepare = (*postgres.DB).CheckMigrated
	}
	db, err := c.Database.openShared(ctx, console.Err)
	if err != nil {
		return err
	}
	defer db.Close()
	log := logging.New(c.Log, console.Err)
	m := &mirror.Mirror{Mapping: mapping, MySQL: address, DB: db.DB, Log: log, Once: c.Once}
	if c.Check || c.Repair {
		return m.Check(ctx, console.Out, c.Repair)
	}
	if err := c.Facts.store(ctx, db, log); err != nil {
		return err
	}
	if c.AdminAddr != "" {
		listener, err := httpserver.Listen(ctx, c.AdminAddr, "HOMEFEED_ADMIN_ADDR")
		if err != nil {
			return err
		}
		go serveMirrorMetrics(ctx, listener, db, log)
	}
	return m.Run(ctx)
}

func (c *mirrorCommand) retire(ctx context.Context, console console) error {
	db, err := c.Database.openShared(ctx, console.Err)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := mirrordb.New(db.DB).Retire(ctx); err != nil {
		return err
	}
	_, err = fmt.Fprintln(console.Out, "The mirror is retired: the source tables stay as they are, and have no lag.")
	return err
}

func serveMirrorMetrics(ctx context.Context, listener net.Listener, db *database, log *slog.Logger) {
	registry := metrics.NewRegistry()
	metrics.NewMirror(registry, app.MirrorFigures(db.DB))
	log.InfoContext(ctx, "serving metrics and pprof", "addr", listener.Addr().String())
	if err := httpserver.ServeAdmin(ctx, listener, metrics.Handler(registry)); err != nil {
		log.ErrorContext(ctx, "metrics are not served any more", "error", err)
	}
}
