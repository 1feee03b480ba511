package postgres

import (
	"cmp"
	"context"
	"time"

	"github.com/homefeed-bff/homefeed/domain/chat"
	"github.com/homefeed-bff/homefeed/domain/core"
)

// Chats implements chat.Store.
type Chats struct{ db *DB }

// Chats returns the store of DM and AI rooms.
func (db *DB) Chats() Chats { return Chats{db} }

type chatRequest struct {
	memberID int64
	only     chat.Type // empty: both
	below    core.Position
	limit    int
}

// Recent implements chat.Store.
func (s Chats) Recent(ctx context.Context, memberID int64, only *chat.Type, below core.Position, limit int) ([]chat.Row, error) {
	rows, err := s.db.chats.Do(ctx, chatRequest{memberID, *cmp.Or(only, new(chat.Type)), below, limit})
	for i := range rows {
		rows[i].MessageType = readEnum(rows[i].MessageType)
	}
	return rows, failure("read chats", err)
}

// The rooms are sorted before their targets are looked up, so only those that are returned pay for that.
const recentChatsSQL = `
select q.place - 1, listed.*
from unnest((select $1::bigint[]), (select $2::text[]), (select $3::timestamptz[]), (select $4::bigint[]), (select $5::bigint[]), (select $6::bigint[]))
     with ordinality q (member_id, chat_type, at, dm, room_id, size, place)
cross join lateral (
    select room.id, case room.dm when 1 then 'DM' else 'AI' end, bff.short_text(target.name), bff.short_text(target.image),
           bff.short_text(room.message_type), bff.prefix(room.message, $7), room.created_at
    from (
        select r.*, last.*
        from (select distinct chat_room_id from chat_participant
              where member_id = q.member_id and is_active and bff.enum_is(participant_type, 'USER')) mine
        cross join lateral (select id, bff.enum_is(chat_type, 'DM')::int as dm from chat_room
                            where id = mine.chat_room_id and is_active and (bff.enum_is(chat_type, 'DM') or bff.enum_is(chat_type, 'AI')) offset 0) r
        cross join lateral (select message_type, message, least(greatest(created_at, '0001-01-02 00:00Z'), '9999-12-30 00:00Z') as created_at from chat_message m
                            where chat_room_id = r.id and is_active order by m.created_at desc, id desc limit 1) last
        where q.chat_type in ('', case r.dm when 1 then 'DM' else 'AI' end) and (last.created_at, r.dm, r.id) < (q.at, q.dm, q.room_id)
        order by last.created_at desc, r.dm desc, r.id desc
    ) room
    cross join lateral (
        select target.* from chat_participant other
        cross join lateral (
            select nickname as name, profile_image as image from member
            where bff.enum_is(other.participant_type, 'USER') and other.member_id <> q.member_id and id = other.member_id
            union all
            select name, image_path from chat_character
            where bff.enum_is(other.participant_type, 'CHARACTER') and id = other.character_id
        ) target
        where other.chat_room_id = room.id and other.is_active
        limit 1
    ) target
    order by room.created_at desc, room.dm desc, room.id desc
    limit q.size
) listed`

func (db *DB) readChats(ctx context.Context, requests []chatRequest) ([][]chat.Row, error) {
	rows, _ := db.on(chatReads).Query(ctx, recentChatsSQL, // its error comes out of the rows
		core.Map(requests, func(q chatRequest) int64 { return q.memberID }),
		core.Map(requests, func(q chatRequest) string { return string(q.only) }),
		core.Map(requests, func(q chatRequest) time.Time { return q.below.At }),
		core.Map(requests, func(q chatRequest) int64 { return q.below.Keys[0] }),
		core.Map(requests, func(q chatRequest) int64 { return q.below.Keys[1] }),
		core.Map(requests, func(q chatRequest) int64 { return int64(q.limit) }),
		core.PrefixBytes(chat.PreviewLength))
	results := core.Map(requests, func(q chatRequest) []chat.Row { return make([]chat.Row, 0, q.limit) })
	return distribute(rows, results, func(r *chat.Row) []any {
		return []any{&r.RoomID, (*string)(&r.Type), &r.TargetName, &r.TargetImage, &r.MessageType, &r.Message, &r.MessageAt}
	})
}
