// Package plain writes the objects whose fields are all plain values, without gqlgen's work for each field.
//
// gqlgen gives every field a context, a panic handler and a marshaler, and every list item a goroutine. That suits
// resolvers, but a tab has some 600 fields that only copy a value, and they took most of the server's time. An object is
// plain when none of its fields has arguments, a directive, a resolver or an error, and all of its objects are plain too.
// graph/generate finds them, and writes plain.gen.go.
package plain

import (
	"context"
	"io"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// Middleware runs a field's resolver. In place of a list of plain objects it hands gqlgen a marshaler,
// which gqlgen takes as the field's finished value.
func Middleware(ctx context.Context, next graphql.Resolver) (any, error) {
	value, err := next(ctx)
	if err == nil {
		if marshaler := marshalerOf(ctx, value); marshaler != nil {
			return marshaler, nil
		}
	}
	return value, err
}

// writer writes an object, or one of its fields.
type writer[T any] func(io.Writer, *T)

// selector prepares the writer of what a selection asks of a T.
type selector[T any] func(*graphql.OperationContext, ast.SelectionSet) writer[T]

var openList, closeList, openObject, closeObject, comma = []byte("["), []byte("]"), []byte("{"), []byte("}"), []byte(",")

// list returns nil for a nil list, because only gqlgen knows whether that is null or empty.
func list[T any](ctx context.Context, items []*T, prepare selector[T]) graphql.Marshaler {
	if items == nil {
		return nil
	}
	write := prepare(graphql.GetOperationContext(ctx), graphql.GetFieldContext(ctx).Field.Selections)
	return graphql.WriterFunc(func(w io.Writer) {
		_, _ = w.Write(openList)
		for i, item := range items {
			if i > 0 {
				_, _ = w.Write(comma)
			}
			write(w, item)
		}
		_, _ = w.Write(closeList)
	})
}

// object works out the keys and the fields' writers once for a whole list. gqlgen applies fragments, @skip and @include.
func object[T any](op *graphql.OperationContext, selections ast.SelectionSet, satisfies []string, field func(graphql.CollectedField) writer[T]) writer[T] {
	type entry struct {
		key   []byte
		write writer[T]
	}
	fields := graphql.CollectFields(op, selections, satisfies)
	entries := make([]entry, len(fields))
	for i, f := range fields {
		entries[i] = entry{key: []byte(`,"` + f.Alias + `":`), write: field(f)} // a name needs no escaping
	}
	if len(entries) > 0 {
		entries[0].key = entries[0].key[len(comma):]
	}
	return func(w io.Writer, v *T) {
		_, _ = w.Write(openObject)
		for _, e := range entries {
			_, _ = w.Write(e.key)
			e.write(w, v)
		}
		_, _ = w.Write(closeObject)
	}
}
