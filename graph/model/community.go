package model

import (
	"github.com/homefeed-bff/homefeed/domain/community"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/graph/loaders"
)

// The types of community.graphqls.
type (
	Server            = loaders.Server
	ServerConnection  = core.Page[*loaders.Server]
	ServerEdge        = core.Edge[*loaders.Server]
	Channel           = loaders.Channel
	ChannelType       = community.ChannelType
	Message           = loaders.Message
	MessageConnection = core.Page[*loaders.Message]
	MessageEdge       = core.Edge[*loaders.Message]
	Emoji             = community.Emoji
	EmojiCount        = community.EmojiCount
	File              = community.File
)
