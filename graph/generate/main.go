// Command generate runs gqlgen with the plugins that write graph/plan.gen.go and graph/reads.gen.go.
// Run it at the repository's root.
package main

import (
	"fmt"
	"io"
	"log"
	"os"

	"github.com/99designs/gqlgen/api"
	"github.com/99designs/gqlgen/codegen/config"
)

func main() {
	log.SetOutput(io.Discard) // gqlgen notes every field that needs a resolver
	cfg, err := config.LoadConfig("gqlgen.yml")
	if err == nil {
		err = api.Generate(cfg, api.AddPlugin(entitiesPlugin{}), api.AddPlugin(planPlugin{}), api.AddPlugin(readsPlugin{}))
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}
