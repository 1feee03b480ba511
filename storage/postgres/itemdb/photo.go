package itemdb

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// Photos implements creator.LookupStore.
func (s Lookups) Photos(ctx context.Context, ids []int64, maxTextBytes int64) ([]*creator.Photo, error) {
	rows, err := s.db.On(postgres.Lookups).PhotosByID(ctx, sqlc.PhotosByIDParams{IDs: ids, MaxBytes: maxTextBytes})
	return core.Map(rows, func(r sqlc.PhotosByIDRow) *creator.Photo {
		return &creator.Photo{Audio: *foundAudio(sqlc.AudiosByIDRow(r))}
	}), postgres.Failure("read photo albums", err)
}
