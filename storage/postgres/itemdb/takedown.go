package itemdb

import (
	"context"
	"slices"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// Takedowns implements creator.TakedownStore.
type Takedowns[T any] struct {
	db       *postgres.DB
	table    Table[T]
	owner    func(tx postgres.Tx, ctx context.Context, id int64) (int64, error)
	isActive func(*T) *bool
}

// PostTakedowns returns the store that hides and restores posts.
func PostTakedowns(db *postgres.DB) Takedowns[creator.Post] {
	return Takedowns[creator.Post]{db, PostTable, postgres.Tx.PostOwner, func(p *creator.Post) *bool { return &p.IsActive }}
}

// AudioTakedowns returns the store that hides and restores audio.
func AudioTakedowns(db *postgres.DB) Takedowns[creator.Audio] {
	return Takedowns[creator.Audio]{db, AudioTable, postgres.Tx.AudioOwner, func(a *creator.Audio) *bool { return &a.IsActive }}
}

// PhotoTakedowns returns the store that hides and restores photo albums.
func PhotoTakedowns(db *postgres.DB) Takedowns[creator.Photo] {
	return Takedowns[creator.Photo]{db, photoTable, postgres.Tx.PhotoOwner, func(p *creator.Photo) *bool { return &p.IsActive }}
}

var photoTable = Table[creator.Photo]{
	name: "photo",
	kind: news.PhotoContent,
	lock: func(ctx context.Context, tx postgres.Tx, creatorID, id int64) (*creator.Photo, error) {
		row, err := tx.LockPhoto(ctx, sqlc.LockPhotoParams{ID: id, MemberID: creatorID})
		return &creator.Photo{Audio: *ToAudio(sqlc.Content(row))}, err
	},
	Save: func(ctx context.Context, tx postgres.Tx, p *creator.Photo) error {
		return tx.SetPhotoActive(ctx, sqlc.SetPhotoActiveParams{ID: p.ID, IsActive: p.IsActive})
	},
}

// TakeDown implements creator.TakedownStore.
func (s Takedowns[T]) TakeDown(ctx context.Context, id int64) (*T, error) {
	return s.setActive(ctx, id, false, func(tx postgres.Tx) error {
		return tx.RecordTakedown(ctx, sqlc.RecordTakedownParams{Type: string(s.table.kind), ID: id})
	})
}

// Restore implements creator.TakedownStore.
func (s Takedowns[T]) Restore(ctx context.Context, id int64, now time.Time) (*T, error) {
	return s.setActive(ctx, id, true, func(tx postgres.Tx) error {
		rows, err := SourceRows(ctx, tx, s.table.kind, []int64{id})
		if err != nil {
			return err
		}
		released := slices.DeleteFunc(rows, func(row news.SourceRow) bool { return row.ReleaseAt.After(now) })
		rankings, err := RankingsOf(ctx, tx, s.table.kind, released, now)
		if err != nil {
			return err
		}
		keys := core.Map(rankings, func(entry sqlc.RankingsOfRowsRow) string { return entry.SourceKey })
		_, err = tx.UndoTakedown(ctx, sqlc.UndoTakedownParams{Type: string(s.table.kind), ID: id, RankingKeys: keys, Now: now})
		return postgres.IfNoRow(err, creator.ErrNotTakenDown)
	})
}

// The background work forgets the takedowns of the rows that it has found active. It holds this lock alone, so none is recorded meanwhile.
var awaitBackgroundWork = `select pg_advisory_xact_lock_shared(` + postgres.PublishingLock.Arguments() + `)`

// setActive runs record only if the item changes.
func (s Takedowns[T]) setActive(ctx context.Context, id int64, isActive bool, record func(postgres.Tx) error) (*T, error) {
	return postgres.Transact(ctx, s.db.On(postgres.BackOffice), "hide or show a row of "+s.table.name, func(tx postgres.Tx) (*T, error) {
		if _, err := tx.Exec(ctx, awaitBackgroundWork); err != nil {
			return nil, err
		}
		creatorID, err := s.owner(tx, ctx, id)
		if err != nil {
			return nil, postgres.IfNoRow(err, creator.ErrNoItem)
		}
		item, err := s.table.lock(ctx, tx, creatorID, id)
		if err != nil || *s.isActive(item) == isActive {
			return item, postgres.IfNoRow(err, creator.ErrNoItem)
		}
		if err := record(tx); err != nil {
			return nil, err
		}
		*s.isActive(item) = isActive
		return item, s.table.Save(ctx, tx, item)
	})
}
