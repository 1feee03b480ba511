package api_test

import (
	"crypto/rand"
	"crypto/sha1"
	"crypto/x509"
	"encoding/base64"
	"fmt"
	"math/big"
	"strings"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/api/auth"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func (s providerServer) wantKey(keyID, bearer string) {
	s.t.Helper()
	if got := s.bearerOf(s.sign(keyID, object{"sub": "7"})); got != bearer {
		s.t.Errorf("a token of the key %q: got %q, want %q", keyID, got, bearer)
	}
}

func TestAKeyIsUsedHoweverItsCertificateIsWritten(t *testing.T) {
	template := &x509.Certificate{SerialNumber: big.NewInt(1)}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, privateKey().Public(), privateKey())
	proctest.Must(t, err)
	chain, hexThumbprint := []string{base64.StdEncoding.EncodeToString(certificate)}, fmt.Sprintf("%X", sha1.Sum(certificate))
	extras := map[string]object{
		"x5t as base64 of hex":   {"x5c": chain, "x5t": base64.RawURLEncoding.EncodeToString([]byte(hexThumbprint))},
		"x5t as hex":             {"x5c": chain, "x5t": hexThumbprint},
		"x5t#S256 that is wrong": {"x5c": chain, "x5t#S256": "AAAA"},
		"x5c that is no array":   {"x5c": chain[0]},
		"x5c that is cut short":  {"x5c": []string{chain[0][:40]}},
		"x5u that is no URL":     {"x5u": "none"},
		"unregistered key_ops":   {"key_ops": []string{"check"}},
	}
	var keys []any
	for name, extra := range extras {
		keys = append(keys, with(publicKey(extra), object{"kid": name}))
	}
	s := startWithProvider(t, nil, keys...)
	for name := range extras {
		s.wantKey(name, member)
	}
}

var unusableKeys = []any{
	publicKey(object{"use": "enc", "alg": "RSA-OAEP"}), // with the signing key's id
	publicKey(object{"kid": "for encryption", "use": "enc", "alg": nil}),
	publicKey(object{"kid": "no modulus", "n": nil}),
	publicKey(object{"kid": "not base64", "n": "!"}),
	publicKey(object{"kid": 5}),
	object{"kid": "off the curve", "kty": "EC", "crv": "P-256", "x": "AQ", "y": "AQ"},
	object{"kid": "unknown curve", "kty": "EC", "crv": "secp256k1", "x": "AQ", "y": "AQ"},
	object{"kid": "unknown type", "kty": "AKP"},
	object{"kid": "symmetric", "kty": "oct", "k": "c2VjcmV0"},
	"not an object", nil,
}

func TestUnusableKeysAreSkippedAndTheOthersUsedAtStartAndAfterARotation(t *testing.T) {
	s := startWithProvider(t, nil, append(unusableKeys, publicKey(nil))...)
	s.wantKey("current", member)
	if !strings.Contains(s.Log.String(), `"kid":"no modulus"`) {
		t.Errorf("the log does not name a key that was skipped:\n%s", s.Log)
	}

	s.publish(append(unusableKeys, publicKey(object{"kid": "next"}))...)
	s.wantKey("next", member)
	s.wantKey("current", refused(auth.UnknownKey))
	s.wantKey("for encryption", refused(auth.UnknownKey))
}

func TestKnownKeysOutlastAKeySetWithNoUsableKey(t *testing.T) {
	s := startWithProvider(t, func(s *auth.Settings) { s.JWKSRefresh = 50 * time.Millisecond }, publicKey(nil))
	s.publish(unusableKeys...)
	s.AwaitCounted("homefeed_jwks_refresh_failures_total")
	s.wantKey("current", member)
}
