package operations_test

import (
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/alecthomas/kong"

	"github.com/homefeed-bff/homefeed/internal/app"
)

// check parses the flags as serve does, after those that make tokens verifiable.
func check(t *testing.T, flags ...string) error {
	t.Helper()
	var settings app.Settings
	if _, err := kong.Must(&settings).Parse(append(flags, "--jwt-secret=thirty-two bytes make one secret")); err != nil {
		t.Fatal(err)
	}
	return settings.Check()
}

func TestANumberMustBeAboveZeroUnlessZeroMeansSomething(t *testing.T) {
	mayBeZero := map[string]bool{"max-queued": true, "queue-timeout": true, "shutdown-delay": true, "rate-limit": true, "webhook-cooldown": true, "idempotency-retention": true, "max-lag": true, "inbox-idle": true}
	for _, flag := range kong.Must(new(app.Settings)).Model.Flags {
		if !flag.Target.CanInt() && !flag.Target.CanUint() && flag.Target.Type() != reflect.TypeFor[*time.Duration]() {
			continue
		}
		err := check(t, "--"+flag.Name+"=0", "--redis-url=redis://unused", "--jwks-url=unused", "--jwt-issuer=login", "--jwt-audience=homefeed")
		if refused := err != nil && strings.HasPrefix(err.Error(), flag.Envs[0]+" must be above 0"); refused == mayBeZero[flag.Name] {
			t.Errorf("--%s=0: got %v", flag.Name, err)
		}
	}
}

func TestTheSettingsOfAServiceThatIsNotUsedMayBeZero(t *testing.T) {
	if err := check(t, "--jwks-refresh=0", "--redis-timeout=0"); err != nil {
		t.Error(err)
	}
}

func TestAnUnusableSettingIsNamed(t *testing.T) {
	for name, flag := range map[string]string{
		"HOMEFEED_CLIENT_TIMEOUT":        "--client-timeout=-1s",
		"HOMEFEED_TRUSTED_PROXIES":       "--trusted-proxies=10.0.0.0/33",
		"HOMEFEED_CORS_ORIGINS":          "--cors-origins=app.example.com",
		"HOMEFEED_PUBLIC_URL":            "--public-url=api.example.com",
		"HOMEFEED_MAX_LAG":               "--max-lag=-1s",
		"HOMEFEED_WEBHOOK_URL":           "--webhook-url=false",
		"HOMEFEED_IDEMPOTENCY_RETENTION": "--idempotency-retention=-1s",
		"REDIS_URL":                      "--redis-url=false",
		"HOMEFEED_TIME_ZONE":             "--time-zone=Seoul",
	} {
		if err := check(t, flag); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", flag, err)
		}
	}
}
