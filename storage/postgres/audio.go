package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
)

var audioTable = itemTable[creator.Audio]{
	name:    "content",
	columns: "id, member_id, title, detail, cover_image, release_date, is_adult, is_active, created_at",
	save: func(ctx context.Context, tx pgx.Tx, a *creator.Audio) error {
		_, err := tx.Exec(ctx, `
			update content set title = $2, detail = $3, cover_image = $4, release_date = $5, is_adult = $6, is_active = $7
			where id = $1`,
			a.ID, a.Title, a.Detail, a.CoverImagePath, a.ReleaseAt, a.IsAdult, a.IsActive)
		return err
	},
}

func insertAudio(ctx context.Context, tx pgx.Tx, a *creator.Audio) error {
	if a.ReleaseAt != nil {
		err := audioTable.checkRoom(ctx, tx, creator.ErrTooManyReleases,
			`member_id = $1 and release_date >= $2`, a.CreatorID, a.CreatedAt.Add(-creator.LookBack))
		if err != nil {
			return err
		}
	}
	return tx.QueryRow(ctx, `
		insert into content (member_id, title, detail, cover_image, release_date, is_adult, created_at)
		values ($1, $2, $3, $4, $5, $6, $7) returning id`,
		a.CreatorID, a.Title, a.Detail, a.CoverImagePath, a.ReleaseAt, a.IsAdult, a.CreatedAt).Scan(&a.ID)
}

// UpdateAudio implements creator.StudioStore.
func (s Items) UpdateAudio(ctx context.Context, creatorID, id int64, change func(*creator.Audio) error) (*creator.Audio, error) {
	return audioTable.update(ctx, s.db, creatorID, id, change)
}

// Audios implements creator.StudioStore.
func (s Items) Audios(ctx context.Context, creatorID int64, below core.Position, limit int) ([]*creator.Audio, error) {
	audios, err := audioTable.list(ctx, s.db.pool, newestBelow, creatorID, below.At, below.Keys[0], limit)
	return audios, failure("read audio", err)
}

// Releases implements creator.CatalogStore.
func (s Items) Releases(ctx context.Context, creatorIDs []int64, from time.Time) (map[int64][]creator.Release, error) {
	releases, err := within(ctx, s.db.shares.releases, func() ([]creator.Release, error) {
		return collect(ctx, s.db.pool, pgx.RowToStructByPos[creator.Release], `
			select id, member_id, title, release_date, is_adult from content
			where member_id = any ($1) and is_active and release_date >= $2`, creatorIDs, from)
	})
	byCreator := make(map[int64][]creator.Release)
	for _, release := range releases {
		byCreator[release.CreatorID] = append(byCreator[release.CreatorID], release)
	}
	return byCreator, failure("read releases", err)
}
