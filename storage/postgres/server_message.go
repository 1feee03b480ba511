package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/community"
	"github.com/homefeed-bff/homefeed/domain/core"
)

// shownMessages has the columns of community.Message. Its conditions and its written_at
// must match the index server_message_by_channel to the letter.
const shownMessages = `(
	select id, channel_id, member_id, content, ` + clampedCreation + ` as written_at, modified_at, files
	from server_message where parent_id is null and not is_deleted)`

// Messages reads every channel's page in one statement.
func (c *Community) Messages(ctx context.Context, channelIDs []int64, page core.PageRequest) (map[int64][]*community.Message, error) {
	// The subquery hides the limit from the planner. Knowing it, and expecting the average
	// channel to be shorter than a page, the planner could choose to sort a whole channel.
	start := page.Start()
	messages, err := collect(ctx, c.db.pool, pgx.RowToAddrOfStructByPos[community.Message], `
		select page.* from unnest($1::bigint[]) as wanted (id), lateral (
			select * from `+shownMessages+` m where m.channel_id = wanted.id and (m.written_at, m.id) < ($2, $3)
			order by m.written_at desc, m.id desc limit (select $4::int)) page
		order by page.written_at desc, page.id desc`, channelIDs, start.At, start.Keys[0], page.First+1)
	lists := make(map[int64][]*community.Message, len(channelIDs))
	for _, message := range messages {
		lists[message.ChannelID] = append(lists[message.ChannelID], message)
	}
	return lists, failure("read messages", err)
}

// MessagesAt returns messages by offset, and how many the channel has.
func (c *Community) MessagesAt(ctx context.Context, channelID, offset int64, limit int) ([]*community.Message, int64, error) {
	var total int64
	err := c.db.pool.QueryRow(ctx, `select count(*) from `+shownMessages+` m where channel_id = $1`, channelID).Scan(&total)
	if err != nil || offset >= total {
		return nil, total, failure("count messages", err)
	}
	messages, err := collect(ctx, c.db.pool, pgx.RowToAddrOfStructByPos[community.Message], `
		select * from `+shownMessages+` m where channel_id = $1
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
