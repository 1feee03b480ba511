package postgres

import (
	"context"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// Inboxes implements news.InboxStore.
type Inboxes struct{ db *DB }

// Inboxes returns the store that reads news.
func (db *DB) Inboxes() Inboxes { return Inboxes{db} }

type inboxRequest struct {
	memberID    int64
	at          time.Time
	publication int64
	limit       int
}

// Rows implements news.InboxStore.
func (s Inboxes) Rows(ctx context.Context, memberID int64, from news.Cursor, limit int) ([]news.Row, error) {
	rows, err := s.db.inboxes.Do(ctx, inboxRequest{memberID, from.At, from.Publication, limit})
	return rows, failure("read the inbox", err)
}

// The late rows have an index of their own, so that only a member who has any needs a visit to the table.
const inboxesSQL = `
select q.place - 1, p.*, late.has_any and bff.is_late(q.id, p.visible_from, p.publication, p.item_id)
from unnest((select $1::bigint[]), (select $2::timestamptz[]), (select $3::bigint[]), (select $4::bigint[]))
     with ordinality q (id, at, below, size, place)
cross join lateral (select (select true from bff.inbox where member_id = q.id and is_late limit 1) is not null as has_any offset 0) late
cross join lateral (select visible_from, publication, item_id, creator_id, follow_no from bff.inbox
                    where member_id = q.id and (visible_from, publication) <= (q.at, q.below)
                    order by visible_from desc, publication desc fetch first (q.size) rows with ties) p`

func (s share) readInboxes(ctx context.Context, requests []inboxRequest) ([][]news.Row, error) {
	rows, _ := s.Query(ctx, inboxesSQL, // its error comes out of the rows
		core.Map(requests, func(q inboxRequest) int64 { return q.memberID }),
		core.Map(requests, func(q inboxRequest) time.Time { return q.at }),
		core.Map(requests, func(q inboxRequest) int64 { return q.publication }),
		core.Map(requests, func(q inboxRequest) int64 { return int64(q.limit) }))
	results := core.Map(requests, func(q inboxRequest) []news.Row { return make([]news.Row, 0, q.limit) })
	return distribute(rows, results, func(r *news.Row) []any {
		return []any{&r.VisibleFrom, &r.Publication, &r.ItemID, &r.CreatorID, &r.FollowNo, &r.IsLate}
	})
}

// RowsOf implements news.InboxStore.
func (s Inboxes) RowsOf(ctx context.Context, memberID int64, sourceKey string) ([]news.Row, error) {
	rows, err := s.db.on(lookups).InboxRowsOf(ctx, sqlc.InboxRowsOfParams{MemberID: memberID, SourceKey: sourceKey})
	return core.Map(rows, func(row sqlc.InboxRowsOfRow) news.Row { return news.Row(row) }), failure("read the inbox", err)
}

// NextDue implements news.InboxStore.
func (s Inboxes) NextDue(ctx context.Context, memberID int64, now time.Time) (*time.Time, error) {
	due, err := s.db.on(inboxReads).NextDue(ctx, sqlc.NextDueParams{MemberID: memberID, Now: now})
	if err != nil {
		return nil, failure("read the inbox", ifNoRow(err, nil))
	}
	return &due, nil
}

// UnreadFrom implements news.InboxStore.
func (s Inboxes) UnreadFrom(ctx context.Context, memberID int64, marker time.Time) (time.Time, error) {
	from, err := s.db.on(inboxReads).UnreadFrom(ctx, sqlc.UnreadFromParams{MemberID: memberID, Marker: marker})
	return from, failure("read the inbox", err)
}

// Sources implements news.InboxStore.
func (s Inboxes) Sources(ctx context.Context, itemIDs []int64) ([]news.Source, error) {
	return newsSources(ctx, s.db.on(sourceReads).Queries, itemIDs)
}

func newsSources(ctx context.Context, q *sqlc.Queries, itemIDs []int64) ([]news.Source, error) {
	rows, err := q.NewsSources(ctx, sqlc.NewsSourcesParams{ItemIDs: itemIDs, TextBytes: core.PrefixBytes(news.MaxBody)})
	return core.Map(rows, func(r sqlc.NewsSourcesRow) news.Source {
		times := creator.Audio{CreatedAt: r.CreatedAt, ReleaseAt: r.ReleaseDate} // every type reports its times as audio does
		return news.Source{
			ItemID: r.ID, SourceKey: r.SourceKey, Type: r.Type, TargetID: r.TargetID, Title: r.Title, Text: r.Text,
			ImagePath: r.ImagePath, Price: r.Price, IsAdult: r.IsAdult, OccurredAt: r.CreatedAt, VisibleFrom: times.ReleaseTime(), Rank: r.Rank,
		}
	}), failure("read news items", err)
}

// AdvanceMarker implements news.InboxStore.
func (s Inboxes) AdvanceMarker(ctx context.Context, memberID int64, to core.Position, now time.Time) error {
	_, err := transact(ctx, s.db.on(memberWrites), "move the news marker", func(tx transaction) (none struct{}, err error) {
		if err := tx.AdvanceMarker(ctx, sqlc.AdvanceMarkerParams{
			MemberID: memberID, VisibleFrom: to.At, Publication: to.Keys[0], RankKey: to.Keys[1], CreatorKey: to.Keys[2],
		}); err != nil {
			return none, err
		}
		return none, tx.MarkLateNewsRead(ctx, sqlc.MarkLateNewsReadParams{
			MemberID: memberID, VisibleFrom: to.At, Publication: to.Keys[0], RankKey: to.Keys[1], CreatorKey: to.Keys[2], Now: now,
		})
	})
	return err
}

// Prune implements news.PublishStore. It works in short transactions.
func (s Publications) Prune(ctx context.Context, before time.Time) error {
	for first := everybody.first; ; {
		last, err := s.db.on(housekeeping).PruneInboxes(ctx, sqlc.PruneInboxesParams{FirstMember: first, Before: before, Size: s.limits.Chunk * chunksPerJob})
		if err != nil || last == everybody.last {
			return failure("prune the inboxes", err)
		}
		first = last + 1
	}
}
