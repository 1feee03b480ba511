package cli

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/fact"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/sample/seed"
)

type seedCommand struct {
	Members  int   `default:"20000" help:"How many members. They get the ids after the creators'."`
	Creators int   `default:"1000" help:"How many creators. They get the ids from 1, the most popular first."`
	Follows  int   `default:"60" help:"How many creators each member follows."`
	Seed     int64 `default:"1" help:"The same number gives the same data."`

	Database DatabaseSettings `embed:""`
	Zone     app.Zone         `embed:""`
}

func (c *seedCommand) Run(ctx context.Context, console console) error {
	given, err := c.Zone.Given()
	if err != nil {
		return err
	}
	db, err := c.Database.openShared(ctx, console.Err)
	if err != nil {
		return err
	}
	defer db.Close()
	facts, err := db.readFacts(ctx, console.log(), given, false)
	if err != nil {
		return err
	}
	return seed.Run(ctx, db.DB, seed.Options{
		Members: c.Members, Creators: c.Creators, Follows: c.Follows, Seed: c.Seed, Zone: fact.TimeZone.In(facts), Progress: console.Out,
		NoInboxes: fact.InboxStore.In(facts) != fact.InPostgreSQL,
	})
}
