package postgres

import (
	"context"
	"math"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/news"
)

// DeliveryLimits says how audiences are divided.
type DeliveryLimits struct {
	Inline int // an audience up to this size is served in the publishing transaction
	Chunk  int // followers served in one transaction of a queued delivery
}

// One transaction serves at most this many inline audiences' worth, so that a long ranking still answers in time.
const inlineAudiences = 50

// The followers of items $1 with ids from $2 to $3, at most $4 for each.
const audienceSQL = `
with audience as materialized (
    select f.member_id, i.visible_from, i.publication, i.id as item_id, i.creator_id, f.follow_no,
           f.follow_no < i.cutoff and (i.followed_by is null or f.followed_at <= i.followed_by) as earned
    from bff.news_item i
    cross join lateral (select member_id, follow_no, followed_at from creator_following
                        where creator_id = i.creator_id and is_active and member_id between $2 and $3
                        order by member_id limit $4) f
    where i.id = any ($1)
), logged as (
    insert into bff.change_log (topic, subject) select 'delivery', creator_id from bff.news_item where id = any ($1)
)`

const (
	insertPointersSQL = audienceSQL + `, written as (
    insert into bff.inbox (member_id, visible_from, publication, item_id, creator_id, follow_no)
    select member_id, visible_from, publication, item_id, creator_id, follow_no from audience where earned
)
select count(*), count(*) filter (where earned), max(member_id) from audience`

	movePointersSQL = audienceSQL + `, written as (
    update bff.inbox p set visible_from = a.visible_from from audience a
    where p.member_id = a.member_id and p.item_id = a.item_id and p.visible_from <> a.visible_from
)
select count(*), 0, max(member_id) from audience`
)

// stretch is a range of member ids, both ends included.
type stretch struct{ first, last int64 }

var everybody = stretch{math.MinInt64, math.MaxInt64}

// visited is how far one statement got through an audience.
type visited struct {
	followers, rows int64
	lastMember      *int64
}

// visit adds or moves the items' inbox rows for the followers in a stretch, at most limit of them unless that is nil.
func visit(ctx context.Context, tx pgx.Tx, itemIDs []int64, isMove bool, members stretch, limit *int) (v visited, err error) {
	sql := insertPointersSQL
	if isMove {
		sql = movePointersSQL
	}
	err = tx.QueryRow(ctx, sql, itemIDs, members.first, members.last, limit).Scan(&v.followers, &v.rows, &v.lastMember)
	return v, err
}

// walkIndexes keeps the transaction to ordered index scans. A creator's audience can be a million times the
// average, and a plan made for the average would read and sort all of it for every chunk.
const walkIndexes = `set local enable_seqscan = off; set local enable_bitmapscan = off; set local enable_hashjoin = off;
	set local enable_mergejoin = off; set local jit = off`

const audienceSizesSQL = `
select i.id, i.published_at,
       (select count(*) from (select from creator_following where creator_id = i.creator_id and is_active order by member_id limit $2) f) as size
from bff.news_item i where i.id = any ($1) order by size, i.id`

// fanOut serves the items' audiences, the small ones at once and the others through the queue.
func (s Publications) fanOut(ctx context.Context, tx pgx.Tx, itemIDs []int64, isMove bool) (delivered news.Delivered, err error) {
	if _, err := tx.Exec(ctx, walkIndexes); err != nil {
		return delivered, err
	}
	type audience struct {
		ItemID      int64
		PublishedAt time.Time
		Size        int
	}
	audiences, err := collect(ctx, tx, pgx.RowToStructByPos[audience], audienceSizesSQL, itemIDs, s.limits.Inline+1)
	if err != nil {
		return delivered, err
	}
	var inline, queued []int64
	budget := inlineAudiences * s.limits.Inline
	for _, a := range audiences {
		if budget -= a.Size; a.Size > s.limits.Inline || budget < 0 {
			queued = append(queued, a.ItemID)
		} else {
			inline, delivered.Completed = append(inline, a.ItemID), append(delivered.Completed, a.PublishedAt)
		}
	}
	if inline != nil {
		v, err := visit(ctx, tx, inline, isMove, everybody, nil)
		if err != nil {
			return delivered, err
		}
		delivered.Rows = v.rows
	}
	return delivered, s.enqueue(ctx, tx, queued, isMove, everybody)
}
