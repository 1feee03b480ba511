package main

import (
	"context"
	"crypto/sha256"
	_ "embed"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/homefeed-bff/homefeed/internal/sample/seed"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/chatdb"
	"github.com/homefeed-bff/homefeed/storage/postgres/embedded"
)

// The people that the benchmark adds to a seeded world, with ids beyond the seed's.
const (
	collector     = 100_000_001 // follows 5,000 creators
	favorite      = 100_000_002 // is followed by every seeded member
	star          = 100_000_003 // and by idle fans too, 1,000,000 in all
	newcomer      = 100_000_004 // has 100 followers
	followsEach   = 60
	manyFollows   = 5000
	starAudience  = 1_000_000
	smallAudience = 100
	fullNews      = 200 // enough recent items to fill every inbox
)

var (
	//go:embed collector.sql
	collectorSQL string
	//go:embed audience.sql
	audienceSQL string
	//go:embed markers.sql
	markersSQL string
	//go:embed events.sql
	eventsSQL string
	//go:embed peer/inbox.sql
	peerInboxSQL string
)

// seedingParameters spare a world's making nearly all of its WAL. A world that was not finished is made again.
var seedingParameters = map[string]string{"wal_level": "minimal", "max_wal_senders": "0", "max_wal_size": "256MB", "autovacuum": "off"}

// plan says how to make a world: a seed, and then statements with named arguments.
type plan struct {
	name              string
	members, creators int
	news, messages    int // as in seed.Options
	extraSQL          string
	extraArguments    pgx.NamedArgs
	seeder            string // a homefeed binary that seeds it with its own schema, instead of this checkout
}

func (h *harness) plan(name string, members, creators int) plan {
	return plan{name: name, members: members / h.Shrink, creators: max(creators/h.Shrink, 2*followsEach)}
}

func (h *harness) smallPlan() plan { return h.plan("small", 20_000, 1_000) }

// fullPlan is for a world whose inboxes are full. Its chat rooms have only the one message that a tab shows.
func (h *harness) fullPlan(name string, members, creators int) plan {
	p := h.plan(name, members, creators)
	p.news, p.messages = fullNews, 1
	return p
}

func (h *harness) largePlan() plan { return h.withAudience(h.fullPlan("large", 200_000, 10_000)) }

// tenthPlan is the large world at a tenth of its size.
func (h *harness) tenthPlan() plan { return h.withAudience(h.fullPlan("tenth", 20_000, 1_000)) }

func (h *harness) withAudience(p plan) plan {
	p.extraSQL, p.extraArguments = audienceSQL+collectorSQL, pgx.NamedArgs{
		"favorite": favorite, "star": star, "newcomer": newcomer, "fans": 4 * p.members, "few": smallAudience,
		"collector": collector, "follows": manyFollows,
	}
	return p
}

func seedWorlds(ctx context.Context, h *harness, _ *result) error {
	for _, p := range []plan{h.smallPlan(), h.largePlan(), h.tenthPlan(), h.feedPlan(), h.extremesPlan()} {
		if _, err := h.openWorld(ctx, p, nil); err != nil {
			return err
		}
		h.stopAll()
	}
	return nil
}

// world is a filled database. Each has a PostgreSQL of its own, so that none evicts another's pages.
type world struct {
	plan
	url      string
	db       *postgres.DB // for the product's own stores
	pool     *pgxpool.Pool
	postgres process

	isBounded bool // see hasBoundedInboxes
}

// memberIDs returns the ids of the seeded members who are not creators.
func (w *world) memberIDs() []int64 {
	ids := make([]int64, w.members)
	for i := range ids {
		ids[i] = int64(w.creators + 1 + i)
	}
	return ids
}

// openWorld starts PostgreSQL with the product's own tuning plus the parameters. It seeds the world unless that has been done,
// and fills its inboxes anew: their table is unlogged, and earlier scenarios may have outdated them.
func (h *harness) openWorld(ctx context.Context, p plan, parameters map[string]string) (*world, error) {
	if err := h.seedIfStale(ctx, p); err != nil {
		return nil, fmt.Errorf("make the %s world: %w", p.name, err)
	}
	server, err := h.startPostgres(ctx, p, parameters)
	if err != nil {
		return nil, err
	}
	h.onStop(server.Stop)
	w := &world{plan: p, url: worldURL(server)}
	if w.db, err = postgres.Open(ctx, w.url, nil); err != nil {
		return nil, err
	}
	h.onStop(w.db.Close)
	if w.pool, err = pgxpool.New(ctx, w.url); err != nil {
		return nil, err
	}
	h.onStop(w.pool.Close)
	if err := w.prepare(ctx); err != nil {
		return nil, fmt.Errorf("prepare the %s world: %w", p.name, err)
	}
	h.onStop(func() { _ = w.emptyInboxes(context.WithoutCancel(ctx)) }) // which spares the disk, and the shutdown's checkpoint
	var version string
	err = w.pool.QueryRow(ctx, `select split_part(pg_read_file('postmaster.pid'), E'\n', 1)::int,
		split_part(current_setting('server_version'), ' ', 1)`).Scan(&w.postgres, &version)
	h.software["postgres"] = "PostgreSQL " + version
	return w, err
}

func (h *harness) startPostgres(ctx context.Context, p plan, parameters map[string]string) (*embedded.Server, error) {
	return embedded.Start(ctx, embedded.Config{Dir: filepath.Join(h.Data, p.name), Parameters: parameters, Progress: os.Stderr})
}

func worldURL(server *embedded.Server) string {
	return strings.Replace(server.URL(), "/postgres?", "/world?", 1)
}

// prepare brings a kept world up to date, and into the kernel's cache, so that no round waits for the disk.
func (w *world) prepare(ctx context.Context) (err error) {
	if _, err := w.pool.Exec(ctx, bringInboxesBackSQL); err != nil { // after an interrupted run
		return err
	}
	if w.seeder == "" {
		if err := w.db.Migrate(ctx); err != nil {
			return err
		}
	}
	if _, err := w.pool.Exec(ctx, `
		create extension if not exists pg_prewarm;
		select pg_prewarm(oid, 'read') from pg_class where relkind in ('r', 'i') and relnamespace::regnamespace::text in ('public', 'bff', 'peer_data')`); err != nil {
		return err
	}
	if w.isBounded, err = hasBoundedInboxes(ctx, w.pool); err != nil || !w.isBounded {
		return err
	}
	if _, err := w.pool.Exec(ctx, forgetEarlierRunsSQL, pgx.QueryExecModeSimpleProtocol, pgx.NamedArgs{"creators": []int64{favorite, star, newcomer}}); err != nil {
		return err
	}
	return w.fillInboxes(ctx, 1)
}

// forgetEarlierRunsSQL takes back the posts to the large audiences, and the choice of a cluster that no longer runs.
const forgetEarlierRunsSQL = `
	delete from bff.delivery;
	delete from bff.news_item where creator_id = any (@creators);
	delete from bff.news_checksum where creator_id = any (@creators);
	delete from creator_community where member_id = any (@creators);
	delete from bff.fact where name = 'inbox store'`

// hasBoundedInboxes is false for the world of a baseline that has a row for each member and item.
func hasBoundedInboxes(ctx context.Context, pool *pgxpool.Pool) (has bool, err error) {
	err = pool.QueryRow(ctx, `select to_regclass('bff.inbox_owner') is not null`).Scan(&has)
	return has, err
}

// seedIfStale keeps what a world was made from in its database's comment, which is written last.
func (h *harness) seedIfStale(ctx context.Context, p plan) error {
	zone, err := time.LoadLocation("Asia/Seoul") // the server's default
	if err != nil {
		return err
	}
	server, err := h.startPostgres(ctx, p, seedingParameters)
	if err != nil {
		return err
	}
	defer server.Stop()
	admin, err := pgx.Connect(ctx, server.URL())
	if err != nil {
		return err
	}
	defer func() { _ = admin.Close(ctx) }()
	var kept string
	if err := admin.QueryRow(ctx, `select coalesce(max(shobj_description(oid, 'pg_database')), '')
		from pg_database where datname = 'world'`).Scan(&kept); err != nil {
		return err
	}
	size := fmt.Sprintf("%d members, %d creators,", p.members, p.creators)
	stamp := size + " " + time.Now().In(zone).Format(time.DateOnly)
	if p.seeder == "" { // else the world's name says who made it
		stamp += fmt.Sprintf(", plan %.6x", sha256.Sum256(fmt.Append(nil, p.news, p.messages, markersSQL, p.extraSQL, eventsSQL)))
	}
	if kept == stamp || h.AsIs && strings.HasPrefix(kept, size) {
		return nil
	}

	log.Printf("seeding the %s world: %s", p.name, stamp)
	for _, sql := range []string{`drop database if exists world`, `create database world`} {
		if _, err := admin.Exec(ctx, sql); err != nil {
			return err
		}
	}
	if err := (&world{plan: p, url: worldURL(server)}).fill(ctx, zone); err != nil {
		return err
	}
	_, err = admin.Exec(ctx, `comment on database world is '`+stamp+`'; checkpoint`)
	return err
}

func (w *world) fill(ctx context.Context, zone *time.Location) error {
	db, err := postgres.Open(ctx, w.url, nil)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := w.seed(ctx, db, zone); err != nil {
		return err
	}
	if w.pool, err = pgxpool.New(ctx, w.url); err != nil {
		return err
	}
	defer w.pool.Close()
	if _, err := w.pool.Exec(ctx, markersSQL); err != nil {
		return err
	}
	if w.isBounded, err = hasBoundedInboxes(ctx, w.pool); err != nil || !w.isBounded {
		return err
	}
	if err := w.emptyInboxes(ctx); err != nil {
		return err
	}
	if w.extraSQL != "" {
		log.Println("adding the benchmark's own people")
		if _, err := w.pool.Exec(ctx, w.extraSQL, pgx.QueryExecModeSimpleProtocol, w.extraArguments); err != nil {
			return err
		}
	}
	if _, err := w.pool.Exec(ctx, eventsSQL); err != nil || w.seeder != "" {
		return err
	}
	log.Println("building the chat summaries")
	if err := w.updateChatSummaries(ctx); err != nil {
		return err
	}
	_, err = w.pool.Exec(ctx, `vacuum (analyze)`)
	return err
}

func (w *world) seed(ctx context.Context, db *postgres.DB, zone *time.Location) error {
	if w.seeder != "" {
		cmd := exec.CommandContext(ctx, w.seeder, "seed", fmt.Sprint("--members=", w.members), fmt.Sprint("--creators=", w.creators), fmt.Sprint("--follows=", followsEach))
		cmd.Env = append(os.Environ(), "DATABASE_URL="+w.url)
		_, err := output(cmd)
		return err
	}
	if err := db.Migrate(ctx); err != nil {
		return err
	}
	return seed.Run(ctx, db, seed.Options{
		Members: w.members, Creators: w.creators, Follows: followsEach, News: w.news, Messages: w.messages, Seed: 1, Zone: zone, Progress: os.Stderr,
	})
}

// updateChatSummaries does at once what a server does in the background, so that the steady state is measured.
func (w *world) updateChatSummaries(ctx context.Context) error {
	db, err := postgres.Open(ctx, w.url, nil)
	if err != nil {
		return err
	}
	defer db.Close()
	chats := chatdb.New(db)
	for state := chatdb.SummariesBehind; state != chatdb.SummariesIdle && err == nil; {
		if state, err = chats.UpdateSummaries(ctx); state == chatdb.SummariesPaused {
			_, err = db.Pool().Exec(ctx, `vacuum bff.chat_summary, bff.chat_summary_rooms`)
		}
	}
	return err
}

// keepPeerInbox gives the peer its table of the members' news, unless the world has it.
func (w *world) keepPeerInbox(ctx context.Context, members []int64) error {
	var exists bool
	err := w.pool.QueryRow(ctx, `select to_regclass('peer_data.inbox') is not null`).Scan(&exists)
	if err == nil && !exists {
		_, err = w.pool.Exec(ctx, peerInboxSQL, pgx.QueryExecModeSimpleProtocol, pgx.NamedArgs{"members": members})
	}
	if err == nil {
		_, err = w.pool.Exec(ctx, `vacuum (analyze) peer_data.inbox`) // each time, in case a run was interrupted before it
	}
	return err
}
