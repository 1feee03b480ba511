package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
)

var postTable = itemTable[creator.Post]{
	name:    "creator_community",
	columns: "id, member_id, content, image_path, is_adult, is_active, created_at",
	save: func(ctx context.Context, tx pgx.Tx, p *creator.Post) error {
		_, err := tx.Exec(ctx, `update creator_community set content = $2, image_path = $3, is_adult = $4, is_active = $5 where id = $1`,
			p.ID, p.Text, p.ImagePath, p.IsAdult, p.IsActive)
		return err
	},
}

func insertPost(ctx context.Context, tx pgx.Tx, p *creator.Post) error {
	return tx.QueryRow(ctx, `
		insert into creator_community (member_id, content, image_path, is_adult, created_at)
		values ($1, $2, $3, $4, $5) returning id`,
		p.CreatorID, p.Text, p.ImagePath, p.IsAdult, p.CreatedAt).Scan(&p.ID)
}

// UpdatePost implements creator.StudioStore.
func (s Items) UpdatePost(ctx context.Context, creatorID, id int64, change func(*creator.Post) error) (*creator.Post, error) {
	return postTable.update(ctx, s.db, creatorID, id, change)
}

const newestBelow = `member_id = $1 and is_active and (` + clampedCreation + `, id) < ($2, $3)
	order by ` + clampedCreation + ` desc, id desc limit $4`

// Posts implements creator.StudioStore.
func (s Items) Posts(ctx context.Context, creatorID int64, below core.Position, limit int) ([]*creator.Post, error) {
	posts, err := postTable.list(ctx, s.db.pool, newestBelow, creatorID, below.At, below.Keys[0], limit)
	return posts, failure("read posts", err)
}
