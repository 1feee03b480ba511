package api_test

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

const mebibyte = 1 << 20

func padded(body string, size int) string { return body + strings.Repeat(" ", size-len(body)) }

func TestABodyMayBeOneMebibyteAndNoMore(t *testing.T) {
	t.Parallel()
	s := start(t)
	for name, frame := range map[string]func(string) io.Reader{
		"with a length": func(body string) io.Reader { return strings.NewReader(body) },
		"chunked":       func(body string) io.Reader { return io.MultiReader(strings.NewReader(body)) },
	} {
		t.Run(name, func(t *testing.T) {
			post := func(path, body string, size int) answer {
				return s.send(t, http.MethodPost, path, frame(padded(body, size)), bearer(s.member)...)
			}
			post("/graphql", operation(tabQuery), mebibyte).want(t, 200, "followingCreators")
			post("/graphql", operation(tabQuery), mebibyte+1).want(t, 413, "LIMIT_EXCEEDED", "1 MiB")

			post(visitRoute, visit, mebibyte).want(t, 200)
			post(visitRoute, `{"userId": 1, "serverId": 1, "channelId": 2}`, mebibyte+1).want(t, 413, "30000", "1 MiB")
			s.get(t, "/feign/1/1", s.service).want(t, 200, `{"channelId":1}`)
		})
	}
}

func TestTheRequestLineAndHeadersMayBeExactly32KiB(t *testing.T) {
	t.Parallel()
	s := start(t)
	conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.URL, "http://"))
	proctest.Must(t, err)
	defer conn.Close()
	answers := bufio.NewReader(conn)
	const head, end = "GET " + tabRoute + " HTTP/1.1\r\nHost: localhost\r\nCookie: ", "\r\n\r\n"
	for _, c := range []struct{ size, status int }{{32 << 10, 200}, {32<<10 + 1, 431}, {33 << 10, 431}} {
		_, err := io.WriteString(conn, head+strings.Repeat("x", c.size-len(head+end))+end)
		proctest.Must(t, err)
		answer, err := http.ReadResponse(answers, nil)
		proctest.Must(t, err)
		_, err = io.Copy(io.Discard, answer.Body)
		proctest.Must(t, cmp.Or(err, answer.Body.Close()))
		expect.Equal(t, fmt.Sprint("the status for ", c.size, " bytes"), answer.StatusCode, c.status)
	}
}

func rateOfOne(s *app.Settings) { s.RateLimit.PerSecond = 1 }

func TestAMembersRateIsSharedByAllRoutesAndComesBack(t *testing.T) {
	t.Parallel()
	s := start(t, rateOfOne)
	s.get(t, tabRoute, s.member).want(t, 200)
	s.post(t, "/graphql", s.member, operation(tabQuery)).want(t, 200)

	const limit = "limit of 1 operations a second per member"
	s.get(t, tabRoute, s.member).want(t, 429, `"success":false`, limit).wantHeader(t, "Retry-After", "1")
	s.get(t, graphQLGet, s.member).want(t, 429, "RATE_LIMITED", limit).wantHeader(t, "Retry-After", "1")
	s.post(t, visitRoute, s.member, visit).want(t, 429, "30000", limit).wantHeader(t, "Retry-After", "1")
	s.get(t, tabRoute, "").want(t, 200)
	for range 25 {
		s.get(t, tabRoute, s.service).want(t, 200)
	}

	s.Clock.Advance(time.Second)
	s.get(t, tabRoute, s.member).want(t, 200)
	s.get(t, tabRoute, s.member).want(t, 429)
}

func TestAnonymousCallersGetTenTimesTheRateWhateverTheyClaim(t *testing.T) {
	t.Parallel()
	s := start(t, rateOfOne)
	for i := range 10 {
		s.get(t, tabRoute, "", "X-Forwarded-For", fmt.Sprint("192.0.2.", i)).want(t, 200)
		s.get(t, graphQLGet, "a-guess").want(t, 401)
	}
	s.get(t, tabRoute, "", "X-Forwarded-For", "192.0.2.99").want(t, 429, "per address")
	s.get(t, graphQLGet, "a-guess").want(t, 429)
	s.get(t, tabRoute, s.member).want(t, 200)
	s.get(t, "/readyz", "").want(t, 200)
}

func TestBehindATrustedProxyEachClientHasItsOwnRate(t *testing.T) {
	t.Parallel()
	s := start(t, rateOfOne, func(s *app.Settings) { s.HTTP.TrustedProxies = []string{"127.0.0.1"} })
	for range 20 {
		s.get(t, tabRoute, "", "X-Forwarded-For", "192.0.2.1").want(t, 200)
	}
	s.get(t, tabRoute, "", "X-Forwarded-For", "192.0.2.2, 192.0.2.1").want(t, 429)
	s.get(t, tabRoute, "", "X-Forwarded-For", "192.0.2.2").want(t, 200)
}

func TestSlowClientsTimeOut(t *testing.T) {
	t.Parallel()
	s := start(t, func(s *app.Settings) { s.HTTP.ClientTimeout, s.HTTP.IdleTimeout = 2*time.Second, time.Second })
	dial := func(text string) *bufio.Reader {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", strings.TrimPrefix(s.URL, "http://"))
		proctest.Must(t, err)
		t.Cleanup(func() { _ = conn.Close() })
		proctest.Must(t, conn.SetDeadline(time.Now().Add(time.Minute)))
		_, err = io.WriteString(conn, text)
		proctest.Must(t, err)
		return bufio.NewReader(conn)
	}
	silent := dial("")
	slowHeader := dial("POST /graphql HTTP/1.1\r\nHost: test\r\n")
	slowBody := dial("POST /graphql HTTP/1.1\r\nHost: test\r\nContent-Length: 100\r\n\r\n{")
	idle := dial("GET /healthz HTTP/1.1\r\nHost: test\r\n\r\n")

	response, err := http.ReadResponse(slowBody, nil)
	proctest.Must(t, err)
	defer response.Body.Close()
	read(t, response).want(t, 408, "limit of 2s")
	for _, conn := range []io.Reader{silent, slowHeader, slowBody, idle} {
		_, err := io.Copy(io.Discard, conn) // ends without an error when the server hangs up
		proctest.Must(t, err)
	}
}
