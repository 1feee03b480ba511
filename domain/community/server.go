package community

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// The reasons for which a member cannot enter or visit. Only the legacy routes tell the first two apart.
var (
	ErrNoServer  = core.NewError(core.NotFound, "there is no such server")
	ErrNotMember = core.NewError(core.NotFound, "the member does not belong to the server")
	ErrNoChannel = core.FieldError(core.NotFound, "channelId", "there is no such channel in your servers: give the id of a channel in a server that you belong to")
)

// ServerList is a member's servers. A position's key is the server id.
const ServerList core.List = "servers"

// MaxListed is how many of a server's channels, categories and members are read: the first, by id.
const MaxListed = 1000

// ChannelType says what happens in a channel.
type ChannelType string

// The kinds of channel. Only Chat has messages here.
const (
	Chat  ChannelType = "CHAT"
	Voice ChannelType = "VOICE"
	Forum ChannelType = "FORUM"
)

// Server is a community with its undeleted channels.
type Server struct {
	ID          int64
	ManagerID   int64 // 0 if the manager was erased
	Name        string
	Description *string
	ImagePath   *string
	IsOpen      bool
	Channels    []*Channel // the first MaxListed, by id
}

// Channel is a place in a server.
type Channel struct {
	ID         int64
	ServerID   int64
	CategoryID *int64
	Name       string
	Type       ChannelType
}

// HasMessages reports whether the channel is a text channel.
func (c *Channel) HasMessages() bool { return c.Type == Chat }

// Category is a heading over channels.
type Category struct {
	ID   int64
	Name string
}

// ServerMember is a member of a server. The nickname is empty until the member's row arrives.
type ServerMember struct {
	MemberID int64
	Nickname string
}

// Enter returns a server to one of its members, and ErrNoServer or ErrNotMember otherwise.
// It records no visit.
func (s *Service) Enter(ctx context.Context, memberID, serverID int64) (*Server, error) {
	server, isMember, err := s.store.Server(ctx, serverID, memberID)
	if err != nil {
		return nil, err
	}
	if !isMember {
		return nil, ErrNotMember
	}
	return server, nil
}

// Servers returns a page of ServerList.
func (s *Service) Servers(ctx context.Context, memberID int64, page core.PageRequest) (*core.Page[*Server], error) {
	servers, err := s.store.ServersOf(ctx, memberID, page)
	if err != nil {
		return nil, err
	}
	return core.NewPage(page, servers, func(server *Server) core.Position {
		return core.Position{Keys: [3]int64{server.ID}}
	}), nil
}

// Channel returns any server's undeleted channel, or ErrNoChannel. It checks no membership, so it is for services.
func (s *Service) Channel(ctx context.Context, channelID int64) (*Channel, error) {
	return s.store.Channel(ctx, channelID)
}

// Categories returns the server's first 1,000 categories by id.
func (s *Service) Categories(ctx context.Context, server *Server) ([]Category, error) {
	return s.store.Categories(ctx, server.ID, MaxListed)
}

// ServerMembers returns the server's first 1,000 members by id.
func (s *Service) ServerMembers(ctx context.Context, server *Server) ([]ServerMember, error) {
	return s.store.ServerMembers(ctx, server.ID, MaxListed)
}

// ImageURL returns the URL of the server's image, or nil when it has none.
func (s *Service) ImageURL(server *Server) *string {
	return s.cdn.ThumbnailURL(server.ImagePath)
}
