// Package graph holds the GraphQL schema, a file per area, and the executor that gqlgen generates from it.
package graph

import (
	"context"
	"io"
	"maps"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/formatter"

	"github.com/homefeed-bff/homefeed/graph/plan"
)

// PrintSchema writes the schema that apps use, as one document.
func PrintSchema(w io.Writer) {
	// The formatter leaves out the directives that gqlparser has built in. Other tools know all of them but @defer.
	deferDirective := *parsedSchema.Directives["defer"]
	deferDirective.Position = nil // which is what marks it as built in
	schema := withoutFederation(*parsedSchema)
	schema.Directives = maps.Clone(schema.Directives)
	schema.Directives["defer"] = &deferDirective
	formatter.NewFormatter(w, formatter.WithIndent("  ")).FormatSchema(&schema)
}

// Planner returns what plans the selections of a schema that NewExecutableSchema has made.
func Planner(schema graphql.ExecutableSchema) plan.Planner {
	return newExecutionContext(nil, schema.(*executableSchema), nil).planRoot // it needs only the resolvers, and so no operation
}

// TabArguments decodes the arguments of a field of FollowingTab, as its resolver gets them.
func TabArguments(ctx context.Context, field string, raw map[string]any) (plan.Arguments, error) {
	var ec executionContext // decoding needs nothing of an operation
	switch field {
	case "unreadNewsCount":
		return ec.field_FollowingTab_unreadNewsCount_args(ctx, raw)
	case "news":
		return ec.field_FollowingTab_news_args(ctx, raw)
	case "newsGroups":
		return ec.field_FollowingTab_newsGroups_args(ctx, raw)
	}
	return nil, nil
}
