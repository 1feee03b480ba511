package member

import (
	"context"
	"errors"
	"log/slog"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// ErrErased is the error for writing to a member who was erased.
var ErrErased = core.FieldError(core.Invalid, "id", "the member with this id was erased, and the id cannot be used again: give the new member another id")

// Erasure is the work of erasing one member.
type Erasure struct {
	MemberID     int64
	KeepsSources bool // another system owns the source tables
}

// ErasureProgress is how far an erasure has come.
type ErasureProgress struct {
	Erasure
	HasEnded  bool
	Wait      time.Duration // until the next step is due
	CanFinish bool          // every table is done
}

// ErasureStore erases members from the database. Any call can be interrupted, repeated, and run twice at once.
type ErasureStore interface {
	// Begin hides the member for good, and queues the erasure of their rows.
	Begin(ctx context.Context, erasure Erasure) error
	// EraseFirstChunk erases as many of the member's own rows as fit in one short transaction.
	EraseFirstChunk(ctx context.Context, erasure Erasure) error
	// Advance takes a queued erasure one short step further, if that is due.
	Advance(ctx context.Context, erasureID int64) (ErasureProgress, error)
	// Finish ends an erasure, unless it has begun again. With leavesRedis, LeftInRedis then lists the member.
	Finish(ctx context.Context, erasureID int64, leavesRedis bool) error
	// LeftInRedis returns some of the erased members whose keys nobody has deleted.
	LeftInRedis(ctx context.Context) ([]int64, error)
	// MarkOutOfRedis takes members off that list.
	MarkOutOfRedis(ctx context.Context, memberIDs []int64) error
}

// KeyStore holds members' data outside the database.
type KeyStore interface {
	DeleteMembers(ctx context.Context, memberIDs []int64) error
}

// Eraser removes what homefeed holds about a member.
type Eraser struct {
	Store    ErasureStore
	Redis    KeyStore // nil without Redis
	IsMirror func(context.Context) (bool, error)
	Log      *slog.Logger
}

// The part of a mutation's time that may go into erasing at once.
const eraseAtOnceFor = 3 * time.Second

// Erase hides a member for good, and erases as much as it can at once. Continue then goes through everything
// again, which also catches what was being written at this moment.
func (e *Eraser) Erase(ctx context.Context, id int64) (err error) {
	defer func() { core.LogServiceCall(ctx, e.Log, "memberErase", id, err) }()
	if id == core.NoID {
		return core.FieldError(core.Invalid, "id", "id must be a whole number of at most 9223372036854775807")
	}
	isMirror, err := e.IsMirror(ctx)
	if err != nil {
		return err
	}
	erasure := Erasure{MemberID: id, KeepsSources: isMirror}
	if err := e.Store.Begin(ctx, erasure); err != nil {
		return err
	}
	atOnce, cancel := context.WithTimeout(ctx, eraseAtOnceFor)
	defer cancel()
	if err := errors.Join(e.Store.EraseFirstChunk(atOnce, erasure), e.deleteKeys(atOnce, id)); err != nil {
		e.Log.WarnContext(ctx, "an erasure is left to the background", "error", err)
	}
	return nil
}

// Continue works on a queued erasure for about so long. Unless it has ended, call it again after its Wait.
func (e *Eraser) Continue(ctx context.Context, erasureID int64, duration time.Duration) (ErasureProgress, error) {
	for start := time.Now(); ; {
		progress, err := e.Store.Advance(ctx, erasureID)
		switch {
		case err != nil, progress.HasEnded, progress.Wait > 0:
			return progress, err
		case progress.CanFinish:
			if err := e.finish(ctx, erasureID, progress.MemberID); err != nil {
				return progress, err
			}
		case time.Since(start) >= duration:
			return progress, nil
		}
	}
}

// finish comes last, so that a Redis that is away holds up nothing else.
func (e *Eraser) finish(ctx context.Context, erasureID, memberID int64) error {
	if err := e.deleteKeys(ctx, memberID); err != nil {
		return err
	}
	return e.Store.Finish(ctx, erasureID, e.Redis == nil)
}

// ClearRedis deletes the keys of the members whose erasures were finished by instances without Redis.
func (e *Eraser) ClearRedis(ctx context.Context) error {
	for {
		ids, err := e.Store.LeftInRedis(ctx)
		if err != nil || len(ids) == 0 {
			return err
		}
		if err := e.Redis.DeleteMembers(ctx, ids); err != nil {
			return err
		}
		if err := e.Store.MarkOutOfRedis(ctx, ids); err != nil {
			return err
		}
	}
}

func (e *Eraser) deleteKeys(ctx context.Context, id int64) error {
	if e.Redis == nil {
		return nil
	}
	return e.Redis.DeleteMembers(ctx, []int64{id})
}
