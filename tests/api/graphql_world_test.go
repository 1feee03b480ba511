package api_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/homefeed-bff/homefeed/graph"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

const creator, fan = 1, 2

var schema = graph.NewExecutableSchema(graph.Config{}).Schema()

// world is a server where the fan follows the creator, and a caller, who starts as the fan.
type world struct {
	*apptest.Server

	t     testing.TB
	token string
}

func startAsFan(t testing.TB, options ...apptest.Option) *world {
	t.Helper()
	s := apptest.Start(t, options...).Add(apptest.People{
		Creators: apptest.Nicknames{creator: "creator"},
		Users:    apptest.Nicknames{fan: "fan"},
		Follows:  apptest.Follows{fan: {creator}},
	})
	return &world{Server: s, t: t, token: s.Token(fan)}
}

func (w *world) as(member int64) *world {
	return &world{Server: w.Server, t: w.t, token: w.Token(member)}
}

// send makes a request to /graphql. The target is empty, or a URL's parameters.
func (w *world) send(method, target, body string, header ...string) graphQLAnswer {
	w.t.Helper()
	return graphQLAnswer{w.Do(method, "/graphql"+target, w.token, body, header...)}
}

// post sends the variables as they are written, which may be empty.
func (w *world) post(query, variables string) graphQLAnswer {
	w.t.Helper()
	return w.send(http.MethodPost, "", requestBody(w.t, query, variables))
}

func requestBody(t testing.TB, query, variables string) string {
	t.Helper()
	quoted, err := json.Marshal(query)
	proctest.Must(t, err)
	return fmt.Sprintf(`{"query":%s,"variables":%s}`, quoted, cmp.Or(variables, "null"))
}

type graphQLAnswer struct{ apptest.Answer }

func (a graphQLAnswer) wantText(t testing.TB, want string) {
	t.Helper()
	if expect.WithoutCost(a.Body) != want {
		t.Errorf("got  %q\nwant %q", a.Body, want)
	}
}

func (a graphQLAnswer) wantSuccess(t testing.TB) {
	t.Helper()
	if !strings.HasPrefix(a.Body, `{"data":{`) {
		t.Errorf("want data and no error, got %d %.600s", a.Status, a.Body)
	}
}

// wantRefused wants an error and no data, which means that the operation did not start.
func (a graphQLAnswer) wantRefused(t testing.TB, code, words string) {
	t.Helper()
	errs := a.Errors()
	if len(errs) == 0 || errs[0].Extensions.Code != code || !strings.Contains(errs[0].Message, words) || strings.Contains(a.Body, `"data":`) {
		t.Errorf("want a refusal with %s and %q, got %d %.600s", code, words, a.Status, a.Body)
	}
}

// everyField selects all that can be reached from a type. Of a connection's two lists it takes the edges.
func everyField(typeName string, except ...string) string {
	definition := schema.Types[typeName]
	if definition.Kind != ast.Object {
		return ""
	}
	var fields []string
	for _, field := range definition.Fields {
		isLeftOut := schema.Types[field.Type.Name()].Kind == ast.Union || slices.Contains(except, typeName+"."+field.Name)
		if field.Name != "nodes" && len(field.Arguments) == 0 && !isLeftOut {
			fields = append(fields, field.Name+" "+everyField(field.Type.Name(), except...))
		}
	}
	return "{ " + strings.Join(fields, " ") + " }"
}
