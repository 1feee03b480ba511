package news

import (
	"cmp"
	"strings"
	"time"
	"unsafe"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/words"
)

// MaxBody is how many characters of a text an item shows: the size of the legacy system's column.
const MaxBody = 1000

// Source is an item with the current values of its source row, which is active.
type Source struct {
	Record
	SourceKey   string
	AnnouncedAt time.Time
	Title       *string // nil: the creator's nickname
	Text        string  // its start, of core.PrefixBytes(MaxBody)
	ImagePath   *string
	Price       int
	IsAdult     bool
	CreatedAt   time.Time
	ReleaseAt   time.Time
	ReleaseDate *time.Time // nil: ReleaseAt is CreatedAt, for want of a date of its own
}

// ShowsFrom returns when the item begins to show. It goes by the source's current release, so what was postponed never shows early.
func (s *Source) ShowsFrom() time.Time {
	if s.Kind.IsRanking() && s.VisibleFrom.After(s.ReleaseAt) {
		return s.VisibleFrom
	}
	return s.ReleaseAt
}

// Item is the part of a piece of news that is the same for every member who has it.
type Item struct {
	ID                string // the source key
	Type              Type
	ThumbnailImageURL *string
	TargetID          int64
	OccurredAt        time.Time
	VisibleFrom       time.Time
	Rank              *int
	IsLocked          bool
	IsTruncated       bool // its body is only the start of the text

	record    Record
	body      string  // empty for a ranking: see bodyIn
	rest      string  // how a truncated body goes on: see words.Text
	title     *string // nil: the creator's nickname
	showsFrom time.Time
	isAdult   bool
	paid      *paidPost // set if IsLocked
	post      *creator.ShownPost
	audio     *creator.Audio
}

func newItem(source Source, cdn core.CDN) *Item {
	item := &Item{
		ID: source.SourceKey, Type: source.Kind.Type, ThumbnailImageURL: cdn.ThumbnailURL(source.ImagePath), TargetID: source.TargetID,
		Rank: source.Rank, record: source.Record, title: source.Title, showsFrom: source.ShowsFrom(), isAdult: source.IsAdult,
	}
	if source.Kind.IsRanking() {
		item.OccurredAt, item.VisibleFrom = source.AnnouncedAt, source.VisibleFrom
	} else {
		item.OccurredAt, item.VisibleFrom = source.CreatedAt, source.ReleaseAt
		item.body, item.IsTruncated = core.Cut(source.Text, MaxBody)
		rest, _ := core.Cut(source.Text[len(item.body):], words.MaxLength+1)
		item.rest = strings.Clone(rest) // it must not keep the whole text in memory
	}
	switch source.Kind.Target {
	case TargetPost:
		item.post = &creator.ShownPost{Post: creator.Post{
			ID: source.TargetID, CreatorID: source.CreatorID, ImagePath: source.ImagePath, Price: source.Price,
			IsAdult: source.IsAdult, IsActive: true, CreatedAt: source.CreatedAt, TextOmitted: true,
		}}
	case TargetAudio, TargetPhoto:
		item.audio = &creator.Audio{
			ID: source.TargetID, CreatorID: source.CreatorID, Title: *cmp.Or(source.Title, new("")), CoverImagePath: source.ImagePath, ReleaseAt: source.ReleaseDate,
			IsAdult: source.IsAdult, IsActive: true, CreatedAt: source.CreatedAt, DetailOmitted: true,
		}
	case TargetCreator:
	}
	return item
}

// Post returns the post that the item is about, without its text, or nil. It is locked if the item is.
func (i *Item) Post() *creator.ShownPost { return i.post }

// Audio returns the audio or the album that the item is about, without its detail, or nil.
func (i *Item) Audio() *creator.Audio { return i.audio }

// Target says what TargetID names.
func (i *Item) Target() Target { return i.record.Kind.Target }

// bodyIn returns the item's text, or the label of its rank.
func (i *Item) bodyIn(language core.Language) string {
	if i.Rank != nil {
		return language.Rank(*i.Rank)
	}
	return i.body
}

// ownText is what muted words are looked for in. It has neither the nickname that stands for a title, nor the label of a rank.
func (i *Item) ownText() words.Text {
	text := words.Text{Body: i.body, Rest: i.rest}
	if i.title != nil {
		text.Title = *i.title
	}
	return text
}

// verdict decides whether a viewer sees an item of one of their visible creators: first by the rule, and then by their own filters.
// The tab, pages, the badge, streams, notifications and newsExplain all ask it. A nil item's source is gone.
// Muted words come after all that keeps the viewer from reading the text, and a post that the viewer has bought must be unlocked for them.
func (i *Item) verdict(viewer *member.Viewer, by *creator.Followed, retainedFrom time.Time) Verdict {
	switch {
	case i == nil:
		return SourceInactive
	case !i.record.reaches(by.Follow):
		return FollowedLater
	case i.VisibleFrom.Before(retainedFrom), i.Rank != nil && viewer.Now.Reached(rankingExpiry(i.VisibleFrom)):
		return Expired
	case by.IsMuted:
		return Muted
	case !viewer.PassesAdultRule(i.isAdult):
		return Adult
	case !viewer.Now.Reached(i.showsFrom):
		return NotYetVisible
	case viewer.Words != nil && viewer.Words.Matches(i.ownText()):
		return MutedWord
	case viewer.Hides(i.record.ItemID):
		return Hidden
	}
	return Shown
}

func (i *Item) size() int {
	if i == nil {
		return 0
	}
	size := int(unsafe.Sizeof(*i)+unsafe.Sizeof(*i.audio)) + len(i.ID) + len(i.body) + len(i.rest) + len(i.record.Earlier)*int(unsafe.Sizeof(Placement{}))
	if i.paid != nil {
		size += int(unsafe.Sizeof(*i.paid)) + i.paid.unlocked.size()
	}
	for _, text := range []*string{i.title, i.ThumbnailImageURL, i.ThumbnailImageURL} { // the target holds the image's path
		if text != nil {
			size += len(*text)
		}
	}
	return size
}

// News is an item in one member's news.
type News struct {
	*Item
	Creator  *member.Creator
	Title    string
	Body     string
	IsUnread bool

	position core.Position
}

// ItemID returns the id of the item's Record.
func (n *News) ItemID() int64 { return n.record.ItemID }

// newNews returns an item as a viewer gets it, at a time in their list.
func newNews(item *Item, at time.Time, by *creator.Followed, viewer *member.Viewer) News {
	return News{
		Item: item, Creator: &by.Creator, Title: *cmp.Or(item.title, &by.Nickname), Body: item.bodyIn(viewer.Language),
		IsUnread: !item.record.isReadBy(viewer.Marker), position: item.record.positionAt(at),
	}
}

func newestFirst(a, b *News) int { return b.position.Compare(a.position) }
