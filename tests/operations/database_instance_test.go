package operations_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/hooktest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

const (
	creator, fan = 1, 2

	people = `
		insert into member (id, nickname, role) values (1, 'Mina', 'CREATOR'), (2, 'Joon', 'USER');
		insert into creator_following (member_id, creator_id, created_at) values (2, 1, '2025-01-01Z')`

	createPost = `mutation { postCreate(input: {text: "by mutation"}) { userErrors { message } } }`
	created    = `{"postCreate": {"userErrors": []}}`
)

type instance struct {
	*apptest.Server
	t *testing.T
}

func startInstance(t *testing.T, options ...apptest.Option) instance {
	t.Helper()
	t.Parallel()
	in := instance{apptest.Start(t, options...), t}
	in.Exec(people)
	return in
}

// another starts an instance on the same database, with only these options.
func (in instance) another(options ...apptest.Option) instance {
	in.t.Helper()
	return instance{apptest.StartOn(in.t, in.DatabaseURL, in.Clock, options...), in.t}
}

// command runs homefeed on the instance's database, with variables given as names and values in turn.
func (in instance) command(variables []string, args ...string) (status int, out, log string) {
	in.t.Helper()
	env := proctest.Env{"DATABASE_URL": in.DatabaseURL}
	for i := 0; i < len(variables); i += 2 {
		env[variables[i]] = variables[i+1]
	}
	process := proctest.Command{Env: env}.Start(in.t, args...)
	return process.Wait(), process.Stdout.String(), process.Stderr.String()
}

func (in instance) writePost(text string) {
	in.t.Helper()
	in.Exec(`insert into creator_community (member_id, content, created_at) values (1, $1, $2)`, text, in.Clock.Now())
}

func (in instance) goLive(id int) {
	in.t.Helper()
	in.Exec(`insert into live_room (id, member_id, channel_name, begin_date_time) values ($1, 1, 'on', $2)`, id, in.Clock.Now())
}

func (in instance) news() string {
	return in.GraphQL(in.Token(fan), `{ followingTab { recentNews { body } } }`, nil).Body
}

func (in instance) awaitNews(text string) {
	in.t.Helper()
	proctest.Await(in.t, "the news "+text, func() bool { return strings.Contains(in.news(), text) })
}

// wantSent waits until nothing is on its way, and checks what the receiver got.
func (in instance) wantSent(hook *hooktest.Receiver, want string) {
	in.t.Helper()
	proctest.Await(in.t, "all to be sent", func() bool { return in.Count(hooktest.Waiting, in.Clock.Now()) == 0 })
	var got []string
	for _, request := range hook.Take() {
		got = append(got, request.String())
	}
	slices.Sort(got)
	expect.Equal(in.t, "the notifications", strings.Join(got, ", "), want)
}

// facts returns the stored facts as name=value, sorted.
func (in instance) facts() (facts string) {
	in.t.Helper()
	proctest.Must(in.t, in.SQL.QueryRow(in.t.Context(),
		`select coalesce(string_agg(name || '=' || value, ' ' order by name collate "C"), '') from bff.fact`).Scan(&facts))
	return facts
}
