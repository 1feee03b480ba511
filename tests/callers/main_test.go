// Package callers_test tries every field, mutation, subscription and route as every kind of caller.
package callers_test

import (
	"slices"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// The columns of every table. The member and the creator own what the rows ask for; the other two are bystanders.
const (
	anonymous = iota
	member
	otherMember
	creator
	otherCreator
	deactivated
	unknown
	service
	callers
)

var callerNames = [callers]string{
	"anonymous", "member", "another member", "creator", "another creator", "deactivated member", "unknown member", "service",
}

// outcomes is what each caller gets.
type outcomes [callers]string

func everybody(outcome string) (o outcomes) {
	for caller := range o {
		o[caller] = outcome
	}
	return o
}

func (o outcomes) but(outcome string, callers ...int) outcomes {
	for _, caller := range callers {
		o[caller] = outcome
	}
	return o
}

// check tries something as each caller. A member's id is their column.
func (o outcomes) check(t *testing.T, s *apptest.Server, what string, try func(token string) string) {
	t.Helper()
	for caller, want := range o {
		token := ""
		if caller == service {
			token = s.ServiceToken()
		} else if caller != anonymous {
			token = s.Token(int64(caller))
		}
		if got := try(token); got != want {
			t.Errorf("%s as %s: want %s, got %s", what, callerNames[caller], want, got)
		}
	}
}

// The deactivated member was a creator, and still has follows and a server, so that only being inactive keeps them out.
const world = `
	insert into member (id, nickname, role, is_active) values
	    (1, 'member', 'USER', true), (2, 'another member', 'USER', true), (3, 'creator', 'CREATOR', true),
	    (4, 'another creator', 'CREATOR', true), (5, 'deactivated', 'CREATOR', false), (20, 'star', 'CREATOR', true), (21, 'pest', 'USER', true);
	insert into creator_following (member_id, creator_id, created_at) values (1, 3, '2026-06-01Z'), (1, 4, '2026-06-01Z'), (5, 3, '2026-06-01Z');
	insert into block_member (member_id, blocked_member_id) values (1, 21);
	insert into bff.mute (member_id, creator_id, muted_at) values (1, 4, now());
	insert into bff.feed_control (member_id, favorites, muted_words) values (1, '{4}', '{ending}');
	insert into creator_community (id, member_id, content, created_at) select generate_series(1, 2), 3, 'post', '2026-06-14Z';
	insert into content (id, member_id, title, created_at) select generate_series(1, 2), 3, 'audio', '2026-07-01Z';
	insert into photo (id, member_id, title, created_at) values (1, 3, 'album', '2026-07-01Z');
	insert into live_room (id, member_id, begin_date_time) select generate_series(1, 2), 3, '2026-06-20Z';
	insert into chat_room (id, chat_type) values (1, 'DM');
	insert into chat_participant (chat_room_id, participant_type, member_id) values (1, 'USER', 1), (1, 'USER', 5);
	insert into chat_message (chat_room_id, participant_id) values (1, 0);
	insert into server (id, manager_id, name) values (1, 3, 'server');
	insert into server_member (server_id, member_id) values (1, 1), (1, 5);
	insert into channel (id, server_id, name, channel_type) values (1, 1, 'channel', 'CHAT')`

func start(t *testing.T, mirror bool) *apptest.Server {
	t.Helper()
	// With one connection, whatever asks for a second while it holds the first fails.
	s := apptest.StartOn(t, apptest.TakeDatabase(t).URL+"&pool_max_conns=1", apptest.NewClock(apptest.Noon), func(s *app.Settings) { s.Mirror = new(mirror) })
	s.Exec(world)
	s.GraphQL(s.ServiceToken(), `mutation { postAnnounce(id: 1) { newsId } }`, nil).WantData(`{"postAnnounce": {"newsId": "COMMUNITY_POST:1"}}`)
	return s
}

func inBothModes(t *testing.T, test func(t *testing.T, s *apptest.Server, mirror bool)) {
	t.Parallel()
	for name, mirror := range map[string]bool{"owner": false, "mirror": true} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, start(t, mirror), mirror)
		})
	}
}

// requireRows fails unless the table has a row for each name, and no other.
func requireRows[Row any](t *testing.T, table map[string]Row, names []string) {
	t.Helper()
	for _, name := range names {
		if _, found := table[name]; !found {
			t.Errorf("%s has no row in the table: say what each caller gets", name)
		}
	}
	for name := range table {
		if !slices.Contains(names, name) {
			t.Errorf("the table has a row for %s, which does not exist", name)
		}
	}
}

func fieldsOf(s *apptest.Server, typeName string) (names []string) {
	answer := s.GraphQL("", `{ type: __type(name: "`+typeName+`") { fields(includeDeprecated: true) { name } } }`, nil)
	for _, field := range apptest.Data[struct {
		Type struct{ Fields []struct{ Name string } }
	}](answer).Type.Fields {
		names = append(names, field.Name)
	}
	return names
}
