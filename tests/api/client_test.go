package api_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

const (
	tabRoute   = "/api/v2/home/following"
	visitRoute = "/server/user/location"
	visit      = `{"userId": 1, "serverId": 1, "channelId": 1}`
	tabQuery   = `{ followingTab { isLoginRequired followingCreators { id nickname } recentNews { id body } } }`
)

var graphQLGet = "/graphql?query=" + url.QueryEscape(tabQuery)

// These tests look at what is on the wire, so the client neither asks for gzip nor undoes it.
var client = &http.Client{Transport: &http.Transport{DisableCompression: true, DisableKeepAlives: true}}

type answer struct {
	request *http.Request
	status  int
	header  http.Header
	body    string
}

// send makes a request with header names and values in turn.
func (s *server) send(t *testing.T, method, path string, body io.Reader, header ...string) answer {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), method, s.URL+path, body)
	proctest.Must(t, err)
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	for i := 0; i < len(header); i += 2 {
		request.Header.Set(header[i], header[i+1])
	}
	response, err := client.Do(request)
	proctest.Must(t, err)
	defer response.Body.Close()
	return read(t, response)
}

func read(t *testing.T, response *http.Response) answer {
	t.Helper()
	text, err := io.ReadAll(response.Body)
	proctest.Must(t, err)
	return answer{request: response.Request, status: response.StatusCode, header: response.Header, body: string(text)}
}

func (s *server) get(t *testing.T, path, token string, header ...string) answer {
	t.Helper()
	get := func() answer { return s.send(t, http.MethodGet, path, nil, append(bearer(token), header...)...) }
	return proctest.InTime(get, func(a answer) bool { return a.body != proctest.MissedReadiness })
}

func (s *server) post(t *testing.T, path, token, body string, header ...string) answer {
	t.Helper()
	return s.send(t, http.MethodPost, path, strings.NewReader(body), append(bearer(token), header...)...)
}

func bearer(token string) []string {
	if token == "" {
		return nil
	}
	return []string{"Authorization", "Bearer " + token}
}

func operation(query string) string {
	body, _ := json.Marshal(map[string]string{"query": query}) // strings always encode
	return string(body)
}

// want checks the status, and that the body holds each text.
func (a answer) want(t *testing.T, status int, texts ...string) answer {
	t.Helper()
	if a.status != status {
		t.Fatalf("got %d %.500s, want %d", a.status, a.body, status)
	}
	for _, text := range texts {
		if !strings.Contains(a.body, text) {
			t.Fatalf("%.2000s lacks %s", a.body, text)
		}
	}
	return a
}

// wantHeader checks a header's lines, joined by commas.
func (a answer) wantHeader(t *testing.T, name, want string) answer {
	t.Helper()
	if got := strings.Join(a.header.Values(name), ", "); got != want {
		t.Errorf("%s is %q, want %q", name, got, want)
	}
	return a
}
