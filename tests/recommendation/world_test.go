// Package recommendation_test proves the rules of AI character recommendations on a real PostgreSQL.
package recommendation_test

import (
	"log/slog"
	"testing"
	"time"
	_ "time/tzdata"

	"github.com/jackc/pgx/v5"
	"github.com/prometheus/client_golang/prometheus"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/recommendation"
	"github.com/homefeed-bff/homefeed/internal/telemetry/metrics"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/recommendationdb"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

var (
	seoul       = time.FixedZone("KST", 9*60*60)
	midnight    = time.Date(2025, 6, 25, 0, 0, 0, 0, seoul) // today's snapshotAt
	windowStart = midnight.AddDate(0, 0, -1)
	yesterday   = windowStart.Add(12 * time.Hour)
	now         = midnight.Add(9 * time.Hour)
	longAgo     = midnight.AddDate(-1, 0, 0)
)

// Characters have ids below 100, their creator members are 100 above that, and users start at firstUser.
const firstUser int64 = 1001

func creatorOf(character int64) int64 { return 100 + character }

// side is who writes a message.
type side int64

const (
	user side = iota
	ai
)

// world is a database, which tests fill by plain SQL as other systems do.
type world struct {
	*testing.T
	database *apptest.Database
	db       *postgres.DB
}

func newWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	database := apptest.TakeDatabase(t)
	return &world{T: t, database: database, db: database.Open(t)}
}

func (w *world) exec(sql string, args ...any) {
	w.Helper()
	if _, err := w.db.Pool().Exec(w.Context(), sql, args...); err != nil {
		w.Fatalf("%s: %v", sql, err)
	}
}

func column[T any](w *world, sql string, args ...any) []T {
	w.Helper()
	rows, _ := w.db.Pool().Query(w.Context(), sql, args...) // CollectRows reports the error
	values, err := pgx.CollectRows(rows, pgx.RowTo[T])
	if err != nil {
		w.Fatalf("%s: %v", sql, err)
	}
	return values
}

func (w *world) character(id int64, createdAt time.Time) {
	w.Helper()
	w.exec(`insert into member (id, nickname, role, member_kind) values ($1, 'Creator ' || $2::bigint, 'CREATOR', 'AI_CHARACTER')`, creatorOf(id), id)
	w.exec(`insert into chat_character (id, creator_member_id, name, created_at) values ($1, $2, 'Character ' || $1::bigint, $3)`,
		id, creatorOf(id), createdAt)
}

func (w *world) member(id int64) {
	w.Helper()
	w.exec(`insert into member (id, nickname) values ($1, 'User') on conflict do nothing`, id)
}

// write adds messages to the room of a character and a member, which it makes if need be.
func (w *world) write(character, member int64, by side, count int, at time.Time) {
	w.Helper()
	room := character*10_000 + member
	w.member(member)
	w.exec(`insert into chat_room (id, chat_type) values ($1, 'AI') on conflict do nothing`, room)
	w.exec(`insert into chat_participant (id, chat_room_id, participant_type, member_id, character_id)
		values (2 * $1::bigint, $1, 'USER', $2, null), (2 * $1 + 1, $1, 'CHARACTER', null, $3) on conflict do nothing`, room, member, character)
	w.exec(`insert into chat_message (chat_room_id, participant_id, created_at) select $1, $2, $3 from generate_series(1, $4)`,
		room, 2*room+int64(by), at, count)
}

func (w *world) follow(character, member int64, at time.Time) {
	w.Helper()
	w.member(member)
	w.exec(`insert into creator_following (member_id, creator_id, created_at) values ($1, $2, $3)`, member, creatorOf(character), at)
}

// active adds a character with exactly these inputs in yesterday's window.
func (w *world) active(id int64, createdAt time.Time, replies, users, follows int) {
	w.Helper()
	w.character(id, createdAt)
	w.write(id, firstUser, ai, replies, yesterday)
	for i := range int64(users) {
		w.write(id, firstUser+i, user, 1, yesterday)
	}
	for i := range int64(follows) {
		w.follow(id, firstUser+i, yesterday)
	}
}

// ladder adds characters 1 to n, which rank in that order, and returns their ids.
func (w *world) ladder(n int) []int64 {
	w.Helper()
	ids := make([]int64, n)
	for i := range ids {
		ids[i] = int64(i + 1)
		w.active(ids[i], longAgo, n-i, 0, 0)
	}
	return ids
}

// service returns a service whose clock stands at a time, in that time's zone.
func (w *world) service(at time.Time) *recommendation.Service {
	return w.serviceOn(func() time.Time { return at }, at.Location())
}

func (w *world) serviceOn(clock core.Clock, zone *time.Location) *recommendation.Service {
	observer := metrics.NewRecommendation(prometheus.NewRegistry())
	service := recommendation.NewService(recommendationdb.New(w.db), clock, func() *time.Location { return zone }, "", observer, slog.New(slog.DiscardHandler))
	w.Cleanup(service.Close)
	return service
}

// refresh stores the snapshot that a run at a time makes.
func (w *world) refresh(at time.Time) *recommendation.Snapshot {
	w.Helper()
	snapshot, err := w.service(at).Refresh(w.Context(), at)
	if err != nil {
		w.Fatal(err)
	}
	return snapshot
}

// stamps returns the times of the stored snapshots, the oldest first.
func (w *world) stamps() []time.Time {
	w.Helper()
	return column[time.Time](w, `select snapshot_at from bff.character_snapshot order by 1`)
}
