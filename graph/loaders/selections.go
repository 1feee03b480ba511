package loaders

import (
	"context"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

type partsKey struct{}

// WithParts names the parts that @defer has split an operation into. A field is resolved once for all of them,
// so it must load what any of them selects.
func WithParts(ctx context.Context, parts []ast.SelectionSet) context.Context {
	return context.WithValue(ctx, partsKey{}, parts)
}

// selectionsOf returns what the context's field selects, in each part of the answer.
func selectionsOf(ctx context.Context) []ast.SelectionSet {
	op, field := graphql.GetOperationContext(ctx), graphql.GetFieldContext(ctx)
	parts, isSplit := ctx.Value(partsKey{}).([]ast.SelectionSet)
	if !isSplit {
		return []ast.SelectionSet{field.Field.Selections}
	}
	selections := make([]ast.SelectionSet, len(parts))
	for i, root := range parts {
		selections[i] = selectionsAt(op, root, field)
	}
	return selections
}

// selectionsAt follows a field's path down from a part's root. It returns nothing if the part does not hold the field.
func selectionsAt(op *graphql.OperationContext, root ast.SelectionSet, at *graphql.FieldContext) ast.SelectionSet {
	if at == nil {
		return root
	}
	above := selectionsAt(op, root, at.Parent)
	if at.Field.Field == nil { // the operation's own context, or that of a list's item
		return above
	}
	for _, field := range graphql.CollectFields(op, above, []string{at.Object, newsTarget, entity}) {
		if field.Alias == at.Field.Alias {
			return field.Selections // never a copy: gqlgen caches what it collects by the address of the selections
		}
	}
	return nil
}

// The schema's abstract types. A fragment on one applies to each of its members.
const (
	newsTarget = "NewsTarget"
	entity     = "_Entity"
)
