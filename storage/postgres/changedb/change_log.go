// Package changedb reads and prunes the change log, which keeps caches and streams current.
package changedb

import (
	"context"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/domain/stream"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// ChangeLog reads and prunes what the triggers record.
type ChangeLog struct{ db *postgres.DB }

// New returns the store of changes.
func New(db *postgres.DB) ChangeLog { return ChangeLog{db} }

// EpochSQL changes when the server restarts, when it recovers from a crash, which resets its statistics, and when a
// restore replaces the change log, whose table then has another id. That id is a constant of the plan, so it costs nothing.
// It is null on a standby, which a proxy can put behind a connection that is already open.
const EpochSQL = `(select greatest(pg_postmaster_start_time(), pg_stat_get_bgwriter_stat_reset_time())
                          + 'bff.change_log'::regclass::oid::bigint * interval '1 microsecond' where not pg_is_in_recovery())`

// Reading is the columns that a statement reports of the change log.
type Reading struct {
	Epoch    time.Time
	Snapshot string
	Creators []*string // see bff.changed_creators
}

// Changes says what has changed since a position.
func (r *Reading) Changes(since cache.Position) (cache.Changes, error) {
	if r.Epoch.IsZero() {
		return cache.Changes{}, postgres.ErrStandby
	}
	changes := cache.Changes{Until: cache.Position{Epoch: r.Epoch.UnixMicro(), Snapshot: r.Snapshot}}
	// After a crash, a failover or a restore, transaction ids may have been used twice.
	changes.Everything = changes.Until.Epoch != since.Epoch
	for _, changed := range r.Creators {
		if changed == nil {
			changes.Everything = true
			break
		}
		digits, table, _ := strings.Cut(*changed, ":")
		id, err := strconv.ParseInt(digits, 10, 64)
		switch {
		case *changed == "*:public_data":
			changes.PublicData.All = true
		case err != nil:
			return cache.Changes{}, err
		case table == "public_data":
			changes.PublicData.IDs = append(changes.PublicData.IDs, id)
		default:
			changes.Creators = append(changes.Creators, cache.Change{CreatorID: id, Table: table})
		}
	}
	return changes, nil
}

// By hand, because they share their first columns with the member's statement, and sqlc cannot type an array with nulls.
const changesSQL = `
select ` + EpochSQL + `, pg_current_snapshot()::text, bff.changed_creators(nullif($1::text, '')::pg_snapshot) where bff.refuse_restored($2)`

const activitySQL = `
select ` + EpochSQL + `, pg_current_snapshot()::text,
       bff.changed_creators(nullif($2::text, '')::pg_snapshot),
       array_agg(topic), array_agg(subject), array_agg(coalesce(source, ''))
from bff.activity_since(nullif($1::text, '')::pg_snapshot) where bff.refuse_restored($3)`

// replanning plans a query anew each time, for those whose best join order depends on the sizes of their lists.
type replanning struct{ sqlc.DBTX }

func (r replanning) Query(ctx context.Context, sql string, args ...any) (pgx.Rows, error) {
	return r.DBTX.Query(ctx, sql, append([]any{pgx.QueryExecModeCacheDescribe}, args...)...)
}

// ChangesSince implements document.ChangeLog.
func (l ChangeLog) ChangesSince(ctx context.Context, since cache.Position) (cache.Changes, error) {
	var reading Reading
	err := l.db.On(postgres.ChangePolls).QueryRow(ctx, changesSQL, since.Snapshot, l.db.ChangeLogID()).Scan(&reading.Epoch, &reading.Snapshot, &reading.Creators)
	if err != nil {
		return cache.Changes{}, postgres.Failure("read the change log", err)
	}
	return reading.Changes(since)
}

// ActivitySince implements stream.ActivityLog.
func (l ChangeLog) ActivitySince(ctx context.Context, streams, cached cache.Position) (stream.Activity, cache.Changes, error) {
	var (
		reading        Reading
		topics, tables []string
		subjects       []*int64
	)
	err := l.db.On(postgres.ChangePolls).QueryRow(ctx, activitySQL, streams.Snapshot, cached.Snapshot, l.db.ChangeLogID()).
		Scan(&reading.Epoch, &reading.Snapshot, &reading.Creators, &topics, &subjects, &tables)
	if err != nil {
		return stream.Activity{}, cache.Changes{}, postgres.Failure("read the change log", err)
	}
	changes, err := reading.Changes(cached)
	activity := stream.Activity{Until: changes.Until, Everything: changes.Until.Epoch != streams.Epoch || slices.Contains(subjects, nil)}
	if !activity.Everything {
		for i, topic := range topics {
			activity.Entries = append(activity.Entries, stream.Entry{
				Cause: following.Cause{Topic: following.Topic(topic), Table: tables[i]}, Subject: *subjects[i],
			})
		}
	}
	return activity, changes, err
}

// MembersWithChangedChats implements stream.ActivityLog.
func (l ChangeLog) MembersWithChangedChats(ctx context.Context, memberIDs []int64, changes stream.ChatChanges) ([]int64, error) {
	members, err := sqlc.New(replanning{l.db.On(postgres.ChatChanges)}).MembersWithChangedChats(ctx, sqlc.MembersWithChangedChatsParams{
		MemberIDs: memberIDs, RoomIDs: changes[following.RoomTopic],
		ProfileIDs: changes[following.ProfileTopic], CharacterIDs: changes[following.CharacterTopic],
	})
	return members, postgres.Failure("find whose chats changed", err)
}

// Prune removes the entries of transactions that had finished by the call before this one.
// A reader from before that sees the horizon, and starts afresh. It also discards what a dump
// brought from a cluster whose transaction ids ran ahead of this one's.
func (l ChangeLog) Prune(ctx context.Context) error {
	return postgres.Failure("prune the change log", l.db.On(postgres.Housekeeping).PruneChangeLog(ctx))
}

// PruningAge returns how long ago pruning last made progress, which one open transaction prevents.
func (l ChangeLog) PruningAge(ctx context.Context) (time.Duration, error) {
	seconds, err := l.db.On(postgres.Monitoring).ChangeLogPruningAge(ctx)
	return postgres.Seconds(seconds), postgres.Failure("read the change log's horizon", err)
}

// DeadRows returns how many pruned entries still take space. An open transaction keeps vacuum from removing them, even one that only reads.
func (l ChangeLog) DeadRows(ctx context.Context) (int64, error) {
	rows, err := l.db.On(postgres.Monitoring).ChangeLogDeadRows(ctx)
	return rows, postgres.Failure("count the change log's dead rows", err)
}

// Backlog measures the log. Its age is how long pruning has made no progress, unless it is empty.
func (l ChangeLog) Backlog(ctx context.Context) (news.Backlog, error) {
	size, err := l.db.On(postgres.Monitoring).ChangeLogSize(ctx)
	if err != nil || size == 0 {
		return news.Backlog{}, postgres.Failure("measure the change log", err)
	}
	age, err := l.PruningAge(ctx)
	return news.Backlog{Size: size, Oldest: age}, err
}
