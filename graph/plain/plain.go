// Package plain writes the parts of an answer that only copy values, without gqlgen's work for each field.
//
// gqlgen gives every field a context, a panic handler and a marshaler, and every list item a goroutine. That suits
// resolvers, but a tab has some 800 fields that only copy a value. A field is plain when it has no arguments,
// directive, resolver or error, and a selection is plain when all of its fields are. gqlgen executes every other one.
// graph/generate finds the plain fields, and writes plain.gen.go.
package plain

import (
	"bytes"
	"context"
	"io"
	"slices"
	"sync"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"
)

// Plan keeps the writers that an operation's selections need. The zero value is ready. Requests may share
// one if they share the parsed operation, and its @skip and @include decide the same for them.
type Plan struct {
	mu      sync.RWMutex
	writers map[*ast.Field][]prepared // a fragment's field may be merged with different others, so it can have several
}

type prepared struct {
	selections ast.SelectionSet
	writer     any // a writer of the field's type, which is nil unless the selections are plain
}

// Middleware runs a field's resolver. In place of objects whose selection is plain it hands gqlgen a marshaler,
// which gqlgen takes as the field's finished value.
func (p *Plan) Middleware(ctx context.Context, next graphql.Resolver) (any, error) {
	value, err := next(ctx)
	if err == nil {
		if marshaler := p.marshalerOf(ctx, value); marshaler != nil {
			return marshaler, nil
		}
	}
	return value, err
}

// planned returns the writer of what the context's field selects, and prepares it the first time.
func planned[W any](ctx context.Context, p *Plan, prepare func(*graphql.OperationContext, ast.SelectionSet) W) W {
	field := graphql.GetFieldContext(ctx).Field
	p.mu.RLock()
	known := p.writers[field.Field]
	p.mu.RUnlock()
	for _, k := range known {
		if write, ok := k.writer.(W); ok && slices.Equal(k.selections, field.Selections) {
			return write
		}
	}

	write := prepare(graphql.GetOperationContext(ctx), field.Selections)
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.writers == nil {
		p.writers = map[*ast.Field][]prepared{}
	}
	// Adding to the list that was searched keeps one entry, however many requests prepared it at once.
	p.writers[field.Field] = append(slices.Clip(known), prepared{field.Selections, write})
	return write
}

// one and list leave nil to gqlgen, which knows whether that is null, empty or an error.
func one[T any](ctx context.Context, p *Plan, item *T, prepare selector[T]) graphql.Marshaler {
	if item == nil {
		return nil
	}
	write := planned(ctx, p, prepare)
	if write == nil {
		return nil
	}
	return graphql.WriterFunc(func(w io.Writer) { _, _ = w.Write(write(spare(w), item)) })
}

func list[T any](ctx context.Context, p *Plan, items []*T, prepare selector[T]) graphql.Marshaler {
	if items == nil || slices.Contains(items, nil) {
		return nil
	}
	write := planned(ctx, p, prepare)
	if write == nil {
		return nil
	}
	return graphql.WriterFunc(func(w io.Writer) { _, _ = w.Write(appendList(spare(w), items, write)) })
}

// spare returns the unused room of gqlgen's buffer, so that a value is written in place.
func spare(w io.Writer) []byte {
	if buffer, ok := w.(*bytes.Buffer); ok {
		return buffer.AvailableBuffer()
	}
	return nil
}
