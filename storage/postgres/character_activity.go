package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/recommendation"
)

// recommendable is the rule for which characters may be recommended, when a snapshot is made
// and again when it is read. It is a condition on a chat_character c, at the time s.snapshot_at.
const recommendable = `c.is_active and c.created_at <= s.snapshot_at and exists (
	select from member m
	where m.id = c.creator_member_id and m.is_active and m.role = 'CREATOR' and m.member_kind = 'AI_CHARACTER' offset 0)`

// The window is first reduced to one row per writer and room. Each "offset 0" then pins a lookup to its index:
// left free, the planner hashes whole tables of participants and members, which grow with history.
const candidatesSQL = `
with writer as (
	select w.chat_room_id, w.messages, p.participant_type, p.member_id, p.character_id
	from (
		select chat_room_id, participant_id, count(*) as messages
		from chat_message
		where is_active and created_at >= $1 and created_at < $2
		group by chat_room_id, participant_id
	) w, lateral (
		select participant_type, member_id, character_id from chat_participant where id = w.participant_id and is_active offset 0
	) p
), replies as (
	select character_id, sum(messages)::bigint as total
	from writer where participant_type = 'CHARACTER'
	group by character_id
), users as (
	select p.character_id, count(distinct w.member_id) as total
	from writer w, lateral (
		select character_id from chat_participant
		where chat_room_id = w.chat_room_id and is_active and participant_type = 'CHARACTER' offset 0
	) p
	where w.participant_type = 'USER' and exists (select from member where id = w.member_id and is_active offset 0)
	group by p.character_id
), follows as (
	select creator_id, count(*) as total
	from creator_following f
	where is_active and created_at >= $1 and created_at < $2
	  and exists (select from member where id = f.member_id and is_active offset 0)
	group by creator_id
), activity as materialized (
	select c.*, coalesce(r.total, 0) as replies, coalesce(u.total, 0) as users, coalesce(f.total, 0) as follows
	from chat_character c
	left join replies r on r.character_id = c.id
	left join users u on u.character_id = c.id
	left join follows f on f.creator_id = c.creator_member_id
	where coalesce(r.total, u.total, f.total) is not null
)
select c.id, c.name, c.created_at, c.replies, c.users, c.follows
from activity c, (select $2::timestamptz as snapshot_at) s
where ` + recommendable

// Participants who have left still count, on either side: the figure is of all time.
const totalChatsSQL = `
select room.character_id, sum(w.messages)::bigint
from (
	select distinct character_id, chat_room_id from chat_participant
	where participant_type = 'CHARACTER' and character_id = any($1)
) room, lateral (
	select participant_id, count(*) as messages from chat_message
	where chat_room_id = room.chat_room_id and is_active
	group by participant_id
) w
where exists (select from chat_participant where id = w.participant_id and participant_type = 'USER')
group by room.character_id`

// characterActivity implements recommendation.Source, on the pool or under the lock.
type characterActivity struct{ q querier }

// Candidates counts the day's window in the database, and returns one row for each candidate.
func (a characterActivity) Candidates(ctx context.Context, day recommendation.Day) ([]recommendation.Candidate, error) {
	candidates, err := collect(ctx, a.q, func(row pgx.CollectableRow) (c recommendation.Candidate, err error) {
		err = row.Scan(&c.ID, &c.Name, &c.CreatedAt, &c.AIChats, &c.ActiveUsers, &c.FollowIncrease)
		return c, err
	}, candidatesSQL, day.WindowStart(), day.SnapshotAt())
	return candidates, failure("count the AI characters' activity", err)
}

// TotalChats counts what users ever wrote to each character. One with no message is absent.
func (a characterActivity) TotalChats(ctx context.Context, characterIDs []int64) (map[int64]int64, error) {
	totals := make(map[int64]int64, len(characterIDs))
	var id, total int64
	rows, err := a.q.Query(ctx, totalChatsSQL, characterIDs)
	if err == nil {
		_, err = pgx.ForEachRow(rows, []any{&id, &total}, func() error {
			totals[id] = total
			return nil
		})
	}
	return totals, failure("count the AI characters' chats", err)
}
