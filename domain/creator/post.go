package creator

import (
	"cmp"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

const (
	maxTitle = 255
	maxText  = 10000
)

// MaxTextBytes is how much of a stored text a list returns. Whatever a mutation accepts fits.
var MaxTextBytes = core.PrefixBytes(maxText)

// Post is a community post.
type Post struct {
	ID        int64
	CreatorID int64
	Text      string
	ImagePath *string
	Price     int // above 0: see Paywall
	IsAdult   bool
	IsActive  bool
	CreatedAt time.Time

	TextOmitted bool // a look-up left Text empty, because it was not wanted or too long
}

func (p *Post) checkNotEmpty() error {
	if core.IsBlank(p.Text) && (p.ImagePath == nil || core.IsBlank(*p.ImagePath)) {
		return core.FieldError(core.Invalid, "text", "text must not be blank in a post without an image")
	}
	return nil
}

// PostDraft is a post to create.
type PostDraft struct {
	Text           string
	ImagePath      *string
	Price          int
	IsAdult        bool
	IdempotencyKey *string
}

// Post checks the draft and returns the post that it makes.
func (d PostDraft) Post(creatorID int64, now time.Time) (*Post, error) {
	post := &Post{CreatorID: creatorID, Text: d.Text, ImagePath: d.ImagePath, Price: d.Price, IsAdult: d.IsAdult, IsActive: true, CreatedAt: now}
	return post, cmp.Or(checkPostText(d.Text), core.CheckImagePath("imagePath", d.ImagePath), checkPrice(d.Price), post.checkNotEmpty())
}

// PostPatch is a change to a post.
type PostPatch struct {
	Text      core.Patch[string]
	ImagePath core.Patch[string]
	Price     core.Patch[int]
	IsAdult   core.Patch[bool]
}

// Apply checks the patch and changes the post.
func (p PostPatch) Apply(post *Post) error {
	if !post.IsActive {
		return ErrNoItem
	}
	p.ImagePath.ApplyOptional(&post.ImagePath)
	err := cmp.Or(
		p.Text.Check(checkPostText),
		core.CheckImagePath("imagePath", p.ImagePath.Value),
		p.Price.Check(checkPrice),
		p.Text.Apply("text", &post.Text),
		p.Price.Apply("price", &post.Price),
		p.IsAdult.Apply("isAdult", &post.IsAdult),
	)
	if err == nil && (p.Text.Set || p.ImagePath.Set) {
		return post.checkNotEmpty()
	}
	return err
}

func checkPostText(text string) error { return core.CheckText("text", text, maxText) }

func checkPrice(price int) error {
	if price < 0 {
		return core.FieldError(core.Invalid, "price", "price must not be negative: give 0 for a free post")
	}
	return nil
}
