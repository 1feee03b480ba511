package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/community"
)

// shownMessages has the columns of community.Message after channel_id. Its conditions and
// its written_at must match the index server_message_by_channel to the letter.
const shownMessages = `(
	select channel_id, id, member_id, content,
	       least(greatest(created_at, '0001-01-02 00:00Z'), '9999-12-30 00:00Z') as written_at, modified_at, files
	from server_message where parent_id is null and not is_deleted)`

const messageColumns = `id, member_id, content, written_at, modified_at, files`

// Messages reads every request's page in one statement.
func (c *Community) Messages(ctx context.Context, requests []community.MessageRequest) ([][]*community.Message, error) {
	var (
		channels, beforeIDs []int64
		beforeTimes         []time.Time
		limits              []int
	)
	for _, request := range requests {
		start := request.Page.Start()
		channels, limits = append(channels, request.ChannelID), append(limits, request.Page.First+1)
		beforeTimes, beforeIDs = append(beforeTimes, start.At), append(beforeIDs, start.Keys[0])
	}
	type answer struct {
		Request int
		community.Message
	}
	answers, err := collect(ctx, c.db.pool, pgx.RowToAddrOfStructByPos[answer], `
		select r.n - 1, page.*
		from unnest($1::bigint[], $2::timestamptz[], $3::bigint[], $4::int[]) with ordinality as r (channel_id, at, id, size, n),
		lateral (
			select `+messageColumns+` from `+shownMessages+` m
			where m.channel_id = r.channel_id and (m.written_at, m.id) < (r.at, r.id)
			order by m.written_at desc, m.id desc limit r.size) page
		order by page.written_at desc, page.id desc`, channels, beforeTimes, beforeIDs, limits)
	if err != nil {
		return nil, failure("read messages", err)
	}
	lists := make([][]*community.Message, len(requests))
	for _, answer := range answers {
		lists[answer.Request] = append(lists[answer.Request], &answer.Message)
	}
	return lists, nil
}

// MessagesAt returns messages by offset, and how many the channel has.
func (c *Community) MessagesAt(ctx context.Context, channelID, offset int64, limit int) ([]*community.Message, int64, error) {
	var total int64
	err := c.db.pool.QueryRow(ctx, `select count(*) from `+shownMessages+` m where channel_id = $1`, channelID).Scan(&total)
	if err != nil || offset >= total {
		return nil, total, failure("count messages", err)
	}
	messages, err := collect(ctx, c.db.pool, pgx.RowToAddrOfStructByPos[community.Message], `
		select `+messageColumns+` from `+shownMessages+` m where channel_id = $1
		order by written_at desc, id desc offset $2 limit $3`, channelID, offset, limit)
	return messages, total, failure("read messages", err)
}

// Emojis returns the messages' emojis by id.
func (c *Community) Emojis(ctx context.Context, messageIDs []int64) (map[int64][]community.Emoji, error) {
	var (
		messageID int64
		emoji     community.Emoji
	)
	emojis := map[int64][]community.Emoji{}
	rows, _ := c.db.pool.Query(ctx, `
		select server_message_id, id, type_id, member_id from emoji where server_message_id = any($1) order by id`, messageIDs)
	_, err := pgx.ForEachRow(rows, []any{&messageID, &emoji.ID, &emoji.TypeID, &emoji.MemberID}, func() error {
		emojis[messageID] = append(emojis[messageID], emoji)
		return nil
	})
	return emojis, failure("read emojis", err)
}

// CommentCounts counts the messages' undeleted comments.
func (c *Community) CommentCounts(ctx context.Context, messageIDs []int64) (map[int64]int, error) {
	var (
		messageID int64
		count     int
	)
	counts := map[int64]int{}
	rows, _ := c.db.pool.Query(ctx, `
		select parent_id, count(*) from server_message where parent_id = any($1) and not is_deleted group by parent_id`, messageIDs)
	_, err := pgx.ForEachRow(rows, []any{&messageID, &count}, func() error {
		counts[messageID] = count
		return nil
	})
	return counts, failure("count comments", err)
}
