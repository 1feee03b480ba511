package plain_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/homefeed-bff/homefeed/graph"
	"github.com/homefeed-bff/homefeed/graph/plain"
)

var (
	executable = graph.NewExecutableSchema(graph.Config{})
	schema     = executable.Schema()
)

type answer struct {
	data, errors string
	fields       int64 // that gqlgen resolved
}

// execute answers a query with the values that a seed gives. Without a plan, gqlgen writes all of it.
func execute(t *testing.T, doc *ast.QueryDocument, seed uint64, plan *plain.Plan) answer {
	t.Helper()
	var fields atomic.Int64
	resolve := func(ctx context.Context, next graphql.Resolver) (any, error) {
		fields.Add(1)
		random := func(ctx context.Context) (any, error) { return resolveAtRandom(ctx, seed, next) }
		if plan == nil {
			return random(ctx)
		}
		return plan.Middleware(ctx, random)
	}
	respond, ctx := executor.New(executable).DispatchOperation(t.Context(), &graphql.OperationContext{
		Doc: doc, Operation: doc.Operations[0], Variables: map[string]any{"yes": true, "no": false},
		ResolverMiddleware:     resolve,
		RootResolverMiddleware: func(ctx context.Context, next graphql.RootResolver) graphql.Marshaler { return next(ctx) },
		RecoverFunc:            func(context.Context, any) error { return errors.New("panicked") },
	})
	response := respond(ctx)
	var messages []string
	for _, err := range response.Errors {
		messages = append(messages, err.Error())
	}
	slices.Sort(messages) // fields fail in parallel
	return answer{string(response.Data), strings.Join(messages, "\n"), fields.Load()}
}

func parse(t *testing.T, text string) *ast.QueryDocument {
	t.Helper()
	doc, errs := gqlparser.LoadQueryWithRules(schema, text, nil)
	if errs != nil {
		t.Fatalf("%s\n%v", text, errs)
	}
	return doc
}

func TestRandomDocumentsAreAnsweredByteForByteAsGqlgenAnswersThem(t *testing.T) {
	var all strings.Builder
	var failed, saved int64
	for seed := range uint64(400) {
		text := randomQuery(rand.New(rand.NewPCG(seed, 0)))
		doc, plan := parse(t, text), new(plain.Plan)
		for values := range uint64(3) { // all but the first find their writers in the plan
			want, got := execute(t, doc, 3*seed+values, nil), execute(t, doc, 3*seed+values, plan)
			if got.data != want.data || got.errors != want.errors {
				t.Fatalf("seed %d: %s\n got %s\n%s\nwant %s\n%s", seed, text, got.data, got.errors, want.data, want.errors)
			}
			all.WriteString(want.data)
			failed, saved = failed+int64(min(1, len(want.errors))), saved+want.fields-got.fields
		}
	}
	for _, part := range []string{`null`, `[]`, `{}`, `"__typename"`, `\u001F`, `\"`, "\xff"} {
		if !strings.Contains(all.String(), part) {
			t.Errorf("no answer holds %q", part)
		}
	}
	if failed < 50 || saved < 5000 {
		t.Errorf("%d answers had errors, and the plans wrote %d fields: too few to compare", failed, saved)
	}
}

func TestAFragmentThatIsMergedWithDifferentFieldsHasAWriterForEach(t *testing.T) {
	doc := parse(t, `{ a: followingTab { ...news recentNews { rank } } b: followingTab { ...news recentNews { title } } }
		fragment news on FollowingTab { recentNews { id } }`)
	plan := new(plain.Plan)
	for seed := range uint64(20) {
		if want, got := execute(t, doc, seed, nil), execute(t, doc, seed, plan); got.data != want.data {
			t.Fatalf(" got %s\nwant %s", got.data, want.data)
		}
	}
}

func TestGqlgenResolvesNoFieldBelowATabThatWasReadWhole(t *testing.T) {
	const creator = `{ __typename id nickname profileImageUrl isFollowed isMuted mutedUntil }`
	doc := parse(t, fmt.Sprintf(`{ followingTab {
		followingCreators %[1]s
		onAirLives { id creator %[1]s title startedAt }
		recentChats { id chatType targetName targetImageUrl lastMessage lastMessageAt }
		monthlySchedules { id creator %[1]s title type targetId scheduledAt isOnAir }
		recentNews { id type creator %[1]s title body thumbnailImageUrl targetId occurredAt visibleFrom rank isUnread isLocked } } }`, creator))
	for seed := range uint64(20) {
		if got := execute(t, doc, seed, new(plain.Plan)); got.fields > 6 || got.errors == "" && got.fields > 1 {
			t.Fatalf("gqlgen resolved %d fields, with the errors %q; want the tab, and its five sections only if one failed", got.fields, got.errors)
		}
	}
}
