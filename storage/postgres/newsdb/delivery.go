package newsdb

import (
	"context"
	"errors"
	"maps"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// DeliveryLimits says how audiences are divided.
type DeliveryLimits struct {
	Inline int // an audience up to this size is served by the call that publishes
	Chunk  int // followers whom a queued delivery reads at once; see fillChunk
}

// One call serves at most this many inline audiences' worth, so that a long ranking still answers in time.
const inlineAudiences = 50

// publish makes the items' new rows known, which outdates their followers' inboxes until those receive them.
// It queues the deliveries to large audiences, and returns the others. The transaction must have run beginPublishing.
func (s Publications) publish(ctx context.Context, tx postgres.Tx, itemIDs []int64, step news.Step) (deliveries []news.Delivery, _ error) {
	if len(itemIDs) == 0 {
		return nil, nil
	}
	items, err := tx.ItemsToDeliver(ctx, sqlc.ItemsToDeliverParams{ItemIDs: itemIDs, AtMost: s.limits.Inline + 1})
	if err != nil {
		return nil, err
	}
	var queued []int64
	checksums, budget := map[int64]inbox.Checksum{}, inlineAudiences*s.limits.Inline
	for _, row := range items {
		item, record := row.BffNewsItem, toRecord(row.BffNewsItem)
		checksums[item.CreatorID] = checksums[item.CreatorID].Plus(record.Row().Checksum())
		if item.VisibleFrom.Before(step.Since) { // no inbox reaches down so far
			continue
		}
		if budget -= row.Followers; row.Followers > s.limits.Inline || budget < 0 {
			queued = append(queued, item.ID)
			continue
		}
		delivery, _, err := nextChunk(ctx, tx, item, postgres.AllIDs.First, s.limits.Inline+1)
		if err != nil {
			return nil, err
		}
		deliveries = append(deliveries, delivery)
	}
	if err := s.enqueue(ctx, tx, queued); err != nil {
		return nil, err
	}
	// This comes late, because the same creator's other publications wait from here until the commit.
	creatorIDs := slices.Collect(maps.Keys(checksums))
	if err := tx.AddToChecksums(ctx, sqlc.AddToChecksumsParams{
		CreatorIDs: creatorIDs, Checksums: core.Map(creatorIDs, func(id int64) int64 { return int64(checksums[id]) }), Modulus: inbox.ChecksumModulus,
	}); err != nil {
		return nil, err
	}
	return deliveries, tx.RenumberNewsItems(ctx, itemIDs)
}

// nextChunk returns an item's delivery to the active ones among so many followers, from an id on, and the id to go on from.
func nextChunk(ctx context.Context, tx postgres.Tx, item sqlc.BffNewsItem, firstMember int64, size int) (_ news.Delivery, nextMember int64, _ error) {
	chunk, err := tx.ActiveFollowers(ctx, sqlc.ActiveFollowersParams{CreatorID: item.CreatorID, FirstMember: firstMember, Size: size})
	record := toRecord(item)
	return news.Delivery{
		Row: record.Row(), MemberIDs: chunk.MemberIDs, AnnouncedAt: item.AnnouncedAt, IsLast: chunk.Examined < size || chunk.LastMember == postgres.AllIDs.Last,
	}, chunk.LastMember + 1, err
}

const maxReadsForChunk = 10

// fillChunk is nextChunk, and reads on while the chunk is under half full of active followers.
// Each chunk costs a commit, so their number should go by the active part of an audience.
func (s Publications) fillChunk(ctx context.Context, tx postgres.Tx, item sqlc.BffNewsItem, from int64) (chunk news.Delivery, nextMember int64, err error) {
	for range maxReadsForChunk {
		earlier := chunk.MemberIDs
		chunk, from, err = nextChunk(ctx, tx, item, from, s.limits.Chunk)
		chunk.MemberIDs = append(earlier, chunk.MemberIDs...)
		if err != nil || chunk.IsLast || 2*len(chunk.MemberIDs) >= s.limits.Chunk {
			break
		}
	}
	return chunk, from, err
}

// DeliverChunk implements news.DeliveryQueue. It holds no connection while it delivers.
func (s Publications) DeliverChunk(ctx context.Context, deliveryID int64, deliver func(context.Context, news.Delivery) error) (more bool, _ error) {
	on, pause := s.db.On(postgres.Deliveries), s.db.PauseForRequests()
	cursor := sqlc.AdvanceDeliveryParams{ID: deliveryID}
	chunk, err := postgres.Walking(ctx, on, "deliver news", func(tx postgres.Tx) (*news.Delivery, error) {
		queued, err := tx.Delivery(ctx, deliveryID)
		if errors.Is(err, pgx.ErrNoRows) { // another job has finished it, or its item is gone
			return nil, tx.DeleteDelivery(ctx, deliveryID)
		}
		if err != nil {
			return nil, err
		}
		chunk, next, err := s.fillChunk(ctx, tx, queued.BffNewsItem, queued.FirstMember)
		cursor.FirstMember, cursor.NextMember = queued.FirstMember, next
		return &chunk, err
	})
	if chunk == nil {
		return false, err
	}
	if err := deliver(ctx, *chunk); err != nil {
		return false, err
	}
	if chunk.IsLast {
		return false, postgres.Failure("finish a delivery", on.DeleteDelivery(ctx, deliveryID))
	}
	advanced, err := on.AdvanceDelivery(ctx, cursor) // of two jobs that work one delivery, the slower ends here
	pause(ctx)
	return advanced > 0, postgres.Failure("advance a delivery", err)
}
