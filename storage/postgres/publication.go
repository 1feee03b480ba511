package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/news"
)

// Publications implements news.PublishStore. No other store writes inboxes.
type Publications struct {
	db     *DB
	limits DeliveryLimits
}

// Publications returns the store that publishes news.
func (db *DB) Publications(limits DeliveryLimits) Publications { return Publications{db, limits} }

// publishable is a post or audio as the inbox needs it.
type publishable struct {
	kind                   news.Type
	id, creatorID          int64
	createdAt, visibleFrom time.Time
}

func publishablePost(p *creator.Post) publishable {
	return publishable{news.CommunityPost, p.ID, p.CreatorID, p.CreatedAt, p.CreatedAt}
}

func publishableAudio(a *creator.Audio) publishable {
	return publishable{news.AudioContent, a.ID, a.CreatorID, a.CreatedAt, a.ReleaseTime()}
}

// CreatePost implements news.PublishStore.
func (s Publications) CreatePost(ctx context.Context, post *creator.Post, key *string) (_ *creator.Post, delivered news.Delivered, err error) {
	stored, err := postTable.createOnce(ctx, s.db, post.CreatorID, key, func(tx pgx.Tx) (_ int64, err error) {
		if err = insertPost(ctx, tx, post); err == nil {
			delivered, err = s.publish(ctx, tx, publishablePost(post), post.CreatedAt, nil)
		}
		return post.ID, err
	})
	return stored, delivered, err
}

// CreateAudio implements news.PublishStore.
func (s Publications) CreateAudio(ctx context.Context, audio *creator.Audio, key *string) (_ *creator.Audio, delivered news.Delivered, err error) {
	stored, err := audioTable.createOnce(ctx, s.db, audio.CreatorID, key, func(tx pgx.Tx) (_ int64, err error) {
		if err = insertAudio(ctx, tx, audio); err == nil {
			delivered, err = s.publish(ctx, tx, publishableAudio(audio), audio.CreatedAt, nil)
		}
		return audio.ID, err
	})
	return stored, delivered, err
}

// ReviseAudio implements news.PublishStore.
func (s Publications) ReviseAudio(ctx context.Context, creatorID, id int64, change func(*creator.Audio) error) (*creator.Audio, error) {
	withNews := audioTable
	withNews.save = func(ctx context.Context, tx pgx.Tx, audio *creator.Audio) error {
		if err := audioTable.save(ctx, tx, audio); err != nil {
			return err
		}
		return s.move(ctx, tx, publishableAudio(audio))
	}
	return withNews.update(ctx, s.db, creatorID, id, change)
}

// Announce implements news.PublishStore.
func (s Publications) Announce(ctx context.Context, kind news.Type, id int64, now time.Time) (news.Delivered, error) {
	return transactFor(ctx, s.db, "announce", func(tx pgx.Tx) (news.Delivered, error) {
		source, err := lockPublishable(ctx, tx, kind, id)
		if err != nil {
			return news.Delivered{}, err
		}
		return s.publish(ctx, tx, source, now, &source.createdAt)
	})
}

// lockPublishable reads a row, and keeps its release from moving until its item exists to move with it.
func lockPublishable(ctx context.Context, tx pgx.Tx, kind news.Type, id int64) (publishable, error) {
	if kind == news.CommunityPost {
		post, err := postTable.get(ctx, tx, `id = $1`, id)
		if err != nil {
			return publishable{}, err
		}
		return publishablePost(post), nil
	}
	audio, err := audioTable.get(ctx, tx, `id = $1 for share`, id)
	if err != nil {
		return publishable{}, err
	}
	return publishableAudio(audio), nil
}

// publish makes the source's item and delivers it, to the follows made by followedBy unless that is nil.
// If the item exists, it only moves it to where it now belongs.
func (s Publications) publish(ctx context.Context, tx pgx.Tx, source publishable, now time.Time, followedBy *time.Time) (news.Delivered, error) {
	created, err := collect(ctx, tx, pgx.RowTo[int64], `
		insert into bff.news_item (source_key, type, creator_id, target_id, publication, cutoff, followed_by, published_at, visible_from)
		select $1, $2, $3, $4, no as publication, no as cutoff, $5, $6, $7 from nextval('bff.event_no') no
		on conflict (source_key) do nothing returning id`,
		source.kind.Key(source.id), source.kind, source.creatorID, source.id, followedBy, now, source.visibleFrom)
	if err != nil {
		return news.Delivered{}, err
	}
	if len(created) == 0 {
		return news.Delivered{}, s.move(ctx, tx, source)
	}
	return s.fanOut(ctx, tx, created, false)
}

// move reorders the source's item in every inbox, if it has one and it is out of place.
func (s Publications) move(ctx context.Context, tx pgx.Tx, source publishable) error {
	moved, err := collect(ctx, tx, pgx.RowTo[int64],
		`update bff.news_item set visible_from = $2 where source_key = $1 and visible_from <> $2 returning id`,
		source.kind.Key(source.id), source.visibleFrom)
	if err == nil && len(moved) > 0 {
		_, err = s.fanOut(ctx, tx, moved, true)
	}
	return err
}
