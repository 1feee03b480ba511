package plan

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// Object plans what is selected of a T. The first of the names is its type's, and the others are those of its unions.
// gqlgen applies fragments, @skip and @include.
func Object[T any](b *Builder, selections ast.SelectionSet, names []string, planField func(graphql.CollectedField) Field[T]) Value[*T] {
	var (
		entries []entry[T]
		loads   []loadFunc[*T]
		text    = "{" // what has to be written before the next value
	)
	for i, field := range graphql.CollectFields(b.operation, selections, names) {
		if i > 0 {
			text += ","
		}
		if text += `"` + field.Alias + `":`; field.Name == "__typename" { // a name needs no escaping
			text += `"` + names[0] + `"`
			continue
		}
		e := entry[T]{before: text, Field: planField(field), step: &graphql.FieldContext{Object: names[0], Field: field}}
		if entries, text = append(entries, e), ""; e.load != nil {
			loads = append(loads, e.loadBelow)
		}
	}

	object := Value[*T]{isNil: func(v *T) bool { return v == nil }, write: writeEntries(entries, text+"}")}
	if load := inParallel(loads); load != nil {
		object.load = func(ctx context.Context, a *answer, level []*T) {
			if slices.Contains(level, nil) {
				level = slices.DeleteFunc(slices.Clone(level), object.isNil)
			}
			if len(level) > 0 {
				load(ctx, a, level)
			}
		}
	}
	return object
}

// entry is a field at its place in an object.
type entry[T any] struct {
	before string // its key, with the punctuation and any __typename before it
	Field[T]
	step *graphql.FieldContext // to be copied
}

func (e entry[T]) loadBelow(ctx context.Context, a *answer, level []*T) {
	e.load(graphql.WithFieldContext(ctx, new(*e.step)), a, level)
}

func writeEntries[T any](entries []entry[T], end string) writeFunc[*T] {
	return func(out []byte, v *T, a *answer) ([]byte, bool) {
		if v == nil {
			return append(out, "null"...), true
		}
		start, isNull := len(out), false
		for i := range entries {
			e := &entries[i]
			if out = append(out, e.before...); e.copy != nil {
				if !a.isTrial {
					out = e.copy(out, v)
				}
				continue
			}
			var isFieldNull bool
			failures := len(a.failures)
			if out, isFieldNull = e.write(out, v, a); len(a.failures) > failures {
				a.addStep(failures, *e.step)
			}
			// The other fields are still written, so that they take their results and report their errors.
			isNull = isNull || isFieldNull && e.step.Field.Definition.Type.NonNull
		}
		if isNull {
			return append(out[:start], "null"...), true
		}
		return append(out, end...), false
	}
}

// inParallel runs loads at the same time, so that one which waits for the database holds up no other.
func inParallel[V any](loads []loadFunc[V]) loadFunc[V] {
	switch len(loads) {
	case 0:
		return nil
	case 1:
		return loads[0]
	}
	return func(ctx context.Context, a *answer, level []V) {
		var panicked atomic.Pointer[error]
		core.InParallel(len(loads), func(i int) {
			err := core.Attempt(ctx, 0, func(ctx context.Context) error {
				loads[i](ctx, a, level)
				return nil
			})
			if err != nil {
				panicked.Store(new(err))
			}
		})
		if cause := panicked.Load(); cause != nil {
			panic(*cause) // gqlgen recovers only on the goroutine that has called the plan
		}
	}
}
