package following_test

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/telemetry/requestid"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// touches reports whether a statement names all the tables or functions. Tests know no more of the SQL than that, and its name.
func touches(sql string, tables ...string) bool {
	return !slices.ContainsFunc(tables, func(table string) bool {
		return !regexp.MustCompile(`(?i)\b(from|join|into|update)\s+(bff\.)?` + table + `\b`).MatchString(sql)
	})
}

// isNamed reports whether a statement has this name in its first line.
func isNamed(sql, name string) bool { return strings.Contains(sql, "name: "+name+" ") }

// buffersOf runs a statement, and returns how many pages it read.
func (w *world) buffersOf(sql string, arguments ...any) int {
	w.t.Helper()
	var plan []struct {
		Plan struct {
			Hit  int `json:"Shared Hit Blocks"`
			Read int `json:"Shared Read Blocks"`
		}
	}
	conn, err := w.SQL.Acquire(w.t.Context())
	proctest.Must(w.t, err)
	defer conn.Release()
	for range 2 { // the first run also reads the catalog
		proctest.Must(w.t, conn.QueryRow(w.t.Context(), "explain (analyze, buffers, format json) "+sql, arguments...).Scan(&plan))
	}
	return plan[0].Plan.Hit + plan[0].Plan.Read
}

// hold holds back the server's first statement of a name. See apptest.Server.HoldFirst.
func (w *world) hold(name string) (await, release func()) {
	return w.HoldFirst(func(sql string, _ bool) bool { return isNamed(sql, name) })
}

var sectionTables = []string{"live_room", "tab_chats", "content", "news_item", "inbox"}

func TestARequestWithoutATokenRunsNoStatement(t *testing.T) {
	w := start(t)
	w.fill()
	expect.Equal(t, "the statements", w.Statements.During(func() { w.tab(nobody) }), nil)
}

func TestASectionThatIsNotSelectedRunsNoStatement(t *testing.T) {
	w := start(t)
	w.fill()
	for selection, want := range map[string][]string{
		"isLoginRequired":          nil,
		"followingCreators { id }": nil,
		"onAirLives { id }":        {"live_room"},
		"recentChats { id }":       {"tab_chats"},
		"monthlySchedules { id }":  {"live_room", "content"},
		"recentNews { id }":        {"news_item", "inbox"},
		"recentNews @skip(if: true) { id } recentChats @include(if: false) { id } isLoginRequired": nil,
	} {
		cold := w.peer()
		statements := cold.Statements.During(func() { cold.GraphQL(w.Token(fan), "{ followingTab { "+selection+" } }", nil) })
		expect.Equal(t, "the tables read for "+selection, slices.DeleteFunc(slices.Clone(sectionTables), func(table string) bool {
			return !slices.ContainsFunc(statements, func(sql string) bool { return touches(sql, table) })
		}), want)
		cold.Stop()
	}
}

func TestATabTakesAFewStatementsHoweverManyItemsItHas(t *testing.T) {
	w := start(t)
	w.Exec(`
		insert into member (id, nickname, role) select n, 'Creator', 'CREATOR' from generate_series(101, 140) n;
		insert into creator_following (member_id, creator_id, created_at) select 1001, n, '2026-01-01Z' from generate_series(101, 140) n;
		insert into live_room (member_id, channel_name, begin_date_time) select n, 'on', '2026-06-15Z' from generate_series(101, 140) n;
		insert into chat_room (id, chat_type) select n, 'DM' from generate_series(101, 140) n;
		insert into chat_participant (chat_room_id, participant_type, member_id) select n, 'USER', unnest(array[n, 1001]) from generate_series(101, 140) n;
		insert into chat_message (chat_room_id, participant_id) select n, 0 from generate_series(101, 140) n`)
	w.rank("week", noon, entries(series(101, 140)))
	w.AwaitInboxes(fan)
	for route, read := range tabReaders {
		cold := w.peer()
		for _, most := range []int{8, 3} { // with an empty cache, then with a full one
			if statements := cold.Statements.During(func() { read(cold) }); len(statements) == 0 || len(statements) > most {
				t.Errorf("%s ran %d statements, want 1 to %d: %q", route, len(statements), most, statements)
			}
		}
		expect.Equal(t, "the tab", cold.tab(fan).sizes(), [5]int{20, 10, 10, 3, 30})
	}
}

var tabReaders = map[string]func(*world){
	"GraphQL":          func(w *world) { w.graphTab(fan) },
	"the legacy route": func(w *world) { w.Get(legacyRoute, w.Token(fan)) },
}

func TestSectionsOverlapInTime(t *testing.T) {
	w := start(t)
	w.fill()
	for route, read := range tabReaders {
		// No section's statement may run until all of them have been started.
		cold, overlapped := w.peer(), make(chan struct{})
		var mu sync.Mutex
		waitingFor := []string{"live_room", "tab_chats", "content", "inbox"}
		cold.Statements.Before(func(ctx context.Context, sql string) {
			if requestid.From(ctx) == "" {
				return
			}
			mu.Lock()
			before := len(waitingFor)
			waitingFor = slices.DeleteFunc(waitingFor, func(table string) bool { return touches(sql, table) })
			isSection := len(waitingFor) < before
			if isSection && len(waitingFor) == 0 {
				close(overlapped)
			}
			mu.Unlock()
			if isSection {
				select {
				case <-overlapped:
				case <-time.After(proctest.Patience):
					t.Errorf("%s did not start the other sections beside %s", route, sql)
				}
			}
		})
		read(cold)
		expect.Equal(t, "the tables that were never read", waitingFor, nil)
	}
}

// addAudience gives a creator so many more followers, with the ids from 5001 on.
func (w *world) addAudience(creator, size int64) {
	w.t.Helper()
	w.Exec(`
		with added as (insert into member (id, nickname) select 5000 + n, 'Follower' from generate_series(1, $2::int) n on conflict do nothing)
		insert into creator_following (member_id, creator_id, created_at) select 5000 + n, $1, '2026-01-01Z' from generate_series(1, $2::int) n`,
		creator, size)
}
