package postgres

import (
	"cmp"
	"context"
	"math"

	"github.com/homefeed-bff/homefeed/domain/community"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// Community implements community.Store.
type Community struct{ db *DB }

// NewCommunity returns the reader of servers, channels and messages.
func NewCommunity(db *DB) *Community { return &Community{db: db} }

// channelType reads a stored type. A channel of an unknown type is left out, because clients could not open it.
func channelType(stored string) (_ community.ChannelType, isKnown bool) {
	kind := community.ChannelType(readEnum(stored))
	return kind, kind == community.Chat || kind == community.Voice || kind == community.Forum
}

// toServers takes a row for each channel, in the order of the servers.
func toServers(rows []sqlc.ServerRow) (servers []*community.Server) {
	for i, r := range rows {
		if s := r.Server; i == 0 || s.ID != rows[i-1].Server.ID {
			servers = append(servers, &community.Server{ID: s.ID, ManagerID: s.ManagerID, Name: s.Name, Description: s.Description, ImagePath: s.Profile, IsOpen: s.IsOpen})
		}
		if kind, isKnown := channelType(r.ChannelType); isKnown {
			s := servers[len(servers)-1]
			s.Channels = append(s.Channels, &community.Channel{ID: *r.ChannelID, ServerID: s.ID, CategoryID: r.CategoryID, Name: r.Name, Type: kind})
		}
	}
	return servers
}

// Server returns an undeleted server and whether the member belongs to it.
func (c *Community) Server(ctx context.Context, serverID, memberID int64) (*community.Server, bool, error) {
	rows, err := c.db.on(serverReads).Server(ctx, sqlc.ServerParams{ID: serverID, MemberID: memberID})
	if len(rows) == 0 {
		return nil, false, failure("read a server", cmp.Or[error](err, community.ErrNoServer))
	}
	return toServers(rows)[0], rows[0].IsMember, nil
}

// ServersOf returns the member's undeleted servers by id.
func (c *Community) ServersOf(ctx context.Context, memberID int64, page core.PageRequest) ([]*community.Server, error) {
	after := cmp.Or(page.After, &core.Position{Keys: [3]int64{math.MinInt64}})
	rows, err := c.db.on(serverReads).ServersOf(ctx, sqlc.ServersOfParams{MemberID: memberID, After: after.Keys[0], Size: page.First + 1})
	return toServers(core.Map(rows, func(r sqlc.ServersOfRow) sqlc.ServerRow { return sqlc.ServerRow(r) })), failure("list a member's servers", err)
}

// Channel returns an undeleted channel of an undeleted server.
func (c *Community) Channel(ctx context.Context, channelID int64) (*community.Channel, error) {
	r, err := c.db.on(serverReads).Channel(ctx, channelID)
	kind, isKnown := channelType(r.ChannelType)
	if !isKnown {
		return nil, failure("read a channel", cmp.Or[error](ifNoRow(err, nil), community.ErrNoChannel))
	}
	return &community.Channel{ID: r.ID, ServerID: r.ServerID, CategoryID: r.CategoryID, Name: r.Name, Type: kind}, nil
}

// Categories returns a server's categories by id.
func (c *Community) Categories(ctx context.Context, serverID int64) ([]community.Category, error) {
	rows, err := c.db.on(serverReads).Categories(ctx, serverID)
	return core.Map(rows, func(r sqlc.CategoriesRow) community.Category { return community.Category(r) }), failure("read a server's categories", err)
}

// ServerMembers returns a server's first members by id.
func (c *Community) ServerMembers(ctx context.Context, serverID int64, limit int) ([]community.ServerMember, error) {
	rows, err := c.db.on(serverReads).ServerMembers(ctx, sqlc.ServerMembersParams{ServerID: serverID, Limit: limit})
	return core.Map(rows, func(r sqlc.ServerMembersRow) community.ServerMember { return community.ServerMember(r) }), failure("read a server's members", err)
}

// CheckVisits looks all the visits up in one statement.
func (c *Community) CheckVisits(ctx context.Context, visits []community.Visit) ([]community.VisitCheck, error) {
	v := visitColumns(visits)
	rows, err := c.db.on(lastChannels).CheckVisits(ctx, sqlc.CheckVisitsParams{MemberIDs: v.MemberIDs, ServerIDs: v.ServerIDs, ChannelIDs: v.ChannelIDs})
	return core.Map(rows, func(r sqlc.CheckVisitsRow) community.VisitCheck {
		_, isKnown := channelType(r.ChannelType)
		return community.VisitCheck{ServerExists: r.ServerExists, IsMember: r.IsMember, ChannelInServer: isKnown}
	}), failure("check visits", err)
}
