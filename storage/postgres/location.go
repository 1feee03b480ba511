package postgres

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/community"
)

// Locations implements community.Locations, for installations without Redis.
type Locations struct{ db *DB }

// NewLocations returns the store of last channels.
func NewLocations(db *DB) *Locations { return &Locations{db: db} }

// Save stores each visit unless a later one is stored.
func (l *Locations) Save(ctx context.Context, visits []community.Visit) (int, error) {
	columns := visitColumnsOf(visits)
	// Rows are locked in key order, so that two consumers' batches cannot deadlock.
	tag, err := l.db.pool.Exec(ctx, `
		insert into bff.location as known (member_id, server_id, channel_id, visited_at)
		select * from unnest($1::bigint[], $2::bigint[], $3::bigint[], $4::timestamptz[]) order by 1, 2
		on conflict (member_id, server_id) do update set channel_id = excluded.channel_id, visited_at = excluded.visited_at
		where known.visited_at <= excluded.visited_at`, columns.members, columns.servers, columns.channels, columns.times)
	return int(tag.RowsAffected()), failure("store visits", err)
}

// Find returns the member's remembered channel in each of the servers that has one.
func (l *Locations) Find(ctx context.Context, memberID int64, serverIDs []int64) (map[int64]int64, error) {
	var serverID, channelID int64
	channels := map[int64]int64{}
	rows, _ := l.db.pool.Query(ctx,
		`select server_id, channel_id from bff.location where member_id = $1 and server_id = any($2)`, memberID, serverIDs)
	_, err := pgx.ForEachRow(rows, []any{&serverID, &channelID}, func() error {
		channels[serverID] = channelID
		return nil
	})
	return channels, failure("read locations", err)
}

// visitColumns holds visits as the arrays that unnest takes.
type visitColumns struct {
	members, servers, channels []int64
	times                      []time.Time
}

func visitColumnsOf(visits []community.Visit) visitColumns {
	var c visitColumns
	for _, visit := range visits {
		c.members, c.servers = append(c.members, visit.MemberID), append(c.servers, visit.ServerID)
		c.channels, c.times = append(c.channels, visit.ChannelID), append(c.times, visit.At)
	}
	return c
}
