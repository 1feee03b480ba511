//go:build chaos

package chaos_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/storage/postgres/embedded"
)

var (
	automatic = proctest.Env{"HOMEFEED_AUTO_ANNOUNCE": "true"}
	withFacts = proctest.Env{"HOMEFEED_INBOX_RETENTION": "2400h", "HOMEFEED_WEBHOOK_URL": "https://push.example.com"} // for migrate, which sends nothing
)

func execute(t *testing.T, conn *pgx.Conn, sql string) {
	t.Helper()
	_, err := conn.Exec(t.Context(), sql)
	proctest.Must(t, err)
}

// documented returns the code block of docs/operations.md that holds some words.
func documented(t *testing.T, words string) string {
	page, err := os.ReadFile(filepath.Join(proctest.Root(t), "docs", "operations.md"))
	proctest.Must(t, err)
	block := regexp.MustCompile("```\\w+\n([^`]*" + words + "[^`]*)```").FindSubmatch(page)
	if block == nil {
		t.Fatalf("docs/operations.md has no code with %q", words)
	}
	return string(block[1])
}

// allNews returns the news and the badges of the first seeded members.
func allNews(t *testing.T, server *proctest.Process) string {
	var all strings.Builder
	for id := range int64(20) {
		all.WriteString(server.Data(proctest.Token(t, member+id), `{ viewer { unreadNewsCount news(first: 100) { nodes { id isUnread } } } }`) + "\n")
	}
	return all.String()
}

// startInUse serves a seeded world in which the member has a mutation's post, a mark, and a post from before an unfollow.
func startInUse(t *testing.T, database string) *proctest.Process {
	command := seeded(t, database, nil)
	homefeed(database, withFacts).Run(t, "migrate")
	server, fan := command.Serve(t, "serve"), proctest.Token(t, member)
	star := proctest.Token(t, creator)
	server.Data(fan, follow)
	server.Data(star, createPost("before the unfollow", 1))
	server.Data(fan, `mutation { creatorUnfollow(creatorId: 1) { __typename } }`)
	server.Data(fan, follow)
	server.Data(star, createPost("read", 2))
	server.Data(fan, `mutation { newsMarkSeen(newsId: "COMMUNITY_POST:1099511627777") { __typename } }`)
	server.Data(star, createPost("unread", 3))
	if news := allNews(t, server); !strings.HasPrefix(news, `{"viewer":{"unreadNewsCount":1,`) {
		t.Fatalf("the member should have one unread item: %.200s", news)
	}
	return server
}

// requireSameNews requires that the loaded database serves the same news from its first request, and that publishing goes on.
func requireSameNews(t *testing.T, database, want string) {
	command := homefeed(database, nil)
	server := command.Serve(t, "serve")
	if got := allNews(t, server); got != want {
		t.Errorf("after the load the news is\n%.2000s\nwant\n%.2000s", got, want)
	}
	server.Data(proctest.Token(t, creator), createPost("afterwards", 4))
	if news := server.Data(proctest.Token(t, member), `{ viewer { news(first: 1) { nodes { body } } } }`); !strings.Contains(news, "afterwards") {
		t.Errorf("a new post is not at the top: %s", news)
	}
	command.Run(t, "inbox", "check")
}

func migratedServer(t *testing.T) string {
	database := startPostgres(t).URL()
	homefeed(database, withFacts).Run(t, "migrate")
	run(t, "env", "NEW_URL="+database, "bash", "-c", documented(t, "truncate bff.fact"))
	return database
}

func TestADataOnlyRestoreNeedsNoRebuild(t *testing.T) {
	original := pgtest.URL(t)
	want := allNews(t, startInUse(t, original))
	restored := migratedServer(t)
	run(t, "env", "DATABASE_URL="+original, "NEW_URL="+restored, "bash", "-o", "pipefail", "-c", documented(t, "--data-only"))
	requireSameNews(t, restored, want)
}

// pg_restore reports the rows that migrate has written as conflicts, and goes on.
func TestACarelessDataOnlyRestoreNeedsNoRebuildEither(t *testing.T) {
	original, dump := pgtest.URL(t), filepath.Join(t.TempDir(), "homefeed.dump")
	want := allNews(t, startInUse(t, original))
	run(t, "pg_dump", "--format=custom", "--file="+dump, original)
	restored := migratedServer(t)
	output, _ := exec.Command("pg_restore", "--data-only", "--disable-triggers", "--dbname="+restored, dump).CombinedOutput()
	const ordinarySQL = `select count(*) from pg_trigger where not tgisinternal and tgenabled <> 'A'`
	conn := connect(t, restored)
	if count(t, conn, ordinarySQL) == 0 || count(t, conn, `select count(*) from bff.change_horizon`) != 2 {
		t.Fatalf("the restore did no harm, so this test proves nothing:\n%s", output)
	}
	if got := allNews(t, homefeed(restored, nil).Serve(t, "serve")); got != want {
		t.Errorf("after the restore the news is\n%.2000s\nwant\n%.2000s", got, want)
	}
	if ordinary := count(t, conn, ordinarySQL); ordinary > 0 {
		t.Errorf("%d triggers would not fire under replication", ordinary)
	}
}

func startPublisher(t *testing.T) string {
	p := &postgres{t: t, config: embedded.Config{Dir: t.TempDir(), SocketDir: socketDir(t), Parameters: map[string]string{"wal_level": "logical"}}}
	p.start()
	t.Cleanup(p.stop)
	return p.URL()
}

// subscribe starts real logical replication, and returns what waits until all that the publisher has written has arrived.
func subscribe(t *testing.T, publisherURL, subscriberURL string) (catchUp func()) {
	publisher, subscriber := connect(t, publisherURL), connect(t, subscriberURL)
	execute(t, subscriber, `alter system set wal_retrieve_retry_interval = '100ms'`) // between the copies of tables
	execute(t, subscriber, `select pg_reload_conf()`)
	execute(t, subscriber, fmt.Sprintf(`create subscription homefeed connection '%s' publication homefeed`, publisherURL))
	id := 900_000
	return func() {
		proctest.Await(t, "the first copy", func() bool {
			return count(t, subscriber, `select count(*) from pg_subscription_rel where srsubstate <> 'r'`) == 0
		})
		id++
		execute(t, publisher, fmt.Sprintf(`insert into member (id, nickname) values (%d, 'Last write')`, id))
		proctest.Await(t, "the last write", func() bool { return count(t, subscriber, `select count(*) from member where id = $1`, id) == 1 })
	}
}

func TestAMoveByLogicalReplicationNeedsNoRebuild(t *testing.T) {
	original := startPublisher(t)
	server := startInUse(t, original)
	execute(t, connect(t, original), documented(t, "create publication"))
	moved := migratedServer(t)
	catchUp := subscribe(t, original, moved)
	catchUp()
	server.Data(proctest.Token(t, member+1), follow)
	server.Data(proctest.Token(t, creator), createPost("during the move", 5))
	want := allNews(t, server)
	catchUp()
	execute(t, connect(t, moved), `drop subscription homefeed`)
	requireSameNews(t, moved, want)
}

func TestLogicalReplicationIntoTheSourceTablesNeedsNoCall(t *testing.T) {
	backend := startPublisher(t)
	homefeed(backend, nil).Run(t, "migrate") // for its tables; no homefeed serves there
	writer := connect(t, backend)
	execute(t, writer, `
		create publication homefeed for table member, creator_following, creator_community, content;
		insert into member (id, nickname, role) values (1, 'Star', 'CREATOR'), (21, 'Fan', 'USER');
		insert into creator_community (member_id, content, created_at)
		values (1, 'first', now() - interval '3 days'), (1, 'second', now() - interval '1 day')`)
	database := startPostgres(t).URL()
	command, conn := homefeed(database, automatic), connect(t, database)
	server := command.Serve(t, "serve")
	catchUp := subscribe(t, backend, database)

	const followedAt = `date_trunc('day', now()) - interval '5 days'`
	for _, step := range []struct{ sql, want string }{
		{`insert into creator_following (member_id, creator_id, followed_at) values (21, 1, ` + followedAt + `)`, "second first"},
		{`insert into content (member_id, title, detail) values (1, 'Song', 'third')`, "third second first"},
		{`create table kept as table creator_following; truncate creator_following`, ""},
		{`insert into creator_following table kept`, "third second first"},
		{`update creator_following set followed_at = now() - interval '2 days'`, "third second"},
		{`update creator_following set is_active = false; update creator_following set is_active = true`, ""},
	} {
		execute(t, writer, step.sql)
		catchUp()
		proctest.Await(t, "the changes to be applied", func() bool { return count(t, conn, backlogSQL) == 0 })
		news := server.Data(proctest.Token(t, member), `{ followingTab { recentNews { body } } }`)
		if got := strings.Join(regexp.MustCompile(`first|second|third`).FindAllString(news, -1), " "); got != step.want {
			t.Errorf("after %s the news is %q, want %q", step.sql, got, step.want)
		}
		command.Run(t, "inbox", "check")
	}
}

const backlogSQL = `select (select count(*) from bff.news_change) + (select count(*) from bff.auto_announce where scan_table is not null)`
