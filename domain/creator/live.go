// Package creator is about what creators make: posts, audio and lives, and who may see them.
package creator

import (
	"cmp"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/words"
)

// GenderRestriction says whom a live is for.
type GenderRestriction string

// The restrictions.
const (
	Everyone   GenderRestriction = "ALL"
	MaleOnly   GenderRestriction = "MALE_ONLY"
	FemaleOnly GenderRestriction = "FEMALE_ONLY"
)

// admits lets nobody past a restriction that it does not know, which another system may have stored.
func (r GenderRestriction) admits(gender member.Gender) bool {
	return r == Everyone || r == MaleOnly && gender != member.Female || r == FemaleOnly && gender != member.Male
}

// LiveRoom is a live, from its reservation to its end.
type LiveRoom struct {
	ID                int64
	CreatorID         int64
	Title             string
	ChannelName       *string
	BeginAt           time.Time
	IsAdult           bool
	GenderRestriction GenderRestriction
	CreatorsMayJoin   bool
	IsActive          bool // false once ended or cancelled
}

// IsOnAir is the one rule for being on air.
func (l *LiveRoom) IsOnAir() bool {
	return l.IsActive && l.ChannelName != nil && *l.ChannelName != ""
}

// Admits is the one rule for who sees a live of a visible creator.
func (l *LiveRoom) Admits(viewer *member.Viewer) bool {
	switch {
	case !viewer.PassesAdultRule(l.IsAdult),
		!l.GenderRestriction.admits(viewer.Gender),
		!l.CreatorsMayJoin && viewer.Role == member.RoleCreator:
		return false
	}
	return true
}

// IsListedFor is the rule for the tab, the schedule and notifications, which also heed the viewer's muted words.
func (l *LiveRoom) IsListedFor(viewer *member.Viewer) bool {
	return l.Admits(viewer) && !viewer.Words.Matches(words.Text{Title: l.Title})
}

// ShownRestriction returns the gender restriction, or the column's default in place of a value that the API lacks.
func (l *LiveRoom) ShownRestriction() GenderRestriction {
	if l.GenderRestriction == MaleOnly || l.GenderRestriction == FemaleOnly {
		return l.GenderRestriction
	}
	return Everyone
}

// HasAudienceOf reports whether two lives admit the same members.
func (l *LiveRoom) HasAudienceOf(other *LiveRoom) bool {
	return l.IsAdult == other.IsAdult && l.GenderRestriction == other.GenderRestriction && l.CreatorsMayJoin == other.CreatorsMayJoin
}

// ShownTitle returns the title, or one made from the creator's nickname when it is blank.
func (l *LiveRoom) ShownTitle(nickname string, language core.Language) string {
	if core.IsBlank(l.Title) {
		return language.UntitledLive(nickname)
	}
	return l.Title
}

// LiveDraft is a live to reserve.
type LiveDraft struct {
	Title             string
	BeginAt           *time.Time // nil: now
	IsAdult           bool
	GenderRestriction GenderRestriction
	CreatorsMayJoin   bool
	IdempotencyKey    *string
}

// LivePatch is a change to a live.
type LivePatch struct {
	Title             core.Patch[string]
	BeginAt           core.Patch[time.Time] // null: now
	IsAdult           core.Patch[bool]
	GenderRestriction core.Patch[GenderRestriction]
	CreatorsMayJoin   core.Patch[bool]
}

var errLiveEnded = core.FieldError(core.Invalid, "id", "the live has ended: schedule a new one")

// Apply checks the patch and changes the live.
func (p LivePatch) Apply(live *LiveRoom, now time.Time) error {
	if !live.IsActive {
		return errLiveEnded
	}
	return cmp.Or(
		p.Title.Check(checkLiveTitle),
		p.Title.Apply("title", &live.Title),
		p.moveBegin(live, now),
		p.IsAdult.Apply("isAdult", &live.IsAdult),
		p.GenderRestriction.Apply("genderRestriction", &live.GenderRestriction),
		p.CreatorsMayJoin.Apply("creatorsMayJoin", &live.CreatorsMayJoin),
	)
}

func (p LivePatch) moveBegin(live *LiveRoom, now time.Time) error {
	switch {
	case !p.BeginAt.Set:
	case !live.IsOnAir():
		live.BeginAt = *cmp.Or(p.BeginAt.Value, &now)
	case !sameSecond(p.BeginAt.Value, &live.BeginAt):
		return core.FieldError(core.Invalid, "beginAt", "the live is on air, so beginAt cannot change: leave it out")
	}
	return nil
}

func checkLiveTitle(title string) error { return core.CheckText("title", title, maxTitle) }
