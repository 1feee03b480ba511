package graphqlserver

import (
	"context"
	"reflect"
	"sync/atomic"

	"github.com/99designs/gqlgen/graphql"

	"github.com/homefeed-bff/homefeed/graph/plan"
)

// introspectionMeter counts the values of an introspection answer as it is made. An estimate would not do:
// one loose enough for the standard query, whose lists are mostly empty, admits answers ten times its size.
type introspectionMeter struct {
	values atomic.Int64
}

// resolve charges for an object's or a list's fields before any of them is resolved.
func (m *introspectionMeter) resolve(ctx context.Context, next graphql.Resolver) (any, error) {
	field := graphql.GetFieldContext(ctx).Field
	if len(field.Selections) == 0 || !isIntrospection(field.Field) {
		return next(ctx)
	}
	if m.exceeded() {
		return graphql.Null, nil
	}
	result, err := next(ctx)
	rows := 1
	switch value := reflect.ValueOf(result); {
	case !value.IsValid() || value.IsZero():
		return result, err
	case value.Kind() == reflect.Slice:
		rows = value.Len()
	}
	width := 0
	for _, child := range graphql.CollectFields(graphql.GetOperationContext(ctx), field.Selections, nil) {
		width += aliasSize(child.Alias)
	}
	if m.values.Add(int64(rows*width)) > maxIntrospectionValues {
		return graphql.Null, nil
	}
	return result, err
}

func (m *introspectionMeter) exceeded() bool {
	return m.values.Load() > maxIntrospectionValues
}

// introspect answers an operation that uses introspection. gqlgen executes that with a goroutine for each value, so few run at once.
func (s *Server) introspect(ctx context.Context, op prepared, plans *plan.Plans) *graphql.Response {
	slot, err := s.limits.Introspections.Acquire(ctx)
	if err != nil {
		return failure(ctx, err)
	}
	defer slot.Release()
	var meter introspectionMeter
	response := s.run(s.Scope(ctx), op, op.definition, func(ctx context.Context, next graphql.Resolver) (any, error) {
		return plans.Middleware(ctx, func(ctx context.Context) (any, error) { return meter.resolve(ctx, next) })
	})
	if meter.exceeded() {
		return overLimit("the introspection answer is over the limit of %d values: ask for fewer fields, as the standard introspection query does", maxIntrospectionValues).response()
	}
	return response
}
