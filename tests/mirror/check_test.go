//go:build mirror

package mirror_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/homefeed-bff/homefeed/internal/testkit/mysqltest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestCheckNamesEachColumnsOriginAndEachDifferenceAndRepairMendsThem(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(platform, `insert into creator_community (id, content) select n, 'text' from `+numbers(5000))
		w.mapExactly(append(platformTables[1:], "member:\n  select: select id, upper(nickname) as nickname, is_active from member")...)
		mirror := w.follow()
		w.wantIn(w.wantExit(w.start("--check"), 0), "upper(nickname) (", "not copied; a new row has 'USER'", "rows in MySQL: 5000, differences: 0", "agree with MySQL")

		w.session(`set sql_log_bin = 0; update creator_community set price = 3, is_adult = true where id = 4000;
			delete from creator_community where id = 2; insert into block_member values (2, 1, true)`)
		const versions = `select string_agg(xmin::text, '') from creator_community`
		before := w.rows(versions)
		w.wantIn(w.wantExit(w.start("--check"), 1), "id=4000 differs in is_adult, price", "id=2 is not in MySQL",
			"member_id=2 blocked_member_id=1 is missing here", "run `homefeed mirror --repair`")
		w.want(versions, before)

		w.wantExit(w.start("--repair"), 0)
		w.want(`select count(*), max(price), (select count(*) from block_member) from creator_community`, "4999 3 1")
		w.wantCopies(mirror, 6)

		w.exec(`update creator_community set content = null where id = 9`)
		w.wantIn(w.wantExit(w.start("--repair"), 1), "id=9 cannot be written: content is NULL", "correct them, or the query")
		w.kill(mirror)
		w.once(1)
		w.session(`set sql_log_bin = 0; update creator_community set content = 'mended' where id = 9`)
		w.wantIn(w.wantExit(w.start("--repair"), 1), "id=9 is missing here", "no mirror is keeping up")
		w.wantIn(w.wantExit(w.start("--check", "--once"), 2), "can't be used together")
	})
}

func TestCheckDoesNotTakeLagForADifference(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.exec(platform, `insert into creator_community (id, content) select n, 'text' from `+numbers(100))
		w.mapExactly(platformTables...)
		w.follow()
		writing, stop := context.WithCancel(t.Context())
		var writer errgroup.Group
		writer.Go(func() (err error) {
			for i := 0; writing.Err() == nil && err == nil; i++ {
				_, err = w.legacy.ExecContext(t.Context(), fmt.Sprintf(`update creator_community set content = '%d' where id = 1;
					insert into creator_community (id, content) values (%d, 'new'); do sleep(0.005)`, i, 1000+i))
			}
			return err
		})
		for range 2 {
			w.wantExit(w.start("--check"), 0)
		}
		stop()
		proctest.Must(t, writer.Wait())
	})
}

func TestCheckDoesNotMigrate(t *testing.T) {
	t.Parallel()
	w := newWorld(t, sharedServer(t, mysqltest.MariaDB))
	w.usePostgres(pgtest.EmptyURL(t))
	w.exec(memberTable)
	w.mapTables("member: {}")
	w.wantIn(w.wantExit(w.start("--check"), 1), "homefeed migrate")
	w.want(`select count(*) from pg_tables where schemaname in ('public', 'bff')`, "0")
}

func TestTheMirrorAndTheCheckGiveTheSameWarnings(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.exec(platform, `create table auth (member_id int); create table chat_room (id bigint primary key, chat_type text);
			insert into chat_room values (1, 'dm'), (2, 'GROUP');
			insert into member (id, nickname, role) values (3, 'a', 'storyteller'), (4, 'b', 'storyteller'), (5, 'c', ' creator '), (6, 'd', null);
			insert into member (id, nickname, role) select 10 + n, 'e', concat('kind ', n) from `+numbers(10))
		w.mapTables("creator_following: {}", "creator_community: {}", "chat_room: {}",
			"member:\n  select: select id, nickname, role, exists(select 1 from auth where member_id = id) as is_auth from member")
		for _, said := range []string{w.once(0), w.wantExit(w.start("--check"), 0)} {
			said = strings.ReplaceAll(said, `\"`, `"`) // the log escapes quotes
			w.wantIn(said, "block_member is not listed, so no block is copied", "post_purchase is not listed", "the query reads auth, which is not listed under watch",
				`member.role has the unknown value "storyteller", which is read as USER`, "one of USER, CREATOR",
				`chat_room.chat_type has the unknown value "GROUP", which hides its row`)
			for text, want := range map[string]int{"is not listed, so": 2, "storyteller": 1, "member.role has": 5, "chat_type has": 1, `" creator "`: 0} {
				if got := strings.Count(said, text); got != want {
					t.Errorf("%q is said %d times, want %d:\n%s", text, got, want, said)
				}
			}
		}
	})
}

func TestATextThatIsNoBooleanIsQuotedInShortWithACure(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(`create table member (id bigint primary key, nickname text, is_active text); insert into member values (1, 'a', 'ok'), (2, 'b', repeat('가', 99))`)
		w.mapExactly("member: {}")
		w.once(1)
		w.wantIn(w.wantExit(w.command().Start(w.t, "status"), 1),
			`id=1: is_active is "ok", which is not a number`, "like status = 'ok' as is_active", `is "`+strings.Repeat("가", 30)+`", which`)
	})
}
