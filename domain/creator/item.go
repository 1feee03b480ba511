package creator

import (
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// item is a post, audio or a live, as a look-up needs it.
type item interface {
	ids() (id, creatorID int64)
	// position is its place in its creator's list.
	position() core.Position
	// Admits is the rule for who sees it, of those who see its creator.
	Admits(viewer *member.Viewer) bool
}

// sees adds to an item's own rule that a creator sees all that is theirs.
func sees(viewer *member.Viewer, it item) bool {
	_, creatorID := it.ids()
	return creatorID == viewer.ID || it.Admits(viewer)
}

// Admits reports whether the viewer may see the post, locked or not. As in the news, one dated ahead waits for its time.
func (p *Post) Admits(viewer *member.Viewer) bool {
	return viewer.PassesAdultRule(p.IsAdult) && viewer.Now.Reached(p.CreatedAt)
}

// Admits reports whether the viewer may see the audio.
func (a *Audio) Admits(viewer *member.Viewer) bool {
	return viewer.PassesAdultRule(a.IsAdult) && viewer.Now.Reached(a.ReleaseTime())
}

func (p *Post) ids() (id, creatorID int64)     { return p.ID, p.CreatorID }
func (a *Audio) ids() (id, creatorID int64)    { return a.ID, a.CreatorID }
func (l *LiveRoom) ids() (id, creatorID int64) { return l.ID, l.CreatorID }

func (p *Post) position() core.Position  { return core.Position{At: p.CreatedAt, Keys: [3]int64{p.ID}} }
func (a *Audio) position() core.Position { return core.Position{At: a.CreatedAt, Keys: [3]int64{a.ID}} }

// A live's begin time would not do as the order, because starting it moves that.
func (l *LiveRoom) position() core.Position { return core.Position{Keys: [3]int64{l.ID}} }
