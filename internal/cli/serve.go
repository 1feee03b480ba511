package cli

import (
	"context"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/telemetry/logging"
	"github.com/homefeed-bff/homefeed/internal/telemetry/tracing"
)

type serveCommand struct {
	Database DatabaseSettings `embed:""`
	App      app.Settings     `embed:""`
	Log      logging.Settings `embed:""`
}

func (c *serveCommand) Run(ctx context.Context, console console) error {
	log := logging.New(c.Log, console.Err)
	tracer, flush := tracing.Start(ctx, log)
	defer flush()
	c.Database.tracer = tracer.Postgres()
	return serverRun{
		settings: c.App,
		log:      log,
		tracer:   tracer,
		open:     func() (*database, error) { return c.Database.openExclusive(ctx, console.Err) },
		printAddress: func(url string, db *database) error {
			if db.server != nil {
				log.InfoContext(ctx, "running an embedded PostgreSQL", "psql", db.url)
			}
			log.InfoContext(ctx, "serving", "graphql", url+"/graphql")
			return nil
		},
	}.run(ctx)
}
