package concurrency

import (
	"runtime"
	"time"
)

// Settings holds the sizes that an operator can change.
type Settings struct {
	MaxConnections int           `name:"max-connections" env:"HOMEFEED_MAX_CONNECTIONS" default:"10000" help:"The most open connections, including subscriptions. Further connections get 503."`
	MaxInFlight    int           `name:"max-in-flight" env:"HOMEFEED_MAX_IN_FLIGHT" default:"128" help:"The most requests served at once, not counting subscriptions."`
	MaxQueued      int           `name:"max-queued" env:"HOMEFEED_MAX_QUEUED" default:"512" help:"The most requests that may wait. Further requests get 503."`
	QueueTimeout   time.Duration `name:"queue-timeout" env:"HOMEFEED_QUEUE_TIMEOUT" default:"1s" help:"How long a request may wait before it gets 503."`
}

// HTTP holds the HTTP server's limits.
type HTTP struct {
	Connections, ExcessConnections, Requests, Openings, BulkyAnswers *Limit
	LargeBodies                                                      ByCaller
}

// NewHTTP returns the limits of one HTTP server.
func NewHTTP(s Settings, requestTimeout time.Duration) HTTP {
	usual, longWait := queue{s.MaxQueued, s.QueueTimeout}, max(s.QueueTimeout, requestTimeout)
	return HTTP{
		Connections: newLimit(s.MaxConnections, "connections", noQueue),
		// These stay open long enough to be told of that limit. Further ones are closed unread.
		ExcessConnections: newLimit(1000, "refused connections", noQueue),
		Requests:          newLimit(s.MaxInFlight, "requests", usual),
		// All of an instance's streams may arrive at once, as when another has stopped. They may all
		// wait, since one that waits takes less memory than it will when it is open.
		Openings: newLimit(max(1, s.MaxInFlight/4), "streams being opened", queue{s.MaxConnections, longWait}),
		// These two bound memory. A request waits for them before it takes a slot in Requests.
		BulkyAnswers: newLimit(8, "large answers", queue{s.MaxInFlight + s.MaxQueued, longWait}),
		LargeBodies:  ByCaller{withToken: newLimit(6, "large requests", usual), anonymous: newLimit(2, "large requests", usual)},
	}
}

// GraphQL holds the limits of /graphql. The HTTP server counts a request whatever it costs, and does not count a stream's work at all.
type GraphQL struct {
	LargeAnswers, MessageReaders, Introspections *Limit
	SocketOperations, SocketOpenings             *Limit
	LargeMessages                                ByCaller
	PlainEvents, LoadingEvents                   *Limit
}

// NewGraphQL returns the limits of one endpoint.
func NewGraphQL() GraphQL {
	// Each of those that wait holds a slot in Requests or SocketOperations, and must leave some for others.
	few := queue{64, unbounded.timeout}
	return GraphQL{
		// These three bound memory. Nothing waits for the database while it holds the first.
		LargeAnswers:   newLimit(4, "large answers", unbounded),
		MessageReaders: newLimit(4, "answers with messages", few),
		Introspections: newLimit(4, "introspections", few),

		// These three are for all WebSockets together. A subscription counts only while it is being opened,
		// and apart, so that queries do not wait behind a crowd that reconnects.
		SocketOperations: newLimit(few.length+32, "operations on sockets", unbounded),
		SocketOpenings:   newLimit(32, "subscriptions being opened", unbounded),
		LargeMessages:    ByCaller{withToken: newLimit(64, "large messages", unbounded), anonymous: newLimit(8, "large messages", unbounded)},

		// Events that may wait for the database are rendered apart, so that they hold up no others.
		PlainEvents:   newLimit(2*runtime.GOMAXPROCS(0), "events", unbounded),
		LoadingEvents: newLimit(16, "events", unbounded), // enough to fill the statements that members share
	}
}
