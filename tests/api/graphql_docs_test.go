package api_test

import (
	"encoding/json"
	"io/fs"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

var graphqlBlock = regexp.MustCompile("(?s)```graphql\n(.*?)```")

// documents returns the playground's examples and the manual's GraphQL blocks, by the file that holds them.
func documents(t *testing.T) map[string][]string {
	t.Helper()
	root, found := os.DirFS("../.."), map[string][]string{}
	for _, pattern := range []string{"internal/api/web/examples/*.graphql", "docs/*.md", "README.md"} {
		paths, err := fs.Glob(root, pattern)
		proctest.Must(t, err)
		for _, path := range paths {
			text, err := fs.ReadFile(root, path)
			proctest.Must(t, err)
			if strings.HasSuffix(path, ".graphql") {
				found[path] = []string{string(text)}
			}
			for _, block := range graphqlBlock.FindAllStringSubmatch(string(text), -1) {
				found[path] = append(found[path], block[1])
			}
		}
	}
	return found
}

func TestEveryDocumentedOperationIsValidAndWithinTheLimits(t *testing.T) {
	t.Parallel()
	w, found := startAsFan(t), documents(t)
	w.token = "" // so that no mutation changes anything
	if found["docs/clients.md"] == nil || found["internal/api/web/examples/following-tab.graphql"] == nil {
		t.Error("the manual or the examples were not found")
	}
	for path, texts := range found {
		for _, text := range texts {
			source := &ast.Source{Name: path, Input: text}
			if _, err := parser.ParseSchema(source); err == nil {
				continue // it shows types
			}
			doc, err := parser.ParseQuery(source)
			proctest.Must(t, err)
			for _, op := range doc.Operations {
				if refusal := w.refusalOf(text, op); refusal != "" {
					t.Errorf("%s: %s\n%s", path, refusal, text)
				}
			}
		}
	}
}

// refusalOf returns why an operation is refused before it runs, or "" if it is not.
func (w *world) refusalOf(query string, op *ast.OperationDefinition) string {
	variables := map[string]any{}
	for _, variable := range op.VariableDefinitions {
		if variable.Type.NonNull && variable.DefaultValue == nil {
			variables[variable.Variable] = example(variable.Type)
		}
	}
	body, err := json.Marshal(map[string]any{"query": query, "operationName": op.Name, "variables": variables})
	proctest.Must(w.t, err)

	// A subscription that has passed every other check is refused last of all, for want of a stream.
	got := w.send(http.MethodPost, "", string(body), "Accept", "application/graphql-response+json")
	if got.Status == http.StatusOK || (op.Operation == ast.Subscription && got.Status == http.StatusNotAcceptable) {
		return ""
	}
	return strings.TrimSpace(got.Body)
}

// example returns a value for a required variable.
func example(of *ast.Type) any {
	definition := schema.Types[of.Name()]
	switch {
	case of.Elem != nil:
		return []any{}
	case definition == nil:
		return nil // validation reports the unknown type
	case definition.Kind == ast.Enum:
		return definition.EnumValues[0].Name
	case definition.Kind == ast.InputObject:
		fields := map[string]any{}
		for _, field := range definition.Fields {
			if field.Type.NonNull {
				fields[field.Name] = example(field.Type)
			}
		}
		return fields
	case of.Name() == "Boolean":
		return true
	case of.Name() == "Int":
		return core.MaxPageSize // the dearest page
	default:
		return "1"
	}
}
