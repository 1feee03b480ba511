package community

import (
	"context"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// MessageList is a channel's undeleted top-level messages, newest first.
// A position is the time of writing and the message id.
const MessageList core.List = "messages"

// Other systems write messages, at any size. A read returns no more than this of them.
const (
	ShortTextBytes = 4 << 10 // a text up to this is always whole
	LongTextsBytes = 1 << 20 // the longer texts that are read together each get an equal part of this, or ShortTextBytes
	MaxFiles       = 100
	MaxFilesBytes  = 32 << 10 // of a message's files, as JSON
	MaxMessages    = 5000     // of all the channels that are read together
	maxEmojis      = 200      // in a message's list, and types in its counts
)

// ErrTooManyMessages refuses a read of more than MaxMessages.
var ErrTooManyMessages = core.NewError(core.LimitExceeded, "these channels' pages are over the limit of 5,000 messages: ask for smaller pages, or for lastChannel alone")

// Message is a top-level message of a text channel.
type Message struct {
	ID          int64
	ChannelID   int64
	AuthorID    int64
	Content     string
	IsTruncated bool
	CreatedAt   time.Time
	ModifiedAt  *time.Time
	FilesJSON   []byte // as its writer left it; see Service.Files
}

// Emoji is a member's reaction to a message.
type Emoji struct {
	ID       int64
	TypeID   int64
	MemberID int64
}

// EmojiCount is how many reactions of one type a message has.
type EmojiCount struct {
	TypeID         int64
	Count          int
	IncludesViewer bool
}

// NumberedPage is a page of MessageList as legacy clients count them, from 0.
type NumberedPage struct {
	Messages []*Message
	Total    int64 // messages in the channel
}

// Messages returns the same page of MessageList for each of some text channels, which the caller may read.
func (s *Service) Messages(ctx context.Context, channelIDs []int64, page core.PageRequest) (map[int64]*core.Page[*Message], error) {
	lists, err := s.store.Messages(ctx, channelIDs, page)
	if err != nil {
		return nil, err
	}
	pages := make(map[int64]*core.Page[*Message], len(channelIDs))
	for _, id := range channelIDs {
		pages[id] = core.NewPage(page, lists[id], func(m *Message) core.Position {
			return core.Position{At: m.CreatedAt, Keys: [3]int64{m.ID}}
		})
	}
	return pages, nil
}

// NumberedMessages returns a page by its number. Unlike a cursor page, it costs more the longer
// the channel is. A channel that is not a text channel has only empty pages.
func (s *Service) NumberedMessages(ctx context.Context, channel *Channel, number, size int) (page NumberedPage, err error) {
	if channel.HasMessages() {
		page.Messages, page.Total, err = s.store.MessagesAt(ctx, channel.ID, int64(number)*int64(size), size)
	}
	return page, err
}

// Author returns the profile that was found for a message's author. Replicated rows come in any
// order, so there may be none yet: the message is then shown with an empty nickname.
func (s *Service) Author(message *Message, found *member.Profile) *member.Profile {
	if found == nil {
		return (&member.Account{ID: message.AuthorID}).Profile(s.cdn)
	}
	return found
}

// Emojis returns the first 200 emojis, by id, of each message that has any.
func (s *Service) Emojis(ctx context.Context, messageIDs []int64) (map[int64][]Emoji, error) {
	return s.store.Emojis(ctx, messageIDs, maxEmojis)
}

// EmojiCounts returns the 200 most used types of emoji of each message that has any. All its emojis are counted.
func (s *Service) EmojiCounts(ctx context.Context, viewerID int64, messageIDs []int64) (map[int64][]EmojiCount, error) {
	return s.store.EmojiCounts(ctx, viewerID, messageIDs, maxEmojis)
}

// CommentCounts returns the number of undeleted comments on each message that has any.
func (s *Service) CommentCounts(ctx context.Context, messageIDs []int64) (map[int64]int, error) {
	return s.store.CommentCounts(ctx, messageIDs)
}
