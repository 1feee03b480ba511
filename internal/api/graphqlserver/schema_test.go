package graphqlserver_test

import (
	"context"
	"io"
	"strings"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
)

// These tests need resolvers that hang, panic and publish on demand, so they run gqlgen's runtime over a
// schema of their own. What the product's schema can show is tested in tests/api.

var toyTypes = gqlparser.MustLoadSchema(&ast.Source{Input: `
	type Query { node: Node, nodes: [Node], a: String, b: String }
	type Mutation { a: String, node: Node }
	type Subscription { changed: Node! }
	type Node { node: Node, nodes: [Node], a: String, b: String, required: String! }
`})

// resolvers answer by field name, whatever the parent. A field without one is its own name.
type resolvers map[string]func(context.Context) (string, error)

type toySchema struct {
	resolvers resolvers
	// changed is the subscription's resolver. Each event becomes the text of Node.a.
	changed func(context.Context) (<-chan string, error)
	// writingLate is optional, and is called when the text "late" is written into an answer.
	writingLate func()
}

type eventKey struct{}

func (*toySchema) Schema() *ast.Schema { return toyTypes }

func (*toySchema) Complexity(context.Context, string, string, int, map[string]any) (int, bool) {
	return 0, false
}

func (s *toySchema) Exec(ctx context.Context) graphql.ResponseHandler {
	oc := graphql.GetOperationContext(ctx)
	selections := oc.Operation.SelectionSet
	next := func(ctx context.Context) graphql.Marshaler {
		return oc.RootResolverMiddleware(ctx, func(ctx context.Context) graphql.Marshaler { return s.object(ctx, selections) })
	}
	if oc.Operation.Operation == ast.Subscription {
		next = graphql.ResolveFieldStream(ctx, oc, graphql.CollectFields(oc, selections, nil)[0], fieldContext,
			func(ctx context.Context) (any, error) { return s.changed(ctx) }, nil,
			func(ctx context.Context, below ast.SelectionSet, event string) graphql.Marshaler {
				return s.object(context.WithValue(ctx, eventKey{}, event), below)
			}, true, true)
	}
	return graphql.SubscriptionResponseHandler(graphql.StreamWithoutEventContext(next))
}

func (s *toySchema) object(ctx context.Context, selections ast.SelectionSet) graphql.Marshaler {
	oc := graphql.GetOperationContext(ctx)
	fields := graphql.CollectFields(oc, selections, nil)
	out, deferred := graphql.NewFieldSet(fields), graphql.NewDeferredGroup(ctx)
	for i, field := range fields {
		nonNull := field.Definition.Type.NonNull
		out.ResolveConcurrently(oc, &deferred, i, true, nonNull, func(ctx context.Context) graphql.Marshaler {
			return graphql.ResolveField(ctx, oc, field, fieldContext,
				func(ctx context.Context) (any, error) { return s.resolve(ctx, field.Name) }, nil,
				func(ctx context.Context, below ast.SelectionSet, text string) graphql.Marshaler {
					switch field.Name {
					case "node":
						return s.object(ctx, below)
					case "nodes":
						return s.list(ctx, below, strings.Fields(text))
					}
					return graphql.WriterFunc(func(w io.Writer) {
						if text == "late" && s.writingLate != nil {
							s.writingLate()
						}
						graphql.MarshalString(text).MarshalGQL(w)
					})
				}, true, nonNull)
		})
	}
	if out.Dispatch(ctx); out.Invalids > 0 {
		return graphql.Null
	}
	return out
}

// list makes an item of each word, which becomes the text of its Node.a. The word "null" is null.
func (s *toySchema) list(ctx context.Context, selections ast.SelectionSet, words []string) graphql.Marshaler {
	items := make(graphql.Array, len(words))
	for i, word := range words {
		items[i] = graphql.Null
		if word != "null" {
			items[i] = s.object(context.WithValue(graphql.WithFieldContext(ctx, &graphql.FieldContext{Index: &i}), eventKey{}, word), selections)
		}
	}
	return items
}

func (s *toySchema) resolve(ctx context.Context, name string) (string, error) {
	if resolver := s.resolvers[name]; resolver != nil {
		return resolver(ctx)
	}
	if event, ok := ctx.Value(eventKey{}).(string); ok && name == "a" {
		return event, nil
	}
	return name, nil
}

func fieldContext(_ context.Context, field graphql.CollectedField) (*graphql.FieldContext, error) {
	return &graphql.FieldContext{Field: field, IsMethod: true, IsResolver: true}, nil
}
