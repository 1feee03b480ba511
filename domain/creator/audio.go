package creator

import (
	"cmp"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// Audio is an uploaded recording.
type Audio struct {
	ID             int64
	CreatorID      int64
	Title          string
	Detail         string
	CoverImagePath *string
	ReleaseAt      *time.Time // nil: released on upload
	IsAdult        bool
	IsActive       bool
	CreatedAt      time.Time

	DetailOmitted bool // as Post.TextOmitted
}

// ReleaseTime returns when the audio is or will be out.
func (a *Audio) ReleaseTime() time.Time {
	if a.ReleaseAt == nil {
		return a.CreatedAt
	}
	return *a.ReleaseAt
}

// AudioDraft is audio to upload.
type AudioDraft struct {
	Title          string
	Detail         string
	CoverImagePath *string
	ReleaseAt      *time.Time // nil or past: at once
	IsAdult        bool
	IdempotencyKey *string
}

// Audio checks the draft and returns the audio that it makes.
func (d AudioDraft) Audio(creatorID int64, now time.Time) (*Audio, error) {
	audio := &Audio{
		CreatorID: creatorID, Title: d.Title, Detail: d.Detail, CoverImagePath: d.CoverImagePath,
		IsAdult: d.IsAdult, IsActive: true, CreatedAt: now,
	}
	if d.ReleaseAt != nil && d.ReleaseAt.After(now) {
		audio.ReleaseAt = d.ReleaseAt
	}
	return audio, cmp.Or(checkAudioTitle(d.Title), checkAudioDetail(d.Detail), core.CheckImagePath("coverImagePath", d.CoverImagePath))
}

// AudioPatch is a change to audio.
type AudioPatch struct {
	Title          core.Patch[string]
	Detail         core.Patch[string]
	CoverImagePath core.Patch[string]
	ReleaseAt      core.Patch[time.Time]
	IsAdult        core.Patch[bool]
}

// Apply checks the patch and changes the audio.
func (p AudioPatch) Apply(audio *Audio, now time.Time) error {
	if !audio.IsActive {
		return ErrNoItem
	}
	p.CoverImagePath.ApplyOptional(&audio.CoverImagePath)
	return cmp.Or(
		p.Title.Check(checkAudioTitle),
		p.Detail.Check(checkAudioDetail),
		core.CheckImagePath("coverImagePath", p.CoverImagePath.Value),
		p.Title.Apply("title", &audio.Title),
		p.Detail.Apply("detail", &audio.Detail),
		p.IsAdult.Apply("isAdult", &audio.IsAdult),
		p.moveRelease(audio, now),
	)
}

func (p AudioPatch) moveRelease(audio *Audio, now time.Time) error {
	to := p.ReleaseAt.Value
	switch {
	case !p.ReleaseAt.Set:
	case !audio.ReleaseTime().After(now):
		if !sameSecond(to, audio.ReleaseAt) {
			return core.FieldError(core.Invalid, "releaseAt", "the audio is already released, so releaseAt cannot change: leave it out")
		}
	case to == nil || !to.After(now):
		audio.ReleaseAt = &now
	default:
		audio.ReleaseAt = to
	}
	return nil
}

// sameSecond lets a form send back the release that it read, which was in whole seconds.
func sameSecond(a, b *time.Time) bool {
	if a == nil || b == nil {
		return a == b
	}
	return a.Unix() == b.Unix()
}

func checkAudioTitle(title string) error { return core.CheckRequiredText("title", title, maxTitle) }

func checkAudioDetail(detail string) error { return core.CheckText("detail", detail, maxText) }
