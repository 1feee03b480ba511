package itemdb

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// PostTable stores posts.
var PostTable = Table[creator.Post]{
	name: "creator_community",
	kind: news.CommunityPost,
	work: postgres.Publishing,
	lock: func(ctx context.Context, tx postgres.Tx, creatorID, id int64) (*creator.Post, error) {
		row, err := tx.LockPost(ctx, sqlc.LockPostParams{ID: id, MemberID: creatorID})
		return ToPost(row), err
	},
	Save: func(ctx context.Context, tx postgres.Tx, p *creator.Post) error {
		return tx.UpdatePost(ctx, sqlc.UpdatePostParams{ID: p.ID, Content: p.Text, ImagePath: p.ImagePath, Price: p.Price, IsAdult: p.IsAdult, IsActive: p.IsActive})
	},
}

// ToPost converts a row of the table.
func ToPost(r sqlc.CreatorCommunity) *creator.Post {
	return &creator.Post{ID: r.ID, CreatorID: r.MemberID, Text: r.Content, ImagePath: r.ImagePath, Price: r.Price, IsAdult: r.IsAdult, IsActive: r.IsActive, CreatedAt: r.CreatedAt}
}

// UpdatePost implements creator.StudioStore.
func (s Items) UpdatePost(ctx context.Context, creatorID, id int64, change func(*creator.Post) error) (*creator.Post, error) {
	return PostTable.Update(ctx, s.db, creatorID, id, change)
}

// Posts implements creator.StudioStore.
func (s Items) Posts(ctx context.Context, creatorID int64, below core.Position, limit int) ([]*creator.Post, error) {
	rows, err := s.db.On(postgres.Lookups).Posts(ctx, sqlc.PostsParams{MemberID: creatorID, At: below.At, Below: below.Keys[0], Limit: limit, TextBytes: creator.MaxTextBytes})
	return core.Map(rows, func(r sqlc.PostsRow) *creator.Post { return ToPost(sqlc.CreatorCommunity(r)) }), postgres.Failure("read posts", err)
}
