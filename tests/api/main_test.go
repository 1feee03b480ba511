// Package api_test tests what all routes share: tokens and identity providers, languages, limits, transfer, metrics, and the
// legacy routes' description. The files that begin with graphql test /graphql as a protocol: requests, input, limits and persisted queries.
package api_test

import (
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// Member 1 follows creator 2, and has an item of every kind, with each nullable field both set and null.
const everyKind = `
	insert into member (id, nickname, role, member_kind) values
		(1, 'fan', 'USER', 'HUMAN'), (2, '하늘', 'CREATOR', 'HUMAN'), (3, 'friend', 'USER', 'HUMAN'), (4, 'bot', 'CREATOR', 'AI_CHARACTER');
	insert into creator_following (member_id, creator_id, created_at) values (1, 2, '2026-01-01Z');
	insert into live_room (member_id, channel_name, begin_date_time) values (2, 'on', '2026-06-15 11:00+09');
	insert into content (id, member_id, title, cover_image, release_date, created_at) values
		(1, 2, 'out', 'cover.png', '2026-06-14Z', '2026-06-14Z'), (2, 2, 'coming', null, '2026-06-20Z', '2026-06-14Z');
	insert into creator_community (id, member_id, content, created_at)
		select n, 2, repeat('소식 ', 100), '2026-06-14Z' from generate_series(1, 3) n;

	insert into chat_character (id, creator_member_id, name, created_at) values (1, 4, 'bot', '2026-06-01Z');
	insert into chat_room (id, chat_type) values (1, 'DM'), (2, 'AI');
	insert into chat_participant (id, chat_room_id, participant_type, member_id, character_id) values
		(1, 1, 'USER', 1, null), (2, 1, 'USER', 3, null), (3, 2, 'USER', 1, null), (4, 2, 'CHARACTER', null, 1);
	insert into chat_message (chat_room_id, participant_id, message, created_at) values
		(1, 2, 'hello', '2026-06-14Z'), (2, 3, 'hi', '2026-06-14Z'), (2, 4, 'beep', '2026-06-14Z');

	insert into server (id, manager_id, name) values (1, 2, 'lively'), (2, 2, 'bare');
	insert into server_member (server_id, member_id) values (1, 1), (2, 1);
	insert into category (id, server_id, name) values (1, 1, 'commons');
	insert into channel (id, server_id, category_id, name, channel_type) values (1, 1, null, 'talk', 'CHAT'), (2, 1, 1, 'more', 'CHAT');
	insert into server_message (id, channel_id, member_id, content, files, modified_at) values
		(1, 1, 1, 'plain', null, null),
		(2, 1, 2, 'edited', '[{"fileUrl": "a.png", "storeFileName": "a.png", "originalFilename": "b.png"}]', now());
	insert into emoji (server_message_id, member_id, type_id) values (2, 1, 1)`

const announce = `mutation {
	a: postAnnounce(id: 1) { newsId } b: postAnnounce(id: 2) { newsId } c: postAnnounce(id: 3) { newsId } audioAnnounce(id: 1) { newsId }
	creatorRankingPublish(input: { periodKey: "p", visibleFrom: "2026-06-15T00:00:00Z", entries: { creatorId: 2, rank: 1 } }) { skippedCreatorIds }
}`

type server struct {
	*apptest.Server

	member, service string // tokens
}

func start(t *testing.T, options ...apptest.Option) *server {
	t.Helper()
	s := apptest.Start(t, options...)
	s.Exec(everyKind)
	apptest.Data[any](s.GraphQL(s.ServiceToken(), announce, nil))
	return &server{Server: s, member: s.Token(1), service: s.ServiceToken()}
}

// rested returns the member's token, once their whole rate is back.
func (s *server) rested() string {
	s.Clock.Advance(2 * time.Second)
	return s.member
}

func (s *server) metrics() answer { return answer{status: 200, body: s.Metrics()} }

// loseDatabase closes the server's connections and refuses it new ones.
func (s *server) loseDatabase(t *testing.T) {
	t.Helper()
	name := s.SQL.Config().ConnConfig.Database
	other := pgtest.Open(t).Pool() // a database cannot close itself
	_, err := other.Exec(t.Context(), `alter database `+pgx.Identifier{name}.Sanitize()+` allow_connections false`)
	proctest.Must(t, err)
	_, err = other.Exec(t.Context(), `select pg_terminate_backend(pid, 10000) from pg_stat_activity where datname = $1`, name)
	proctest.Must(t, err)
}
