package operations_test

import (
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestTheDemoPrintsAWorkingCurlLineAndLeavesNothingAfterKillNine(t *testing.T) {
	t.Parallel()
	asEachUser(t, func(t *testing.T, c command, dataDir string) {
		demo := c.Serve(t, "demo")
		demo.RequireFullTab()
		expect.Contains(t, demo.Stdout.String(), demo.URL+"/\n", demo.URL+"/playground")

		family := withDatabase(t, demo)
		demo.Signal(syscall.SIGKILL)
		proctest.Await(t, "the demo's database to end", func() bool { return len(proctest.Alive(t, family)) == 0 })
		if _, err := os.Stat(dataDir); !os.IsNotExist(err) {
			t.Errorf("the demo touched the server's data folder: %v", err)
		}
	})
}

func TestTheDemoIgnoresARealDeploymentsSettingsAndServesOnlyThisMachine(t *testing.T) {
	t.Parallel()
	c := command{Env: env{"HOMEFEED_DATA_DIR": filepath.Join(os.DevNull, "data")}}
	for _, name := range []string{
		"DATABASE_URL", "REDIS_URL", "REDIS_TIMEOUT", "KAFKA_BROKERS", "KAFKA_TLS", "HOMEFEED_MIRROR", "HOMEFEED_ADMIN_ADDR",
		"HOMEFEED_CORS_ORIGINS", "HOMEFEED_CDN_URL", "JWT_SECRET_BASE64", "JWKS_URL", "JWKS_REFRESH", "JWT_MEMBER_CLAIM",
	} {
		c.Env[name] = "%/garbage"
	}
	demo := c.Serve(t, "demo")
	demo.RequireFullTab()

	expect.Contains(t, demo.Stdout.String(), "ignores a server's settings")
	for caller, mutation := range map[string]string{
		"Creator": `postCreate(input: {text: "from a script"})`,
		"Service": `memberUpsert(id: 900001, input: {nickname: "from a script"})`,
	} {
		printed := regexp.MustCompile(caller + ` +(\S+)\n`).FindStringSubmatch(demo.Stdout.String())
		if printed == nil {
			t.Fatalf("the demo printed no token for %s", caller)
		}
		answer := proctest.InTime(func() proctest.Answer {
			return demo.Ask(printed[1], "mutation { "+mutation+" { userErrors { message } } }")
		},
			func(answer proctest.Answer) bool { return !strings.Contains(answer.Body, "UNAVAILABLE") })
		expect.Contains(t, answer.Body, `"userErrors":[]`)
	}

	if answer := demo.Ask(proctest.Token(t, 101), viewerQuery); answer.Status != http.StatusUnauthorized {
		t.Errorf("a token under JWT_SECRET got %v; want 401", answer)
	}
	for host, want := range map[string]int{"localhost:8080": 200, "[::1]": 200, "example.com": 403, "localhost.example.com": 403} {
		for _, path := range []string{"/", "/playground", "/graphql?query={__typename}"} {
			request, err := http.NewRequest(http.MethodGet, demo.URL+path, nil)
			proctest.Must(t, err)
			request.Host, request.Close = host, true
			response, err := http.DefaultClient.Do(request)
			proctest.Must(t, err)
			response.Body.Close()
			if response.StatusCode != want {
				t.Errorf("%s with Host %s: status %d; want %d", path, host, response.StatusCode, want)
			}
		}
	}
}
