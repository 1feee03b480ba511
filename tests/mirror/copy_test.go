//go:build mirror

package mirror_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestAListedTableGetsTheSharedColumnsAndAnUnlistedOneIsLeftAlone(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.exec(postTable, `create table member (ID int primary key, NickName text, password text);
			insert into member values (1, 'Mina', 'x'); insert into creator_community values (1, 1, 'theirs')`)
		_, err := w.ours.Exec(t.Context(), `insert into member (id, nickname) values (2, 'gone'); insert into creator_community values (5, 1, 'ours')`)
		proctest.Must(t, err)
		w.mapTables("member: {}")
		w.once(0)
		w.want(`select id, nickname, role from member`, "1 Mina USER")
		w.want(`select id, content from creator_community`, "5 ours")
	})
}

// A copy into an empty table, a copy over rows and a changed key each take their own way into PostgreSQL.
func onEachWayIn(t *testing.T, schema, rows, mapping string, check func(w *world, log string)) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(schema)
		w.mapTables(mapping)
		mirror := w.follow()
		w.session(rows)
		w.settle()
		check(w, mirror.Stderr.String())
		w.kill(mirror)
		status := 0
		if w.rows(`select count(*) from bff.mirror_fault`) != "0" {
			status = 1
		}
		check(w, w.once(status))
		w.rows(`truncate member, creator_community, post_purchase, content, chat_room, server_message, creator_following,
			bff.mirror, bff.mirror_table, bff.mirror_fault`)
		check(w, w.once(status))
	})
}

func TestMySQLsTypesJustWork(t *testing.T) {
	const schema = `
		create table member (id int unsigned primary key, nickname text, role enum('USER', 'CREATOR'), is_auth bit(1), is_active tinyint(1),
			is_adult_content_visible char(1), country_code varchar(5) character set latin1, created_at datetime(6));
		create table content (id decimal(19) primary key, member_id mediumint, title varbinary(20), release_date timestamp(3) null, created_at date);
		create table server_message (id bigint primary key, channel_id int, member_id int, content text, files json, modified_at datetime);`
	const rows = `set sql_mode = '', time_zone = '-05:00';
		insert into member values (4000000000, concat('미나', char(0), ' 🎧\t\\'), 'CREATOR', 1, 0, 'Y', 'é', '2026-01-01 09:00:00.123456'),
			(2, '', 'USER', 0, 2, 'N', null, '1988-07-01 10:00:00');
		insert into content values (1, -3, x'41ff42', '2026-07-01 19:00:00.5', '2026-03-02'), (2, 1, '', '0000-00-00 00:00:00', '2026-03-02');
		insert into server_message values (1, 1, 1, '', '[{"fileUrl": "a\\u0000b \\\\u0000 \\ud83c\\udfa7"}]', '0000-00-00 00:00:00'), (2, 1, 1, '', null, '2026-00-00')`
	onEachWayIn(t, schema, rows, "member: {}\ncontent: {}\nserver_message: {}", func(w *world, _ string) {
		w.want(`select id, nickname, role, is_auth, is_active, is_adult_content_visible, country_code, created_at from member order by id`,
			"2  USER f t f NULL 1988-07-01 00:00:00+00; 4000000000 미나 🎧\t\\ CREATOR t f t é 2026-01-01 00:00:00.123456+00") // Seoul had summer time in 1988
		w.want(`select id, member_id, title, release_date, created_at from content order by id`,
			"1 -3 A\ufffdB 2026-07-02 00:00:00.5+00 2026-03-01 15:00:00+00; 2 1  NULL 2026-03-01 15:00:00+00")
		w.want(`select files->0->>'fileUrl', modified_at from server_message order by id`, `ab \u0000 🎧 NULL; NULL NULL`)
	})
}

func TestTypesSurviveExpressions(t *testing.T) {
	const mapping = `member:
  select: >
    select id, 'x' as nickname, max(a) as is_auth, coalesce(min(b), min(a)) as is_active, min(a) = 1 as is_adult_content_visible,
      coalesce(min(stamp), min(local)) as created_at from member group by id; `
	onEachWayIn(t, `create table member (id int, a bit(1), b bit(1), stamp timestamp null, local datetime)`,
		`set time_zone = '+00:00'; insert into member values (1, 0, null, '2026-01-01 00:00', null), (2, 1, 1, null, '2026-01-01 09:00')`,
		mapping, func(w *world, _ string) {
			w.want(`select id, is_auth, is_active, is_adult_content_visible, created_at from member order by id`,
				"1 f f f 2026-01-01 00:00:00+00; 2 t t t 2026-01-01 00:00:00+00")
		})
}

func TestTheCureForUnixSecondsIsRightInSummerAndWinter(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(`create table member (id int, n bigint); insert into member values (1, 1767225600), (2, 1782864000)`)
		const mapping = "timeZone: America/New_York\ntables:\n  member:\n    absent: [is_active]\n    select: select id, '' as nickname, %s as created_at from member"
		w.writeConfig(fmt.Sprintf(mapping, "n"))
		_, cure, _ := strings.Cut(w.once(1), "for Unix seconds n, ")
		cure, _, _ = strings.Cut(cure, "\n")
		w.writeConfig(fmt.Sprintf(mapping, cure))
		w.once(0)
		w.want(`select created_at from member order by id`, "2026-01-01 00:00:00+00; 2026-07-01 00:00:00+00")
	})
}

func TestANullIsFalseOrTakesTheDefaultOrElseSkipsItsRowAlone(t *testing.T) {
	onEachWayIn(t, `create table member (id int primary key, nickname text, role text, is_active bit(1), created_at datetime)`,
		`set sql_mode = ''; insert into member values (1, 'Mina', null, null, '0000-00-00'), (2, null, 'USER', 1, null), (3, 'Joon', 'CREATOR', 0, null)`,
		"member: {}", func(w *world, log string) {
			w.want(`select id, role, is_active, created_at > now() - interval '1 hour' from member order by id`, "1 USER f t; 3 CREATOR f t")
			w.want(`select source_table, key_1, is_duplicate from bff.mirror_fault`, "member 2 f")
			w.wantIn(log, `table=member key="id=2" problem="nickname is NULL, and has no default"`)
		})
}

func TestABadValueSkipsItsRowAlone(t *testing.T) {
	onEachWayIn(t, `create table server_message (id bigint unsigned, channel_id text, member_id int, content text, files text, is_deleted text, modified_at text)`,
		`insert into server_message values (1, '1', 1, '', '"\\ud800"', 'false', '2026-01-01 09:00:00'), (2, 'one', 1, '', null, 0, null), (3, 1, 1, '', '{', 0, null),
			(4, 1, 1, '', null, 'maybe', null), (5, 1, 1, '', null, 0, 'soon'), (6, 1, 1, '', '1e999999', 0, null), (18446744073709551615, 1, 1, '', null, 0, null)`,
		"server_message: {}", func(w *world, log string) {
			w.want(`select id, files, modified_at from server_message`, "1 \"\ufffd\" 2026-01-01 00:00:00+00")
			w.wantIn(log, `key="id=2" problem="channel_id is not a whole number"`, `key="id=3" problem="files is not JSON"`, `key="id=4" problem="is_deleted is \"maybe\", which is not`,
				`key="id=5" problem="modified_at is not a time"`, `key="id=6" problem="files has a number out of range"`, "id is 18446744073709551615, which is too large")
		})
}

func TestAValueThatPostgreSQLWouldRefuseSkipsItsRowAlone(t *testing.T) {
	onEachWayIn(t, `create table server_message (id int, channel_id int default 1, member_id int default 1, content char(1) default '', files text);
			create table chat_room (id int, chat_type text)`,
		`insert into server_message (id, files) values (1, '["1e-20000", 1.5E+3]'), (2, '[1e-20000]'), (3, '{"a": 0E99999999999999999999}'), (4, concat('0.', repeat('1', 20000)));
			set group_concat_max_len = 10000; insert into chat_room select 1, 'DM' union all select 2, group_concat(sha2(n, 256)) from `+numbers(100),
		"server_message: {}\nchat_room: {}", func(w *world, log string) {
			w.want(`select id, files from server_message`, `1 ["1e-20000", 1500]`)
			w.want(`select id, chat_type from chat_room`, "1 DM")
			w.wantIn(log, `key="id=2" problem="files has a number out of range"`, `key="id=2" problem="chat_type is longer than 1000 bytes"`)
		})
}

const followTable = `create table creator_following (id int auto_increment primary key, member_id int, creator_id int,
	is_active bool default true, created_at datetime, followed_at datetime);`

func TestTwoRowsForOneKeyFailAFirstCopyAndWriteNothing(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.exec(memberTable, followTable, `insert into member values (1, 'Mina');
			insert into creator_following (member_id, creator_id, is_active) values (2, 1, 1), (3, 1, 1), (2, 1, 0)`)
		w.mapTables("member: {}", "creator_following: {}")
		w.wantIn(w.once(1), "creator_following, member_id=2 creator_id=1: 2 rows have this key")
		if status := w.start().Wait(); status != 1 {
			t.Errorf("without --once the exit status is %d", status)
		}
		w.want(`select (select count(*) from member), (select count(*) from creator_following)`, "0 0")
	})
}

func TestASecondCopyAndAReplayWriteNothing(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(followTable, `create table member (id int primary key, nickname text, role text, created_at datetime, visits int default 0);
			create table server_member (server_id int, member_id int);
			create table server_message (id int, channel_id int, member_id int, content text, files json);
			insert into member (id, nickname) values (1, 'Mina'); insert into server_member values (1, 1);
			insert into server_message values (1, 1, 1, '', '{"b":1,  "a":2}');
			insert into creator_following (member_id, creator_id, is_active, followed_at) values (2, 1, 1, null), (3, 1, 0, '2026-01-01')`)
		w.mapTables("member: {}", "creator_following: {}", "server_member: {}", "server_message: {}")
		mirror := w.follow()
		w.exec(`update creator_following set is_active = 1`)
		w.settle()
		const versions = `select xmin::text from member union all select xmin::text from creator_following union all select xmin::text from server_member
			union all select xmin::text from server_message union all select count(*)::text from bff.change_log`
		before := w.rows(versions)

		w.exec(`update member set visits = 1; update creator_following set id = id + 10`)
		w.wantSoon(versions, before)
		w.kill(mirror)
		w.once(0)
		w.want(versions, before)
	})
}

func TestAFollowWithoutItsDateIsDatedByTheTrigger(t *testing.T) {
	for name, mapping := range map[string]string{
		"NULL":     "creator_following: {}",
		"unmapped": "creator_following:\n  select: select member_id, creator_id, is_active, created_at from creator_following",
	} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(_ *testing.T, w *world) {
				w.env["HOMEFEED_AUTO_ANNOUNCE"] = "true"
				w.command().Serve(w.t, "serve")
				w.exec(followTable, `insert into creator_following (member_id, creator_id, created_at) values (2, 1, '2020-01-01 09:00')`)
				w.mapTables(mapping)
				w.follow()
				w.want(`select followed_at from creator_following`, "2020-01-01 00:00:00+00")
				w.exec(`update creator_following set is_active = false`)
				w.settle()
				w.exec(`update creator_following set is_active = true`)
				w.wantSoon(`select followed_at > now() - interval '1 hour' from creator_following`, "t")
			})
		})
	}
}

func TestAChangedMappingCopiesOnlyItsTableAgain(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(memberTable, postTable, `insert into member values (1, 'Mina')`)
		w.mapTables("member: {}", "creator_community: {}")
		w.once(0)
		w.mapTables("member:\n  select: select id, upper(nickname) as nickname from member -- shouting", "creator_community: {}")
		w.wantCopies(w.follow(), 1)
		w.want(members, "1 MINA")
	})
}

func TestAServingInstanceSeesAFirstCopyAndTheChangesAfterIt(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		_, err := w.ours.Exec(t.Context(), `insert into member (id, nickname, role) values (1, 'Mina', 'CREATOR'), (2, 'Joon', 'USER');
			insert into creator_following (member_id, creator_id) values (2, 1)`)
		proctest.Must(t, err)
		server := w.command().Serve(t, "serve")
		lives := func() string { return server.Data(proctest.Token(t, 2), `{ followingTab { onAirLives { title } } }`) }
		w.wantIn(lives(), `[]`) // which the instance caches

		w.exec(`create table live_room (id int primary key, member_id int, title text, channel_name text, begin_date_time datetime);
			insert into live_room values (1, 1, 'copied', 'on', '2026-01-01')`)
		w.mapTables("live_room: {}")
		w.follow()
		w.wantIn(lives(), "copied")
		w.exec(`update live_room set title = 'followed'`)
		w.settle()
		w.wantIn(lives(), "followed")
		w.want(`select distinct tgenabled from pg_trigger where tgrelid = 'live_room'::regclass`, "A")
	})
}
