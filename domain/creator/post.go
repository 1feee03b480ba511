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

// Post is a community post.
type Post struct {
	ID        int64
	CreatorID int64
	Text      string
	ImagePath *string
	IsAdult   bool
	IsActive  bool
	CreatedAt time.Time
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
	IsAdult        bool
	IdempotencyKey *string
}

// Post checks the draft and returns the post that it makes.
func (d PostDraft) Post(creatorID int64, now time.Time) (*Post, error) {
	post := &Post{CreatorID: creatorID, Text: d.Text, ImagePath: d.ImagePath, IsAdult: d.IsAdult, IsActive: true, CreatedAt: now}
	return post, cmp.Or(checkPostText(d.Text), core.CheckImagePath("imagePath", d.ImagePath), post.checkNotEmpty())
}

// PostPatch is a change to a post.
type PostPatch struct {
	Text      core.Patch[string]
	ImagePath core.Patch[string]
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
		p.Text.Apply("text", &post.Text),
		p.IsAdult.Apply("isAdult", &post.IsAdult),
	)
	if err == nil && (p.Text.Set || p.ImagePath.Set) {
		return post.checkNotEmpty()
	}
	return err
}

func checkPostText(text string) error { return core.CheckText("text", text, maxText) }
