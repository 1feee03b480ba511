package following

// Topic tells what the subject of a change is, and so whose streams the change concerns.
type Topic string

// The topics of the change log.
const (
	CreatorTopic   Topic = "creator"   // a creator: their followers
	DeliveryTopic  Topic = "delivery"  // a creator: the followers whom a delivery reached
	MemberTopic    Topic = "member"    // a member: that member
	ProfileTopic   Topic = "profile"   // a member: that member, and the chats of their partners
	RoomTopic      Topic = "room"      // a chat room: the chats of its participants
	CharacterTopic Topic = "character" // an AI character: the chats of its partners
)

// Entry is a change, as the change log has it.
type Entry struct {
	Topic   Topic
	Subject int64
	Table   string // empty if unknown
	// Only the members in this range, with both ends, are concerned.
	FirstMember, LastMember int64
}

// parts is a set of the things that a stream holds.
type parts uint32

// The sections, in the order of Sections, and the member's side: the account, follows, blocks, mutes and marker.
const (
	creatorsPart parts = 1 << iota
	onAirPart
	chatsPart
	schedulesPart
	newsPart
	memberPart

	sectionCount = 5
	// followedParts show followed creators, as the member's side allows. They are redone whenever that is.
	followedParts = creatorsPart | onAirPart | schedulesPart | newsPart
	allParts      = followedParts | chatsPart | memberPart
)

type cause struct {
	topic Topic
	table string
}

// touches says which parts a change can touch. A row without a table is for the topic's other tables.
// Changes that touch the chats of others go to chatFinder.
var touches = map[cause]parts{
	{CreatorTopic, "live_room"}:         onAirPart | schedulesPart,
	{CreatorTopic, "content"}:           schedulesPart | newsPart,
	{CreatorTopic, "creator_community"}: newsPart,
	{CreatorTopic, "news_item"}:         newsPart,
	{CreatorTopic, ""}:                  followedParts,
	{DeliveryTopic, ""}:                 newsPart,
	{MemberTopic, "creator_following"}:  memberPart,
	{MemberTopic, "block_member"}:       memberPart,
	{MemberTopic, "mute"}:               memberPart,
	{MemberTopic, "news_marker"}:        memberPart,
	{MemberTopic, "chat_participant"}:   chatsPart,
	{MemberTopic, "inbox"}:              newsPart,
	{MemberTopic, "post_purchase"}:      newsPart,
	{MemberTopic, ""}:                   allParts,
	{ProfileTopic, ""}:                  memberPart,
}

func (e Entry) touches() parts {
	if touched, found := touches[cause{e.Topic, e.Table}]; found {
		return touched
	}
	return touches[cause{topic: e.Topic}]
}
