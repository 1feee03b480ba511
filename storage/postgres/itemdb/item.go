// Package itemdb stores creators' posts, audio and lives, the purchases of posts, and the secrets of calendars.
package itemdb

import (
	"context"
	"crypto/sha256"
	"strings"
	"time"

	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// Items implements creator.StudioStore and creator.CatalogStore.
type Items struct{ db *postgres.DB }

// NewItems returns the store of posts, audio and lives.
func NewItems(db *postgres.DB) Items { return Items{db} }

// Table is what posts, audio and lives have in common: items of type T that belong to a creator.
type Table[T any] struct {
	name string    // stored with idempotency keys
	kind news.Type // of its news; lives have none
	work postgres.Work
	lock func(ctx context.Context, tx postgres.Tx, creatorID, id int64) (*T, error)
	Save func(ctx context.Context, tx postgres.Tx, item *T) error
}

// Update locks a creator's row, lets change edit it, and saves it.
func (t Table[T]) Update(ctx context.Context, db *postgres.DB, creatorID, id int64, change func(*T) error) (*T, error) {
	return postgres.Transact(ctx, db.On(t.work), "update "+t.name, func(tx postgres.Tx) (*T, error) {
		item, err := t.lock(ctx, tx, creatorID, id)
		if err != nil {
			return nil, postgres.IfNoRow(err, creator.ErrNoItem)
		}
		if err := change(item); err != nil {
			return nil, err
		}
		// All that a creator can do to an item that was taken down is to delete it, which no service may undo.
		if t.kind != "" {
			if err := tx.ForgetTakedowns(ctx, sqlc.ForgetTakedownsParams{Type: string(t.kind), IDs: []int64{id}}); err != nil {
				return nil, err
			}
		}
		return item, t.Save(ctx, tx, item)
	})
}

// CreateOnce runs insert, unless the creator has used the key for this table before, and returns the row that
// the first call made. A second call with the same key waits on the key's row until the first has committed.
func (t Table[T]) CreateOnce(ctx context.Context, db *postgres.DB, creatorID int64, key *string, insert func(postgres.Tx) (int64, error)) (*T, error) {
	return postgres.Transact(ctx, db.On(t.work), "insert into "+t.name, func(tx postgres.Tx) (*T, error) {
		id, err := insertOnce(ctx, tx, t.name, creatorID, key, insert)
		if err != nil {
			return nil, err
		}
		item, err := t.lock(ctx, tx, creatorID, id)
		return item, postgres.IfNoRow(err, creator.ErrNoItem)
	})
}

func insertOnce(ctx context.Context, tx postgres.Tx, table string, creatorID int64, key *string, insert func(postgres.Tx) (int64, error)) (int64, error) {
	if key == nil || strings.TrimSpace(*key) == "" { // a client that always sends "" means no key; any other bytes are one
		return insert(tx)
	}
	hash := sha256.Sum256([]byte(*key))
	claim := sqlc.ClaimKeyParams{MemberID: creatorID, Mutation: table, KeyHash: hash[:]}
	if earlier, err := tx.ClaimKey(ctx, claim); err != nil || earlier != 0 {
		return earlier, err
	}
	id, err := insert(tx)
	if claim.ResultID = &id; err == nil {
		_, err = tx.ClaimKey(ctx, claim)
	}
	return id, err
}

// ForgetIdempotencyKeys removes the keys that were first used longer ago than the age.
func (s Items) ForgetIdempotencyKeys(ctx context.Context, age time.Duration) error {
	return postgres.Failure("prune the idempotency keys", s.db.On(postgres.Housekeeping).PruneIdempotencyKeys(ctx, age.Seconds()))
}
