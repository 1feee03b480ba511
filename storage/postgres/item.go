package postgres

import (
	"context"
	"crypto/sha256"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
)

// Items implements creator.StudioStore and creator.CatalogStore.
type Items struct{ db *DB }

// Items returns the store of posts, audio and lives.
func (db *DB) Items() Items { return Items{db} }

// itemTable is what posts, audio and lives have in common: rows of type T that belong to a creator.
type itemTable[T any] struct {
	name    string
	columns string // in the order of T's fields
	save    func(ctx context.Context, tx pgx.Tx, item *T) error
}

func (t itemTable[T]) list(ctx context.Context, q querier, where string, args ...any) ([]*T, error) {
	return collect(ctx, q, pgx.RowToAddrOfStructByPos[T], `select `+t.columns+` from `+t.name+` where `+where, args...)
}

func (t itemTable[T]) get(ctx context.Context, tx pgx.Tx, where string, args ...any) (*T, error) {
	items, err := t.list(ctx, tx, where, args...)
	if err != nil {
		return nil, err
	}
	if len(items) == 0 {
		return nil, creator.ErrNoItem
	}
	return items[0], nil
}

// checkRoom returns full if a creator has as many active rows of a kind as they may plan. It takes
// no lock, because a few more from calls that race do no harm.
func (t itemTable[T]) checkRoom(ctx context.Context, tx pgx.Tx, full error, where string, args ...any) error {
	var planned int
	err := tx.QueryRow(ctx, `select count(*) from `+t.name+` where is_active and `+where, args...).Scan(&planned)
	if err == nil && planned >= creator.MaxPlanned {
		return full
	}
	return err
}

// update locks a creator's row, lets change edit it, and saves it.
func (t itemTable[T]) update(ctx context.Context, db *DB, creatorID, id int64, change func(*T) error) (*T, error) {
	return transactFor(ctx, db, "update "+t.name, func(tx pgx.Tx) (*T, error) {
		item, err := t.get(ctx, tx, `id = $1 and member_id = $2 for no key update`, id, creatorID)
		if err != nil {
			return nil, err
		}
		if err := change(item); err != nil {
			return nil, err
		}
		return item, t.save(ctx, tx, item)
	})
}

// createOnce runs insert, unless the creator has used the key for this table before, and returns the row that
// the first call made. A second call with the same key waits on the key's row until the first has committed.
func (t itemTable[T]) createOnce(ctx context.Context, db *DB, creatorID int64, key *string, insert func(pgx.Tx) (int64, error)) (*T, error) {
	return transactFor(ctx, db, "insert into "+t.name, func(tx pgx.Tx) (*T, error) {
		id, err := t.claim(ctx, tx, creatorID, key, insert)
		if err != nil {
			return nil, err
		}
		return t.get(ctx, tx, `id = $1 and member_id = $2`, id, creatorID)
	})
}

func (t itemTable[T]) claim(ctx context.Context, tx pgx.Tx, creatorID int64, key *string, insert func(pgx.Tx) (int64, error)) (int64, error) {
	if key == nil || core.IsBlank(*key) { // a client that always sends "" means no key
		return insert(tx)
	}
	hash := sha256.Sum256([]byte(*key))
	var earlier *int64
	err := tx.QueryRow(ctx, `
		insert into bff.idempotency_key as k (member_id, mutation, key_hash) values ($1, $2, $3)
		on conflict (member_id, mutation, key_hash) do update set result_id = k.result_id
		returning result_id`, creatorID, t.name, hash[:]).Scan(&earlier)
	if err != nil {
		return 0, err
	}
	if earlier != nil {
		return *earlier, nil
	}
	id, err := insert(tx)
	if err == nil {
		_, err = tx.Exec(ctx, `update bff.idempotency_key set result_id = $4 where (member_id, mutation, key_hash) = ($1, $2, $3)`,
			creatorID, t.name, hash[:], id)
	}
	return id, err
}
