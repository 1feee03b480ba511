package api_test

import (
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func sign(t *testing.T, method jwt.SigningMethod, key any, claims jwt.MapClaims) string {
	t.Helper()
	token, err := jwt.NewWithClaims(method, claims).SignedString(key)
	proctest.Must(t, err)
	return token
}

func TestABadTokenIs401ExceptOnTheHomeRoutesWhereItIsAnonymous(t *testing.T) {
	t.Parallel()
	s := start(t)
	later := s.Clock.Now().Add(time.Hour).Unix()
	for reason, token := range map[string]string{
		"algorithm": sign(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, jwt.MapClaims{"sub": "1", "exp": later}),
		"signature": sign(t, jwt.SigningMethodHS256, []byte(proctest.Secret+"!"), jwt.MapClaims{"sub": "1", "exp": later}),
		"expired":   sign(t, jwt.SigningMethodHS256, []byte(proctest.Secret), jwt.MapClaims{"sub": "1", "exp": s.Clock.Now().Unix()}),
		"no_expiry": sign(t, jwt.SigningMethodHS256, []byte(proctest.Secret), jwt.MapClaims{"sub": "1"}),
		"malformed": "not-a-token",
	} {
		t.Run(reason, func(t *testing.T) {
			s.post(t, "/graphql", token, operation(tabQuery)).want(t, 401, "UNAUTHENTICATED").
				wantHeader(t, "WWW-Authenticate", `Bearer error="invalid_token"`)
			s.post(t, visitRoute, token, visit).want(t, 401, "10020")
			s.get(t, tabRoute, token).want(t, 200, `"isLoginRequired":true`)
			s.metrics().want(t, 200, `homefeed_tokens_rejected_total{reason="`+reason+`"} 3`+"\n")
		})
	}
}

func TestATokenIsGoodUntilItsLastSecond(t *testing.T) {
	t.Parallel()
	s := start(t)
	token := sign(t, jwt.SigningMethodHS512, []byte(proctest.Secret), jwt.MapClaims{"sub": 1, "exp": s.Clock.Now().Unix() + 60})
	s.Clock.Advance(59 * time.Second)
	s.get(t, graphQLGet, token).want(t, 200, `"isLoginRequired":false`)
	s.Clock.Advance(time.Second)
	s.get(t, graphQLGet, token).want(t, 401, "expired")
}

func TestOrdinaryDifferencesInARequestDoNotMatter(t *testing.T) {
	t.Parallel()
	s := start(t)
	for _, header := range [][]string{
		{"Authorization", "bearer " + s.member},
		{"Authorization", "BEARER  " + s.member},
		{"Content-Type", "application/json; charset=utf-8"},
		{"Content-Type", "Application/JSON;charset=UTF-8"},
		{"Expect", "100-continue"},
	} {
		s.post(t, "/graphql", s.member, operation(tabQuery), header...).want(t, 200, `"isLoginRequired":false`)
		s.post(t, visitRoute, s.member, visit, header...).want(t, 200).wantHeader(t, "Content-Length", "0")
	}
}

func TestTheLogNamesEveryRequestAndHoldsNoSecret(t *testing.T) {
	t.Parallel()
	s := start(t)
	const private = "only-for-the-member"
	badToken := s.member + "x"
	answers := []answer{
		s.get(t, tabRoute+"?access_token="+private, s.member),
		s.get(t, graphQLGet, badToken),
		s.get(t, "/server/"+private+"/1", s.member),
		s.get(t, "/"+private, s.service),
		s.post(t, "/graphql", s.service, operation(`{ "`+private+`" }`), "Cookie", private),
	}
	for _, a := range answers {
		s.AwaitLog(`"request_id":"` + a.header.Get("X-Request-Id") + `"`)
	}
	s.AwaitLog(`"route":"GET /server/{serverId}/{userId}"`)

	signature := func(token string) string { return token[strings.LastIndex(token, ".")+1:] }
	for _, text := range []string{private, proctest.Secret, signature(s.member), signature(s.service)} {
		if strings.Contains(s.Log.String(), text) {
			t.Errorf("the log holds %q:\n%s", text, s.Log.String())
		}
	}
}
