package api_test

import (
	"strings"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/api/auth"
)

const guid = "5f0c2a9e-7b1d-4c3e-9a68-0d4e8b7f1c23"

func TestAnIssuersClockMayBeAMinuteFastAndExpiryHasNoLeeway(t *testing.T) {
	s := startWithProvider(t, nil, publicKey(nil))
	for _, ahead := range []time.Duration{2 * time.Second, time.Minute} {
		s.want(member, object{"sub": "7", "nbf": s.in(ahead), "iat": s.in(ahead)})
	}
	s.want(member, object{"sub": "7", "iat": s.in(10 * time.Minute)})
	s.want(refused(auth.NotYetValid), object{"sub": "7", "nbf": s.in(61 * time.Second)})

	s.want(member, object{"sub": "7", "exp": s.in(time.Second)})
	for _, ago := range []time.Duration{0, time.Second, 59 * time.Second, time.Hour} {
		s.want(refused(auth.Expired), object{"sub": "7", "exp": s.in(-ago)})
		s.want(refused(auth.Expired), object{"scope": "service", "exp": s.in(-ago)})
	}
}

func TestTheServiceScopeCountsInScopeOrScpAsAStringOrAnArray(t *testing.T) {
	s := startWithProvider(t, nil, publicKey(nil))
	for _, claim := range []string{"scope", "scp"} {
		for _, scopes := range []any{"service", "read service write", []string{"service"}, []string{"read", "service"}} {
			s.want(service, object{"sub": "back-office", claim: scopes})
		}
		for _, scopes := range []any{
			"", "services", "api/service", "SERVICE", "read,service", true, object{"service": true},
			[]string{}, []string{"customer service"}, []any{[]string{"service"}},
		} {
			s.want(refused(auth.NoServiceScope), object{"sub": "back-office", claim: scopes})
		}
	}
}

func TestAUsersTokenIsNoServicesWhateverScopeTheProviderGrants(t *testing.T) {
	s := startWithProvider(t, nil, publicKey(nil))
	for _, scopes := range []object{{"scope": "service"}, {"scp": "service"}, {"scp": []string{"service"}}, {"scope": []string{"service"}}} {
		s.want(member, with(scopes, object{"sub": "7"}))
		for _, subject := range []any{"auth0|abc", "Back-Office", "back-office ", "", nil, []string{"back-office"}} {
			s.want(refused(auth.UnlistedService), with(scopes, object{"sub": subject, "client_id": "back-office", "azp": "back-office"}))
		}
	}
	s.WantMetric(`homefeed_tokens_rejected_total{reason="service_subject"}`, 48)
}

func TestWithNoListedSubjectOnlyTheSecretMakesAService(t *testing.T) {
	s := startWithProvider(t, func(s *auth.Settings) { s.ServiceSubjects = nil }, publicKey(nil))
	s.want(refused(auth.UnlistedService), object{"sub": "back-office", "scope": "service"})
	if got := s.bearerOf(s.ServiceToken()); got != service {
		t.Errorf("a token that the secret signed is %q", got)
	}
	if log := s.Log.String(); !strings.Contains(log, "JWT_SERVICE_SUBJECTS is empty") {
		t.Errorf("the log does not say so:\n%s", log)
	}
}

func TestNoOtherClaimMakesAServiceUnlessASettingNamesIt(t *testing.T) {
	s := startWithProvider(t, nil, publicKey(nil))
	for _, claim := range []string{"roles", "role", "permissions", "groups", "cognito:groups", "custom:scope", "name", "sub"} {
		s.want(refused(auth.NoMember), object{claim: "service"})
		s.want(refused(auth.NoMember), object{claim: []string{"service"}})
	}
}

func TestEmptySettingsMatchNothingInAToken(t *testing.T) {
	s := startWithProvider(t, func(s *auth.Settings) {
		s.ServiceScope, s.ScopeClaims, s.OtherAudiences = "", []string{""}, []string{"", " second "}
	}, publicKey(nil))
	s.want(member, object{"sub": "7", "scope": "", "": "service"})
	s.want(refused(auth.WrongAudience), object{"sub": "7", "aud": ""})
	s.want(member, object{"sub": "7", "aud": "second"})
}

func TestOktasTokensNameAMemberOrAService(t *testing.T) {
	s := startWithProvider(t, func(s *auth.Settings) { s.MemberClaim = "member_id" }, publicKey(nil))
	user := object{"sub": "mina@example.com", "uid": "00u1", "cid": "0oa1", "scp": []string{"openid", "service"}}
	s.want(service, object{"sub": "0oa2", "cid": "0oa2", "scp": []string{"service"}})
	s.want(member, with(user, object{"member_id": 7}))
	s.want(refused(auth.UnlistedService), user)
}

func TestEntraIDsTokensNameAMemberOrAService(t *testing.T) {
	application := object{"sub": guid, "oid": guid, "roles": []string{"service"}}
	user := object{"sub": "pairwise", "oid": guid, "scp": "service", "roles": []string{"service"}}
	t.Run("by default", func(t *testing.T) {
		s := startWithProvider(t, nil, publicKey(nil))
		s.want(refused(auth.NoServiceScope), application)
		s.want(refused(auth.UnlistedService), user)
	})
	t.Run("with roles as the scope claim", func(t *testing.T) {
		s := startWithProvider(t, func(s *auth.Settings) { s.MemberClaim, s.ScopeClaims = "member_id", []string{"roles"} }, publicKey(object{"alg": nil}))
		s.want(service, application)
		s.want(member, with(user, object{"member_id": "7"}))
		s.want(refused(auth.UnlistedService), user)
		s.want(refused(auth.NoMember), object{"scope": "service"})
	})
}

func TestAuth0sAndKeycloaksTokensNameAMemberOrAService(t *testing.T) {
	const claim = "https://example.com/member_id"
	s := startWithProvider(t, func(s *auth.Settings) { s.MemberClaim = claim }, publicKey(nil))
	s.want(service, object{"sub": "abc@clients", "scope": "service"})
	s.want(member, object{"sub": "auth0|abc", claim: 7, "aud": []string{audience, issuer + "/userinfo"}, "scope": "openid"})

	keycloak := object{"sub": guid, "aud": []string{audience, "account"}, "realm_access": object{"roles": []string{"service"}}}
	s.want(service, with(keycloak, object{"scope": "profile service email"}))
	s.want(member, with(keycloak, object{"sub": "a user", "scope": "profile service email", claim: "7"}))
}

func TestCognitosTokensNameAMemberOrAService(t *testing.T) {
	user := object{"aud": nil, "client_id": audience, "token_use": "access", "sub": "a user", "member_id": "7", "scope": "openid"}
	backOffice := object{"aud": nil, "client_id": "office", "token_use": "access", "sub": "office", "scope": "api/service"}
	t.Run("by default", func(t *testing.T) {
		startWithProvider(t, nil, publicKey(nil)).want(refused(auth.WrongAudience), user)
	})
	t.Run("with its settings", func(t *testing.T) {
		s := startWithProvider(t, func(s *auth.Settings) {
			s.MemberClaim, s.ServiceScope = "member_id", "api/service"
			s.AudienceClaim, s.OtherAudiences = "client_id", []string{"office"}
		}, publicKey(nil))
		s.want(member, user)
		s.want(service, backOffice)
		s.want(refused(auth.NoServiceScope), with(backOffice, object{"scope": "service other/service"}))
		s.want(refused(auth.WrongAudience), with(user, object{"client_id": "another-app"}))
		s.want(refused(auth.WrongAudience), with(user, object{"token_use": "id", "client_id": nil, "aud": audience}))
	})
}
