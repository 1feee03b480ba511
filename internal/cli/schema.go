package cli

import (
	"context"
	"io"

	"github.com/homefeed-bff/homefeed/graph"
)

type schemaCommand struct {
	Subgraph bool `name:"subgraph" help:"Print it with its Federation directives, for composing a gateway's schema."`
}

func (c schemaCommand) Run(ctx context.Context, console console) error {
	if !c.Subgraph {
		graph.PrintSchema(console.Out)
		return nil
	}
	text, err := graph.SubgraphSchema(ctx)
	if err == nil {
		_, err = io.WriteString(console.Out, text)
	}
	return err
}
