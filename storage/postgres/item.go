package postgres

import (
	"context"
	"crypto/sha256"
	"strings"

	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// Items implements creator.StudioStore and creator.CatalogStore.
type Items struct{ db *DB }

// Items returns the store of posts, audio and lives.
func (db *DB) Items() Items { return Items{db} }

// itemTable is what posts, audio and lives have in common: items of type T that belong to a creator.
type itemTable[T any] struct {
	name string // stored with idempotency keys
	work work
	lock func(ctx context.Context, tx transaction, creatorID, id int64) (*T, error)
	save func(ctx context.Context, tx transaction, item *T) error
}

// update locks a creator's row, lets change edit it, and saves it.
func (t itemTable[T]) update(ctx context.Context, db *DB, creatorID, id int64, change func(*T) error) (*T, error) {
	return transact(ctx, db.on(t.work), "update "+t.name, func(tx transaction) (*T, error) {
		item, err := t.lock(ctx, tx, creatorID, id)
		if err != nil {
			return nil, ifNoRow(err, creator.ErrNoItem)
		}
		if err := change(item); err != nil {
			return nil, err
		}
		return item, t.save(ctx, tx, item)
	})
}

// createOnce runs insert, unless the creator has used the key for this table before, and returns the row that
// the first call made. A second call with the same key waits on the key's row until the first has committed.
func (t itemTable[T]) createOnce(ctx context.Context, db *DB, creatorID int64, key *string, insert func(transaction) (int64, error)) (*T, error) {
	return transact(ctx, db.on(t.work), "insert into "+t.name, func(tx transaction) (*T, error) {
		id, err := insertOnce(ctx, tx, t.name, creatorID, key, insert)
		if err != nil {
			return nil, err
		}
		item, err := t.lock(ctx, tx, creatorID, id)
		return item, ifNoRow(err, creator.ErrNoItem)
	})
}

func insertOnce(ctx context.Context, tx transaction, table string, creatorID int64, key *string, insert func(transaction) (int64, error)) (int64, error) {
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
