package postgres

import (
	"context"
	"errors"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/news"
)

// A delivery hands all but its next so many chunks to a new job, which any instance can take.
const chunksPerJob = 10

// delivery is a locked row of bff.delivery, with its item.
type delivery struct {
	id, itemID, creatorID int64
	isMove                bool
	members               stretch
	publishedAt           time.Time
}

// The item is locked too: a release that moves waits for the chunk, and then finds its rows.
const lockDeliverySQL = `
select d.item_id, i.creator_id, d.is_move, d.first_member, d.last_member, i.published_at
from bff.delivery d join bff.news_item i on i.id = d.item_id
where d.id = $1 for update of d for share of i`

// DeliverChunk implements news.PublishStore.
func (s Publications) DeliverChunk(ctx context.Context, deliveryID int64) (step news.Delivered, more bool, err error) {
	err = s.db.transact(ctx, "deliver news", func(tx pgx.Tx) error {
		if _, err := tx.Exec(ctx, walkIndexes); err != nil {
			return err
		}
		d := delivery{id: deliveryID}
		err := tx.QueryRow(ctx, lockDeliverySQL, d.id).
			Scan(&d.itemID, &d.creatorID, &d.isMove, &d.members.first, &d.members.last, &d.publishedAt)
		if errors.Is(err, pgx.ErrNoRows) {
			return nil // another job has finished it
		}
		if err != nil {
			return err
		}
		if d.members.last == everybody.last {
			if more, err = s.split(ctx, tx, d); more || err != nil {
				return err // commit, so that another instance can start on the rest
			}
		}
		step, more, err = s.advance(ctx, tx, d)
		return err
	})
	return step, more, err
}

// split keeps one job's worth of an open-ended delivery, and queues the rest if there is any.
// An audience's first job is a single chunk, because it has priority.
func (s Publications) split(ctx context.Context, tx pgx.Tx, d delivery) (bool, error) {
	keep := s.limits.Chunk * chunksPerJob
	if d.members == everybody {
		keep = s.limits.Chunk
	}
	rest, err := collect(ctx, tx, pgx.RowTo[int64], `
		select member_id from creator_following where creator_id = $1 and is_active and member_id >= $2
		order by member_id offset $3 limit 1`, d.creatorID, d.members.first, keep)
	if err != nil || len(rest) == 0 {
		return false, err
	}
	if _, err := tx.Exec(ctx, `update bff.delivery set last_member = $2 where id = $1`, d.id, rest[0]-1); err != nil {
		return false, err
	}
	return true, s.enqueue(ctx, tx, []int64{d.itemID}, d.isMove, stretch{rest[0], everybody.last})
}

// advance serves the next chunk and moves the cursor past it, or removes the delivery after its last.
func (s Publications) advance(ctx context.Context, tx pgx.Tx, d delivery) (step news.Delivered, more bool, err error) {
	// A crash may lose the chunk, but only together with its cursor, so the commit need not wait for the disk.
	if _, err := tx.Exec(ctx, `set local synchronous_commit = off`); err != nil {
		return step, false, err
	}
	v, err := visit(ctx, tx, []int64{d.itemID}, d.isMove, d.members, &s.limits.Chunk)
	if err != nil {
		return step, false, err
	}
	step.Rows = v.rows
	if v.followers == int64(s.limits.Chunk) && *v.lastMember < d.members.last {
		_, err = tx.Exec(ctx, `update bff.delivery set first_member = $2 where id = $1`, d.id, *v.lastMember+1)
		return step, true, err
	}
	// Stretches that end together take turns, or each would see the other and none would be the last.
	if _, err := tx.Exec(ctx, `select pg_advisory_xact_lock(hashtext('homefeed delivery'), hashint8($1))`, d.itemID); err != nil {
		return step, false, err
	}
	var isLast bool
	err = tx.QueryRow(ctx, `
		with done as (delete from bff.delivery where id = $1)
		select not exists (select from bff.delivery where item_id = $2 and not is_move and id <> $1)`, d.id, d.itemID).Scan(&isLast)
	if isLast && !d.isMove {
		step.Completed = []time.Time{d.publishedAt}
	}
	return step, false, err
}
