package itemdb

import (
	"context"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

var liveTable = Table[creator.LiveRoom]{
	name: "live_room",
	work: postgres.LiveWrites,
	lock: func(ctx context.Context, tx postgres.Tx, creatorID, id int64) (*creator.LiveRoom, error) {
		row, err := tx.LockLive(ctx, sqlc.LockLiveParams{ID: id, MemberID: creatorID})
		return ToLive(row), err
	},
	Save: func(ctx context.Context, tx postgres.Tx, l *creator.LiveRoom) error {
		return tx.UpdateLive(ctx, sqlc.UpdateLiveParams{
			ID: l.ID, ChannelName: l.ChannelName, BeginDateTime: l.BeginAt, IsActive: l.IsActive, Title: l.Title,
			IsAdult: l.IsAdult, IsAvailableJoinCreator: l.CreatorsMayJoin, Restriction: string(l.GenderRestriction),
		})
	},
}

// ToLive converts a row of the table.
func ToLive(r sqlc.LiveRoom) *creator.LiveRoom {
	return &creator.LiveRoom{
		ID: r.ID, CreatorID: r.MemberID, Title: r.Title, ChannelName: r.ChannelName, BeginAt: r.BeginDateTime,
		IsAdult: r.IsAdult, GenderRestriction: postgres.ReadEnum(r.GenderRestriction), CreatorsMayJoin: r.IsAvailableJoinCreator, IsActive: r.IsActive,
	}
}

// CreateLive implements creator.StudioStore.
func (s Items) CreateLive(ctx context.Context, l *creator.LiveRoom, idempotencyKey *string) (*creator.LiveRoom, error) {
	return liveTable.CreateOnce(ctx, s.db, l.CreatorID, idempotencyKey, func(tx postgres.Tx) (int64, error) {
		id, err := tx.InsertLive(ctx, sqlc.InsertLiveParams{
			MemberID: l.CreatorID, Title: l.Title, BeginDateTime: l.BeginAt, IsAdult: l.IsAdult,
			GenderRestriction: l.GenderRestriction, IsAvailableJoinCreator: l.CreatorsMayJoin, Quota: creator.MaxPlanned,
		})
		return id, postgres.IfNoRow(err, creator.ErrTooManyLives)
	})
}

// UpdateLive implements creator.StudioStore.
func (s Items) UpdateLive(ctx context.Context, creatorID, id int64, change func(*creator.LiveRoom) error) (*creator.LiveRoom, error) {
	return liveTable.Update(ctx, s.db, creatorID, id, change)
}

// Lives implements creator.StudioStore.
func (s Items) Lives(ctx context.Context, creatorID int64, below core.Position, limit int) ([]*creator.LiveRoom, error) {
	rows, err := s.db.On(postgres.Lookups).Lives(ctx, sqlc.LivesParams{MemberID: creatorID, Below: below.Keys[0], Limit: limit})
	return core.Map(rows, func(r sqlc.LivesRow) *creator.LiveRoom { return ToLive(sqlc.LiveRoom(r)) }), postgres.Failure("read lives", err)
}

// ActiveLives implements creator.CatalogStore.
func (s Items) ActiveLives(ctx context.Context, creatorIDs []int64, from time.Time) (map[int64][]creator.LiveRoom, error) {
	rows, err := s.db.On(postgres.LiveReads).ActiveLives(ctx, sqlc.ActiveLivesParams{CreatorIDs: creatorIDs, Since: from})
	return postgres.GroupBy(rows, func(r sqlc.ActiveLivesRow) (int64, creator.LiveRoom) { return r.MemberID, *ToLive(sqlc.LiveRoom(r)) }), postgres.Failure("read lives", err)
}

// LiveOwner implements creator.OwnerStore.
func (s Items) LiveOwner(ctx context.Context, id int64) (int64, error) {
	creatorID, err := s.db.On(postgres.BackOffice).LiveOwner(ctx, id)
	return creatorID, postgres.Failure("find a live's creator", postgres.IfNoRow(err, creator.ErrNoItem))
}
