package loaders

import (
	"context"
	"maps"
	"slices"
	"sync"

	"github.com/homefeed-bff/homefeed/domain/community"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// Servers, channels and messages nest, so each of them carries the batches that it shares with the
// others at its level of the answer. What lies below a level then takes one call, however wide it is.

// Community loads what lies below servers that the caller has been admitted to.
type Community struct {
	loaders *Loaders
	service *community.Service
}

// Community returns the loaders of servers, channels and messages.
func (l *Loaders) Community(service *community.Service) Community { return Community{l, service} }

// Server is a server as one of its members sees it.
type Server struct {
	*community.Server
	ImageURL *string
	Channels []*Channel
	last     *Batch[*Channel]
}

// LastChannel returns the channel to open for the caller, or nil if the server has none.
func (s *Server) LastChannel() (*Channel, error) { return s.last.Load(s.ID) }

// Server prepares a single server.
func (c Community) Server(server *community.Server) *Server {
	return c.servers([]*community.Server{server})(server)
}

// Servers prepares a page of servers.
func (c Community) Servers(page *core.Page[*community.Server]) *core.Page[*Server] {
	return core.MapPage(page, c.servers(page.Nodes))
}

func (c Community) servers(level []*community.Server) func(*community.Server) *Server {
	var channels []*community.Channel
	for _, server := range level {
		channels = append(channels, server.Channels...)
	}
	channel := c.channels(channels)
	ids := core.Map(level, func(s *community.Server) int64 { return s.ID })
	last := NewBatch(c.loaders, ids, func(ctx context.Context, _ []int64) (map[int64]*Channel, error) {
		found := c.service.LastChannels(ctx, c.loaders.caller.MemberID, level)
		return mapValues(found, c.channels(slices.Collect(maps.Values(found)))), nil
	})
	return func(s *community.Server) *Server {
		return &Server{Server: s, ImageURL: c.service.ImageURL(s), Channels: core.Map(s.Channels, channel), last: last}
	}
}

// Channel is a channel of one of the caller's servers.
type Channel struct {
	*community.Channel
	pages func(core.PageRequest) *Batch[*core.Page[*Message]]
}

// Messages returns a page of community.MessageList, or nil unless this is a text channel.
func (c *Channel) Messages(first int, after *string) (page *core.Page[*Message], err error) {
	request, err := community.MessageList.Request(first, after)
	if err != nil || !c.HasMessages() {
		return nil, err
	}
	return c.pages(request).Load(c.ID)
}

func (c Community) channels(level []*community.Channel) func(*community.Channel) *Channel {
	var ids []int64
	for _, channel := range level {
		if channel.HasMessages() {
			ids = append(ids, channel.ID)
		}
	}
	type arguments struct {
		first int
		start core.Position
	}
	var mu sync.Mutex
	batches := map[arguments]*Batch[*core.Page[*Message]]{} // aliases may ask for several pages
	pages := func(request core.PageRequest) *Batch[*core.Page[*Message]] {
		mu.Lock()
		defer mu.Unlock()
		key := arguments{request.First, request.Start()}
		if batches[key] == nil {
			batches[key] = c.pages(ids, request)
		}
		return batches[key]
	}
	return func(channel *community.Channel) *Channel { return &Channel{Channel: channel, pages: pages} }
}

func (c Community) pages(channelIDs []int64, request core.PageRequest) *Batch[*core.Page[*Message]] {
	return NewBatch(c.loaders, channelIDs, func(ctx context.Context, ids []int64) (map[int64]*core.Page[*Message], error) {
		pages, err := c.service.Messages(ctx, ids, request)
		var level []*community.Message
		for _, page := range pages {
			level = append(level, page.Nodes...)
		}
		message := c.messages(level)
		return mapValues(pages, func(page *core.Page[*community.Message]) *core.Page[*Message] { return core.MapPage(page, message) }), err
	})
}

// Message is a message with what belongs to it.
type Message struct {
	*community.Message
	service  *community.Service
	authors  *Batch[*member.Profile]
	emojis   *Batch[[]community.Emoji]
	counts   *Batch[[]community.EmojiCount]
	comments *Batch[int]
}

// Author returns who wrote the message.
func (m *Message) Author() (*member.Profile, error) {
	profile, err := m.authors.Load(m.AuthorID)
	return m.service.Author(m.Message, profile), err
}

// Files returns the attachments.
func (m *Message) Files() []community.File { return m.service.Files(m.Message) }

// Emojis returns the first reactions by id.
func (m *Message) Emojis() ([]community.Emoji, error) { return m.emojis.Load(m.ID) }

// EmojiCounts returns the number of reactions of each type.
func (m *Message) EmojiCounts() ([]community.EmojiCount, error) { return m.counts.Load(m.ID) }

// CommentCount returns the number of undeleted comments.
func (m *Message) CommentCount() (int, error) { return m.comments.Load(m.ID) }

// Messages prepares messages that were read some other way than by cursor.
func (c Community) Messages(messages []*community.Message) []*Message {
	return core.Map(messages, c.messages(messages))
}

func (c Community) messages(level []*community.Message) func(*community.Message) *Message {
	ids := core.Map(level, func(m *community.Message) int64 { return m.ID })
	authors := c.loaders.Profiles(core.Map(level, func(m *community.Message) int64 { return m.AuthorID }))
	emojis, comments := NewBatch(c.loaders, ids, c.service.Emojis), NewBatch(c.loaders, ids, c.service.CommentCounts)
	counts := NewBatch(c.loaders, ids, func(ctx context.Context, ids []int64) (map[int64][]community.EmojiCount, error) {
		return c.service.EmojiCounts(ctx, c.loaders.caller.MemberID, ids)
	})
	return func(m *community.Message) *Message {
		return &Message{Message: m, service: c.service, authors: authors, emojis: emojis, counts: counts, comments: comments}
	}
}

func mapValues[A, B any](values map[int64]A, convert func(A) B) map[int64]B {
	mapped := make(map[int64]B, len(values))
	for id, value := range values {
		mapped[id] = convert(value)
	}
	return mapped
}
