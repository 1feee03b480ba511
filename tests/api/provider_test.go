package api_test

import (
	"crypto/rand"
	"crypto/rsa"
	"encoding/base64"
	"encoding/json"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/homefeed-bff/homefeed/internal/api/auth"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

const issuer, audience = "https://login.example", "homefeed"

// Who a token's bearer turns out to be, unless it is refused.
const member, service = "member 7", "a service"

// object is a token's claims, or a published key.
type object = map[string]any

func with(base, changes object) object {
	changed := maps.Clone(base)
	maps.Copy(changed, changes)
	maps.DeleteFunc(changed, func(_ string, value any) bool { return value == nil })
	return changed
}

var privateKey = sync.OnceValue(func() *rsa.PrivateKey {
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	if err != nil {
		panic(err)
	}
	return key
})

// publicKey returns the key that the tokens are signed for, with some changes. Nil removes a field.
func publicKey(changes object) object {
	modulus := base64.RawURLEncoding.EncodeToString(privateKey().N.Bytes())
	return with(object{"kty": "RSA", "use": "sig", "alg": "RS256", "kid": "current", "n": modulus, "e": "AQAB"}, changes)
}

type providerServer struct {
	*apptest.Server
	t    *testing.T
	keys *atomic.Pointer[[]any]
}

// startWithProvider serves member 7. configure may be nil.
func startWithProvider(t *testing.T, configure func(*auth.Settings), keys ...any) providerServer {
	t.Helper()
	t.Parallel()
	s := providerServer{t: t, keys: new(atomic.Pointer[[]any])}
	s.publish(keys...)
	keyServer := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(object{"keys": s.keys.Load()})
	}))
	t.Cleanup(keyServer.Close)
	s.Server = apptest.Start(t, func(settings *app.Settings) {
		settings.Auth.JWKSURL, settings.Auth.Issuer, settings.Auth.Audience = keyServer.URL, issuer, audience
		settings.Auth.ServiceSubjects = []string{"back-office", " 0oa2", guid, "abc@clients", "office", ""}
		if configure != nil {
			configure(&settings.Auth)
		}
	})
	s.Exec(`insert into member (id, nickname) values (7, 'Mina')`)
	return s
}

func (s providerServer) publish(keys ...any) { s.keys.Store(&keys) }

// sign returns a token with an issuer, an audience and an expiry, and these changes. Nil removes a claim.
func (s providerServer) sign(keyID string, changes object) string {
	s.t.Helper()
	claims := with(object{"iss": issuer, "aud": audience, "exp": s.in(time.Hour)}, changes)
	token := jwt.NewWithClaims(jwt.SigningMethodRS256, jwt.MapClaims(claims))
	token.Header["kid"] = keyID
	signed, err := token.SignedString(privateKey())
	proctest.Must(s.t, err)
	return signed
}

func (s providerServer) in(offset time.Duration) int64 { return s.Clock.Now().Add(offset).Unix() }

func refused(reason auth.Reason) string { return auth.Reasons[reason] }

// bearerOf finds out what a token may do, and requires the legacy route to agree.
func (s providerServer) bearerOf(token string) (bearer string) {
	s.t.Helper()
	viewer := s.GraphQL(token, `{ viewer { id } }`, nil)
	switch {
	case viewer.Status == http.StatusUnauthorized:
		bearer = viewer.Errors()[0].Message
	case strings.Contains(viewer.Body, `"id":"7"`):
		bearer = member
	case s.GraphQL(token, `mutation { postAnnounce(id: 1) { newsId } }`, nil).Errors() == nil:
		bearer = service
	}
	if tab := s.Get("/api/v2/home/following", token).Body; strings.Contains(tab, `"isLoginRequired":false`) != (bearer == member) {
		s.t.Errorf("GraphQL says %q, and the legacy route %s", bearer, tab)
	}
	return bearer
}

func (s providerServer) want(bearer string, claims object) {
	s.t.Helper()
	if got := s.bearerOf(s.sign("current", claims)); got != bearer {
		s.t.Errorf("%v: got %q, want %q", claims, got, bearer)
	}
}
