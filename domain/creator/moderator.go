package creator

import (
	"context"
	"log/slog"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// ErrNotTakenDown is the error for restoring an item that was deleted in another way than by a takedown.
var ErrNotTakenDown = core.FieldError(core.Invalid, "id", "this item was deleted by its creator or by SQL: only an item that a service deleted can be restored")

// TakedownStore hides items of one type for a service. Each call fails with ErrNoItem if there is no such row, or its creator was erased.
type TakedownStore[T any] interface {
	// TakeDown hides an item. If the item was active, it remembers the takedown until the creator deletes the item too.
	TakeDown(ctx context.Context, id int64) (*T, error)
	// Restore shows an item again. It fails with ErrNotTakenDown if the item is hidden and has no takedown.
	Restore(ctx context.Context, id int64, now time.Time) (*T, error)
}

// OwnerStore finds whose a live is. It fails with ErrNoItem if there is no such row, or its creator was erased.
type OwnerStore interface {
	LiveOwner(ctx context.Context, id int64) (int64, error)
}

// Moderator lets a service take down anyone's item, and undo that. Every call is logged.
type Moderator struct {
	Posts  TakedownStore[Post]
	Audios TakedownStore[Audio]
	Photos TakedownStore[Photo]
	Owners OwnerStore
	Studio *Studio
	Clock  core.Clock
	Log    *slog.Logger
}

// DeletePost hides anyone's post.
func (m *Moderator) DeletePost(ctx context.Context, id int64) (*ShownPost, error) {
	post, err := m.Posts.TakeDown(ctx, id)
	core.LogServiceCall(ctx, m.Log, "postDelete", id, err)
	return post.forService(), err
}

// RestorePost undoes DeletePost.
func (m *Moderator) RestorePost(ctx context.Context, id int64) (*ShownPost, error) {
	post, err := m.Posts.Restore(ctx, id, m.Clock.Now())
	core.LogServiceCall(ctx, m.Log, "postRestore", id, err)
	return post.forService(), err
}

// DeleteAudio hides anyone's audio.
func (m *Moderator) DeleteAudio(ctx context.Context, id int64) (*Audio, error) {
	audio, err := m.Audios.TakeDown(ctx, id)
	core.LogServiceCall(ctx, m.Log, "audioDelete", id, err)
	return audio, err
}

// RestoreAudio undoes DeleteAudio.
func (m *Moderator) RestoreAudio(ctx context.Context, id int64) (*Audio, error) {
	audio, err := m.Audios.Restore(ctx, id, m.Clock.Now())
	core.LogServiceCall(ctx, m.Log, "audioRestore", id, err)
	return audio, err
}

// DeletePhoto hides anyone's album.
func (m *Moderator) DeletePhoto(ctx context.Context, id int64) (*Photo, error) {
	photo, err := m.Photos.TakeDown(ctx, id)
	core.LogServiceCall(ctx, m.Log, "photoDelete", id, err)
	return photo, err
}

// RestorePhoto undoes DeletePhoto.
func (m *Moderator) RestorePhoto(ctx context.Context, id int64) (*Photo, error) {
	photo, err := m.Photos.Restore(ctx, id, m.Clock.Now())
	core.LogServiceCall(ctx, m.Log, "photoRestore", id, err)
	return photo, err
}

// EndLive ends or cancels anyone's live, just as its creator would.
func (m *Moderator) EndLive(ctx context.Context, id int64) (_ *LiveRoom, err error) {
	defer func() { core.LogServiceCall(ctx, m.Log, "liveEnd", id, err) }()
	creatorID, err := m.Owners.LiveOwner(ctx, id)
	if err != nil {
		return nil, err
	}
	return m.Studio.EndLive(ctx, creatorID, id)
}
