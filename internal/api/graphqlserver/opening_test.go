package graphqlserver_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/api/graphqlserver"
)

func TestOnlyRequestsForStreamsAreTakenForThem(t *testing.T) {
	const (
		everyType    = "application/json, text/event-stream, multipart/mixed"
		apollo       = `multipart/mixed;subscriptionSpec="1.0", application/json`
		query        = `{"query": "{ viewer { id } }"}`
		subscription = `{"query": "subscription { followingTabChanged { sections } }"}`
		persisted    = `{"extensions": {"persistedQuery": {"version": 1, "sha256Hash": "0"}}}`
	)
	opensStream := new(graphqlserver.Server).Route().OpensStream
	for _, c := range []struct {
		header, value, parameters, body string
		want                            bool
	}{
		{"Upgrade", "WebSocket", "", "", true},
		{"Accept", "text/event-stream", "", subscription, true},
		{"Accept", "text/event-stream", "query=subscription%7Ba%7D", "", true},
		{"Accept", "text/event-stream", "", persisted, true},
		{"Accept", "text/event-stream", "documentId=0", "", true},
		{"Accept", apollo, "", `{"doc_id": "0"}`, true},
		{"Accept", apollo, "", subscription, true},
		{"Accept", apollo, "", persisted, true},
		{"Accept", everyType, "", subscription, true},
		{"Accept", everyType, "", query, false},
		{"Accept", everyType, "", persisted, false},
		{"Accept", "text/event-stream", "", query, false},
		{"Accept", "application/json", "", `{"query": "mutation { postCreate(input: {text: \"subscription\"}) { post { id } } }"}`, false},
	} {
		r := httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/graphql?"+c.parameters, nil)
		r.Header.Set(c.header, c.value)
		if got := opensStream(r, []byte(c.body)); got != c.want {
			t.Errorf("%+v: got %t", c, got)
		}
	}
}
