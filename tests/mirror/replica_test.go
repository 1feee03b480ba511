//go:build mirror

package mirror_test

import (
	"fmt"
	"net"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/mysqltest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// replicas numbers the replicas. Tests share a primary, and it disconnects a replica when another one comes with the same id.
var replicas atomic.Int64

// replica starts a server that replicates this world's database from now on, and returns a world on it.
func (w *world) replica(options ...string) *world {
	if w.isMySQL() { // the primary may or may not have GTIDs
		options = append(options, "--gtid-mode=ON_PERMISSIVE", "--enforce-gtid-consistency=ON")
	}
	id := fmt.Sprint("--server-id=", 1+replicas.Add(1))
	server, err := mysqltest.Start(w.t.Context(), w.server.Flavor, append(options, id, "--replicate-do-db="+w.database)...)
	proctest.Must(w.t, err)
	w.t.Cleanup(server.Close)
	replica := *w
	replica.server, replica.legacy = server, server.Open("")
	w.t.Cleanup(func() { _ = replica.legacy.Close() })
	replica.env = proctest.Env{"MYSQL_URL": server.URL(w.database), "DATABASE_URL": w.env["DATABASE_URL"], "HOMEFEED_LOG_FORMAT": "text"}
	status, change := "show master status", "change master to master_host = '%s', master_port = %s, master_user = 'reader', master_password = '%s', master_log_file = '%s', master_log_pos = %s"
	if w.isMySQL() {
		status, change = "show binary log status", strings.NewReplacer("change master", "change replication source", "master_", "source_").Replace(change)
	}
	host, port, _ := net.SplitHostPort(w.server.Addr)
	position := strings.Fields(w.legacyRows(status))
	replica.exec("create database "+w.database+";", fmt.Sprintf(change, host, port, mysqltest.Password, position[0], position[1]), "; start replica")
	w.exec(memberTable, `insert into member values (1, 'a')`)
	proctest.Await(w.t, "the replica to catch up", func() bool {
		var count int
		return replica.legacy.QueryRowContext(w.t.Context(), "select count(*) from "+w.database+".member").Scan(&count) == nil && count == 1
	})
	replica.mapTables("member: {}")
	return &replica
}

func TestAReplicaThatDoesNotLogWhatItReplicatesIsRefused(t *testing.T) {
	onEach(t, func(_ *testing.T, w *world) {
		replica := w.replica("--log-slave-updates=OFF")
		if !w.isMySQL() {
			replica.wantIn(replica.once(1), "GRANT SLAVE MONITOR ON *.* TO 'reader'@'127.0.0.1'")
			replica.exec("grant slave monitor on *.* to reader@'127.0.0.1'")
		}
		replica.exec("stop replica") // it may be started again at any time
		replica.wantIn(replica.once(1), "does not log what it replicates: start it with --log-slave-updates")
	})
}

func TestAReplicasOwnLagCountsAsLag(t *testing.T) {
	onEach(t, func(t *testing.T, w *world) {
		replica := w.replica("--log-slave-updates=ON")
		if !w.isMySQL() {
			replica.exec("grant slave monitor on *.* to reader@'127.0.0.1'")
		}
		mirror := replica.follow("--admin-addr", "127.0.0.1:0")
		replica.exec("stop replica")
		w.exec(`delete from member`)
		replica.awaitMirror(`round_at > $1 and problem <> ''`)
		proctest.Await(t, "the lag to grow", func() bool { return replica.metric(mirror, lag) > 4 })
		replica.wantIn(replica.wantExit(replica.command().Start(t, "status"), 1), "a replica that is not replicating")
		replica.exec("start replica")
		proctest.Await(t, "the change to arrive", func() bool { return replica.rows(members) == "" && replica.metric(mirror, lag) < 3 })
	})
}
