package itemdb

import (
	"context"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// AudioTable stores audio.
var AudioTable = Table[creator.Audio]{
	name: "content",
	kind: news.AudioContent,
	work: postgres.Publishing,
	lock: func(ctx context.Context, tx postgres.Tx, creatorID, id int64) (*creator.Audio, error) {
		row, err := tx.LockAudio(ctx, sqlc.LockAudioParams{ID: id, MemberID: creatorID})
		return ToAudio(row), err
	},
	Save: func(ctx context.Context, tx postgres.Tx, a *creator.Audio) error {
		return tx.UpdateAudio(ctx, sqlc.UpdateAudioParams{
			ID: a.ID, Title: a.Title, Detail: a.Detail, CoverImage: a.CoverImagePath, ReleaseDate: a.ReleaseAt, IsAdult: a.IsAdult, IsActive: a.IsActive,
		})
	},
}

// ToAudio converts a row of the table.
func ToAudio(r sqlc.Content) *creator.Audio {
	return &creator.Audio{
		ID: r.ID, CreatorID: r.MemberID, Title: r.Title, Detail: r.Detail, CoverImagePath: r.CoverImage,
		ReleaseAt: r.ReleaseDate, IsAdult: r.IsAdult, IsActive: r.IsActive, CreatedAt: r.CreatedAt,
	}
}

// UpdateAudio implements creator.StudioStore.
func (s Items) UpdateAudio(ctx context.Context, creatorID, id int64, change func(*creator.Audio) error) (*creator.Audio, error) {
	return AudioTable.Update(ctx, s.db, creatorID, id, change)
}

// Audios implements creator.StudioStore.
func (s Items) Audios(ctx context.Context, creatorID int64, below core.Position, limit int) ([]*creator.Audio, error) {
	rows, err := s.db.On(postgres.Lookups).Audios(ctx, sqlc.AudiosParams{MemberID: creatorID, At: below.At, Below: below.Keys[0], Limit: limit, TextBytes: creator.MaxTextBytes})
	return core.Map(rows, func(r sqlc.AudiosRow) *creator.Audio { return ToAudio(sqlc.Content(r)) }), postgres.Failure("read audio", err)
}

// Releases implements creator.CatalogStore.
func (s Items) Releases(ctx context.Context, creatorIDs []int64, from time.Time) (map[int64][]creator.Release, error) {
	rows, err := s.db.On(postgres.ReleaseReads).Releases(ctx, sqlc.ReleasesParams{CreatorIDs: creatorIDs, Since: from})
	return postgres.GroupBy(rows, func(r sqlc.ReleasesRow) (int64, creator.Release) { return r.CreatorID, creator.Release(r) }), postgres.Failure("read releases", err)
}
