//go:build mirror

package mirror_test

import (
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/mysqltest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestEveryFaultOfAMappingIsNamedWithItsLineAndCureBeforeAnythingIsWritten(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(memberTable, postTable, `insert into creator_community values (1, 1, 'sound');
			create view chat_room as select 1 as id, 'DM' as chat_type; create table category (id int, server_id int, name text) engine = MyISAM`)
		w.writeConfig(`timezone: Asia/Seoul
tables:
  creator_community: {absent: [is_active, is_adult, price, prize]}
  members: {}
  member:
    select: select id, id as created_at, 1 as is_adlt from member
    watch:
      member: {nickname: id}
      auth: {id: member_id}
      creator_community:
        - {id: writer_id}
        - {id: content}
  content:
    select: selec 1
    wach: {}
  chat_room: {}
  category: {}
  emoji: yes please
`)
		w.wantIn(w.once(1),
			"mirror.yaml:1: timezone is not a setting: use timeZone",
			"mirror.yaml:1: timeZone must name the zone",
			`mirror.yaml:3: creator_community has no column "prize": remove it from the list under absent`,
			"mirror.yaml:4: members is not a source table: use one of member, ",
			"mirror.yaml:6: member needs the column nickname, which has no default: select a value AS nickname",
			"mirror.yaml:6: member.created_at is timestamp with time zone, and cannot be made from MySQL's BIGINT: select a DATETIME",
			"mirror.yaml:6: member has no column is_adlt to write: leave it out",
			"mirror.yaml:8: nickname is not in the key of member: write {id: ",
			"mirror.yaml:9: MySQL shows no table auth to watch",
			`mirror.yaml:11: MySQL's creator_community has no column "writer_id"`,
			"mirror.yaml:12: creator_community.content is not an integer",
			"mirror.yaml:14: MySQL cannot read content (Error 1064",
			"mirror.yaml:15: wach is not a setting of a table: use select, watch or absent",
			"mirror.yaml:16: chat_room is a view",
			"mirror.yaml:17: category uses MyISAM, an engine that cannot be read in a consistent snapshot: run ALTER TABLE category ENGINE=InnoDB",
			"mirror.yaml:18: emoji must hold plain keys and values")
		w.want(`select (select count(*) from creator_community), (select count(*) from bff.mirror)`, "0 0")

		for text, fault := range map[string]string{
			"":                                      "mirror.yaml:1: no table is listed",
			"timeZone: UTC\ntables:\n  member: {\n": "mirror.yaml:3: ",
			"timeZone: UTC\ntimeZone: UTC\n":        "mirror.yaml:2: ",
			"tables:\n  member:\ntimeZone: Mars/Base": "mirror.yaml:3: timeZone must name",
		} {
			w.writeConfig(text)
			w.wantIn(w.once(1), fault)
		}
	})
}

func TestATableThatIsReadAndNotListedIsWatchedAsAWhole(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(memberTable, `create table auth (member_id int); insert into member values (1, 'Mina')`)
		w.mapTables("member:\n  select: select id, nickname, exists(select 1 from auth where member_id = id) as is_auth from member")
		w.wantIn(w.follow().Stderr.String(), "mirror.yaml:5: the query reads auth, which is not listed under watch")
		w.exec(`insert into auth values (1)`)
		w.wantSoon(`select is_auth from member`, "t")
	})
}

func TestMissingPrivilegesAndWrongLogSettingsAreNamedWithTheirCures(t *testing.T) {
	aloneOnEach(t, func(_ *testing.T, w *world) {
		w.exec(memberTable, postTable, `create user weak@'127.0.0.1' identified by 'secret'; grant select on member to weak@'127.0.0.1'`)
		w.setGlobal("binlog_format", "mixed", "row")
		w.setGlobal("binlog_row_image", "minimal", "full")
		w.mapTables("member: {}", "creator_community: {}")
		w.env["MYSQL_URL"] = "mysql://weak:secret@" + w.server.Addr + "/" + w.database
		w.wantIn(w.once(1), "mirror.yaml:5: MySQL cannot read creator_community", "grant SELECT",
			"GRANT REPLICATION CLIENT ON *.* TO 'weak'@'127.0.0.1'", "GRANT REPLICATION SLAVE ON *.* TO 'weak'@'127.0.0.1'",
			"binlog_format is MIXED: set it to ROW", "binlog_row_image is MINIMAL: set it to FULL")
	})
}

func TestAServerWhoseLogLacksTheTablesIsRefused(t *testing.T) {
	for option, fault := range map[string]string{
		"--skip-log-bin":       "log_bin is OFF: start the server with --log-bin",
		"--binlog-do-db=other": "the binary log leaves out the database legacy_",
	} {
		t.Run(option, func(t *testing.T) {
			t.Parallel()
			server, err := mysqltest.Start(t.Context(), mysqltest.MariaDB, option) // it has no TLS either
			proctest.Must(t, err)
			t.Cleanup(server.Close)
			w := newWorld(t, server)
			w.exec(memberTable)
			w.mapTables("member: {}")
			w.wantIn(w.once(1), fault)
			w.env["MYSQL_URL"] += "?ssl-mode=REQUIRED"
			w.wantIn(w.once(1), "TLS")
		})
	}
}

func TestThePasswordIsInNoLogAndNoError(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.exec(memberTable)
		w.mapTables("member: {}")
		w.env["HOMEFEED_LOG_LEVEL"] = "debug"
		said := w.once(0)
		place := w.server.Addr + "/" + w.database
		for url, cause := range map[string]string{
			"mysql://reader:wrong-secret@" + place:                  "Access denied",
			"mysql://reader:a/secret@" + place:                      "percent-encode",
			"mysql://reader:a@127.0.0.1/secret@" + place:            "percent-encode",
			"mysql://reader:%secret@" + place:                       "percent-encode",
			"reader:secret@tcp(" + w.server.Addr + ")/legacy":       "write it like mysql://",
			w.server.URL(w.database) + "?password=secret":           "remove every option but ssl-mode",
			w.server.URL("missing"):                                 "Unknown database",
			w.server.URL(w.database) + "?ssl-mode=secret-handshake": "set ssl-mode to",
		} {
			w.env["MYSQL_URL"] = url
			log := w.once(1)
			w.wantIn(log, cause)
			said += log
		}
		if strings.Contains(said, "secret") {
			t.Errorf("a password is in:\n%s", said)
		}
	})
}
