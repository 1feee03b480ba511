package following

import "slices"

// Topic tells what the subject of a change is, and so whose tabs the change concerns.
type Topic string

// The topics of the change log.
const (
	CreatorTopic   Topic = "creator"   // a creator: their followers
	MemberTopic    Topic = "member"    // a member: that member
	ProfileTopic   Topic = "profile"   // a member: that member, and the chats of their partners
	RoomTopic      Topic = "room"      // a chat room: the chats of its participants
	MessageTopic   Topic = "message"   // a chat room whose messages changed: the same
	CharacterTopic Topic = "character" // an AI character: the chats of its partners

	PublicDataTopic Topic = "public_data" // a row whose public_data changed: the streams that show it
)

// Cause is a kind of change, as the change log names it.
type Cause struct {
	Topic Topic
	Table string // without its schema; empty if it may be any table of the topic
}

// Is reports whether the change has the topic, and may be to one of the tables. With no tables, any will do.
func (c Cause) Is(topic Topic, tables ...string) bool {
	return c.Topic == topic && (len(tables) == 0 || c.Table == "" || slices.Contains(tables, c.Table))
}

// IsAnyBut reports whether the change has the topic, and may be to another table than these.
func (c Cause) IsAnyBut(topic Topic, tables ...string) bool {
	return c.Topic == topic && !slices.Contains(tables, c.Table)
}

// TouchesViewer reports whether the change can touch the member.Viewer. A new table does, until it is listed here.
func (c Cause) TouchesViewer() bool {
	return c.Is(ProfileTopic) || c.IsAnyBut(MemberTopic, "chat_participant")
}

// touchesCreator reports whether the change can touch a creator's profile, or whether they are a creator at all.
func (c Cause) touchesCreator() bool { return c.Is(CreatorTopic, "member", "erased_member") }
