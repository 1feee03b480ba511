//go:build mirror

package mirror_test

import (
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// platform has a creator, and a follower who has not bought anything. Its posts have every column that hides or locks.
const platform = `
create table member (id bigint primary key, nickname text, role text, is_active bool default true);
create table creator_following (member_id bigint, creator_id bigint, is_active bool default true, created_at datetime, primary key (member_id, creator_id));
create table block_member (member_id bigint, blocked_member_id bigint, is_active bool default true, primary key (member_id, blocked_member_id));
create table creator_community (id bigint primary key, member_id bigint default 1, content text, image_path text,
	price decimal(12, 2) default 0, is_adult bool default false, is_active bool default true);
insert into member (id, nickname, role) values (1, 'Mina', 'CREATOR'), (2, 'Joon', 'USER');
insert into creator_following (member_id, creator_id, created_at) values (2, 1, '2020-01-01');`

var platformTables = []string{"member: {}", "creator_following: {}", "block_member: {}", "creator_community: {}"}

const posts = `select id, content from creator_community order by id`

func (w *world) wantPost(server *proctest.Process, id, want string) {
	w.t.Helper()
	w.settle()
	if got := server.Data(proctest.Token(w.t, 2), `{ post(id: `+id+`) { text isLocked } }`); got != `{"post":`+want+`}` {
		w.t.Fatalf("post %s is %s, want %s", id, got, want)
	}
}

func TestANullIsFalseSoItBuysNoPostAndMakesNoFollow(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.exec(platform, `create table orders (member_id bigint, post_id bigint, status text, key (member_id));
			insert into creator_community (id, content, price) values (1, 'paid', 5); insert into orders values (2, 1, null)`)
		w.mapExactly(append(platformTables, `post_purchase:
  select: select member_id, post_id, max(status = 'PAID') as is_active from orders group by member_id, post_id
  watch: {orders: {}}`)...)
		mirror := w.follow("--admin-addr", "127.0.0.1:0")
		server := w.command().Serve(t, "serve")
		w.wantPost(server, "1", `{"text":"","isLocked":true}`)
		w.exec(`update orders set status = 'PAID'`)
		w.wantPost(server, "1", `{"text":"paid","isLocked":false}`)
		w.exec(`update orders set status = null; update creator_following set is_active = null`)
		w.wantPost(server, "1", `{"text":"","isLocked":true}`)
		w.want(`select is_active from creator_following`, "f")
		if got := w.metric(mirror, `homefeed_mirror_nulls_read_as_false_total{column="is_active",table="post_purchase"}`); got < 2 {
			t.Errorf("%v NULLs are counted", got)
		}
	})
}

func TestAMappingThatLacksAColumnWhichHidesIsRefusedWithTheLinesToAdd(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(postTable, `alter table creator_community add is_adult bool; insert into creator_community values (1, 1, 'x', 0)`)
		w.mapExactly("creator_community: {}")
		log := w.wantExit(w.start(), 1)
		w.wantIn(log, "mirror.yaml:3: creator_community lacks is_active, price, so rows that should be hidden or locked would show")
		w.want(posts, "")
		_, lines, _ := strings.Cut(log, "list it under absent:\n")
		lines, _, _ = strings.Cut(lines, "homefeed:")
		w.writeConfig("timeZone: UTC\ntables:\n" + lines)
		w.once(0)
		w.want(posts, "1 x")
	})
}

func TestATableStopsAloneWhenACopiedColumnDisappearsAndHidesItsRowsAsTheyChange(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.exec(platform, `insert into creator_community (id, content) values (1, 'stays'), (2, 'gets a price')`)
		w.mapExactly(platformTables...)
		mirror := w.follow("--admin-addr", "127.0.0.1:0")
		w.exec(`alter table creator_community rename column price to cost, rename column is_active to is_shown;
			update creator_community set cost = 5 where id = 2; insert into creator_community (id, content, cost) values (3, 'paid', 5);
			insert into block_member values (2, 9, true)`)
		w.wantSoon(posts, "1 stays")
		w.want(`select blocked_member_id from block_member`, "9")
		w.wantIn(mirror.Stderr.String(), "a table has stopped", "creator_community was copied with is_active, price, which MySQL does not give any more")
		if got := w.metric(mirror, "homefeed_mirror_stopped_tables"); got != 1 {
			t.Errorf("%v tables are counted as stopped", got)
		}

		w.kill(mirror) // a restart does not map it anew either, whichever column is gone
		w.exec(`alter table creator_community rename column cost to price, rename column is_shown to is_active, drop column image_path;
			insert into block_member values (2, 8, true)`)
		mirror = w.follow()
		w.want(posts, "1 stays")
		w.want(`select count(*) from block_member`, "2")
		w.wantIn(w.wantExit(w.command().Start(t, "status"), 1), "creator_community was copied with image_path")

		w.kill(mirror)
		w.mapExactly(append(platformTables[:3:3], "creator_community: {absent: [image_path]}")...)
		w.follow()
		w.wantSoon(`select id, price from creator_community order by id`, "1 0; 2 5; 3 5")
		w.command().Run(t, "status")
	})
}

func TestARowThatCannotBeWrittenIsHiddenUntilItIsMended(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.exec(platform, `insert into creator_community (id, content) values (1, 'old text'), (2, 'free')`)
		w.mapExactly(platformTables...)
		mirror := w.follow()
		server := w.command().Serve(t, "serve")
		w.wantPost(server, "1", `{"text":"old text","isLocked":false}`)
		w.exec(`update creator_community set is_active = false, content = null where id = 1; update creator_community set price = 4.99 where id = 2`)
		w.wantPost(server, "1", "null")
		w.wantPost(server, "2", `{"text":"","isLocked":true}`)
		w.wantIn(w.wantExit(w.command().Start(t, "status"), 1), "creator_community", "id=1", "content is NULL")
		w.kill(mirror)
		w.wantIn(w.once(1), "1 of MySQL's rows cannot be written")

		w.follow()
		w.exec(`update creator_community set is_active = true, content = 'new text' where id = 1`)
		w.wantPost(server, "1", `{"text":"new text","isLocked":false}`)
		w.command().Run(t, "status")
	})
}

func TestABlockThatCannotBeWrittenIsInForce(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(`create table block_member (member_id int, blocked_member_id int, is_active text);
			insert into block_member values (1, 2, 'Y'), (1, 3, 'N'), (1, 5, 'perhaps')`)
		w.mapExactly("block_member: {}")
		w.follow()
		w.exec(`update block_member set is_active = 'perhaps'; insert into block_member values (1, 4, 'perhaps')`)
		const blocks = `select blocked_member_id, is_active from block_member order by 1`
		w.wantSoon(blocks, "2 t; 3 t; 4 t; 5 t")
		w.exec(`update block_member set is_active = 'N'; delete from block_member where blocked_member_id = 4`)
		w.wantSoon(blocks, "2 f; 3 f; 5 f")
	})
}

func TestAQueryThatFailsStopsItsTableAloneUnlessThatDecidesWhoSeesTheOthers(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(platform, `create table picture (post_id bigint, path text, key (post_id)); create table alias (member_id bigint, name text, key (member_id));
			insert into creator_community (id, content) values (1, 'a'), (2, 'b')`)
		w.mapExactly("block_member: {}", `creator_community:
  select: select id, member_id, content, price, is_adult, is_active, (select path from picture where post_id = id) as image_path from creator_community
  watch: {creator_community: {}, picture: {id: post_id}}`, `member:
  select: select id, is_active, coalesce((select name from alias where member_id = id), nickname) as nickname from member
  watch: {member: {}, alias: {id: member_id}}`)
		mirror := w.follow()
		w.exec(`insert into picture values (2, 'x'), (2, 'y'); insert into block_member values (2, 9, true)`)
		w.wantSoon(`select count(*) from block_member`, "1")
		w.want(posts, "1 a")
		w.exec(`delete from picture where path = 'y'`)
		proctest.Await(w.t, "the table to go on", func() bool { return w.rows(`select count(*) from bff.mirror_table where problem <> ''`) == "0" })
		w.wantSoon(posts, "1 a; 2 b")

		w.exec(`begin; insert into alias values (1, 'x'), (1, 'y'); insert into creator_community (id, content) values (3, 'c'); commit`)
		w.awaitLog(mirror, "the query of member fails")
		w.want(posts, "1 a; 2 b")
		w.wantIn(w.wantExit(w.command().Start(w.t, "status"), 1), "the query of member fails")
		w.exec(`delete from alias`)
		w.wantSoon(posts, "1 a; 2 b; 3 c")
	})
}

func TestAWatchThatCannotFindTheChangedKeysHasTheTableCopiedInstead(t *testing.T) {
	const schema = `create table post (id bigint primary key, author bigint, parent bigint, deleted bool default false);
		create table draft (id bigint primary key); create table author (id bigint primary key, banned bool);
		create view shown as select id from post where not exists (select 1 from draft where draft.id = post.author);
		insert into author values (1, false); insert into post (id, author, parent) values (1, 1, null), (2, 1, 1), (100, 1, null)`
	for name, c := range map[string]struct{ rows, watch, change, want string }{
		"a computed key":    {"select id * 2 as id from post", "post: {}", "insert into post (id) values (3)", "2; 4; 6; 200"},
		"a part of a union": {"select id from post union all select id + 1000 from draft", "post: {}, draft: {}", "insert into draft values (1)", "1; 2; 100; 1001"},
		"another column":    {"select p.id from post p join author on author.id = p.author where not banned", "post: {}, author: {}", "update author set banned = true", ""},
		"a second join": {
			"select p.id from post p left join post o on o.id = p.parent where not p.deleted and o.deleted is not true", "post: {}",
			"update post set deleted = true where id = 1", "100",
		},
		"a view's table":      {"select id from shown", "post: {}", "insert into draft values (1)", ""},
		"a view's definition": {"select id from shown", "post: {}, draft: all", "create or replace view shown as select id from post where id > 1", "2; 100"},
	} {
		t.Run(name, func(t *testing.T) {
			onEach(t, func(_ *testing.T, w *world) {
				w.exec(schema, "; grant show view on "+w.database+".* to reader@'127.0.0.1'")
				w.mapTables("chat_room:\n  select: select id, 'DM' as chat_type from (" + c.rows + ") x\n  watch: {" + c.watch + "}")
				w.follow()
				w.exec(c.change)
				w.wantSoon(`select id from chat_room order by id`, c.want)
			})
		})
	}
}

func TestWhatTheLogCannotShowIsMendedByAScheduledCopy(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(memberTable, `insert into member values (1, 'a');
			create table post_purchase (member_id int, post_id int, ends datetime(6), primary key (member_id, post_id))`)
		w.mapTables("member: {}", "post_purchase:\n  select: select member_id, post_id, ends > now(6) as is_active from post_purchase")
		restartLater := func(mirror *proctest.Process, interval string) *proctest.Process {
			w.kill(mirror)
			w.rows(`update bff.mirror_table set copied_at = copied_at - interval '` + interval + `'`)
			return w.follow()
		}
		mirror := w.follow()
		w.exec(`insert into post_purchase values (1, 1, '2999-01-01')`)
		w.wantSoon(`select is_active from post_purchase`, "t")
		w.session(`set sql_log_bin = 0; update post_purchase set ends = '2020-01-01'; update member set nickname = 'unlogged'`)
		mirror = restartLater(mirror, "2 minutes")
		w.want(`select p.is_active, nickname from post_purchase p, member`, "f a")
		restartLater(mirror, "1 day")
		w.want(members, "1 unlogged")
	})
}

func TestAFollowingMirrorMakesTheDatabaseAMirror(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		w.exec(platform)
		w.mapExactly(platformTables...)
		w.follow()
		server := w.command().Serve(t, "serve")
		w.wantIn(server.Ask(proctest.Token(t, 1), `mutation { postCreate(input: {text: "x"}) { post { id } } }`).Body, "FORBIDDEN")
		w.exec(`insert into creator_community (id, content) values (1, 'announced')`)
		proctest.Await(t, "the post to be news", func() bool {
			return strings.Contains(server.Data(proctest.Token(t, 2), `{ followingTab { recentNews { body } } }`), "announced")
		})
	})
}

// It takes the steps of "Rolling back" in docs/adopting.md.
func TestAfterATakeoverTheMirrorWarnsAndACopyWithTheSettingUndoesIt(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		const warning, isMirror = "HOMEFEED_MIRROR is false", `select value from bff.fact where name = 'HOMEFEED_MIRROR'`
		w.exec(memberTable, `insert into member values (1, 'Mina')`)
		w.mapTables("member: {}")
		w.once(0)
		w.env["HOMEFEED_MIRROR"] = "false"
		w.command().Run(t, "migrate")
		delete(w.env, "HOMEFEED_MIRROR")
		w.rows(`update member set nickname = 'renamed here'`)
		w.rows(`insert into member (nickname) values ('joined here')`)

		mirror := w.follow()
		w.wantIn(mirror.Stderr.String(), warning)
		w.want(isMirror, "false")
		w.kill(mirror)

		w.env["HOMEFEED_MIRROR"] = "true"
		w.once(0)
		delete(w.env, "HOMEFEED_MIRROR")
		w.want(members, "1 Mina")
		w.want(isMirror, "true")
		if log := w.follow().Stderr.String(); strings.Contains(log, warning) {
			t.Errorf("the mirror still warns:\n%s", log)
		}
	})
}
