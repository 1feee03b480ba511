package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/news"
)

// Inboxes implements news.InboxStore.
type Inboxes struct{ db *DB }

// Inboxes returns the store that reads news.
func (db *DB) Inboxes() Inboxes { return Inboxes{db} }

const selectPointers = `select visible_from, publication, item_id, creator_id, follow_no from bff.inbox where member_id = $1`

func (s Inboxes) pointers(ctx context.Context, expected int, sql string, args ...any) ([]news.Pointer, error) {
	rows, _ := s.db.pool.Query(ctx, sql, args...) // its error comes out of the rows
	pointers := make([]news.Pointer, 0, expected)
	var p news.Pointer
	_, err := pgx.ForEachRow(rows, []any{&p.VisibleFrom, &p.Publication, &p.ItemID, &p.CreatorID, &p.FollowNo}, func() error {
		pointers = append(pointers, p)
		return nil
	})
	return pointers, failure("read the inbox", err)
}

// Pointers implements news.InboxStore.
func (s Inboxes) Pointers(ctx context.Context, memberID int64, at time.Time, publication int64, limit int) ([]news.Pointer, error) {
	return s.pointers(ctx, limit, selectPointers+` and (visible_from, publication) <= ($2, $3)
		order by visible_from desc, publication desc fetch first $4 rows with ties`, memberID, at, publication, limit)
}

// PointersTo implements news.InboxStore.
func (s Inboxes) PointersTo(ctx context.Context, memberID int64, sourceKey string) ([]news.Pointer, error) {
	return s.pointers(ctx, 1, selectPointers+` and item_id = (select id from bff.news_item where source_key = $2)`, memberID, sourceKey)
}

// NextDue implements news.InboxStore.
func (s Inboxes) NextDue(ctx context.Context, memberID int64, now time.Time) (due *time.Time, err error) {
	err = s.db.pool.QueryRow(ctx, `select min(visible_from) from bff.inbox where member_id = $1 and visible_from > $2`, memberID, now).Scan(&due)
	return due, failure("read the inbox", err)
}

// A row that has passed to another creator no longer counts as the item's source.
const sourcesSQL = `
select i.id, i.source_key, i.type, i.target_id, source.*, i.rank
from bff.news_item i
cross join lateral (
    select '', content, image_path, is_adult, created_at, created_at from creator_community
    where i.type = 'COMMUNITY_POST' and id = i.target_id and member_id = i.creator_id and is_active
    union all
    select title, detail, cover_image, is_adult, created_at, coalesce(release_date, created_at) from content
    where i.type = 'AUDIO_CONTENT' and id = i.target_id and member_id = i.creator_id and is_active
    union all
    select '', '', null, false, i.published_at, i.visible_from
    where i.type = 'CREATOR_RANKING' and i.rank is not null
) source
where i.id = any ($1)`

// Sources implements news.InboxStore.
func (s Inboxes) Sources(ctx context.Context, itemIDs []int64) ([]news.Source, error) {
	sources, err := collect(ctx, s.db.pool, pgx.RowToStructByPos[news.Source], sourcesSQL, itemIDs)
	return sources, failure("read news items", err)
}

// AdvanceMarker implements news.InboxStore.
func (s Inboxes) AdvanceMarker(ctx context.Context, memberID int64, to core.Position) error {
	_, err := s.db.pool.Exec(ctx, `
		insert into bff.news_marker as m (member_id, visible_from, publication, rank_key, creator_key) values ($1, $2, $3, $4, $5)
		on conflict (member_id) do update set visible_from = $2, publication = $3, rank_key = $4, creator_key = $5
		where (m.visible_from, m.publication, m.rank_key, m.creator_key) < ($2, $3, $4, $5)`,
		memberID, to.At, to.Keys[0], to.Keys[1], to.Keys[2])
	return failure("move the news marker", err)
}
