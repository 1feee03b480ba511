package postgres

import (
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/connpool"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// The kinds of work. Every statement names one with DB.on, and each has a bounded share of the connections, so that
// one which waits for a lock does not stop the others. Statements belong together if they wait for the same tables.
var (
	// These eight have a connection reserved, which is half of the default pool. Keep other statements out of them.
	viewerReads  = newWork("member", connpool.Essential) // the member's statement, and creators' profiles
	readiness    = newWork("readiness", connpool.Essential)
	chatReads    = newWork("chats", connpool.Reserved)
	inboxReads   = newWork("inbox", connpool.Reserved)
	sourceReads  = newWork("news_sources", connpool.Reserved) // and purchases that did not come with the inbox rows
	liveReads    = newWork("lives", connpool.Reserved)
	releaseReads = newWork("releases", connpool.Reserved)
	changePolls  = newWork("change_log", connpool.Reserved)

	longInboxReads   = newWork("long_inbox", connpool.Ordinary)
	deepInboxReads   = newWork("deep_inbox", connpool.Paced)
	largeViewerReads = newWork("large_member", connpool.Heavy)
	chatChanges      = newWork("chat_changes", connpool.Ordinary)
	lookups          = newWork("lookups", connpool.Ordinary) // items and lists, outside the tab
	calendars        = newWork("calendars", connpool.Ordinary)
	serverReads      = newWork("servers", connpool.Ordinary)
	messageReads     = newWork("server_messages", connpool.Ordinary)
	lastChannels     = newWork("last_channels", connpool.Ordinary)
	recommendations  = newWork("recommendations", connpool.Ordinary)

	memberWrites = newWork("member_writes", connpool.Ordinary) // relations, preferences and markers
	publishing   = newWork("publishing", connpool.Ordinary)
	liveWrites   = newWork("live_writes", connpool.Ordinary)
	backOffice   = newWork("back_office", connpool.Ordinary)

	deliveries   = newWork("deliveries", connpool.Ordinary)
	announcing   = newWork("announcing", connpool.Ordinary) // applying the inbox rule: automatically, or to check or rebuild
	erasing      = newWork("erasing", connpool.Ordinary)
	notifying    = newWork("notifications", connpool.Ordinary)
	snapshots    = newWork("snapshots", connpool.Ordinary)
	housekeeping = newWork("housekeeping", connpool.Ordinary)
	jobQueue     = newWork("job_queue", connpool.Ordinary) // River's own statements
	monitoring   = newWork("monitoring", connpool.Ordinary)
)

// work is a kind of work, as an index into workKinds.
type work int

var workKinds []connpool.Kind

func newWork(name string, priority connpool.Priority) work {
	workKinds = append(workKinds, connpool.Kind{Name: name, Priority: priority})
	return work(len(workKinds) - 1)
}

// share runs the generated queries, and other statements, on the connections that a kind of work may use.
type share struct {
	*sqlc.Queries
	*connpool.Share
}

func (db *DB) on(kind work) share {
	s := db.connections.Share(int(kind))
	return share{sqlc.New(s), s}
}

// ShareUsage is how one kind of work uses the pool.
type ShareUsage = connpool.Usage

// ShareUsage reports on every kind of work.
func (db *DB) ShareUsage() []ShareUsage { return db.connections.Usage() }
