package postgres

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/fresh"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// Members implements member.Store.
type Members struct{ db *DB }

// Members returns the store of members and their relations.
func (db *DB) Members() Members { return Members{db} }

// In the order of member.Account's fields.
const accountColumns = `id, nickname, profile_image, role, gender, country_code, is_auth, is_adult_content_visible, is_active`

var scanAccount = pgx.RowToAddrOfStructByPos[member.Account]

// Every request runs this. The aggregates keep the order of the index scans beneath them.
const viewerSQL = `
select m.nickname, m.profile_image, m.role = 'CREATOR', m.gender, m.country_code, m.is_auth, m.is_adult_content_visible,
       follows.creators, follows.numbers, follows.times,
       array(select blocked_member_id from block_member where member_id = $1 and is_active
             union all
             select member_id from block_member where blocked_member_id = $1 and is_active),
       mutes.creators, mutes.times, mutes.untils,
       marker.visible_from, array[marker.publication, marker.rank_key, marker.creator_key],
       pg_postmaster_start_time(), pg_current_snapshot()::text,
       case when $2 is distinct from pg_current_snapshot()::text
            then array(select subject from bff.changes_since($2::text::pg_snapshot, '{creator}', 2000)) end
from member m
cross join (select array_agg(creator_id) creators, array_agg(follow_no) numbers, array_agg(followed_at) times
            from (select * from creator_following where member_id = $1 and is_active order by creator_id) f) follows
cross join (select array_agg(creator_id) creators, array_agg(muted_at) times, array_agg(until) untils
            from bff.mute where member_id = $1) mutes
left join bff.news_marker marker on marker.member_id = $1
where m.id = $1 and m.is_active`

// Viewer implements member.Store.
func (s Members) Viewer(ctx context.Context, id int64, since fresh.Position) (*member.Viewer, fresh.Changes, error) {
	var (
		viewer                   = &member.Viewer{Account: member.Account{ID: id, Role: member.RoleUser, IsActive: true}}
		isCreator                bool
		followed, numbers, muted []int64
		followedAt, mutedAt      []time.Time
		mutedUntil               []*time.Time
		markedAt                 *time.Time
		markerKeys               [3]*int64
		log                      logReading
	)
	err := s.db.pool.QueryRow(ctx, viewerSQL, id, snapshotParam(since)).Scan(
		&viewer.Nickname, &viewer.ProfileImagePath, &isCreator, (*string)(&viewer.Gender), &viewer.CountryCode,
		&viewer.IsIdentityVerified, &viewer.AdultContentVisible,
		&followed, &numbers, &followedAt, &viewer.Blocked, &muted, &mutedAt, &mutedUntil, &markedAt, &markerKeys,
		&log.started, &log.snapshot, &log.creators)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil, fresh.Changes{Until: since}, nil
	}
	if err != nil {
		return nil, fresh.Changes{}, failure("read the member", err)
	}

	if isCreator {
		viewer.Role = member.RoleCreator
	}
	slices.Sort(viewer.Blocked)
	viewer.Follows = make([]member.Follow, len(followed))
	for i, creatorID := range followed {
		viewer.Follows[i] = member.Follow{CreatorID: creatorID, No: numbers[i], At: followedAt[i]}
	}
	if muted != nil {
		viewer.Mutes = make(map[int64]member.Mute, len(muted))
		for i, creatorID := range muted {
			viewer.Mutes[creatorID] = member.Mute{At: mutedAt[i], Until: mutedUntil[i]}
		}
	}
	if markedAt != nil {
		viewer.Marker = &core.Position{At: *markedAt, Keys: [3]int64{*markerKeys[0], *markerKeys[1], *markerKeys[2]}}
	}
	return viewer, log.changes(since), nil
}

// Accounts implements member.Store.
func (s Members) Accounts(ctx context.Context, ids []int64) ([]*member.Account, error) {
	accounts, err := collect(ctx, s.db.pool, scanAccount, `select `+accountColumns+` from member where id = any ($1)`, ids)
	return accounts, failure("read members", err)
}

// Upsert implements member.Store.
func (s Members) Upsert(ctx context.Context, id int64, now time.Time, change func(*member.Account) error) (*member.Account, error) {
	return transactFor(ctx, s.db, "upsert a member", func(tx pgx.Tx) (*member.Account, error) {
		accounts, err := collect(ctx, tx, scanAccount, `
			insert into member (id, nickname, created_at) values ($1, '', $2)
			on conflict (id) do update set nickname = member.nickname
			returning `+accountColumns, id, now)
		if err != nil {
			return nil, err
		}
		a := accounts[0]
		if err := change(a); err != nil {
			return nil, err
		}
		_, err = tx.Exec(ctx, `
			update member set nickname = $2, profile_image = $3, role = $4, gender = $5, country_code = $6, is_auth = $7, is_active = $8
			where id = $1`,
			id, a.Nickname, a.ProfileImagePath, a.Role, a.Gender, a.CountryCode, a.IsIdentityVerified, a.IsActive)
		return a, err
	})
}

// SetAdultContentVisible implements member.Store.
func (s Members) SetAdultContentVisible(ctx context.Context, id int64, visible bool) error {
	_, err := s.db.pool.Exec(ctx, `update member set is_adult_content_visible = $2 where id = $1`, id, visible)
	return failure("store the content preference", err)
}
