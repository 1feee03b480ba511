//go:build mirror

package mirror_test

import "testing"

func TestPublicDataComesFromJSONOrTextOrAnExpression(t *testing.T) {
	const schema = `
		create table member (id int primary key, nickname text, public_data json);
		create table content (id int primary key, member_id int, title text, public_data text);
		create table creator_community (id int primary key, member_id int, content text, likes bigint);`
	const rows = `insert into member values (1, 'Mina', '{"motto": "봄", "id": 9007199254740993}'), (2, 'Joon', null);
		insert into content values (1, 1, '', '[1.10]'), (2, 1, '', ''), (3, 1, '', '{seconds: 3}');
		insert into creator_community values (1, 1, '', 3);
		update creator_community set likes = likes + 1`
	const mapping = `member: {}
content: {}
creator_community:
  select: SELECT id, member_id, content, JSON_OBJECT('likes', likes, 'label', '좋아요') AS public_data FROM creator_community`
	onEachWayIn(t, schema, rows, mapping, func(w *world, log string) {
		w.want(`select id, public_data from member order by id`, `1 {"id": 9007199254740993, "motto": "봄"}; 2 NULL`)
		w.want(`select id, public_data from content order by id`, `1 [1.10]; 2 NULL`)
		w.want(`select public_data from creator_community`, `{"label": "좋아요", "likes": 4}`)
		w.wantIn(log, "public_data is not JSON")
	})
}

func TestTheMirrorLogsANewCountAsPublicDataAloneAndLeavesAnUnmappedValue(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		w.exec(`create table member (id int primary key, nickname text); insert into member values (1, 'Mina');
			create table creator_community (id int primary key, member_id int, content text, likes int); insert into creator_community values (1, 1, '', 0)`)
		w.mapTables("member: {}", "creator_community:\n  select: SELECT id, member_id, content, JSON_OBJECT('likes', likes) AS public_data FROM creator_community")
		w.follow()
		w.rows(`delete from bff.change_log`)
		w.exec(`update creator_community set likes = 1`)
		w.wantSoon(`select public_data from creator_community`, `{"likes": 1}`)
		w.want(`select topic, subject, source from bff.change_log`, "public_data 1 creator_community")

		w.rows(`update member set public_data = '1'`)
		w.exec(`update member set nickname = 'renamed'`)
		w.wantSoon(`select nickname, public_data from member`, "renamed 1")
	})
}
