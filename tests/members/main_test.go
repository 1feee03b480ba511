// Package members_test tests what lies past the first screen, over HTTP: paging, unread news, mutes, the calendar, paid posts
// and the look-ups that a tap opens. It also tests what a service does: taking items down, and reading, writing and erasing members.
package members_test

import (
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

const (
	host, singer = 1, 2 // creators, whom the fan and the friend follow
	fan, friend  = 10, 11
)

type world struct {
	*apptest.Server
	t *testing.T
}

func start(t *testing.T, options ...apptest.Option) world {
	t.Helper()
	t.Parallel()
	s := apptest.Start(t, options...)
	s.Exec(`
		insert into member (id, nickname, role, gender) values
		    (1, 'host', 'CREATOR', 'NONE'), (2, 'singer', 'CREATOR', 'NONE'), (3, 'stranger', 'CREATOR', 'NONE'),
		    (10, 'fan', 'USER', 'FEMALE'), (11, 'friend', 'USER', 'NONE');
		insert into creator_following (member_id, creator_id, created_at)
		select m, c, '2026-01-01Z' from generate_series(10, 11) m, generate_series(1, 2) c`)
	return world{s, t}
}

func (w world) peer() world { return world{w.Peer(), w.t} }

// try runs a mutation, and returns the code of its user error, if it has one.
func (w world) try(token, field string, args ...any) (code string) {
	w.t.Helper()
	for _, refusal := range w.Try(token, field, args...) {
		code += refusal.Code
	}
	return code
}

// post has a creator publish posts with these ids, now.
func (w world) post(creator, firstID, lastID int) {
	w.t.Helper()
	w.Exec(`insert into creator_community (id, member_id, content, created_at) select generate_series($1::int, $2), $3, 'text', $4`,
		firstID, lastID, creator, w.Clock.Now())
	for id := firstID; id <= lastID; id++ {
		w.Mutate(w.ServiceToken(), `postAnnounce(id: %d)`, id)
	}
}

// rank publishes a ranking that shows from 09:00 today.
func (w world) rank(entries string) {
	w.t.Helper()
	w.Mutate(w.ServiceToken(), `creatorRankingPublish(input: {periodKey: "w", visibleFrom: "2026-06-15T09:00:00+09:00", entries: [%s]})`, entries)
}
