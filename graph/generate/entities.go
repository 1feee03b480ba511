package main

import (
	"errors"

	"github.com/99designs/gqlgen/codegen"
)

// entitiesPlugin has graph/federation.go answer _entities, which then calls the code of gqlgen's Federation plugin.
type entitiesPlugin struct{}

func (entitiesPlugin) Name() string { return "entities" }

func (entitiesPlugin) GenerateCode(data *codegen.Data) error {
	for _, field := range data.QueryRoot.Fields {
		if field.Name == "_entities" {
			field.GoFieldName, field.NoErr = "resolveEntities", false
			return nil
		}
	}
	return errors.New("the schema has no _entities: gqlgen.yml must turn Federation on")
}
