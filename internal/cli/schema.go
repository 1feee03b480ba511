package cli

import "github.com/homefeed-bff/homefeed/graph"

type schemaCommand struct{}

func (schemaCommand) Run(console console) error {
	graph.PrintSchema(console.Out)
	return nil
}
