package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/recommendation"
)

// CharacterSnapshots implements recommendation.Store.
type CharacterSnapshots struct {
	characterActivity
	db *DB
}

// NewCharacterSnapshots returns the store of AI character snapshots.
func NewCharacterSnapshots(db *DB) *CharacterSnapshots {
	return &CharacterSnapshots{characterActivity: characterActivity{db.pool}, db: db}
}

// SnapshotJob asks for the daily run, or for making up one that was missed.
type SnapshotJob struct {
	MakeUp bool `json:"make_up"`
}

// Kind names the job in the queue.
func (SnapshotJob) Kind() string { return "character_snapshot" }

const latestStampSQL = `select snapshot_at, made_at from bff.character_snapshot order by snapshot_at desc limit 1`

// One statement, so that a rerun is seen whole or not at all. A snapshot with nothing to show gives one row of nulls.
const latestListingSQL = `
select s.snapshot_at, s.made_at, shown.id, coalesce(shown.creator_member_id, 0), coalesce(shown.name, ''),
       coalesce(shown.description, ''), shown.image_path, shown.original_work_title,
       coalesce(shown.is_adult, false), coalesce(shown.total_chat_count, 0), coalesce(creator.nickname, ''), creator.profile_image
from (` + latestStampSQL + `) s
left join lateral (
	select c.*, r.rank, r.total_chat_count
	from bff.character_rank r, lateral (select * from chat_character where id = r.character_id offset 0) c
	where r.snapshot_at = s.snapshot_at and ` + recommendable + `
) shown on true
left join lateral (select nickname, profile_image from member where id = shown.creator_member_id offset 0) creator on true
order by shown.rank`

// Latest returns the latest snapshot's characters that may still be recommended, with their current text.
func (s *CharacterSnapshots) Latest(ctx context.Context) (recommendation.Listing, error) {
	var (
		listing recommendation.Listing
		stamp   recommendation.Stamp
		id      *int64
		c       recommendation.Character
	)
	rows, err := s.db.pool.Query(ctx, latestListingSQL)
	if err == nil {
		_, err = pgx.ForEachRow(rows, []any{
			&stamp.SnapshotAt, &stamp.MadeAt, &id, &c.CreatorID, &c.Name,
			&c.Description, &c.ImagePath, &c.OriginalWorkTitle, &c.IsAdult, &c.TotalChatCount, &c.CreatorNickname, &c.CreatorImagePath,
		}, func() error {
			listing.Stamp = &stamp
			if id != nil {
				c.ID = *id
				listing.Characters = append(listing.Characters, new(c))
			}
			return nil
		})
	}
	return listing, failure("read the AI character snapshot", err)
}
