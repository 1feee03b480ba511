package operations_test

import (
	"net"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

const password = "never-show-this-password"

func TestEveryCommandHasHelpThatShowsNoSecret(t *testing.T) {
	t.Parallel()
	c := command{Env: env{"DATABASE_URL": "postgres://u:" + password + "@127.0.0.1/db", "JWT_SECRET": password, "KAFKA_SASL_PASSWORD": password}}
	overview := c.Run(t)
	for _, name := range []string{"demo", "serve", "migrate", "seed", "token", "snapshot", "schema", "version", "inbox check", "inbox rebuild", "mirror", "compare"} {
		expect.Contains(t, overview, "\n  "+name+" ")
		help := c.Run(t, strings.Fields(name+" --help")...)
		expect.Contains(t, help, "Usage: homefeed "+name)
		if strings.Contains(help, password) {
			t.Errorf("%s --help shows a secret", name)
		}
	}
	expect.Contains(t, c.Run(t, "help", "serve"), "--database-url", "$DATABASE_URL")
}

func TestAFailureIsOneLineThatNamesItsCause(t *testing.T) {
	t.Parallel()
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	proctest.Must(t, err)
	t.Cleanup(func() { _ = taken.Close() })
	file := filepath.Join(t.TempDir(), "file")
	proctest.Must(t, os.WriteFile(file, nil, 0o600))
	database := pgtest.URL(t)

	for _, test := range []struct {
		args string
		env  env
		want string
	}{
		{"migrat", nil, `did you mean "migrate"`},
		{"mirror mysql://u:" + password + "@127.0.0.1/db", nil, "unexpected argument mysql://u:password@"},
		{"mirror --config mysql://u:" + password + "@127.0.0.1/db", env{"MYSQL_URL": "mysql://u@127.0.0.1:1/db"}, "u:password@"},
		{"inbox check --member x", nil, "--member"},
		{"serve --colour", nil, "homefeed serve --help"},
		{"serve", env{"JWT_SECRET": ""}, "set JWT_SECRET"},
		{"serve", env{"JWT_SECRET": password}, "32 or more"},
		{"serve", env{"HOMEFEED_RATE_LIMIT": "lots"}, "HOMEFEED_RATE_LIMIT"},
		{"serve", env{"HOMEFEED_TIME_ZONE": "Mars/Olympus", "DATABASE_URL": database}, "Mars/Olympus"},
		{"serve", env{"HOMEFEED_ADDR": taken.Addr().String()}, "already in use"},
		{"serve", env{"HOMEFEED_ADMIN_ADDR": taken.Addr().String(), "DATABASE_URL": database}, "HOMEFEED_ADMIN_ADDR"},
		{"serve", env{"DATABASE_URL": "postgres://u:" + password + "@:x:y/"}, "DATABASE_URL is malformed"},
		{"serve", env{"HOMEFEED_DATA_DIR": file}, "HOMEFEED_DATA_DIR"},
		{"demo", env{"HOMEFEED_ADDR": taken.Addr().String()}, "already in use"},
		{"demo --addr :0", nil, "loopback"},
		{"demo --addr 0.0.0.0:0", nil, "loopback"},
		{"migrate", env{"DATABASE_URL": "postgres://u:" + password + "@/db?host=" + t.TempDir()}, "cannot reach PostgreSQL"},
		{"migrate", env{"HOMEFEED_DATA_DIR": "", "HOME": ""}, "HOMEFEED_DATA_DIR"},
		{"seed --members=-1", env{"DATABASE_URL": database}, "--members"},
		{"seed --time-zone Seoul", nil, "Asia/Seoul"},
		{"token", nil, "--member ID or --service"},
		{"token --member 1 --service", nil, "--member ID or --service"},
		{"token --member one", nil, "whole number"},
		{"token --member 1 --ttl 0s", nil, "--ttl"},
		{"token --service", env{"JWT_SECRET": ""}, "JWT_SECRET"},
	} {
		if line := refused(t, command{Env: test.env}, strings.Fields(test.args), test.want); strings.Contains(line, password) {
			t.Errorf("%s shows a secret: %s", test.args, line)
		}
	}
}

func TestAFlagBeatsItsVariableAndAnEmptyVariableMeansTheDefault(t *testing.T) {
	t.Parallel()
	c := command{Env: env{
		"DATABASE_URL": "nonsense", "HOMEFEED_MIRROR": "", "HOMEFEED_RATE_LIMIT": "", "HOMEFEED_TIME_ZONE": "", "HOMEFEED_LOG_FORMAT": "",
	}}
	server := c.Serve(t, "serve", "--database-url", pgtest.EmptyURL(t))
	expect.Contains(t, server.Data("", `{ followingTab { isLoginRequired } }`), `"isLoginRequired":true`)
	expect.Contains(t, server.Stderr.String(), `"msg":"serving"`)
}

func TestAPrintedTokenIsAcceptedByTheServer(t *testing.T) {
	t.Parallel()
	c := command{Env: env{"DATABASE_URL": pgtest.EmptyURL(t)}}
	server := c.Serve(t, "serve")
	service := strings.TrimSpace(c.Run(t, "token", "--service", "--ttl", "10m"))
	member := strings.TrimSpace(c.Run(t, "token", "--member", "7"))

	server.Data(service, `mutation { memberUpsert(id: 7, input: {nickname: "Mina"}) { userErrors { code } } }`)
	expect.Contains(t, server.Data(member, `{ viewer { nickname } }`), "Mina")
	if log := server.Stderr.String(); strings.Contains(log, member) || strings.Contains(log, proctest.Secret) {
		t.Error("the log holds a token or the secret")
	}
}

func TestMigrateCanBeRepeatedAndSeedCannot(t *testing.T) {
	t.Parallel()
	c := command{Env: env{"DATABASE_URL": pgtest.EmptyURL(t)}}
	for range 2 {
		expect.Contains(t, c.Run(t, "migrate"), "up to date")
	}
	expect.Contains(t, c.Run(t, smallSeed...), "5 members and 3 creators")
	refused(t, c, smallSeed, "member")
}

func TestSchemaPrintsAValidSchemaWithoutAnySetting(t *testing.T) {
	t.Parallel()
	text := command{Env: env{"JWT_SECRET": "", "DATABASE_URL": "nonsense"}}.Run(t, "schema")
	schema, err := gqlparser.LoadSchema(&ast.Source{Input: text})
	proctest.Must(t, err)
	if tab := schema.Query.Fields.ForName("followingTab"); tab == nil || tab.Description == "" {
		t.Errorf("followingTab is %+v; want it with its description", tab)
	}
	expect.Contains(t, text, "directive @defer(") // graphql-js and relay-compiler do not know it otherwise
	if part := regexp.MustCompile(`@key|@link|@shareable|_entities|_service|Entity`).FindString(text); part != "" {
		t.Errorf("the apps' schema has %s, which is for gateways", part)
	}
}

func TestVersionNamesTheBuild(t *testing.T) {
	t.Parallel()
	if got := (command{}).Run(t, "version"); !regexp.MustCompile(`^homefeed \S+ go\S+ \w+/\w+\n$`).MatchString(got) {
		t.Errorf("got %q", got)
	}
}
