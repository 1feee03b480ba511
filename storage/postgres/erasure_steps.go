package postgres

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
)

// erasureSteps is everything that memberErase removes, in order. A table that holds a member's id, or a copy
// of what they wrote, needs a line here. In a condition, @erased is the array of the members' ids.
var erasureSteps = []erasureStep{
	// The items go first, so that nothing delivers them again. Deleting one waits for a delivery that is under way.
	{table: "bff.news_item", where: "creator_id = any (@erased)"},
	{table: "bff.delivery", where: "not exists (select from bff.news_item i where i.id = item_id offset 0)"},

	{table: "creator_following", where: "member_id = any (@erased)"},
	{table: "block_member", where: "member_id = any (@erased)"},
	{table: "post_purchase", where: "member_id = any (@erased)"},
	{table: "bff.inbox", where: "member_id = any (@erased)"},
	{table: "bff.news_marker", where: "member_id = any (@erased)"},
	{table: "bff.mute", where: "member_id = any (@erased)"},
	{table: "bff.mute", where: "creator_id = any (@erased)"},
	{table: "bff.notification_level", where: "member_id = any (@erased)"},
	{table: "bff.notification_level", where: "creator_id = any (@erased)"},
	{table: "bff.webhook_notification", where: "creator_id = any (@erased)"},
	{
		table: "bff.webhook_request", where: "member_ids && @erased",
		set: "member_ids = array(select unnest(member_ids) except select unnest(ids) from erased order by 1)",
	},
	{table: "bff.calendar", where: "member_id = any (@erased)"},
	{table: "bff.location", where: "member_id = any (@erased)"},
	{table: "bff.idempotency_key", where: "member_id = any (@erased)"},
	{table: "bff.chat_summary", where: "member_id = any (@erased)"},
	// Their partners' lists have their name. The rows stay, so that they are written again once the member is gone.
	{table: "bff.chat_summary", where: "list is not null and depends_on && array(select bff.chat_key('profile', unnest(@erased)))", set: "list = null"},
	{table: "bff.chat_summary_queue", where: "member_id = any (@erased)"},
	{table: "bff.news_change", where: "source_table = 'creator_following' and subject = any (@erased)"},
	{table: "bff.mirror_fault", where: `source_table in ('member', 'creator_following', 'block_member', 'post_purchase')
		and (key_1 = any (@erased) or source_table <> 'post_purchase' and key_2 = any (@erased))`},

	// No index finds all of these: some cover only active rows, and the inbox has none by creator.
	{table: "creator_community", where: "member_id = any (@erased)", scanBy: "id"},
	{table: "content", where: "member_id = any (@erased)", scanBy: "id"},
	{table: "live_room", where: "member_id = any (@erased)", scanBy: "id"},
	{table: "creator_following", where: "creator_id = any (@erased)", scanBy: "member_id"},
	{table: "block_member", where: "blocked_member_id = any (@erased)", scanBy: "member_id"},
	{table: "bff.inbox", where: "creator_id = any (@erased)", scanBy: "member_id"},
	// Another member's marker keeps its place. The creator only breaks a tie within a ranking.
	{
		table: "bff.news_marker", where: "-creator_key = any (@erased)", scanBy: "member_id",
		set: "creator_key = case rank_key when 0 then 0 else creator_key - 1 end",
	},

	// Deleting the member frees the id, takes it out of bff.erased_member, and revokes their calendar once more.
	{table: "member", where: "id = any (@erased)"},
	{table: "bff.calendar_revocation", where: "member_id = any (@erased)"},
}

// erasureStep removes members from one table, in chunks.
type erasureStep struct {
	table string // a source table is left alone on a mirror
	where string
	// scanBy is for a condition that no index serves. The whole table is then read, in the order of this indexed bigint.
	scanBy string
	set    string // the rows are updated with this, and not deleted
}

// name identifies a step in bff.erasure, also to a build that has other steps.
func (s erasureStep) name() string { return s.table + ": " + s.where }

func stepsFor(keepsSources bool) []erasureStep {
	return slices.DeleteFunc(slices.Clone(erasureSteps), func(s erasureStep) bool {
		return keepsSources && slices.Contains(SourceTableNames, s.table)
	})
}

// An id that belongs to somebody new is left out, by the same snapshot that finds the rows.
const erasedSQL = `
with erased as (select array(select q.id from unnest($1::bigint[]) q (id)
                             where not exists (select from member m where m.id = q.id offset 0)
                                or exists (select from bff.erased_member e where e.id = q.id offset 0)) as ids)`

// A row that is updated meanwhile has another ctid and is missed, so the step ends only with a chunk that finds none.
const indexedChunkSQL = `
, found as (select array(select ctid from %[1]s where %[2]s limit $3) as places)
, changed as (%[3]s where ctid = any ((select places from found)::tid[]) and %[2]s)
select case when places <> '{}' then $2::bigint end from found`

// The inner select can often read an index alone, so that the table is visited only where it has such rows.
const scannedChunkSQL = `
, next as (select (select %[4]s from %[1]s where %[4]s >= $2 order by %[4]s offset $3 limit 1) as key)
, found as (select array(select distinct %[4]s from %[1]s
                         where %[4]s >= $2 and %[4]s <= (select coalesce(key, 9223372036854775807) from next) and %[2]s) as keys)
, changed as (%[3]s where %[4]s = any ((select keys from found)::bigint[]) and %[2]s)
select nullif(key, 9223372036854775807) + 1 from next`

const firstKey = math.MinInt64

// runChunk handles about size rows from a key on. It returns the key to go on from, or nil if the step is done.
func (s erasureStep) runChunk(ctx context.Context, tx transaction, memberIDs []int64, from int64, size int) (next *int64, err error) {
	chunk, change := indexedChunkSQL, "delete from "+s.table
	if s.scanBy != "" {
		chunk = scannedChunkSQL
	}
	if s.set != "" {
		change = "update " + s.table + " set " + s.set
	}
	where := "(" + strings.ReplaceAll(s.where, "@erased", "(select ids from erased)::bigint[]") + ")"
	err = tx.QueryRow(ctx, erasedSQL+fmt.Sprintf(chunk, s.table, where, change, s.scanBy), memberIDs, from, size).Scan(&next)
	return next, err
}
