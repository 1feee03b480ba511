package auth_test

import (
	"encoding/base64"
	"encoding/json"
	"log/slog"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/api/auth"
)

const secret = "thirty-two bytes make one secret"

var (
	now              = time.Date(2026, 6, 25, 9, 30, 0, 0, time.UTC)
	clock core.Clock = func() time.Time { return now }
	// One source of tokens, with every check on.
	strict = auth.Settings{Secret: secret, Issuer: "login", Audience: "homefeed"}
)

type observer struct {
	mu       sync.Mutex
	last     auth.Reason
	failures int
}

func (o *observer) TokenRejected(reason auth.Reason) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.last = reason
}

func (o *observer) KeyRefreshFailed() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.failures++
}

func (o *observer) keyServerMissed() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.failures > 0
}

type verifier struct {
	*auth.Verifier
	*observer
}

func newVerifier(t testing.TB, settings auth.Settings) verifier {
	t.Helper()
	seen := &observer{}
	v, err := auth.NewVerifier(t.Context(), settings, clock, seen, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	return verifier{v, seen}
}

func (v verifier) wantMember(t *testing.T, authorization string, id int64) {
	t.Helper()
	if caller, err := v.Authenticate(authorization); err != nil || caller.Kind != core.Member || caller.MemberID != id {
		t.Errorf("got %+v, %v; want member %d", caller, err, id)
	}
}

func (v verifier) wantRejected(t *testing.T, authorization string, reason auth.Reason) {
	t.Helper()
	caller, err := v.Authenticate(authorization)
	if !core.Is(err, core.Unauthenticated) || caller != (core.Caller{}) || v.last != reason || err.Error() != auth.Reasons[reason] {
		t.Errorf("got %+v, %v, counted as %q; want a rejection as %q", caller, err, v.last, reason)
	}
}

// claims are member 7's good claims with some changes. Nil removes a claim.
func claims(changes jwt.MapClaims) jwt.MapClaims {
	all := jwt.MapClaims{"sub": "7", "exp": now.Unix() + 60, "iss": "login", "aud": "homefeed"}
	for name, value := range changes {
		if all[name] = value; value == nil {
			delete(all, name)
		}
	}
	return all
}

func sign(t testing.TB, method jwt.SigningMethod, key any, kid string, changes jwt.MapClaims) string {
	t.Helper()
	token := jwt.NewWithClaims(method, claims(changes))
	if kid != "" {
		token.Header["kid"] = kid
	}
	signed, err := token.SignedString(key)
	if err != nil {
		t.Fatal(err)
	}
	return signed
}

func hs256(t testing.TB, changes jwt.MapClaims) string {
	t.Helper()
	return sign(t, jwt.SigningMethodHS256, []byte(secret), "", changes)
}

func TestBadTokensAreRejectedWithTheirReason(t *testing.T) {
	v := newVerifier(t, strict)
	good, other := strings.Split(hs256(t, nil), "."), strings.Split(hs256(t, jwt.MapClaims{"sub": "8"}), ".")
	for name, test := range map[string]struct {
		token  string
		reason auth.Reason
	}{
		"alg none":                {sign(t, jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, "", nil), auth.BadAlgorithm},
		"asymmetric without JWKS": {newKey(t, jwt.SigningMethodES256, "a").sign(t, nil), auth.BadAlgorithm},
		"wrong key":               {sign(t, jwt.SigningMethodHS256, []byte(secret+"!"), "", nil), auth.BadSignature},
		"swapped claims":          {good[0] + "." + other[1] + "." + good[2], auth.BadSignature},
		"no signature":            {good[0] + "." + good[1] + ".", auth.BadSignature},
		"expires this second":     {hs256(t, jwt.MapClaims{"exp": now.Unix()}), auth.Expired},
		"no exp":                  {hs256(t, jwt.MapClaims{"exp": nil}), auth.NoExpiry},
		"exp is text":             {hs256(t, jwt.MapClaims{"exp": "never"}), auth.Malformed},
		"valid past the leeway":   {hs256(t, jwt.MapClaims{"nbf": now.Unix() + 61}), auth.NotYetValid},
		"wrong issuer":            {hs256(t, jwt.MapClaims{"iss": "other"}), auth.WrongIssuer},
		"no issuer":               {hs256(t, jwt.MapClaims{"iss": nil}), auth.WrongIssuer},
		"wrong audience":          {hs256(t, jwt.MapClaims{"aud": "other"}), auth.WrongAudience},
		"no audience":             {hs256(t, jwt.MapClaims{"aud": nil}), auth.WrongAudience},
		"no member":               {hs256(t, jwt.MapClaims{"sub": nil}), auth.NoMember},
		"member is a name":        {hs256(t, jwt.MapClaims{"sub": "mina"}), auth.NoMember},
		"member is a fraction":    {hs256(t, jwt.MapClaims{"sub": 7.5}), auth.NoMember},
		"member is too large":     {hs256(t, jwt.MapClaims{"sub": json.Number("9223372036854775808")}), auth.NoMember},
		"not a JWT":               {"abc", auth.Malformed},
	} {
		t.Run(name, func(t *testing.T) { v.wantRejected(t, "Bearer "+test.token, test.reason) })
	}
	v.wantRejected(t, "Basic bWluYTpzZWNyZXQ=", auth.Malformed)
}

func TestOrdinarySpellingsOfATokenAreAccepted(t *testing.T) {
	v := newVerifier(t, strict)
	token := hs256(t, nil)
	for name, authorization := range map[string]string{
		"lower case":          "bearer " + token,
		"upper case":          "BEARER " + token,
		"spaces":              " Bearer   " + token + " ",
		"no scheme":           token,
		"HS384":               sign(t, jwt.SigningMethodHS384, []byte(secret), "", nil),
		"HS512":               sign(t, jwt.SigningMethodHS512, []byte(secret), "", nil),
		"number":              hs256(t, jwt.MapClaims{"sub": 7}),
		"double":              hs256(t, jwt.MapClaims{"sub": json.Number("7.0")}),
		"one of many aud":     hs256(t, jwt.MapClaims{"aud": []string{"other", "homefeed"}}),
		"expires next second": hs256(t, jwt.MapClaims{"exp": now.Unix() + 1}),
		"issuer's clock fast": hs256(t, jwt.MapClaims{"iat": now.Unix() + 5}),
	} {
		t.Run(name, func(t *testing.T) { v.wantMember(t, authorization, 7) })
	}
}

func TestNoTokenIsAnonymousAndNoRejection(t *testing.T) {
	v := newVerifier(t, strict)
	for _, authorization := range []string{"", " ", "Bearer", "Bearer "} {
		if caller, err := v.Authenticate(authorization); err != nil || caller != (core.Caller{}) || v.last != "" {
			t.Errorf("%q: got %+v, %v", authorization, caller, err)
		}
	}
}

func TestALargeNumericMemberIDKeepsEveryDigit(t *testing.T) {
	const id = 1<<53 + 1
	newVerifier(t, strict).wantMember(t, hs256(t, jwt.MapClaims{"sub": id}), id)
}

func TestOnlyTheWholeWordServiceMakesAServiceWhichIsNoMember(t *testing.T) {
	v := newVerifier(t, strict)
	for _, scope := range []string{"service", "read service write"} {
		if caller, err := v.Authenticate(hs256(t, jwt.MapClaims{"scope": scope})); err != nil || caller.Kind != core.Service || caller.MemberID != 0 {
			t.Errorf("%q: got %+v, %v", scope, caller, err)
		}
	}
	for _, scope := range []string{"services", "self-service", "SERVICE", "read,service"} {
		v.wantMember(t, hs256(t, jwt.MapClaims{"scope": scope}), 7)
	}
}

func TestTheMemberClaimIsASetting(t *testing.T) {
	v := newVerifier(t, auth.Settings{Secret: secret, MemberClaim: "uid"})
	v.wantMember(t, hs256(t, jwt.MapClaims{"uid": 9}), 9)
	v.wantRejected(t, hs256(t, nil), auth.NoMember)
}

func TestASignedTokenProvesItsCaller(t *testing.T) {
	settings := strict
	settings.MemberClaim, settings.AudienceClaim = "uid", "client_id"
	settings.ScopeClaims, settings.ServiceScope = []string{"roles"}, "api/service"
	signer, err := auth.NewSigner(settings, clock)
	if err != nil {
		t.Fatal(err)
	}
	expiry := now.Add(time.Hour)
	for _, want := range []core.Caller{{Kind: core.Member, MemberID: 1<<53 + 1, ExpiresAt: expiry}, {Kind: core.Service, ExpiresAt: expiry}} {
		token, err := signer.Sign(want, time.Hour)
		if err != nil {
			t.Fatal(err)
		}
		if got, err := newVerifier(t, settings).Authenticate("Bearer " + token); err != nil || got != want {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestABase64SecretMayUseEitherAlphabet(t *testing.T) {
	raw := []byte(strings.Repeat("\xfb\xff", 16))
	for _, encoding := range []*base64.Encoding{base64.StdEncoding, base64.RawURLEncoding} {
		v := newVerifier(t, auth.Settings{SecretBase64: encoding.EncodeToString(raw) + "\n"})
		v.wantMember(t, sign(t, jwt.SigningMethodHS512, raw, "", nil), 7)
	}
}

func TestUnusableSettingsNameTheCureAndNotTheSecret(t *testing.T) {
	for want, settings := range map[string]auth.Settings{
		"no way to verify tokens":         {},
		"JWT_SECRET holds 31 bytes":       {Secret: secret[1:]},
		"JWT_SECRET_BASE64 holds 31":      {SecretBase64: base64.StdEncoding.EncodeToString([]byte(secret[1:]))},
		"JWT_SECRET_BASE64 is not base64": {SecretBase64: secret + "!"},
		"both set":                        {Secret: secret, SecretBase64: "abcd"},
		"JWT_ISSUER and JWT_AUDIENCE":     {JWKSURL: "unused", Issuer: "login"},
		"set JWT_AUDIENCE too":            {Secret: secret, AudienceClaim: "client_id"},
		"and JWT_OTHER_AUDIENCES":         {Secret: secret, OtherAudiences: []string{"other"}},
		"name one scope":                  {Secret: secret, ServiceScope: "read service"},
	} {
		if err := settings.Check(); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), secret[1:]) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
