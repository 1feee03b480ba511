package plain_test

import (
	"context"
	"errors"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/graph"
)

// resolveAtRandom stands in for the resolvers and the tab. A field's value or error depends only on the seed and its path.
func resolveAtRandom(ctx context.Context, seed uint64, next graphql.Resolver) (any, error) {
	field := graphql.GetFieldContext(ctx)
	var owner reflect.Type
	switch {
	case field.IsResolver:
		owner = resultOf(reflect.TypeFor[graph.ResolverRoot](), field.Object)
	case field.Object == "FollowingTab":
		owner = reflect.TypeFor[following.Tab]()
	default:
		return next(ctx)
	}
	path := fnv.New64()
	_, _ = path.Write([]byte(field.Path().String()))
	random := rand.New(rand.NewPCG(seed, path.Sum64()))
	value := reflect.New(resultOf(owner, field.Field.Name)).Elem()
	switch random.IntN(30) {
	case 0:
		return value.Interface(), errors.New("failed")
	case 1:
		return value.Interface(), nil // nil, also where the schema forbids it
	}
	fill(random, value, field.Field.Definition.Type)
	return value.Interface(), nil
}

func resultOf(owner reflect.Type, name string) reflect.Type {
	for method := range owner.Methods() {
		if strings.EqualFold(method.Name, name) {
			return method.Type.Out(0)
		}
	}
	panic(owner.Name() + " has no method " + name)
}

// fill gives a Go value random contents that its GraphQL type allows.
func fill(random *rand.Rand, value reflect.Value, as *ast.Type) {
	switch value.Kind() { //nolint:exhaustive // the schema shows no other kind
	case reflect.Bool:
		value.SetBool(random.IntN(2) == 0)
	case reflect.Int, reflect.Int64:
		value.SetInt(pick(random, 0, -1, 7, 1<<53+1, math.MinInt64, random.Int64()))
	case reflect.String:
		value.SetString(awkwardText(random))
	case reflect.Pointer:
		if as.NonNull || random.IntN(4) > 0 {
			value.Set(reflect.New(value.Type().Elem()))
			fill(random, value.Elem(), as)
		}
	case reflect.Slice:
		if n := random.IntN(5) - 1; n >= 0 {
			value.Set(reflect.MakeSlice(value.Type(), n, n))
			for i := range n {
				fill(random, value.Index(i), as.Elem)
			}
		}
	case reflect.Interface:
		if value.Type() == reflect.TypeFor[following.Tab]() {
			value.Set(reflect.ValueOf(struct{ following.Tab }{}))
		}
	case reflect.Struct:
		fillStruct(random, value, schema.Types[as.Name()])
	}
}

func fillStruct(random *rand.Rand, value reflect.Value, as *ast.Definition) {
	if instant, ok := value.Addr().Interface().(*time.Time); ok {
		*instant = time.Unix(random.Int64N(1<<37), random.Int64N(1e9)).In(time.FixedZone("", 3600*random.IntN(10)))
		return
	}
	for goField, inner := range value.Fields() {
		if goField.Anonymous && goField.IsExported() {
			fill(random, inner, ast.NonNullNamedType(as.Name, nil))
		}
		for _, field := range as.Fields {
			if goField.IsExported() && strings.EqualFold(goField.Name, field.Name) {
				fill(random, inner, field.Type)
			}
		}
	}
}

// awkwardText puts any byte at any distance from the start, among runs of ordinary text.
func awkwardText(random *rand.Rand) string {
	var text strings.Builder
	for range random.IntN(8) {
		text.WriteString(pick(random, "ordinary text"[random.IntN(13):], "달빛 라디오", "👩‍👩‍👧", `"`, `\`, "\r\n", "</b>&\u2028",
			string([]byte{byte(random.IntN(0x24))}), string([]byte{byte(random.IntN(256))})))
	}
	return text.String()
}
