package postgres

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/community"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// Messages reads every channel's page in one statement.
func (c *Community) Messages(ctx context.Context, channelIDs []int64, page core.PageRequest) (map[int64][]*community.Message, error) {
	return c.messages(ctx, channelIDs, page.Start(), 0, page.First+1)
}

// MessagesAt returns messages by offset, and how many the channel has.
func (c *Community) MessagesAt(ctx context.Context, channelID, offset int64, limit int) ([]*community.Message, int64, error) {
	total, err := c.db.on(messageReads).CountMessages(ctx, channelID)
	if err != nil || offset >= total {
		return nil, total, failure("count messages", err)
	}
	lists, err := c.messages(ctx, []int64{channelID}, core.PageRequest{}.Start(), offset, limit)
	return lists[channelID], total, err
}

func (c *Community) messages(ctx context.Context, channelIDs []int64, below core.Position, skip int64, size int) (map[int64][]*community.Message, error) {
	rows, err := c.db.on(messageReads).Messages(ctx, sqlc.MessagesParams{ChannelIDs: channelIDs, At: below.At, Below: below.Keys[0], Skip: skip, Size: size})
	lists := groupBy(rows, func(r sqlc.MessagesRow) (int64, *community.Message) { return r.ChannelID, new(community.Message(r)) })
	return lists, failure("read messages", err)
}

// Emojis returns the messages' emojis by id.
func (c *Community) Emojis(ctx context.Context, messageIDs []int64) (map[int64][]community.Emoji, error) {
	rows, err := c.db.on(messageReads).Emojis(ctx, messageIDs)
	return groupBy(rows, func(r sqlc.Emoji) (int64, community.Emoji) {
		return r.ServerMessageID, community.Emoji{ID: r.ID, TypeID: r.TypeID, MemberID: r.MemberID}
	}), failure("read emojis", err)
}

// CommentCounts counts the messages' undeleted comments.
func (c *Community) CommentCounts(ctx context.Context, messageIDs []int64) (map[int64]int, error) {
	rows, err := c.db.on(messageReads).CommentCounts(ctx, messageIDs)
	counts := make(map[int64]int, len(rows))
	for _, row := range rows {
		counts[row.ParentID] = row.Comments
	}
	return counts, failure("count comments", err)
}
