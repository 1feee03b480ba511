package graph

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/plugin/federation/fedruntime"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// MaxRepresentations is how many entities one _entities field may ask for.
const MaxRepresentations = 500

// SubgraphSchema returns the text that _service answers with.
func SubgraphSchema(ctx context.Context) (string, error) {
	service, err := newExecutionContext(&graphql.OperationContext{}, nil, nil).__resolve__service(ctx)
	return service.SDL, err
}

// withoutFederation copies a schema without what only a gateway uses. The formatter leaves out the rest, which is marked as built in.
func withoutFederation(schema ast.Schema) ast.Schema {
	schema.SchemaDirectives, schema.Types = nil, maps.Clone(schema.Types)
	for name, definition := range schema.Types {
		plain := *definition
		plain.Directives = slices.DeleteFunc(slices.Clone(plain.Directives), func(d *ast.Directive) bool { return d.Name == "key" || d.Name == "shareable" })
		plain.Fields = slices.DeleteFunc(slices.Clone(plain.Fields), func(f *ast.FieldDefinition) bool { return f.Name == "_entities" || f.Name == "_service" })
		schema.Types[name] = &plain
	}
	return schema
}

// resolveEntities answers _entities. It checks each representation before gqlgen batches them by type,
// because there one bad representation would fail all those of its type, with an error that names no position.
func (ec *executionContext) resolveEntities(ctx context.Context, representations []map[string]any) ([]fedruntime.Entity, error) {
	if len(representations) > MaxRepresentations {
		return nil, core.FieldError(core.LimitExceeded, "representations", fmt.Sprintf("representations is over the limit of %d entities: ask for the rest in another query", MaxRepresentations))
	}
	checked := slices.Clone(representations)
	for i, representation := range representations {
		if err := checkRepresentation(representation); err != nil {
			graphql.AddError(graphql.WithPathContext(ctx, graphql.NewPathWithIndex(i)), err)
			checked[i] = map[string]any{"__typename": "Viewer", "id": ""} // null for every caller, and it keeps the others in their positions
		}
	}
	return ec.__resolve_entities(ctx, checked), nil
}

func checkRepresentation(representation map[string]any) error {
	types := parsedSchema.Types["_Entity"].Types
	if name, _ := representation["__typename"].(string); !slices.Contains(types, name) {
		return core.FieldError(core.BadUserInput, "representations", "a representation's __typename must be one of "+strings.Join(types, ", "))
	}
	switch representation["id"].(type) {
	case string, json.Number, int64:
		return nil
	}
	return core.FieldError(core.BadUserInput, "representations", "a representation needs an id, which is a string or a whole number")
}
