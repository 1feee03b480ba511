package plan_test

import (
	"context"
	"encoding/json"
	"errors"
	"hash/fnv"
	"math"
	"math/rand/v2"
	"reflect"
	"strings"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/plugin/federation/fedruntime"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/publicdata"
	"github.com/homefeed-bff/homefeed/graph"
	"github.com/homefeed-bff/homefeed/graph/model"
)

// resolveAtRandom stands in for the root fields' resolvers. A field's value or error depends only on the seed and its name.
func resolveAtRandom(ctx context.Context, seed uint64, next graphql.Resolver) (any, error) {
	field := graphql.GetFieldContext(ctx)
	if field.Object != "Query" {
		return next(ctx)
	}
	result := reflect.TypeFor[[]fedruntime.Entity]()
	if field.Field.Name != "_entities" {
		result = resultOf(reflect.TypeFor[graph.QueryResolver](), field.Field.Name)
	}
	value := reflect.New(result).Elem()
	err := fillOrFail(randomFor(seed, field.Field.Alias), value, field.Field.Definition.Type)
	return value.Interface(), err
}

func randomFor(seed uint64, text string) *rand.Rand {
	hash := fnv.New64()
	_, _ = hash.Write([]byte(text))
	return rand.New(rand.NewPCG(seed, hash.Sum64()))
}

type seedKey struct{}

// atRandom is a resolver whose value or error depends only on the seed, its field and what its object holds.
func atRandom[V, T any](ctx context.Context, object *T) (value V, _ error) {
	field := graphql.GetFieldContext(ctx).Field
	held, _ := json.Marshal(object) // an object that JSON cannot hold counts as empty
	random := randomFor(ctx.Value(seedKey{}).(uint64), field.Alias+string(held))
	err := fillOrFail(random, reflect.ValueOf(&value).Elem(), field.Definition.Type)
	return value, err
}

// These have a resolver of each shape. The others panic, which gqlgen and a plan must also answer alike.
type (
	resolvers       struct{ graph.ResolverRoot }
	creatorResolver struct{ graph.CreatorResolver }
	postResolver    struct{}
	newsResolver    struct{}
	viewerResolver  struct{ graph.ViewerResolver }
)

func (resolvers) Creator() graph.CreatorResolver { return creatorResolver{} }
func (resolvers) Post() graph.PostResolver       { return postResolver{} }
func (resolvers) News() graph.NewsResolver       { return newsResolver{} }
func (resolvers) Viewer() graph.ViewerResolver   { return viewerResolver{} }

func (creatorResolver) IsOnAir(ctx context.Context, c *member.Creator) (bool, error) {
	return atRandom[bool](ctx, c)
}

func (creatorResolver) NotificationLevel(ctx context.Context, c *member.Creator) (member.NotificationLevel, error) {
	return atRandom[member.NotificationLevel](ctx, c)
}

func (creatorResolver) Posts(ctx context.Context, c *member.Creator, _ int, _ *string) (*model.PostConnection, error) {
	return atRandom[*model.PostConnection](ctx, c)
}

func (postResolver) Creator(ctx context.Context, post *model.Post) (*member.Creator, error) {
	return atRandom[*member.Creator](ctx, post)
}

func (postResolver) ImageURL(ctx context.Context, post *model.Post) (*string, error) {
	return atRandom[*string](ctx, post)
}

func (postResolver) PublicData(ctx context.Context, post *model.Post) (*publicdata.JSON, error) {
	return randomJSON(ctx, post)
}

func (newsResolver) PublicData(ctx context.Context, item *model.News) (*publicdata.JSON, error) {
	return randomJSON(ctx, item)
}

func randomJSON[T any](ctx context.Context, object *T) (*publicdata.JSON, error) {
	text, err := atRandom[*string](ctx, object)
	if text == nil {
		return nil, err
	}
	quoted, _ := json.Marshal([]string{*text}) // strings always encode
	return new(publicdata.JSON(quoted)), err
}

func (newsResolver) Target(ctx context.Context, item *model.News) (model.NewsTarget, error) {
	return atRandom[model.NewsTarget](ctx, item)
}

func (viewerResolver) Following(ctx context.Context, v *member.Viewer, _ int, _ *string) (*model.CreatorConnection, error) {
	return atRandom[*model.CreatorConnection](ctx, v)
}

func (viewerResolver) UnreadNewsCount(ctx context.Context, v *member.Viewer) (int, error) {
	return atRandom[int](ctx, v)
}

func fillOrFail(random *rand.Rand, value reflect.Value, as *ast.Type) error {
	switch random.IntN(30) {
	case 0:
		return errors.New("failed")
	case 1: // nil, also where the schema forbids it
	default:
		fill(random, value, as)
	}
	return nil
}

// randomTab returns a tab that has read random sections.
func randomTab(random *rand.Rand) *following.Tab {
	var results []following.Result
	for _, section := range following.Sections {
		items := reflect.New(resultOf(reflect.TypeFor[*following.Tab](), section.Field)).Elem()
		err := fillOrFail(random, items, schema.Types["FollowingTab"].Fields.ForName(section.Field).Type)
		results = append(results, following.Result{Section: section, Items: items.Interface(), Err: err})
	}
	return following.TabOf(pick(random, nil, &member.Viewer{}), results)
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
		if value.Type() == reflect.TypeFor[*following.Tab]() {
			value.Set(reflect.ValueOf(randomTab(random)))
		} else if as.NonNull || random.IntN(4) > 0 {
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
		target := reflect.New(pick(random, reflect.TypeFor[model.Post](), reflect.TypeFor[model.Audio](), reflect.TypeFor[member.Creator]()))
		name := map[string]string{"ShownPost": "Post", "Audio": "Audio", "Creator": "Creator"}[target.Elem().Type().Name()]
		fill(random, target.Elem(), ast.NonNullNamedType(name, nil))
		value.Set(target)
	case reflect.Struct:
		fillStruct(random, value, schema.Types[as.Name()])
	}
}

func fillStruct(random *rand.Rand, value reflect.Value, as *ast.Definition) {
	if instant, ok := reflect.TypeAssert[*time.Time](value.Addr()); ok {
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
