// Package announce_test tests news that follows from the source tables: automatic announcing, late news,
// the inbox commands and newsExplain.
package announce_test

import (
	"bytes"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/cli"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestMain(m *testing.M) { proctest.Main(m) }

// Every world starts with these. The fan has followed Ara for 30 days, and has an inbox.
const (
	ara, bom   int64 = 1, 2 // creators
	fan, guest int64 = 1001, 1002
)

const day = 24 * time.Hour

// Nothing waits for the rule or for a delivery.
const backlogSQL = `select (select count(*) from bff.news_change) + (select count(*) from bff.delivery)
	+ (select count(*) from bff.auto_announce where scan_table is not null or open_writers is distinct from '{}')`

func manual(s *app.Settings) { s.AutoAnnounce = new(false) }

type world struct {
	*apptest.Server
	t *testing.T
}

// start runs the test in parallel, on a world of its own. Its clock starts at the real time, which the commands go by.
func start(t *testing.T, options ...apptest.Option) *world {
	t.Helper()
	t.Parallel()
	clock := apptest.NewClock(time.Now().Truncate(time.Second))
	w := &world{apptest.StartAt(t, clock, options...), t}
	w.Add(apptest.People{Creators: apptest.Nicknames{ara: "Ara", bom: "Bom"}, Users: apptest.Nicknames{fan: "Fan", guest: "Guest"}})
	w.follow(fan, ara, 30*day)
	w.settle()
	w.AwaitInboxes(fan)
	return w
}

func (w *world) peer(options ...apptest.Option) *world { return &world{w.Peer(options...), w.t} }

func (w *world) ago(age time.Duration) time.Time { return w.Clock.Now().Add(-age) }

// follow writes a follow's whole row, as a replicator does.
func (w *world) follow(member, creator int64, age time.Duration) {
	w.t.Helper()
	w.Exec(`insert into creator_following (member_id, creator_id, created_at, followed_at) values ($1, $2, $3, $3)
		on conflict (member_id, creator_id) do update set is_active = true, followed_at = $3`, member, creator, w.ago(age))
}

// post inserts a post whose text is its id.
func (w *world) post(id, creator int64, age time.Duration) {
	w.t.Helper()
	w.Exec(`insert into creator_community (id, member_id, content, created_at) values ($1, $2, $3, $4)`, id, creator, fmt.Sprint(id), w.ago(age))
}

func (w *world) announce(id int64) {
	w.t.Helper()
	w.Mutate(w.ServiceToken(), `postAnnounce(id: %d)`, id)
}

func (w *world) mark(member, post int64) {
	w.t.Helper()
	w.Mutate(w.Token(member), `newsMarkSeen(newsId: "COMMUNITY_POST:%d")`, post)
}

func (w *world) rank(period string, age time.Duration, creator int64) {
	w.t.Helper()
	w.Mutate(w.ServiceToken(), `creatorRankingPublish(input: {periodKey: %q, visibleFrom: %q, entries: [{creatorId: %d, rank: 1}]})`,
		period, w.ago(age).Format(time.RFC3339), creator)
}

func (w *world) settle() {
	w.t.Helper()
	proctest.AwaitZero(w.t, "the changes to be applied", func() int64 { return w.Count(backlogSQL) })
}

// news returns the bodies of a member's news, with a star after each unread one. The badge must count those.
func (w *world) news(member int64) string {
	w.t.Helper()
	viewer := apptest.Data[struct {
		Viewer struct {
			UnreadNewsCount int
			News            struct {
				Nodes []struct {
					Body     string
					IsUnread bool
				}
			}
		}
	}](w.GraphQL(w.Token(member), `{ viewer { unreadNewsCount news(first: 100) { nodes { body isUnread } } } }`, nil)).Viewer
	var bodies []string
	for _, item := range viewer.News.Nodes {
		bodies = append(bodies, item.Body+map[bool]string{true: "*"}[item.IsUnread])
	}
	list := strings.Join(bodies, " ")
	expect.Equal(w.t, "the badge beside "+list, viewer.UnreadNewsCount, strings.Count(list, "*"))
	return list
}

// wantNews waits until nothing is on its way, and then compares.
func (w *world) wantNews(member int64, want string) {
	w.t.Helper()
	w.settle()
	expect.Equal(w.t, fmt.Sprint("the news of member ", member), w.news(member), want)
}

// inbox runs an inbox command that must end with a status, and returns what it printed as its result.
func (w *world) inbox(status int, args ...string) string {
	w.t.Helper()
	var out, log bytes.Buffer
	if got := cli.Main(append(append([]string{"inbox"}, args...), "--database-url", w.DatabaseURL), &out, &log); got != status {
		w.t.Errorf("inbox %v ended with %d, want %d:\n%s%s", args, got, status, &out, &log)
	}
	return out.String()
}

// begin opens another system's transaction, which fails where it would have to wait.
func (w *world) begin(sql string) (commit func()) {
	w.t.Helper()
	conn, err := pgx.Connect(w.t.Context(), w.DatabaseURL)
	proctest.Must(w.t, err)
	_, err = conn.Exec(w.t.Context(), `set lock_timeout = '40s'; begin; `+sql)
	proctest.Must(w.t, err)
	return func() {
		_, err := conn.Exec(w.t.Context(), `commit`)
		proctest.Must(w.t, err)
		proctest.Must(w.t, conn.Close(w.t.Context()))
	}
}

// hold holds back the server's first statement of a name. See apptest.Server.HoldFirst.
func (w *world) hold(name string) (await, release func()) {
	return w.HoldFirst(func(sql string, _ bool) bool { return strings.Contains(sql, "name: "+name+" ") })
}

// reload empties the source tables and loads the same rows again, the follows last and without their numbers.
func (w *world) reload() {
	w.t.Helper()
	w.Exec(`
		create table kept_members as table member; create table kept_follows as table creator_following;
		create table kept_posts as table creator_community; create table kept_audio as table content;
		truncate member, creator_following, creator_community, content`)
	w.settle()
	w.Exec(`insert into creator_community table kept_posts; insert into content table kept_audio; insert into member table kept_members`)
	w.settle()
	w.Exec(`
		insert into creator_following (member_id, creator_id, is_active, created_at, followed_at)
		select member_id, creator_id, is_active, created_at, followed_at from kept_follows;
		drop table kept_members, kept_follows, kept_posts, kept_audio`)
}
