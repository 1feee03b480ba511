package auth

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/golang-jwt/jwt/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
)

func (s *Settings) acceptsAudience(claims jwt.MapClaims) bool {
	return s.Audience == "" || slices.ContainsFunc(stringsOf(claims[s.AudienceClaim]), func(audience string) bool {
		return audience == s.Audience || slices.Contains(s.OtherAudiences, audience)
	})
}

// isService reports whether the token grants the service scope. OAuth's own spelling, a string named scope, counts
// in any token. The providers' other spellings do not count in a user's token, whose app may have asked for any scope.
func (s *Settings) isService(claims jwt.MapClaims) bool {
	return slices.ContainsFunc(s.ScopeClaims, func(name string) bool {
		scopes := stringsOf(claims[name])
		words, isString := claims[name].(string)
		if isString {
			scopes = strings.Split(words, " ")
		}
		return slices.Contains(scopes, s.ServiceScope) && (name == "scope" && isString || !s.isIssuedToUser(claims))
	})
}

// isIssuedToUser also recognises a user who has no member id. Okta writes uid only for
// users. Entra ID writes oid for users and applications, and scp only for users.
func (s *Settings) isIssuedToUser(claims jwt.MapClaims) bool {
	return memberID(claims[s.MemberClaim]) != core.NoID || claims["uid"] != nil || claims["oid"] != nil && claims["scp"] != nil
}

// stringsOf reads a claim that is a string or an array of them, as aud is. Anything else holds none.
func stringsOf(claim any) []string {
	values, _ := jwt.MapClaims{"aud": claim}.GetAudience()
	return values
}

// subject also takes a number, which some issuers write.
func subject(claims jwt.MapClaims) string {
	if number, ok := claims["sub"].(json.Number); ok {
		return number.String()
	}
	text, _ := claims["sub"].(string)
	return text
}

func memberID(claim any) int64 {
	switch id := claim.(type) {
	case string:
		return core.ParseID(id)
	case json.Number:
		return core.ParseID(strings.TrimSuffix(id.String(), ".0")) // as libraries that hold numbers as doubles write it
	}
	return core.NoID
}
