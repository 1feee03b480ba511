package streams_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// whileCutOff runs SQL while the server's connections are ended and new ones are refused.
func whileCutOff(t *testing.T, s *apptest.Server, sql string) {
	config := s.SQL.Config().ConnConfig
	database := config.Database
	connect := func(name string) func(sql string) {
		config.Database = name
		conn, err := pgx.ConnectConfig(t.Context(), config)
		proctest.Must(t, err)
		t.Cleanup(func() { _ = conn.Close(context.Background()) })
		return func(sql string) {
			_, err := conn.Exec(t.Context(), sql)
			proctest.Must(t, err)
		}
	}
	write, administer := connect(database), connect("postgres")
	administer(`alter database ` + database + ` allow_connections false`)
	write(`select pg_terminate_backend(pid, 30000) from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()`)
	s.AwaitLog("streams are paused")
	write(sql)
	administer(`alter database ` + database + ` allow_connections true`)
}

func TestStreamsCatchUpWhenTheDatabaseIsBack(t *testing.T) {
	t.Parallel()
	const writes = `
		insert into live_room (member_id, channel_name, begin_date_time) values (1, 'on', '2026-06-14Z');
		insert into chat_message (chat_room_id, participant_id, message) values (1, 2, 'during the outage');`
	for name, sql := range map[string]string{
		"from the change log": writes,
		"after the change log was pruned": writes + `
			delete from bff.change_log;
			update bff.change_horizon set pruned_below = (pg_current_xact_id()::text::bigint + 1)::text::xid8`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t)
			streams := []*stream{socket.watch(t, s, fan), sse.watch(t, s, fan)}
			awaitPolls(t, s, 3)
			whileCutOff(t, s, sql)
			for _, st := range streams {
				// A section may still meet a dead connection, and then follows in a later event.
				for named := []string{}; !slices.Contains(named, onAir) || !slices.Contains(named, chats); {
					named = append(named, st.next().Data.Change.Sections...)
				}
			}
		})
	}
}

func TestASectionThatFailedIsSentWhenItRecovers(t *testing.T) {
	onBothTransports(t, func(t *testing.T, over transport) {
		s := start(t)
		st := over.watch(t, s, fan)
		s.Exec(`alter table chat_message rename to away; insert into away (chat_room_id, participant_id) values (1, 2)`)
		s.AwaitCounted(`homefeed_sections_degraded_total{section="recentChats"}`)
		goLive(s, host)
		e := st.next()
		if change := e.Data.Change; !slices.Equal(change.Sections, []string{onAir}) || len(e.Errors) != 1 || !strings.Contains(string(change.Tab), `"recentChats":null`) {
			t.Fatalf("want On Air named and the chats failed, got %v, %v and %s", change.Sections, e.Errors, change.Tab)
		}
		s.Exec(`alter table away rename to chat_message`) // no trigger reports this
		st.wantChange(chats)
	})
}

func TestChangesDuringAFailureDoNotMultiplyItsRetries(t *testing.T) {
	t.Parallel()
	s := start(t)
	st := sse.watch(t, s, fan)
	goLive(s, host)
	st.wantChange(onAir)
	s.Exec(`alter table chat_message rename to away`)
	for range 5 {
		s.Exec(`update live_room set title = md5(title); insert into away (chat_room_id, participant_id) values (1, 2)`)
		st.next()
	}
	began := time.Now()
	statements := s.Statements.During(func() { awaitPolls(t, s, 10) })
	retries := len(slices.DeleteFunc(statements, func(sql string) bool { return !strings.Contains(sql, "tab_chats") }))
	if most := int(time.Since(began)/(500*time.Millisecond)) + 2; retries == 0 || retries > most {
		t.Errorf("%d retries, in a time that allows %d", retries, most)
	}
}
