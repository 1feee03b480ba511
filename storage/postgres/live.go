package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
)

var liveTable = itemTable[creator.LiveRoom]{
	name:    "live_room",
	columns: "id, member_id, title, channel_name, begin_date_time, is_adult, gender_restriction, is_available_join_creator, is_active",
	save: func(ctx context.Context, tx pgx.Tx, l *creator.LiveRoom) error {
		_, err := tx.Exec(ctx, `update live_room set channel_name = $2, begin_date_time = $3, is_active = $4 where id = $1`,
			l.ID, l.ChannelName, l.BeginAt, l.IsActive)
		return err
	},
}

// CreateLive implements creator.StudioStore.
func (s Items) CreateLive(ctx context.Context, l *creator.LiveRoom, idempotencyKey *string) (*creator.LiveRoom, error) {
	return liveTable.createOnce(ctx, s.db, l.CreatorID, idempotencyKey, func(tx pgx.Tx) (id int64, err error) {
		if err := liveTable.checkRoom(ctx, tx, creator.ErrTooManyLives, `member_id = $1`, l.CreatorID); err != nil {
			return 0, err
		}
		err = tx.QueryRow(ctx, `
			insert into live_room (member_id, title, begin_date_time, is_adult, gender_restriction, is_available_join_creator)
			values ($1, $2, $3, $4, $5, $6) returning id`,
			l.CreatorID, l.Title, l.BeginAt, l.IsAdult, l.GenderRestriction, l.CreatorsMayJoin).Scan(&id)
		return id, err
	})
}

// UpdateLive implements creator.StudioStore.
func (s Items) UpdateLive(ctx context.Context, creatorID, id int64, change func(*creator.LiveRoom) error) (*creator.LiveRoom, error) {
	return liveTable.update(ctx, s.db, creatorID, id, change)
}

// Lives implements creator.StudioStore.
func (s Items) Lives(ctx context.Context, creatorID int64, below core.Position, limit int) ([]*creator.LiveRoom, error) {
	lives, err := liveTable.list(ctx, s.db.pool, `member_id = $1 and is_active and id < $2 order by id desc limit $3`,
		creatorID, below.Keys[0], limit)
	return lives, failure("read lives", err)
}

// ActiveLives implements creator.CatalogStore.
func (s Items) ActiveLives(ctx context.Context, creatorIDs []int64, from time.Time) (map[int64][]creator.LiveRoom, error) {
	lives, err := within(ctx, s.db.shares.lives, func() ([]*creator.LiveRoom, error) {
		return liveTable.list(ctx, s.db.pool,
			`member_id = any ($1) and is_active and (channel_name is not null or begin_date_time >= $2)`, creatorIDs, from)
	})
	byCreator := make(map[int64][]creator.LiveRoom)
	for _, live := range lives {
		byCreator[live.CreatorID] = append(byCreator[live.CreatorID], *live)
	}
	return byCreator, failure("read lives", err)
}
