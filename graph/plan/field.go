package plan

import (
	"context"
	"slices"

	"github.com/99designs/gqlgen/graphql"
)

// Field is the plan for one field of a T. It has either copy or write.
type Field[T any] struct {
	copy  func([]byte, *T) []byte
	load  loadFunc[*T]
	write writeFunc[*T]
}

// Copy plans a scalar that the object holds.
func Copy[T any](appendField func([]byte, *T) []byte) Field[T] { return Field[T]{copy: appendField} }

// Held plans any other value that the object holds.
func Held[T, V any](field graphql.CollectedField, get func(*T) V, value Value[V]) Field[T] {
	held := Field[T]{write: func(out []byte, v *T, a *answer) ([]byte, bool) {
		return value.writeAs(field.Definition.Type, out, get(v), a)
	}}
	if value.load != nil {
		held.load = func(ctx context.Context, a *answer, level []*T) {
			below := make([]V, len(level))
			for i, v := range level {
				below[i] = get(v)
			}
			value.load(ctx, a, below)
		}
	}
	return held
}

// Arguments are a field's arguments, as gqlgen's generated code gives them.
type Arguments = map[string]any

// Resolver is a field's resolver, or a method that can fail.
type Resolver[T, V any] struct {
	Decode  func(context.Context, Arguments) (Arguments, error) // nil if the field has no arguments
	Resolve func(context.Context, *T, Arguments) (V, error)
	// SharesRepeats resolves an object once where it stands several times in a row. The viewer's resolvers need that:
	// they read for one object, and _entities can repeat it.
	SharesRepeats bool
}

// Resolved plans a field that has a resolver. That is called for one object after another, so it must
// not wait for each of them: if it reads, it does so in Once.
func Resolved[T, V any](b *Builder, resolver Resolver[T, V], value Value[V]) Field[T] {
	at := b.columns
	b.columns++
	return Field[T]{
		load: func(ctx context.Context, a *answer, level []*T) {
			ctx = withLevel(ctx, level)
			found := resolver.resolveOnce(ctx, a, level, &value)
			if a.columns[at].results = found; found.errs != nil {
				a.hasFailed.Store(true)
			}
			if value.load != nil {
				value.load(ctx, a, found.succeeded())
			}
		},
		write: func(out []byte, _ *T, a *answer) ([]byte, bool) {
			c := &a.columns[at]
			found, i := c.results.(*results[V]), c.written
			c.written++
			if found.errs != nil && found.errs[i] != nil {
				return a.fail(out, found.errs[i])
			}
			return value.write(out, found.values[i], a)
		},
	}
}

func (r Resolver[T, V]) resolveOnce(ctx context.Context, a *answer, level []*T, value *Value[V]) *results[V] {
	if a.aroundLevel == nil {
		return r.resolveLevel(ctx, level, value)
	}
	found, err := a.aroundLevel(ctx, func(ctx context.Context) (any, error) { return r.resolveLevel(ctx, level, value), nil })
	if err != nil {
		return &results[V]{errs: slices.Repeat([]reporter{resolverError(err)}, len(level))}
	}
	return found.(*results[V])
}

func (r Resolver[T, V]) resolveLevel(ctx context.Context, level []*T, value *Value[V]) *results[V] {
	field := graphql.GetFieldContext(ctx)
	found, as := &results[V]{values: make([]V, len(level))}, field.Field.Definition.Type
	arguments, badArguments := r.arguments(ctx, field.Field)
	var failed reporter
	for i, object := range level {
		switch {
		case badArguments != nil:
			failed = badArguments
		case r.SharesRepeats && i > 0 && object == level[i-1]:
			found.values[i] = found.values[i-1]
		default:
			found.values[i], failed = r.call(ctx, object, arguments)
		}
		if failed == nil && as.NonNull && value.isNil(found.values[i]) {
			failed = forbiddenNull(as.String())
		}
		if failed != nil {
			if found.errs == nil {
				found.errs = make([]reporter, len(level))
			}
			found.errs[i] = failed
		}
	}
	return found
}

func (r Resolver[T, V]) arguments(ctx context.Context, field graphql.CollectedField) (Arguments, reporter) {
	if r.Decode == nil {
		return nil, nil
	}
	raw := field.ArgumentMap(graphql.GetOperationContext(ctx).Variables)
	arguments, err := r.Decode(ctx, raw)
	if err != nil {
		return nil, func(ctx context.Context) { // the error holds a path, so each object needs its own
			_, err := r.Decode(ctx, raw)
			graphql.AddError(ctx, err)
		}
	}
	return arguments, nil
}

func (r Resolver[T, V]) call(ctx context.Context, object *T, arguments Arguments) (v V, failed reporter) {
	defer func() {
		if cause := recover(); cause != nil {
			err := graphql.GetOperationContext(ctx).RecoverFunc(ctx, cause)
			failed = func(ctx context.Context) { graphql.AddError(ctx, err) }
		}
	}()
	resolved, err := r.Resolve(ctx, object, arguments)
	if err != nil {
		return v, resolverError(err) // and not the value, which may be large
	}
	return resolved, nil
}

// succeeded returns the values that will be written.
func (r *results[V]) succeeded() []V {
	if r.errs == nil {
		return r.values
	}
	var values []V
	for i, v := range r.values {
		if r.errs[i] == nil {
			values = append(values, v)
		}
	}
	return values
}
