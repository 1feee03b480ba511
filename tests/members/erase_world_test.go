package members_test

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/internal/testkit/redistest"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// The member who is erased. The id is too long to be a part of a time.
const leaver = 987650123

// Every table is in one of these two lists, or else must hold the leaver's id before the erasure: see addLeaver.
var (
	// Their owners erase these.
	chatAndCommunityTables = strings.Fields(`chat_character chat_room chat_participant chat_message server server_member category channel server_message emoji`)
	// These are searched too, but addLeaver cannot put the id in them. River's own tables count as well.
	tablesWithoutMembers = strings.Fields(`homefeed_migration bff.auto_announce bff.change_horizon bff.character_rank bff.character_snapshot
		bff.chat_summary_progress bff.chat_summary_queue bff.chat_summary_list_queue bff.delivery bff.erased_member bff.erasure bff.mirror bff.mirror_fault bff.ranking
		bff.client_document bff.document bff.document_use bff.mirror_count bff.mirror_repair bff.mirror_table
		bff.aired_live bff.draft bff.fact bff.inbox_drop bff.instance bff.news_change bff.redis_erasure bff.takedown bff.webhook bff.webhook_live bff.webhook_news`)
)

// The first two list the erased ids. The change log is pruned within minutes.
var tablesThatKeepTheID = strings.Fields(`bff.erased_member bff.redis_erasure bff.change_log`)

func inSmallChunks(s *app.Settings) { s.InlineAudience, s.DeliveryChunk = 2, 2 }

func withRedis(redis *redistest.Server) apptest.Option {
	return func(s *app.Settings) { s.Redis.URL = redis.URL }
}

// addLeaver makes a creator who has done everything that leaves a trace. Each of their texts holds the word leaver.
// The server must not be a mirror.
func addLeaver(t *testing.T, s *apptest.Server) {
	t.Helper()
	s.Exec(strings.ReplaceAll(`
		insert into member (id, nickname, profile_image, role, member_kind) values ($L, 'leaver', 'leaver.png', 'CREATOR', 'AI_CHARACTER');
		insert into member (id, nickname) select generate_series(20, 29), 'follower';
		insert into creator_following (member_id, creator_id, created_at) select id, $L, '2026-06-01Z' from member where id between 10 and 29;
		insert into creator_following (member_id, creator_id, created_at) values ($L, 1, '2026-06-01Z'), ($L, 2, '2026-06-01Z');
		insert into block_member values ($L, 20, true), ($L, 21, false), (22, $L, true), (23, $L, false), (22, 23, true);
		insert into creator_community (id, member_id, content, is_active) select n, $L, 'deleted', false from generate_series(101, 105) n;
		insert into content (member_id, title, is_active) values ($L, 'deleted', false), (1, 'kept', false);
		insert into photo (member_id, title, is_active) values ($L, 'deleted', false), ($L, 'leaver poses', true), (1, 'kept', false);
		insert into live_room (member_id, begin_date_time, is_active) values ($L, '2026-06-01Z', false), (1, '2026-06-01Z', false);
		insert into creator_community (id, member_id, content, price) values (106, $L, 'leaver sells', 30);
		insert into post_purchase (member_id, post_id) values (10, 106), (11, 101);
		insert into content (id, member_id, title, release_date) values (106, $L, 'leaver sings', '2026-06-20Z');
		insert into live_room (id, member_id, title, channel_name, begin_date_time) values (106, $L, 'leaver talks', 'on', '2026-06-15Z');

		-- The fan has a DM with them, a chat with their character, a room of three that they have left, and a DM with the friend.
		insert into chat_character (id, creator_member_id, name, created_at) values (1, $L, 'leaver bot', '2026-06-01Z');
		insert into chat_room (id, chat_type) values (1, 'DM'), (2, 'AI'), (3, 'DM'), (4, 'DM');
		insert into chat_participant (id, chat_room_id, participant_type, member_id, character_id, is_active) values
			(1, 1, 'USER', $L, null, true), (2, 1, 'USER', 10, null, true), (3, 2, 'CHARACTER', null, 1, true), (4, 2, 'USER', 10, null, true),
			(5, 3, 'USER', $L, null, false), (6, 3, 'USER', 10, null, true), (7, 3, 'USER', 11, null, true),
			(8, 4, 'USER', 10, null, true), (9, 4, 'USER', 11, null, true);
		insert into chat_message (chat_room_id, participant_id, message, created_at) values
			(1, 1, 'leaver greets', '2026-06-14 01:00Z'), (1, 2, 'hello', '2026-06-14 02:00Z'),
			(2, 3, 'leaver beeps', '2026-06-14 01:00Z'), (2, 4, 'hello', '2026-06-14 02:00Z'),
			(3, 5, 'leaver waves', '2026-06-14 01:00Z'), (4, 9, 'kept', '2026-06-14 01:00Z');

		insert into server (id, manager_id, name) values (1, $L, 'server');
		insert into server_member (server_id, member_id) values (1, $L), (1, 10);
		insert into channel (id, server_id, name, channel_type) values (1, 1, 'channel', 'CHAT');
		insert into server_message (id, channel_id, member_id, parent_id, content, files) values
			(1, 1, 10, null, 'kept', null), (2, 1, $L, null, 'leaver writes', '[{"fileUrl": "leaver.pdf"}]'),
			(3, 1, $L, 1, 'leaver replies', null), (4, 1, 10, 1, 'kept reply', null);
		insert into emoji (id, server_message_id, member_id, type_id) values (1, 1, $L, 7), (2, 1, $L, 8), (3, 1, 10, 7);

		insert into bff.location values ($L, 2, 2, now()); -- from before Redis was set
		insert into bff.feed_control values ($L, '{1}', '{leaver}', '{999}'), (10, '{2, $L}', '{kept}', '{}');
		insert into bff.notification_level values ($L, 1, 'LIVES'), (10, $L, 'NONE');
		insert into bff.webhook_notification (creator_id, is_live, subjects, visible_at, due_at) values ($L, true, '{}', '{}', 'infinity'), (1, true, '{}', '{}', 'infinity');
		insert into bff.webhook_request select 'msg', id, 1, 1, '{10, $L}', 0, now() from bff.webhook_notification where creator_id = 1`, "$L", strconv.Itoa(leaver)))
	token, service := s.Token(leaver), s.ServiceToken()
	addPost(s, 1, host, 30)
	setAccess(s, 1, leaver, true)
	setAccess(s, 1, fan, true)
	s.Mutate(token, `postCreate(input: {text: "leaver says farewell", idempotencyKey: "k"})`)
	s.Mutate(token, `audioUpload(input: {title: "leaver says farewell"})`)
	s.Mutate(token, `liveSchedule(input: {title: "leaver says farewell"})`)
	s.Mutate(service, `creatorRankingPublish(input: {periodKey: "w", visibleFrom: "2026-06-15T03:00:00Z", entries: [{creatorId: %d, rank: 1}, {creatorId: 2, rank: 1}]})`, leaver)
	proctest.Await(t, "the deliveries", func() bool { return s.Count(`select count(*) from bff.delivery`) == 0 })
	proctest.Await(t, "the chat summaries", func() bool { return s.Count(`select count(*) from bff.chat_summary`) == 3 })
	s.Mutate(token, `newsMarkSeen(newsId: "COMMUNITY_POST:1")`)
	s.Mutate(s.Token(fan), `newsMarkSeen(newsId: "CREATOR_RANKING:%d:w")`, leaver)
	s.Mutate(token, `creatorMute(creatorId: 2)`)
	s.Mutate(s.Token(friend), `creatorMute(creatorId: %d)`, leaver)
	s.Mutate(token, `channelVisit(channelId: 1)`)
	s.Mutate(s.Token(fan), `channelVisit(channelId: 1)`)
	apptest.Data[any](s.GraphQL(token, `{ viewer { calendarUrl } }`, nil))
	s.Exec(`insert into bff.calendar_revocation (member_id) values ($1)`, leaver) // pruning keeps it only while it revokes a secret
	s.Mutate(s.Token(24), `creatorUnfollow(creatorId: %d)`, leaver)
	s.AwaitInboxes(leaver, fan)
}

// searchTables reads every column of every table that the catalog lists, as text, so that arrays and JSON are covered.
func searchTables(t *testing.T, s *apptest.Server) (withLeaver, without []string) {
	t.Helper()
	rows, _ := s.SQL.Query(t.Context(), `
		select oid::regclass::text from pg_class where relkind in ('r', 'm') and relnamespace::regnamespace::text in ('public', 'bff') order by 1`)
	tables, err := pgx.CollectRows(rows, pgx.RowTo[string])
	proctest.Must(t, err)
	for _, table := range tables {
		switch {
		case slices.Contains(chatAndCommunityTables, table):
		case s.Count(`select count(*) from `+table+` as whole_row where whole_row::text ~ $1`, `\m`+strconv.Itoa(leaver)+`\M`) > 0:
			withLeaver = append(withLeaver, table)
		default:
			without = append(without, table)
		}
	}
	return withLeaver, without
}

// wantNoTrace searches the tables. On a mirror the source tables are another system's.
func wantNoTrace(t *testing.T, s *apptest.Server, isMirror bool) {
	t.Helper()
	proctest.Await(t, "the chat summaries to forget them", func() bool {
		return s.Count(`select count(*) from bff.chat_summary full join bff.chat_summary_rooms using (member_id)
			where concat(list, targets) like '%leaver%' or bff.chat_key('profile', $1) = any (depends_on)`, leaver) == 0
	})
	awaitInboxDrops(t, s)
	withLeaver, _ := searchTables(t, s)
	for _, table := range withLeaver {
		if !slices.Contains(tablesThatKeepTheID, table) && (!isMirror || !slices.Contains(postgres.SourceTableNames, table)) {
			t.Errorf("%s still holds the id: it needs a line in erasureSteps", table)
		}
	}
	if !isMirror && s.Count(`select count(*) from post_purchase where post_id > 100`) > 0 {
		t.Error("purchases of their posts are left")
	}
}

// keysWithLeaver searches every key's name and contents.
func keysWithLeaver(t *testing.T, redis *redistest.Server) (found []string) {
	t.Helper()
	keys, err := redis.Client.Keys(t.Context(), "*").Result()
	proctest.Must(t, err)
	for _, key := range keys {
		fields, err := redis.Client.HGetAll(t.Context(), key).Result() // a key of another type fails the test
		proctest.Must(t, err)
		text := key
		for field, value := range fields {
			text += " " + field + " " + value
		}
		if strings.Contains(text, strconv.Itoa(leaver)) {
			found = append(found, key)
		}
	}
	return found
}

func erase(s *apptest.Server, id int) { s.Mutate(s.ServiceToken(), `memberErase(id: %d)`, id) }

// skipWaits brings forward whatever the erasures wait for.
func skipWaits(s *apptest.Server) {
	s.Exec(`update bff.erasure set due_at = now() where due_at > now()`)
	s.Exec(`update bff.river_job set scheduled_at = now() where kind = 'erase_member' and state = 'available' and scheduled_at > now()`)
}

func awaitErasures(t *testing.T, s *apptest.Server) {
	t.Helper()
	proctest.Await(t, "the erasures to end", func() bool {
		skipWaits(s)
		return s.Count(`select count(*) from bff.erasure`) == 0
	})
}

func awaitInboxDrops(t *testing.T, s *apptest.Server) {
	t.Helper()
	proctest.Await(t, "the inboxes to be dropped", func() bool { return s.Count(`select count(*) from bff.inbox_drop`) == 0 })
}
