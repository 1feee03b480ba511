package member

import (
	"cmp"
	"slices"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// Follow is an active follow.
type Follow struct {
	CreatorID int64
	At        time.Time // when it began
}

// Marker is how far a member has read their news.
type Marker struct {
	core.Position
	EventNo int64   // drawn when they last marked something: an item with a later number came after that
	Unread  []int64 // the items, by id, that are unread although they are below the position and have an earlier number
	// Follows are the member's when they last marked something, at SetAt. What only a later follow gives them is unread.
	Follows []Follow
	SetAt   time.Time
}

// Followed reports whether the member, when they last marked something, had a follow of the creator that began by a time.
func (m *Marker) Followed(creatorID int64, by time.Time) bool {
	i, found := searchFollows(m.Follows, creatorID)
	return found && !m.Follows[i].At.After(by)
}

func searchFollows(follows []Follow, creatorID int64) (index int, found bool) {
	return slices.BinarySearchFunc(follows, creatorID, func(f Follow, id int64) int { return cmp.Compare(f.CreatorID, id) })
}

// Mute silences a creator.
type Mute struct {
	At    time.Time
	Until *time.Time // nil: until an unmute
}

// Viewer is an active member with everything that decides what they may see, read again for every response.
// The tab, streams and notifications all get it from one statement.
// A nil *Viewer is an anonymous caller; the methods that say so accept one.
type Viewer struct {
	Account
	Controls
	Now      *core.Moment
	Language core.Language  // of the response
	Follows  []Follow       // by creator id
	Blocked  []int64        // members with a block in either direction, by id
	Mutes    map[int64]Mute // by creator id, expired ones included
	Marker   *Marker        // nil: they have read nothing
	// Purchases is nil if their table could not be read, and for the followers whom a notification reads.
	Purchases *LatestPurchases
}

// CanViewAdult applies the adult rule. An anonymous caller may not.
func (v *Viewer) CanViewAdult() bool {
	return v != nil && v.CanViewAdultContent()
}

// PassesAdultRule reports whether the adult rule lets the viewer see an item.
func (v *Viewer) PassesAdultRule(itemIsAdult bool) bool { return !itemIsAdult || v.CanViewAdult() }

// Blocks reports whether there is a block between the viewer and a member, in either direction.
// An anonymous caller has none.
func (v *Viewer) Blocks(memberID int64) bool {
	if v == nil {
		return false
	}
	_, found := slices.BinarySearch(v.Blocked, memberID)
	return found
}

// IsFollowing reports whether the viewer follows a creator.
func (v *Viewer) IsFollowing(creatorID int64) bool {
	_, found := searchFollows(v.Follows, creatorID)
	return found
}

// Creator returns a creator's profile as the viewer, who may be anonymous, sees it.
func (v *Viewer) Creator(profile *Profile) *Creator {
	creator := &Creator{Profile: profile}
	if v != nil {
		creator.IsFollowed = v.IsFollowing(profile.ID)
		creator.IsFavorite = v.HasFavorite(profile.ID)
		creator.MutedUntil, creator.IsMuted = v.Muted(profile.ID)
	}
	return creator
}

// Muted reports whether the viewer has a creator muted now, and until when.
func (v *Viewer) Muted(creatorID int64) (until *time.Time, muted bool) {
	mute, found := v.Mutes[creatorID]
	if !found || mute.Until != nil && v.Now.Reached(*mute.Until) {
		return nil, false
	}
	return mute.Until, true
}
