package postgres

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/creator"
)

// PostOwner implements creator.OwnerStore.
func (s Items) PostOwner(ctx context.Context, id int64) (int64, error) {
	return ownerOrNoItem(s.db.on(backOffice).PostOwner(ctx, id))
}

// AudioOwner implements creator.OwnerStore.
func (s Items) AudioOwner(ctx context.Context, id int64) (int64, error) {
	return ownerOrNoItem(s.db.on(backOffice).AudioOwner(ctx, id))
}

// LiveOwner implements creator.OwnerStore.
func (s Items) LiveOwner(ctx context.Context, id int64) (int64, error) {
	return ownerOrNoItem(s.db.on(backOffice).LiveOwner(ctx, id))
}

func ownerOrNoItem(creatorID int64, err error) (int64, error) {
	return creatorID, failure("find an item's creator", ifNoRow(err, creator.ErrNoItem))
}
