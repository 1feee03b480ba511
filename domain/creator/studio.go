package creator

import (
	"context"
	"crypto/rand"
	"fmt"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// ErrNoItem is the error for an item that is missing, deleted or someone else's, which a caller cannot tell apart.
var ErrNoItem = core.FieldError(core.NotFound, "id", "there is no such item: check the id, and that the item is not deleted or another creator's")

// MaxPlanned is the most lives, and the most releases, that a creator can have planned.
// Every follower's tab goes through them all.
const MaxPlanned = 1000

// What a creator is told at that limit.
var (
	ErrTooManyLives = core.FieldError(core.LimitReached, "input",
		fmt.Sprintf("you can have at most %d lives that have not ended: end some first", MaxPlanned))
	ErrTooManyReleases = core.FieldError(core.LimitReached, "releaseAt",
		fmt.Sprintf("you can have at most %d audio items whose releaseAt is in the future or in the last three days: leave releaseAt out to release this one now", MaxPlanned))
)

// The lists that this package pages.
const (
	PostList  core.List = "posts"
	AudioList core.List = "audios"
	LiveList  core.List = "liveRooms"
)

// StudioStore keeps creators' items. Each call is atomic. An update hands the locked row to change,
// and fails with ErrNoItem unless it is that creator's.
type StudioStore interface {
	UpdatePost(ctx context.Context, creatorID, id int64, change func(*Post) error) (*Post, error)
	UpdateAudio(ctx context.Context, creatorID, id int64, change func(*Audio) error) (*Audio, error)
	UpdateLive(ctx context.Context, creatorID, id int64, change func(*LiveRoom) error) (*LiveRoom, error)
	// CreateLive returns the first result instead when the key was used before.
	CreateLive(ctx context.Context, live *LiveRoom, idempotencyKey *string) (*LiveRoom, error)

	// These list a creator's active items below a position of time and id.
	Posts(ctx context.Context, creatorID int64, below core.Position, limit int) ([]*Post, error)
	Audios(ctx context.Context, creatorID int64, below core.Position, limit int) ([]*Audio, error)
	Lives(ctx context.Context, creatorID int64, below core.Position, limit int) ([]*LiveRoom, error)
}

// Studio lets creators manage their own items. The news.Publisher does whatever adds to or reorders inboxes;
// edits and deletions need neither, because news shows its source's current values.
type Studio struct {
	Store StudioStore
	Clock core.Clock
}

// UpdatePost edits a post.
func (s *Studio) UpdatePost(ctx context.Context, creatorID, id int64, patch PostPatch) (*Post, error) {
	return s.Store.UpdatePost(ctx, creatorID, id, patch.Apply)
}

// DeletePost hides a post. Deleting it again changes nothing.
func (s *Studio) DeletePost(ctx context.Context, creatorID, id int64) (*Post, error) {
	return s.Store.UpdatePost(ctx, creatorID, id, func(post *Post) error {
		post.IsActive = false
		return nil
	})
}

// DeleteAudio hides audio, from the schedule too. Deleting it again changes nothing.
func (s *Studio) DeleteAudio(ctx context.Context, creatorID, id int64) (*Audio, error) {
	return s.Store.UpdateAudio(ctx, creatorID, id, func(audio *Audio) error {
		audio.IsActive = false
		return nil
	})
}

// ScheduleLive reserves a live.
func (s *Studio) ScheduleLive(ctx context.Context, creatorID int64, draft LiveDraft) (*LiveRoom, error) {
	if err := checkLiveTitle(draft.Title); err != nil {
		return nil, err
	}
	live := &LiveRoom{
		CreatorID: creatorID, Title: draft.Title, BeginAt: s.Clock.Now(), IsAdult: draft.IsAdult,
		GenderRestriction: draft.GenderRestriction, CreatorsMayJoin: draft.CreatorsMayJoin, IsActive: true,
	}
	if draft.BeginAt != nil {
		live.BeginAt = *draft.BeginAt
	}
	return s.Store.CreateLive(ctx, live, draft.IdempotencyKey)
}

// UpdateLive edits a live that has not ended.
func (s *Studio) UpdateLive(ctx context.Context, creatorID, id int64, patch LivePatch) (*LiveRoom, error) {
	return s.Store.UpdateLive(ctx, creatorID, id, func(live *LiveRoom) error { return patch.Apply(live, s.Clock.Now()) })
}

// StartLive puts a live on air from now. Starting it again changes nothing, and an ended live stays ended.
func (s *Studio) StartLive(ctx context.Context, creatorID, id int64) (*LiveRoom, error) {
	return s.Store.UpdateLive(ctx, creatorID, id, func(live *LiveRoom) error {
		if !live.IsActive {
			return errLiveEnded
		}
		if !live.IsOnAir() {
			live.ChannelName, live.BeginAt = new(rand.Text()), s.Clock.Now()
		}
		return nil
	})
}

// EndLive ends a live or cancels its reservation. Ending it again changes nothing.
func (s *Studio) EndLive(ctx context.Context, creatorID, id int64) (*LiveRoom, error) {
	return s.Store.UpdateLive(ctx, creatorID, id, func(live *LiveRoom) error {
		live.IsActive, live.ChannelName = false, nil
		return nil
	})
}

// Posts pages a creator's own posts, the newest first.
func (s *Studio) Posts(ctx context.Context, creatorID int64, request core.PageRequest) (*core.Page[*ShownPost], error) {
	posts, err := s.Store.Posts(ctx, creatorID, request.Start(), request.First+1)
	return core.NewPage(request, core.Map(posts, (*Post).ForCreator), (*ShownPost).position), err
}

// Audios pages a creator's own audio, released or not, the newest upload first.
func (s *Studio) Audios(ctx context.Context, creatorID int64, request core.PageRequest) (*core.Page[*Audio], error) {
	audios, err := s.Store.Audios(ctx, creatorID, request.Start(), request.First+1)
	return core.NewPage(request, audios, (*Audio).position), err
}

// Lives pages a creator's own lives that have not ended, the highest id first.
func (s *Studio) Lives(ctx context.Context, creatorID int64, request core.PageRequest) (*core.Page[*LiveRoom], error) {
	lives, err := s.Store.Lives(ctx, creatorID, request.Start(), request.First+1)
	return core.NewPage(request, lives, (*LiveRoom).position), err
}
