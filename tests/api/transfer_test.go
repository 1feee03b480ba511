package api_test

import (
	"compress/gzip"
	"io"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestAnUnchangedAnswerIs304AndPrivateInEitherEncoding(t *testing.T) {
	t.Parallel()
	s := start(t)
	for _, path := range []string{tabRoute, graphQLGet, "/server/1/1", "/api/v2/home/recommendations"} {
		first := s.get(t, path, s.member, "Accept-Encoding", "gzip").want(t, 200)
		etag := first.header.Get("ETag")
		for _, encoding := range []string{"gzip", "identity"} {
			for _, held := range []string{etag, strings.TrimPrefix(etag, "W/"), `"older", ` + etag} {
				again := s.get(t, path, s.member, "If-None-Match", held, "Accept-Encoding", encoding).want(t, 304)
				for _, a := range []answer{first, again} {
					a.wantHeader(t, "ETag", etag).wantHeader(t, "Cache-Control", "private, no-cache")
					if vary := strings.Join(a.header.Values("Vary"), ","); !strings.Contains(vary, "Authorization") || !strings.Contains(vary, "Accept-Encoding") {
						t.Errorf("%s varies by %q", path, vary)
					}
				}
			}
		}
	}
}

func TestAnETagNeverHidesAChangeOrCrossesCallers(t *testing.T) {
	t.Parallel()
	for _, path := range []string{tabRoute, graphQLGet} {
		t.Run(path[:8], func(t *testing.T) {
			s := start(t)
			etag := s.get(t, path, s.member).want(t, 200, "하늘").header.Get("ETag")
			s.get(t, path, "", "If-None-Match", etag).want(t, 200, `"isLoginRequired":true`)

			s.Exec(`insert into block_member (member_id, blocked_member_id) values (2, 1)`)
			s.get(t, path, s.member, "If-None-Match", etag).want(t, 200, `"followingCreators":[]`)
		})
	}
}

func TestPostsAndErrorsAreNeverStored(t *testing.T) {
	t.Parallel()
	s := start(t)
	for _, a := range []answer{
		s.post(t, "/graphql", s.member, operation(tabQuery), "If-None-Match", "*").want(t, 200),
		s.get(t, graphQLGet, "bad", "If-None-Match", "*").want(t, 401),
		s.get(t, "/feign/1/1", s.member).want(t, 403),
	} {
		a.wantHeader(t, "Cache-Control", "no-store").wantHeader(t, "ETag", "")
	}
}

func TestLargeAnswersAreGzippedForClientsThatAsk(t *testing.T) {
	t.Parallel()
	s := start(t)
	for _, fetch := range []func(encoding string) answer{
		func(encoding string) answer { return s.get(t, tabRoute, s.member, "Accept-Encoding", encoding) },
		func(encoding string) answer {
			return s.post(t, "/graphql", s.member, operation(tabQuery), "Accept-Encoding", encoding)
		},
	} {
		plain := fetch("gzip;q=0").want(t, 200).wantHeader(t, "Content-Encoding", "")
		plain.wantHeader(t, "Content-Length", strconv.Itoa(len(plain.body)))

		packed := fetch("deflate, gzip, br, zstd").want(t, 200).wantHeader(t, "Content-Encoding", "gzip")
		reader, err := gzip.NewReader(strings.NewReader(packed.body))
		proctest.Must(t, err)
		unpacked, err := io.ReadAll(reader)
		proctest.Must(t, err)
		if string(unpacked) != plain.body || len(packed.body) >= len(plain.body) {
			t.Errorf("%d bytes unpack to %q, want %q", len(packed.body), unpacked, plain.body)
		}
	}
	s.get(t, tabRoute, "", "Accept-Encoding", "gzip").want(t, 200, "isLoginRequired")
}

func (s *server) preflight(t *testing.T, origin string) answer {
	t.Helper()
	return s.send(t, http.MethodOptions, "/graphql", nil, "Origin", origin,
		"Access-Control-Request-Method", "POST", "Access-Control-Request-Headers", "apollographql-client-name,apollographql-client-version,authorization,content-type")
}

const allowOrigin = "Access-Control-Allow-Origin"

func TestOnlyListedOriginsMayReadAnswersAndRefusals(t *testing.T) {
	t.Parallel()
	s := start(t, func(s *app.Settings) {
		s.HTTP.CORSOrigins = []string{"https://App.example.com/", " https://*.preview.example.com"}
	})
	for origin, allowed := range map[string]string{
		"https://app.example.com":              "https://app.example.com",
		"https://a.preview.example.com":        "https://a.preview.example.com",
		"http://app.example.com":               "",
		"https://app.example.com.example.org":  "",
		"https://a.notpreview.example.com.org": "",
	} {
		s.preflight(t, origin).want(t, 204).wantHeader(t, allowOrigin, allowed)
		s.get(t, tabRoute, s.member, "Origin", origin).want(t, 200).wantHeader(t, allowOrigin, allowed).
			wantHeader(t, "Access-Control-Allow-Credentials", "")
		s.get(t, graphQLGet, "bad", "Origin", origin).want(t, 401).wantHeader(t, allowOrigin, allowed)
	}
	s.preflight(t, "https://app.example.com").wantHeader(t, "Access-Control-Allow-Headers", "apollographql-client-name,apollographql-client-version,authorization,content-type")
}

func TestByDefaultNoOtherOriginMayRead(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.preflight(t, "https://app.example.com").wantHeader(t, allowOrigin, "")
	s.get(t, tabRoute, s.member, "Origin", "https://app.example.com").want(t, 200).wantHeader(t, allowOrigin, "")
}

func TestEveryAnswerHasTheSecurityHeaders(t *testing.T) {
	t.Parallel()
	s := start(t)
	for _, path := range []string{tabRoute, graphQLGet, "/server/1/1", "/healthz", "/openapi.yaml", "/nowhere"} {
		s.get(t, path, "").wantHeader(t, "X-Content-Type-Options", "nosniff").
			wantHeader(t, "X-Frame-Options", "DENY").wantHeader(t, "Referrer-Policy", "no-referrer")
	}
}

func TestMetricsAndProfilesAreOnTheAdminAddressOnly(t *testing.T) {
	t.Parallel()
	s := start(t)
	listener, err := httpserver.Listen(t.Context(), "127.0.0.1:0", "the admin address")
	proctest.Must(t, err)
	go func() { _ = httpserver.ServeAdmin(t.Context(), listener, s.App.Metrics()) }() // a failure fails the requests
	admin := &server{Server: &apptest.Server{URL: "http://" + listener.Addr().String()}}

	for _, path := range []string{"/metrics", "/debug/pprof/goroutine"} {
		s.get(t, path, s.service).want(t, 404)
		admin.get(t, path, "").want(t, 200)
	}
	admin.get(t, "/debug/pprof/cmdline", "").want(t, 404)
}

func TestThePlaygroundCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	on := start(t)
	off := &server{Server: on.Peer(func(s *app.Settings) { s.Pages.Playground = false })}
	for _, path := range []string{"/playground", "/playground/tabs"} {
		on.get(t, path, "").want(t, 200)
		off.get(t, path, "").want(t, 404)
	}
}
