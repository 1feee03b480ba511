package postgres

import (
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/connpool"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// The kinds of work. Every statement names one with DB.On, and each has a bounded share of the connections, so that
// one which waits for a lock does not stop the others. Statements belong together if they wait for the same tables.
var (
	// These eight have a connection reserved, which is half of the default pool. Keep other statements out of them.
	ViewerReads  = newWork("member", connpool.Essential) // the member's statement, and creators' profiles
	Readiness    = newWork("readiness", connpool.Essential)
	ChatReads    = newWork("chats", connpool.Reserved)
	InboxReads   = newWork("inbox", connpool.Reserved)
	SourceReads  = newWork("news_sources", connpool.Reserved)
	LiveReads    = newWork("lives", connpool.Reserved)
	ReleaseReads = newWork("releases", connpool.Reserved)
	ChangePolls  = newWork("change_log", connpool.Reserved)

	LongInboxReads   = newWork("long_inbox", connpool.Ordinary) // reading news by the rule: to build an inbox, or below one
	DeepInboxReads   = newWork("deep_inbox", connpool.Paced)
	LargeViewerReads = newWork("large_member", connpool.Heavy)
	ChatPages        = newWork("chat_pages", connpool.Ordinary)
	LongChatReads    = newWork("long_chats", connpool.Paced)
	ChatChanges      = newWork("chat_changes", connpool.Ordinary)
	Lookups          = newWork("lookups", connpool.Ordinary) // items and lists, outside the tab
	PublicDataReads  = newWork("public_data", connpool.Ordinary)
	PurchaseReads    = newWork("purchases", connpool.Ordinary) // those that are not among a member's latest
	Calendars        = newWork("calendars", connpool.Ordinary)
	ServerReads      = newWork("servers", connpool.Ordinary)
	MessageReads     = newWork("server_messages", connpool.Ordinary)
	LastChannels     = newWork("last_channels", connpool.Ordinary)
	Recommendations  = newWork("recommendations", connpool.Ordinary)

	MemberWrites = newWork("member_writes", connpool.Ordinary) // relations, preferences and markers
	Publishing   = newWork("publishing", connpool.Ordinary)
	LiveWrites   = newWork("live_writes", connpool.Ordinary)
	BackOffice   = newWork("back_office", connpool.Ordinary)

	Deliveries    = newWork("deliveries", connpool.Ordinary)
	InboxWrites   = newWork("inbox_writes", connpool.Ordinary) // the PostgreSQL store of inboxes, and the list of their owners
	Announcing    = newWork("announcing", connpool.Ordinary)   // applying the rule to items: automatically, or to check or rebuild
	Erasing       = newWork("erasing", connpool.Ordinary)
	Notifying     = newWork("notifications", connpool.Ordinary)
	Snapshots     = newWork("snapshots", connpool.Ordinary)
	ChatSummaries = newWork("chat_summaries", connpool.Ordinary)
	FactWork      = newWork("facts", connpool.Ordinary)
	Documents     = newWork("documents", connpool.Ordinary)
	Housekeeping  = newWork("housekeeping", connpool.Ordinary)
	JobQueue      = newWork("job_queue", connpool.Ordinary) // River's own statements
	Monitoring    = newWork("monitoring", connpool.Ordinary)
)

// Work is a kind of work, as an index into workKinds.
type Work int

var workKinds []connpool.Kind

func newWork(name string, priority connpool.Priority) Work {
	workKinds = append(workKinds, connpool.Kind{Name: name, Priority: priority})
	return Work(len(workKinds) - 1)
}

// Share runs the generated queries, and other statements, on the connections that a kind of work may use.
type Share struct {
	*sqlc.Queries
	*connpool.Share
}

// On returns the share of a kind of work.
func (db *DB) On(kind Work) Share {
	s := db.connections.Share(int(kind))
	return Share{sqlc.New(s), s}
}

// ShareUsage is how one kind of work uses the pool.
type ShareUsage = connpool.Usage

// ShareUsage reports on every kind of work.
func (db *DB) ShareUsage() []ShareUsage { return db.connections.Usage() }
