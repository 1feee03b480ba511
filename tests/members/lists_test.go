package members_test

import (
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// list is a connection of the fan's. Its world has the items 101 to 140, in three instants where it is ordered by time.
type list struct {
	fill    func(world) // when SQL cannot do it
	add     string      // makes the items $1 to $2
	order   string      // selects the ids that belong in the list, in order
	hide    string      // takes the items whose ids are in $1 out of the list
	section string      // the section of the tab that is its first page
	size    int         // of a page by default
}

const (
	each    = ` from generate_series($1::int, $2) id`
	instant = `timestamptz '2026-06-14Z' + id % 3 * interval '1 microsecond'`
)

func ownItems(table, column, timeColumn, order string) list {
	return list{
		add:   fmt.Sprintf(`insert into %s (id, member_id, %s, %s) select id, 10, 'text', %s`, table, column, timeColumn, instant) + each,
		order: fmt.Sprintf(`select id from %s where is_active and member_id = 10 order by %s`, table, order),
		hide:  fmt.Sprintf(`update %s set is_active = false where id = any ($1)`, table),
		size:  20,
		fill: func(w world) {
			w.Exec(fmt.Sprintf(`insert into %s (member_id, %s, %s) values (1, 'of another creator', now())`, table, column, timeColumn))
		},
	}
}

var lists = map[string]list{
	"following": {
		add:     `insert into creator_following (member_id, creator_id, followed_at) select 10, id, ` + instant + each,
		order:   `select creator_id from creator_following where member_id = 10 and is_active order by followed_at desc, creator_id desc`,
		hide:    `update creator_following set is_active = false where creator_id = any ($1)`,
		section: "followingCreators", size: 20,
	},
	"blockedMembers": {
		add:   `insert into block_member (member_id, blocked_member_id) select 10, id` + each,
		order: `select blocked_member_id from block_member where member_id = 10 and is_active order by 1 desc`,
		hide:  `update block_member set is_active = false where blocked_member_id = any ($1)`,
		size:  20,
		fill:  func(w world) { w.Mutate(w.Token(host), `memberBlock(memberId: 10)`) },
	},
	"mutedCreators": {
		add:   `insert into bff.mute (member_id, creator_id, muted_at) select 10, id, ` + instant + each,
		order: `select creator_id from bff.mute where until is null order by muted_at desc, creator_id desc`,
		hide:  `update bff.mute set until = '2026-06-15Z' where creator_id = any ($1)`,
		size:  20,
	},
	"favoriteCreators": {
		add: `insert into bff.feed_control as c (member_id, favorites) select 10, array_agg(id::bigint)` + each + `
		      on conflict (member_id) do update set favorites = c.favorites || excluded.favorites`,
		order: `select unnest(favorites) from bff.feed_control order by 1 desc`,
		hide:  `update bff.feed_control set favorites = array(select id from unnest(favorites) id where id <> all ($1) order by id)`,
		size:  20,
	},
	"chats": {
		add: `with room as (insert into chat_room (id, chat_type) select id, (array['DM', 'AI'])[id % 2 + 1]` + each + ` returning id),
		           people as (insert into chat_participant (chat_room_id, participant_type, member_id) select id, 'USER', unnest(array[10, id]) from room)
		      insert into chat_message (chat_room_id, participant_id, created_at) select id, 0, ` + instant + ` from room`,
		order: `select r.id from chat_room r join chat_message m on m.chat_room_id = r.id where r.is_active
		        order by m.created_at desc, r.chat_type = 'DM' desc, r.id desc`,
		hide:    `update chat_room set is_active = false where id = any ($1)`,
		section: "recentChats", size: 10,
	},
	"servers": {
		add: `with s as (insert into server (id, manager_id, name) select id, 1, 'server'` + each + ` returning id)
		      insert into server_member (server_id, member_id) select id, 10 from s`,
		order: `select id from server where not is_deleted order by id`,
		hide:  `update server set is_deleted = true where id = any ($1)`,
		size:  20,
	},
	"schedule": {
		add:   `insert into live_room (id, member_id, begin_date_time) select id, 1, interval '2 days' + ` + instant + each,
		order: `select 'LIVE:' || id from live_room where is_active order by begin_date_time, id`,
		hide:  `update live_room set is_active = false where id = any ($1)`,
		size:  20,
	},
	"posts":     ownItems("creator_community", "content", "created_at", "created_at desc, id desc"),
	"audios":    ownItems("content", "title", "created_at", "created_at desc, id desc"),
	"liveRooms": ownItems("live_room", "title", "begin_date_time", "id desc"),
	"news": {
		add:     `insert into creator_community (id, member_id, content, created_at) select id, 1, 'text', ` + instant + each,
		order:   `select 'COMMUNITY_POST:' || id from creator_community where not is_adult order by created_at desc, id desc`,
		hide:    `update creator_community set is_adult = true where id = any ($1)`,
		section: "recentNews", size: 30,
	},
}

// build makes the list's world, in which the members 100 to 199 are creators.
func (l list) build(w world) {
	w.Exec(`insert into member (id, nickname, role) select generate_series(100, 199), 'creator', 'CREATOR'`)
	if l.fill != nil {
		l.fill(w)
	}
	l.arrive(w, 101, 140)
}

func (l list) arrive(w world, first, last int) {
	w.Exec(l.add, first, last)
	for id := first; id <= last && l.section == "recentNews"; id++ {
		w.Mutate(w.ServiceToken(), `postAnnounce(id: %d)`, id)
	}
}

func (l list) vanish(w world, ids ...string) {
	w.Exec(l.hide, "{"+strings.NewReplacer("COMMUNITY_POST:", "", "LIVE:", "").Replace(strings.Join(ids, ","))+"}")
}

func (l list) ids(w world) []string {
	rows, _ := w.SQL.Query(w.t.Context(), `select unnest(array(`+l.order+`))::text`) // its error comes out of the rows
	ids, err := pgx.CollectRows(rows, pgx.RowTo[string])
	proctest.Must(w.t, err)
	return ids
}
