package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/chat"
	"github.com/homefeed-bff/homefeed/domain/core"
)

// Chats implements chat.Store.
type Chats struct{ db *DB }

// Chats returns the store of DM and AI rooms.
func (db *DB) Chats() Chats { return Chats{db} }

// The rooms are sorted before their targets are looked up, so only those that are returned pay for that.
const recentChatsSQL = `
select room.id, room.chat_type, target.name, target.image, room.message_type, room.message, room.created_at
from (
    select r.id, r.chat_type, (r.chat_type = 'DM')::int as dm, last.*
    from (select distinct chat_room_id from chat_participant
          where member_id = $1 and is_active and participant_type = 'USER') mine
    cross join lateral (select id, chat_type from chat_room
                        where id = mine.chat_room_id and is_active and chat_type in ('DM', 'AI') limit 1) r
    cross join lateral (select message_type, message, created_at from chat_message
                        where chat_room_id = r.id and is_active order by created_at desc, id desc limit 1) last
    where r.chat_type = coalesce($2, r.chat_type)
      and (last.created_at, (r.chat_type = 'DM')::int::bigint, r.id) < ($3, $4, $5)
    order by last.created_at desc, dm desc, r.id desc
) room
cross join lateral (
    select target.* from chat_participant other
    cross join lateral (
        select nickname as name, profile_image as image from member
        where other.participant_type = 'USER' and id = other.member_id and id <> $1
        union all
        select name, image_path from chat_character
        where other.participant_type = 'CHARACTER' and id = other.character_id
    ) target
    where other.chat_room_id = room.id and other.is_active
    limit 1
) target
order by room.created_at desc, room.dm desc, room.id desc
limit $6`

// Recent implements chat.Store.
func (s Chats) Recent(ctx context.Context, memberID int64, only *chat.Type, below core.Position, limit int) ([]chat.Row, error) {
	rows, err := collect(ctx, s.db.pool, func(row pgx.CollectableRow) (r chat.Row, err error) {
		err = row.Scan(&r.RoomID, (*string)(&r.Type), &r.TargetName, &r.TargetImage, &r.MessageType, &r.Message, &r.MessageAt)
		return r, err
	}, recentChatsSQL, memberID, (*string)(only), below.At, below.Keys[0], below.Keys[1], limit)
	return rows, failure("read chats", err)
}
