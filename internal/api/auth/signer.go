package auth

import (
	"errors"
	"strconv"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// Signer makes tokens that a Verifier with the same settings accepts.
type Signer struct {
	settings Settings
	secret   []byte
	clock    core.Clock
}

// NewSigner returns a signer, which needs the shared secret.
func NewSigner(settings Settings, clock core.Clock) (*Signer, error) {
	secret, err := settings.secret()
	if err != nil {
		return nil, err
	}
	if secret == nil {
		return nil, errors.New("there is no secret to sign with: set JWT_SECRET or JWT_SECRET_BASE64 to the server's secret")
	}
	return &Signer{settings: settings.normalized(), secret: secret, clock: clock}, nil
}

// Sign returns an HS256 token for a member or a service that expires after ttl.
func (s *Signer) Sign(caller core.Caller, ttl time.Duration) (string, error) {
	now := s.clock.Now()
	claims := jwt.MapClaims{"iat": now.Unix(), "exp": now.Add(ttl).Unix()}
	switch caller.Kind {
	case core.Member:
		// As a string, because JavaScript would round a large number.
		claims[s.settings.MemberClaim] = strconv.FormatInt(caller.MemberID, 10)
	case core.Service:
		claims[s.settings.ScopeClaims[0]] = s.settings.ServiceScope
		if caller.ServiceName != "" {
			claims["sub"] = caller.ServiceName
		}
	case core.Anonymous:
		return "", errors.New("an anonymous caller has no token")
	}
	if s.settings.Issuer != "" {
		claims["iss"] = s.settings.Issuer
	}
	if s.settings.Audience != "" {
		claims[s.settings.AudienceClaim] = s.settings.Audience
	}
	return jwt.NewWithClaims(jwt.SigningMethodHS256, claims).SignedString(s.secret)
}
