package plain

import (
	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// writer appends an object, or one of its fields, as JSON.
type writer[T any] func([]byte, *T) []byte

// selector prepares the writer of what a selection asks of a T. It returns nil unless all of that is plain.
type selector[T any] func(*graphql.OperationContext, ast.SelectionSet) writer[T]

// object works out the keys and the fields' writers. gqlgen applies fragments, @skip and @include.
func object[T any](op *graphql.OperationContext, selections ast.SelectionSet, satisfies []string, field func(graphql.CollectedField) writer[T]) writer[T] {
	type entry struct {
		key   string // with the punctuation around it
		write writer[T]
	}
	fields := graphql.CollectFields(op, selections, satisfies)
	entries, before, end := make([]entry, len(fields)), "{", "{}"
	for i, f := range fields {
		entries[i] = entry{key: before + `"` + f.Alias + `":`, write: field(f)} // a name needs no escaping
		if entries[i].write == nil {
			return nil
		}
		before, end = ",", "}"
	}
	return func(out []byte, v *T) []byte {
		for _, e := range entries {
			out = e.write(append(out, e.key...), v)
		}
		return append(out, end...)
	}
}

func appendList[T any](out []byte, items []*T, write writer[T]) []byte {
	out = append(out, '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = write(out, item)
	}
	return append(out, ']')
}
