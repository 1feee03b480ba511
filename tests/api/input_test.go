package api_test

import (
	"compress/gzip"
	"crypto/rand"
	"net/http"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestATrailingSlashChangesNothing(t *testing.T) {
	t.Parallel()
	s := start(t)
	for _, target := range []string{
		tabRoute + "?", graphQLGet, "/server/1/1?", "/feign/1/1?", messagesRoute + "?channelId=1", charactersRoute + "?page=9",
		"/calendar/unknown.ics?", "/openapi.yaml?", "/healthz?", "/readyz?",
	} {
		for _, token := range []string{s.member, s.service} {
			want := s.get(t, target, token)
			for _, slashes := range []string{"/?", "//?"} {
				if got := s.get(t, strings.Replace(target, "?", slashes, 1), token).want(t, want.status, want.body); got.request.Response != nil {
					t.Errorf("%s was redirected", target)
				}
			}
		}
	}
	s.post(t, "/graphql/", s.member, operation(tabQuery)).want(t, 200, `"isLoginRequired":false`)
	s.post(t, visitRoute+"/", s.member, `{"userId": 1, "serverId": 1, "channelId": 2}`).want(t, 200)
	s.get(t, "/feign/1/1", s.service).want(t, 200, `{"channelId":2}`)
	s.get(t, "/healthz%2F", "").want(t, http.StatusNotFound)
}

func gzipped(t *testing.T, text string) string {
	t.Helper()
	var compressed strings.Builder
	compressor := gzip.NewWriter(&compressed)
	_, err := compressor.Write([]byte(text))
	proctest.Must(t, err)
	proctest.Must(t, compressor.Close())
	return compressed.String()
}

func TestAGzippedBodyIsReadWithinTheSameLimit(t *testing.T) {
	t.Parallel()
	s := start(t)
	post := func(path, body string) answer { return s.post(t, path, s.member, body, "Content-Encoding", "GZIP") }
	query := operation(tabQuery)
	post("/graphql", gzipped(t, query)).want(t, 200, "followingCreators")
	post(visitRoute, gzipped(t, visit)).want(t, 200)
	post("/graphql", gzipped(t, padded(query, mebibyte))).want(t, 200, "followingCreators")
	post("/graphql", gzipped(t, padded(query, mebibyte+1))).want(t, 413, "LIMIT_EXCEEDED", "1 MiB")
	post("/graphql", query).want(t, 400, "not valid gzip")
	post("/graphql", gzipped(t, query)[:40]).want(t, 400, "not valid gzip")

	var comment strings.Builder // large both before and after it is decompressed
	for range 1000 {
		comment.WriteString(rand.Text())
	}
	large := gzipped(t, operation(tabQuery+"#"+comment.String()))
	for range 10 { // more than the large bodies that may be held at once
		post("/graphql", large).want(t, 200, "followingCreators")
	}
}

func TestAnotherContentEncodingIsRefusedByName(t *testing.T) {
	t.Parallel()
	s := start(t)
	for _, encoding := range []string{"br", "deflate", "zstd", "gzip, br", "none", "UTF-8"} {
		s.post(t, "/graphql", s.member, "\xff", "Content-Encoding", encoding).
			want(t, 415, "BAD_USER_INPUT", encoding).wantHeader(t, "Accept-Encoding", "gzip")
		s.post(t, visitRoute, s.member, "\xff", "Content-Encoding", encoding).want(t, 415, "30001", encoding)
	}
	s.post(t, "/graphql", s.member, operation(tabQuery), "Content-Encoding", "identity").want(t, 200, "followingCreators")
}
