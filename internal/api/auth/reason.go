package auth

import (
	"errors"

	"github.com/golang-jwt/jwt/v5"
)

// Reason tells why a token was rejected.
type Reason string

// The reasons for rejecting a token.
const (
	Malformed     Reason = "malformed"
	BadAlgorithm  Reason = "algorithm"
	UnknownKey    Reason = "unknown_key"
	BadSignature  Reason = "signature"
	NoExpiry      Reason = "no_expiry"
	Expired       Reason = "expired"
	NotYetValid   Reason = "not_yet_valid"
	WrongIssuer   Reason = "issuer"
	WrongAudience Reason = "audience"
	NoMember      Reason = "no_member"

	UnlistedService Reason = "service_subject"
	NoServiceScope  Reason = "service_scope"
)

// Reasons holds every reason, with what the client is told. None quotes the token.
var Reasons = map[Reason]string{
	Malformed:     "the token is malformed: send a JWT as `Authorization: Bearer TOKEN`",
	BadAlgorithm:  "the token's algorithm is not accepted: sign it with one that fits JWT_SECRET or JWKS_URL",
	UnknownKey:    "the token's key is unknown: sign it with a key that JWKS_URL lists",
	BadSignature:  "the token's signature is wrong: sign it with the secret or key that this server is set to",
	NoExpiry:      "the token has no exp claim: issue tokens that expire",
	Expired:       "the token has expired: get a new one",
	NotYetValid:   "the token is not valid yet: check its nbf claim and the issuer's clock",
	WrongIssuer:   "the token is from another issuer: its iss claim must match JWT_ISSUER",
	WrongAudience: "the token is for another audience: get one that is issued for JWT_AUDIENCE",
	NoMember:      "the token holds neither a member id nor the service scope: have the issuer add one of them",

	UnlistedService: "the token has the service scope, but its sub is not listed in JWT_SERVICE_SUBJECTS: list it there, or send a member's token",
	NoServiceScope:  "the token lacks the service scope: have the issuer put JWT_SERVICE_SCOPE in a claim that JWT_SCOPE_CLAIMS names",
}

var errUnknownKey = errors.New("unknown key")

// reasonOf classifies the parser's error. The claims say which one is missing, where the error does not.
func reasonOf(err error, claims jwt.MapClaims) Reason {
	missing := errors.Is(err, jwt.ErrTokenRequiredClaimMissing)
	expiry, _ := claims.GetExpirationTime()
	switch {
	case errors.Is(err, errUnknownKey):
		return UnknownKey
	case errors.Is(err, jwt.ErrTokenUnverifiable):
		return BadAlgorithm
	case errors.Is(err, jwt.ErrTokenSignatureInvalid):
		return BadSignature
	case errors.Is(err, jwt.ErrTokenExpired):
		return Expired
	case errors.Is(err, jwt.ErrTokenNotValidYet):
		return NotYetValid
	case missing && expiry == nil:
		return NoExpiry
	case errors.Is(err, jwt.ErrTokenInvalidIssuer), missing:
		return WrongIssuer
	}
	return Malformed
}
