package demo_test

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// tab is an example as GraphiQL gets it: the text of three editors.
type tab struct{ Query, Variables, Headers string }

func tabs(s *apptest.Server) []tab { return apptest.Decode[[]tab](s.Get("/playground/tabs", "")) }

func TestEveryExampleRunsAsItStands(t *testing.T) {
	t.Parallel()
	s := startDemo(t, at(t, seoul, "2026-06-15 12:00:00"))
	examples := tabs(s)
	files, err := os.ReadDir("../../api/web/examples")
	proctest.Must(t, err)
	if len(examples) != len(files) {
		t.Fatalf("%d tabs for %d examples", len(examples), len(files))
	}
	for range 2 { // a visitor may press ▶ again
		for _, example := range examples {
			run(t, s, example)
		}
	}
	if gaps := gaps(s); gaps != nil {
		t.Errorf("after the examples: %q", gaps)
	}
}

// run asks for an event stream, which serves all three kinds of operation, and checks the first result.
func run(t *testing.T, s *apptest.Server, example tab) {
	t.Helper()
	var headers struct{ Authorization string }
	proctest.Must(t, json.Unmarshal([]byte(example.Headers), &headers))
	body, err := json.Marshal(apptest.Vars{"query": example.Query, "variables": json.RawMessage(cmp.Or(example.Variables, "{}"))})
	proctest.Must(t, err)
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, s.URL+"/graphql", bytes.NewReader(body))
	proctest.Must(t, err)
	request.Header = http.Header{
		"Authorization": {headers.Authorization}, "Content-Type": {"application/json"}, "Accept": {"text/event-stream"},
	}
	response, err := http.DefaultClient.Do(request)
	proctest.Must(t, err)
	defer response.Body.Close()

	var result struct {
		Errors []apptest.Error
		Data   map[string]json.RawMessage
	}
	var event string
	for lines := bufio.NewScanner(response.Body); event == "" && lines.Scan(); {
		_, event, _ = strings.Cut(lines.Text(), "data: ")
	}
	worked := json.Unmarshal([]byte(event), &result) == nil && len(result.Errors) == 0 && len(result.Data) > 0
	for _, field := range result.Data {
		worked = worked && isAnswer(field)
	}
	if !worked {
		t.Errorf("%s\ngave status %d and %.600s", example.Query, response.StatusCode, event)
	}
}

// isAnswer reports whether a field's value is neither null nor a refusal.
func isAnswer(value json.RawMessage) bool {
	if value[0] != '{' {
		return string(value) != "null"
	}
	var object struct {
		IsLoginRequired bool
		UserErrors      []struct{ Message string }
	}
	return json.Unmarshal(value, &object) == nil && !object.IsLoginRequired && len(object.UserErrors) == 0
}
