package memberdb

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/words"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/changedb"
)

type viewerRequest struct {
	id    int64
	since cache.Position
}

type viewerResult struct {
	viewer  *member.Viewer
	changes cache.Changes
	isLarge bool // a list is longer than maxSharedRelations
}

// Viewer implements member.Store.
func (s Members) Viewer(ctx context.Context, id int64, since cache.Position) (*member.Viewer, cache.Changes, error) {
	request := viewerRequest{id, since}
	result, err := s.viewers.Do(ctx, request)
	if result.isLarge {
		var results []viewerResult
		results, err = s.readViewers(ctx, s.db.On(postgres.LargeViewerReads), wholeViewersSQL, []viewerRequest{request})
		result = results[0]
	}
	if err != nil {
		result.viewer = nil
	}
	if result.viewer == nil {
		result.changes = cache.Changes{Until: since}
	}
	return result.viewer, result.changes, postgres.Failure("read the member", err)
}

// A member with more follows, blocks or mutes is read again alone, so that those who share a statement do not wait for them.
const maxSharedRelations = 1000

var (
	sharedViewersSQL = fmt.Sprintf(viewersSQL, maxSharedRelations+1, "is not null", callerColumnsSQL, "", "") + callerTablesSQL
	wholeViewersSQL  = fmt.Sprintf(viewersSQL, "all", "is not null", callerColumnsSQL, "", "") + callerTablesSQL
	followersSQL     = withBlockOrMuteSQL + fmt.Sprintf(viewersSQL, "all", "= $2", "", "and (q.id in (table with_block_or_mute)) is true", oneFollowSQL)
)

// oneFollowSQL narrows the arrays of a marker's follows to the creator $2.
const oneFollowSQL = `[coalesce(array_position(followed_creators, $2), 0):coalesce(array_position(followed_creators, $2), 0)]`

// withBlockOrMuteSQL lists the members from $3 to $4 who have a block or a mute with the creator $2. That spares all others three look-ups.
const withBlockOrMuteSQL = `with with_block_or_mute as materialized (
    select member_id from block_member where blocked_member_id = $2 and is_active and member_id between $3 and $4
    union all
    select blocked_member_id from block_member where member_id = $2 and is_active and blocked_member_id between $3 and $4
    union all
    select member_id from bff.mute where creator_id = $2 and member_id between $3 and $4)`

// viewersSQL reads all that decides what members may see. Every request runs it, and so does every notification.
// Its blanks are a limit on each list, a condition on the other member of each relation, further columns, a further condition on blocks and mutes,
// and a slice of the marker's follows. Those are sent only if they differ from the member's follows.
// The aggregates keep the order of the index scans beneath them.
//
// Here and in the other batched statements, a subquery hides the length of the arrays. A planner that
// saw it would find a plan for one member cheaper than the cached one, and plan anew on every call.
const viewersSQL = `
select q.place - 1, bff.short_text(m.nickname), bff.short_text(m.profile_image), case when bff.enum_is(m.role, 'CREATOR') then 'CREATOR' else 'USER' end,
       bff.short_text(m.gender), bff.short_text(m.country_code), m.is_auth, m.is_adult_content_visible,
       control.favorites, control.muted_words, control.hidden_items,
       follows.creators, follows.times,
       array(select blocked_member_id from block_member where member_id = q.id and is_active and blocked_member_id %[2]s %[4]s
             union all
             select member_id from block_member where blocked_member_id = q.id and is_active and member_id %[2]s %[4]s limit %[1]v),
       mutes.creators, mutes.times, mutes.untils,
       marker.visible_from, marker.keys, marker.unread_items, marker.marked_at, marker.has_same_follows is true,
       case when not marker.has_same_follows then marker.creators end, case when not marker.has_same_follows then marker.times end %[3]s
from unnest((select $1::bigint[])) with ordinality q (id, place)
cross join lateral (select * from member where id = q.id and is_active
                      and not exists (select from bff.erased_member e where e.id = q.id) offset 0) m
left join lateral (select * from bff.feed_control where member_id = q.id offset 0) control on true
cross join lateral (select array_agg(creator_id) creators, array_agg(followed_at) times
                    from (select * from creator_following where member_id = q.id and is_active and creator_id %[2]s order by creator_id limit %[1]v) f) follows
cross join lateral (select array_agg(creator_id) creators, array_agg(muted_at) times, array_agg(until) untils
                    from (select * from bff.mute where member_id = q.id and creator_id %[2]s %[4]s order by creator_id limit %[1]v) u) mutes
left join lateral (select visible_from, array[publication, rank_key, creator_key, event_no] keys, unread_items, marked_at,
                          followed_creators%[5]s creators, followed_since%[5]s times,
                          followed_creators%[5]s = follows.creators and followed_since%[5]s = follows.times has_same_follows
                   from bff.news_marker where member_id = q.id offset 0) marker on true`

// callerColumnsSQL adds the latest purchases, and what has changed since the snapshot $2, which keeps the caches exact.
// Each subquery runs once for all the members.
const callerColumnsSQL = `, bought.post_ids, bought.down_to, ` + changedb.EpochSQL + `, (select pg_current_snapshot()::text),
       (select bff.changed_creators(nullif($2::text, '')::pg_snapshot) where $2 is distinct from pg_current_snapshot()::text)`

const callerTablesSQL = `
left join bff.latest_purchases($1, ignores_errors => true) with ordinality bought on bought.ordinality = q.place
where bff.refuse_restored($3)`

// ViewersOfCreator returns the active members among the ids, of which there must be some, each with their relations to one creator only.
func ViewersOfCreator(ctx context.Context, tx postgres.Tx, creatorID int64, ids []int64) (viewers []*member.Viewer, _ error) {
	rows, _ := tx.Query(ctx, followersSQL, ids, creatorID, slices.Min(ids), slices.Max(ids)) // its error comes out of the rows
	var row viewerRow
	_, err := pgx.ForEachRow(rows, row.targets(), func() error {
		viewers = append(viewers, row.take(ids))
		return nil
	})
	return viewers, err
}

func (s Members) readSharedViewers(ctx context.Context, requests []viewerRequest) ([]viewerResult, error) {
	s.db.NoteRequest()
	return s.readViewers(ctx, s.db.On(postgres.ViewerReads), sharedViewersSQL, requests)
}

func (s Members) readViewers(ctx context.Context, on postgres.Share, sql string, requests []viewerRequest) ([]viewerResult, error) {
	// The requests share a tracker, which has taken in every position that they name. So any one serves them all.
	since := requests[len(requests)-1].since
	results := make([]viewerResult, len(requests))
	ids := core.Map(requests, func(q viewerRequest) int64 { return q.id })
	rows, _ := on.Query(ctx, sql, ids, since.Snapshot, s.db.ChangeLogID()) // its error comes out of the rows
	var (
		row    viewerRow
		bought member.LatestPurchases
		log    changedb.Reading
	)
	_, err := pgx.ForEachRow(rows, append(row.targets(), &bought.PostIDs, &bought.DownTo, &log.Epoch, &log.Snapshot, &log.Creators), func() error {
		changes, err := log.Changes(since)
		isLarge := max(len(row.follows), len(row.blocked), len(row.muted)) > maxSharedRelations
		viewer := row.take(ids)
		if bought.PostIDs != nil {
			viewer.Purchases = new(bought)
		}
		results[row.index] = viewerResult{viewer, changes, isLarge}
		return err
	})
	return results, err
}

type viewerRow struct {
	index          int64
	account        member.Account
	controls       member.Controls
	mutedWords     []string
	follows        []member.Follow
	blocked, muted []int64
	mutedAt        []time.Time
	mutedUntil     []*time.Time
	markedAt       time.Time
	markerKeys     []int64
	unread         []int64
	markerSetAt    time.Time
	hasSameFollows bool
	markerFollows  []member.Follow
}

func (r *viewerRow) targets() []any {
	a := &r.account
	return []any{
		&r.index, &a.Nickname, &a.ProfileImagePath, (*string)(&a.Role), (*string)(&a.Gender), &a.CountryCode, &a.IsIdentityVerified, &a.AdultContentVisible,
		&r.controls.Favorites, &r.mutedWords, &r.controls.HiddenItems,
		postgres.Column(&r.follows, func(f *member.Follow) *int64 { return &f.CreatorID }),
		postgres.Column(&r.follows, func(f *member.Follow) *time.Time { return &f.At }),
		&r.blocked, &r.muted, &r.mutedAt, &r.mutedUntil, &r.markedAt, &r.markerKeys, &r.unread, &r.markerSetAt, &r.hasSameFollows,
		postgres.Column(&r.markerFollows, func(f *member.Follow) *int64 { return &f.CreatorID }),
		postgres.Column(&r.markerFollows, func(f *member.Follow) *time.Time { return &f.At }),
	}
}

// take returns the viewer that has just been scanned, and leaves the row ready for the next.
func (r *viewerRow) take(ids []int64) *member.Viewer {
	viewer := &member.Viewer{Account: r.account, Controls: r.controls, Blocked: r.blocked, Follows: r.follows}
	viewer.ID, viewer.IsActive, viewer.Gender = ids[r.index], true, postgres.ReadEnum(viewer.Gender)
	r.follows = nil
	slices.Sort(viewer.Blocked)
	slices.Sort(viewer.Favorites)
	slices.Sort(viewer.HiddenItems)
	viewer.Words = words.NewList(r.mutedWords)
	if r.muted != nil {
		viewer.Mutes = make(map[int64]member.Mute, len(r.muted))
		for i, creatorID := range r.muted {
			viewer.Mutes[creatorID] = member.Mute{At: r.mutedAt[i], Until: r.mutedUntil[i]}
		}
	}
	if r.markerKeys != nil {
		slices.Sort(r.unread)
		viewer.Marker = &member.Marker{
			Position: core.Position{At: r.markedAt, Keys: [3]int64(r.markerKeys)}, EventNo: r.markerKeys[3], Unread: r.unread,
			Follows: r.markerFollows, SetAt: r.markerSetAt,
		}
		if r.markerFollows = nil; r.hasSameFollows {
			viewer.Marker.Follows = viewer.Follows
		}
	}
	return viewer
}
