package postgres

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// NotificationLevels implements member.LevelStore.
func (s Members) NotificationLevels(ctx context.Context, id int64, creatorIDs []int64) (map[int64]member.NotificationLevel, error) {
	rows, err := s.db.on(lookups).NotificationLevels(ctx, sqlc.NotificationLevelsParams{MemberID: id, CreatorIDs: creatorIDs})
	levels := make(map[int64]member.NotificationLevel, len(rows))
	for _, row := range rows {
		levels[row.CreatorID] = member.NotificationLevel(row.Level)
	}
	return levels, failure("read notification levels", err)
}

// SetNotificationLevel implements member.LevelStore.
func (s Members) SetNotificationLevel(ctx context.Context, id, creatorID int64, level member.NotificationLevel) error {
	err := s.db.on(memberWrites).SetNotificationLevel(ctx, sqlc.SetNotificationLevelParams{MemberID: id, CreatorID: creatorID, Level: string(level)})
	return failure("store a notification level", err)
}
