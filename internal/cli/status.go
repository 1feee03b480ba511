package cli

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/homefeed-bff/homefeed/internal/status"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/statedb"
)

type statusCommand struct {
	JSON bool `name:"json" help:"Print JSON, for scripts."`

	Database DatabaseSettings `embed:""`
}

func (c *statusCommand) Run(ctx context.Context, console console) error {
	c.Database.prepare = (*postgres.DB).CheckMigrated // a migration would stop the last release's instances, or spoil a restore that is under way
	db, err := c.Database.openShared(ctx, console.Err)
	if err != nil {
		return err
	}
	defer db.Close()
	facts, err := statedb.NewFacts(db.DB, time.Now, console.log()).Read(ctx)
	if err != nil {
		return err
	}
	report, err := status.Read(ctx, db.DB, facts, time.Now())
	if err != nil {
		return err
	}
	if c.JSON {
		err = json.NewEncoder(console.Out).Encode(report)
	} else {
		err = report.WriteText(console.Out)
	}
	if err == nil && len(report.Problems) > 0 {
		return errors.New("something needs attention: the report says what to do")
	}
	return err
}
