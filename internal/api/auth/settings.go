// Package auth turns bearer tokens into callers, and callers into bearer tokens.
package auth

import (
	"cmp"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"
)

const minSecretBytes = 32

// Settings says which tokens are good.
type Settings struct {
	Secret       string        `name:"jwt-secret" env:"JWT_SECRET" help:"The secret of HS256, HS384 and HS512 tokens, at least 32 bytes."`
	SecretBase64 string        `name:"jwt-secret-base64" env:"JWT_SECRET_BASE64" help:"An alternative to JWT_SECRET, in base64."`
	JWKSURL      string        `name:"jwks-url" env:"JWKS_URL" help:"The URL of your identity provider's public keys. Requires JWT_ISSUER and JWT_AUDIENCE."`
	JWKSRefresh  time.Duration `name:"jwks-refresh" env:"JWKS_REFRESH" default:"5m" help:"How often to fetch the public keys. A withdrawn key works until then."`
	Issuer       string        `name:"jwt-issuer" env:"JWT_ISSUER" help:"The issuer that every token must have."`
	Audience     string        `name:"jwt-audience" env:"JWT_AUDIENCE" help:"The audience that every token must have."`
	MemberClaim  string        `name:"jwt-member-claim" env:"JWT_MEMBER_CLAIM" default:"sub" help:"The claim that holds the member id."`

	AudienceClaim   string   `name:"jwt-audience-claim" env:"JWT_AUDIENCE_CLAIM" default:"aud" help:"The claim that holds the audience."`
	OtherAudiences  []string `name:"jwt-other-audiences" env:"JWT_OTHER_AUDIENCES" help:"Audiences to accept besides JWT_AUDIENCE."`
	ServiceScope    string   `name:"jwt-service-scope" env:"JWT_SERVICE_SCOPE" default:"service" help:"The scope that marks a service token."`
	ServiceSubjects []string `name:"jwt-service-subjects" env:"JWT_SERVICE_SUBJECTS" help:"With JWKS_URL, the subjects (sub) that may act as services."`
	ScopeClaims     []string `name:"jwt-scope-claims" env:"JWT_SCOPE_CLAIMS" default:"scope,scp" help:"The claims that hold scopes. Never name a claim that users can edit."`
}

// Check reports why no token could be verified with these settings. It contacts nobody.
func (s Settings) Check() error {
	s = s.normalized()
	secret, err := s.secret()
	switch {
	case err != nil:
		return err
	case secret == nil && s.JWKSURL == "":
		return errors.New("there is no way to verify tokens: set JWT_SECRET (32 bytes or more), JWT_SECRET_BASE64 or JWKS_URL")
	case s.JWKSURL != "" && (s.Issuer == "" || s.Audience == ""):
		return errors.New("JWKS_URL would admit tokens meant for other services: set JWT_ISSUER and JWT_AUDIENCE too")
	case s.Audience == "" && (s.AudienceClaim != "aud" || s.OtherAudiences != nil):
		return errors.New("JWT_AUDIENCE_CLAIM and JWT_OTHER_AUDIENCES have no effect alone, so no audience would be checked: set JWT_AUDIENCE too")
	case strings.Contains(s.ServiceScope, " "):
		return fmt.Errorf("JWT_SERVICE_SCOPE is %q, but a scope cannot contain spaces: name one scope", s.ServiceScope)
	}
	return nil
}

// secret returns the shared secret, or nil when none is set.
func (s Settings) secret() ([]byte, error) {
	name, secret := "JWT_SECRET", []byte(s.Secret)
	switch {
	case s.Secret == "" && s.SecretBase64 == "":
		return nil, nil
	case s.Secret != "" && s.SecretBase64 != "":
		return nil, errors.New("JWT_SECRET and JWT_SECRET_BASE64 are both set: keep one")
	case s.SecretBase64 != "":
		// Either alphabet, padded or not.
		standard := strings.NewReplacer("-", "+", "_", "/", "=", "", " ", "").Replace(s.SecretBase64)
		decoded, err := base64.RawStdEncoding.DecodeString(standard)
		if err != nil {
			return nil, errors.New("JWT_SECRET_BASE64 is not base64: correct it, or put a plain secret in JWT_SECRET")
		}
		name, secret = "JWT_SECRET_BASE64", decoded
	}
	if len(secret) < minSecretBytes {
		return nil, fmt.Errorf("%s holds %d bytes and needs %d or more: make one with `openssl rand -base64 48`",
			name, len(secret), minSecretBytes)
	}
	return secret, nil
}

// normalized gives an empty setting its default, so that an empty name matches nothing in a token.
func (s Settings) normalized() Settings {
	s.MemberClaim = cmp.Or(s.MemberClaim, "sub")
	s.AudienceClaim = cmp.Or(s.AudienceClaim, "aud")
	s.ServiceScope = cmp.Or(s.ServiceScope, "service")
	s.OtherAudiences, s.ServiceSubjects = trimmed(s.OtherAudiences), trimmed(s.ServiceSubjects)
	if s.ScopeClaims = trimmed(s.ScopeClaims); s.ScopeClaims == nil {
		s.ScopeClaims = []string{"scope", "scp"}
	}
	return s
}

// trimmed drops the spaces around a list's entries, and its empty ones.
func trimmed(list []string) (entries []string) {
	for _, entry := range list {
		if entry = strings.TrimSpace(entry); entry != "" {
			entries = append(entries, entry)
		}
	}
	return entries
}
