package rest

import (
	"context"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/homefeed-bff/homefeed/domain/community"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// messagePage has the keys of Spring Data's Page that legacy clients read.
type messagePage struct {
	Content          []serverMessage `json:"content"`
	Number           int             `json:"number"`
	Size             int             `json:"size"`
	NumberOfElements int             `json:"numberOfElements"`
	TotalElements    int64           `json:"totalElements"`
	TotalPages       int64           `json:"totalPages"`
	First            bool            `json:"first"`
	Last             bool            `json:"last"`
	Empty            bool            `json:"empty"`
}

type serverMessage struct {
	ID           int64            `json:"messageId"`
	ServerID     int64            `json:"serverId"`
	ChannelID    int64            `json:"channelId"`
	UserID       int64            `json:"userId"`
	ParentID     int64            `json:"parentId"` // 0: a page holds only top-level messages
	Comments     int              `json:"count"`
	ProfileImage string           `json:"profileImage"`
	Writer       string           `json:"writer"`
	Content      string           `json:"content"`
	Deleted      bool             `json:"deleted"` // false: nor does it hold deleted ones
	Files        []community.File `json:"files"`
	Emojis       []messageEmoji   `json:"emojis"`
	CreatedAt    *string          `json:"createdAt"`
	ModifiedAt   *string          `json:"modifiedAt"`
}

type messageEmoji struct {
	ID        int64 `json:"emojiId"`
	ServerID  int64 `json:"serverId"`
	ChannelID int64 `json:"channelId"`
	MessageID int64 `json:"serverMessageId"`
	UserID    int64 `json:"userId"`
	TypeID    int64 `json:"typeId"`
}

func (c *Community) messagePage(ctx context.Context, channel *community.Channel, number, size int) (*messagePage, error) {
	page, err := c.Service.NumberedMessages(ctx, channel, number, size)
	if err != nil {
		return nil, err
	}
	content, err := c.serverMessages(ctx, channel, page.Messages)
	if err != nil {
		return nil, err
	}
	pages := (page.Total + int64(size) - 1) / int64(size)
	return &messagePage{
		Content: content, Number: number, Size: size, NumberOfElements: len(content), TotalElements: page.Total,
		TotalPages: pages, First: number == 0, Last: int64(number)+1 >= pages, Empty: len(content) == 0,
	}, nil
}

// serverMessages adds authors, emojis and comment counts, with one statement for each.
func (c *Community) serverMessages(ctx context.Context, channel *community.Channel, messages []*community.Message) ([]serverMessage, error) {
	var (
		ids       = core.Map(messages, func(m *community.Message) int64 { return m.ID })
		authorIDs = core.Map(messages, func(m *community.Message) int64 { return m.AuthorID })
		profiles  map[int64]*member.Profile
		emojis    map[int64][]community.Emoji
		comments  map[int64]int
		reads     errgroup.Group
	)
	reads.Go(func() (err error) { profiles, err = c.Members.Profiles(ctx, authorIDs); return err })
	reads.Go(func() (err error) { emojis, err = c.Service.Emojis(ctx, ids); return err })
	reads.Go(func() (err error) { comments, err = c.Service.CommentCounts(ctx, ids); return err })
	if err := reads.Wait(); err != nil {
		return nil, err
	}
	return core.Map(messages, func(m *community.Message) serverMessage {
		author := c.Service.Author(m, profiles[m.AuthorID])
		return serverMessage{
			ID: m.ID, ServerID: channel.ServerID, ChannelID: channel.ID, UserID: m.AuthorID, Comments: comments[m.ID],
			ProfileImage: author.ProfileImageURL, Writer: author.Nickname, Content: m.Content, Files: c.Service.Files(m),
			Emojis: core.Map(emojis[m.ID], func(e community.Emoji) messageEmoji {
				return messageEmoji{ID: e.ID, ServerID: channel.ServerID, ChannelID: channel.ID, MessageID: m.ID, UserID: e.MemberID, TypeID: e.TypeID}
			}),
			CreatedAt: c.localTime(&m.CreatedAt), ModifiedAt: c.localTime(m.ModifiedAt),
		}
	}), nil
}

// localTime writes a time as Java's LocalDateTime, which has no offset.
func (c *Community) localTime(at *time.Time) *string {
	if at == nil {
		return nil
	}
	return new(at.In(c.Zone).Format("2006-01-02T15:04:05.000"))
}
