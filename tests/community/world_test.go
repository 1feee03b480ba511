package community_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/kafkatest"
	"github.com/homefeed-bff/homefeed/internal/testkit/redistest"
)

// The callers, the servers and their channels.
const (
	anonymous, badToken, service = apptest.Anonymous, -2, apptest.BackOffice
	ara, bo, inactive            = 1, 2, 4

	garden, lounge, general, random, board, closed = 10, 100, 101, 102, 103, 104
	workshop, bench, tools                         = 20, 200, 201 // Ara's other server
	attic, vault                                   = 30, 300      // someone else's
	ruin, rubble                                   = 40, 400      // deleted
)

const fixture = `
	insert into member (id, nickname, profile_image, is_active) values
		(1, '아라', null, true), (2, 'Bo', 'bo.png', true), (3, 'Cy', null, true), (4, 'Dara', null, false);
	insert into server (id, manager_id, name, description, profile, is_open, is_deleted) values
		(10, 2, '정원', 'Plants', 'servers/garden.png', true, false), (20, 1, 'Workshop', null, null, false, false),
		(30, 3, 'Attic', null, null, false, false), (40, 1, 'Ruin', null, null, false, true);
	insert into server_member values (10, 1), (10, 2), (10, 4), (20, 1), (30, 3), (40, 1);
	insert into category values (7, 10, 'Talk');
	insert into channel (id, server_id, category_id, name, channel_type, is_deleted) values
		(100, 10, null, 'lounge', 'VOICE', false), (101, 10, 7, 'general', 'CHAT', false), (102, 10, 7, 'random', 'CHAT', false),
		(103, 10, null, 'board', 'FORUM', false), (104, 10, null, 'closed', 'CHAT', true),
		(200, 20, null, 'bench', 'CHAT', false), (201, 20, null, 'tools', 'CHAT', false),
		(300, 30, null, 'vault', 'CHAT', false), (400, 40, null, 'rubble', 'CHAT', false)`

// world is a server on the fixture. A change of its settings takes effect at a restart.
type world struct {
	*apptest.Server
	t        *testing.T
	settings app.Settings
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{t: t}
	w.Server = apptest.Start(t)
	w.settings = w.Settings
	w.Exec(fixture)
	return w
}

// onBothStores runs a test with the locations in PostgreSQL, and again with them in Redis.
func onBothStores(t *testing.T, test func(t *testing.T, w *world)) {
	t.Helper()
	t.Parallel()
	t.Run("postgres", func(t *testing.T) {
		t.Parallel()
		test(t, newWorld(t))
	})
	t.Run("redis", func(t *testing.T) {
		t.Parallel()
		w := newWorld(t)
		w.withRedis()
		test(t, w)
		if rows := w.Count(`select count(*) from bff.location`); rows != 0 {
			t.Errorf("PostgreSQL holds %d locations, although Redis is set", rows)
		}
	})
}

func (w *world) restart() {
	w.t.Helper()
	w.Stop()
	w.Server = w.Peer(func(settings *app.Settings) { *settings = w.settings })
}

func (w *world) withRedis() *redistest.Server {
	w.t.Helper()
	redis := redistest.Start(w.t)
	w.settings.Redis.URL = redis.URL
	w.restart()
	return redis
}

func (w *world) withKafka() *kafkatest.Cluster {
	w.t.Helper()
	cluster := kafkatest.Start(w.t)
	w.settings.Kafka = cluster.Settings
	w.restart()
	return cluster
}

func (w *world) token(caller int64) string {
	if caller == badToken {
		return w.Token(ara) + "x"
	}
	return w.Token(caller)
}

func (w *world) query(caller int64, format string, args ...any) reply {
	w.t.Helper()
	return reply{w.GraphQL(w.token(caller), fmt.Sprintf(format, args...), nil), w.t}
}

func (w *world) get(caller int64, path string) reply {
	w.t.Helper()
	return reply{w.Get(path, w.token(caller)), w.t}
}

func (w *world) post(caller int64, visit string) reply {
	w.t.Helper()
	return reply{w.Do(http.MethodPost, "/server/user/location", w.token(caller), visit), w.t}
}

// report sends a member's own visit by the legacy route.
func (w *world) report(member, server, channel int64) reply {
	w.t.Helper()
	return w.post(member, fmt.Sprintf(`{"userId": %d, "serverId": %d, "channelId": %d}`, member, server, channel))
}

// visit sends a visit by GraphQL, which must accept it.
func (w *world) visit(member, channel int64) {
	w.t.Helper()
	w.query(member, `mutation { channelVisit(channelId: %d) { userErrors { code } } }`, channel).WantData(`{"channelVisit": {"userErrors": []}}`)
}

// lands checks the last channel in each of the three ways to read it.
func (w *world) lands(member, server, channel int64) {
	w.t.Helper()
	path, location := fmt.Sprintf("/%d/%d", server, member), fmt.Sprintf(`{"channelId": %d}`, channel)
	w.query(member, `{ server(id: %d) { lastChannel { id } } }`, server).WantData(fmt.Sprintf(`{"server": {"lastChannel": {"id": "%d"}}}`, channel))
	w.get(member, "/server"+path).has(location, "data")
	w.get(service, "/feign"+path).is(http.StatusOK, location)
}
