// Package graphqlserver serves /graphql around gqlgen's executor: it reads requests from HTTP and WebSockets,
// applies the query limits, streams subscriptions and deferred fragments, and decides what a client learns of an error.
//
// gqlgen's transport.Websocket (v0.17.98) speaks both subprotocols too, but cannot keep what docs/clients.md promises:
//
//   - Only a refused connection_init can choose its close code. A cancelled context closes with 1000, so an expired
//     token cannot give 4403 nor a shutdown 1001, and a late or unexpected message gives 1002 for 4408, 4401 and 4429.
//   - An id that is in use silently replaces the first operation's cancel function, where the protocol asks for 4409.
//   - Closing cancels every operation, so a mutation that is under way at shutdown is not answered.
//   - It has no time-out for a write or a half-sent message, and no limit on a socket's operations.
//
// A custom connection and executor could add these, but only by parsing each message again and tracking
// the socket's state beside gqlgen's, which is most of what socket*.go does.
package graphqlserver

import (
	"context"
	"log/slog"
	"net/http"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"
	"golang.org/x/time/rate"

	"github.com/homefeed-bff/homefeed/domain/core"
	trusted "github.com/homefeed-bff/homefeed/domain/document"
	"github.com/homefeed-bff/homefeed/graph/plan"
	"github.com/homefeed-bff/homefeed/internal/api/auth"
	"github.com/homefeed-bff/homefeed/internal/api/concurrency"
	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
	"github.com/homefeed-bff/homefeed/internal/api/languages"
	"github.com/homefeed-bff/homefeed/internal/api/ratelimit"
	"github.com/homefeed-bff/homefeed/internal/telemetry/requestid"
	"github.com/homefeed-bff/homefeed/internal/telemetry/tracing"
)

// Settings tunes the endpoint.
type Settings struct {
	Introspection bool          `name:"introspection" env:"HOMEFEED_INTROSPECTION" default:"true" negatable:"" help:"Allow introspection, which the playground and code generators need."`
	Documents     Policy        `name:"documents" env:"HOMEFEED_DOCUMENTS" default:"any" enum:"any,log,only" help:"How to treat a member's unpublished operation: run it (any), run and log it (log), or refuse it (only)."`
	KeepAlive     time.Duration `name:"stream-keep-alive" env:"HOMEFEED_STREAM_KEEP_ALIVE" default:"15s" help:"How often to ping a subscription. Set it below every proxy's idle time-out."`
	SocketTimeout time.Duration `name:"socket-timeout" env:"HOMEFEED_SOCKET_TIMEOUT" default:"10s" help:"How long a WebSocket client may take over connection_init, a message or a ping."`
}

// Config is what the server is built from. Every field but Tracer is required.
type Config struct {
	Schema  graphql.ExecutableSchema
	Planner plan.Planner
	// Scope prepares the context of one answer: a query's, a mutation's, or one subscription event's.
	// It also runs before a subscription's resolver.
	Scope func(context.Context) context.Context
	// Verifier and Limiter serve WebSockets, whose tokens and operations the HTTP server cannot see.
	Verifier  *auth.Verifier
	Limiter   *ratelimit.Limiter
	Languages *languages.Served
	// WorkTimeout bounds one event, or one operation on a socket, as the HTTP server bounds a request.
	WorkTimeout time.Duration
	// FieldTimeout is how long a field may wait for its turn to read, and a request for the list of published documents.
	FieldTimeout time.Duration
	Published    *trusted.Registry
	Usage        *trusted.Usage
	Clock        core.Clock
	Observer     Observer
	Log          *slog.Logger
	Tracer       *tracing.Tracer
}

// Observer learns what the endpoint does.
type Observer interface {
	// OperationStarted takes "query", "mutation" or "subscription". The version is nil unless the request names one that is published.
	OperationStarted(kind string, from *trusted.Version)
	// Unpublished is called for each operation that HOMEFEED_DOCUMENTS has logged or refused.
	Unpublished(from *trusted.Version)
	// Failed is called once for each code among an answer's errors.
	Failed(code core.Code)
	DocumentLoaded(cached bool)
	// SubscriptionOpened takes "websocket", "sse" or "multipart", and returns what to call when the subscription ends.
	SubscriptionOpened(transport string) (closed func())
}

// Server is the handler of /graphql.
type Server struct {
	Config

	settings  Settings
	executor  *executor.Executor
	documents *documents
	persisted persistedQueries
	outageLog rate.Sometimes
	limits    concurrency.GraphQL
}

// New returns a server.
func New(settings Settings, config Config) *Server {
	exec := executor.New(config.Schema)
	exec.SetErrorPresenter(present)
	exec.SetRecoverFunc(recovered)
	return &Server{
		Config:    config,
		settings:  settings,
		executor:  exec,
		documents: newDocuments(config.Schema.Schema(), config.Planner, settings.Introspection),
		persisted: newPersistedQueries(),
		outageLog: rate.Sometimes{Interval: time.Second},
		limits:    concurrency.NewGraphQL(),
	}
}

// Route returns /graphql for the HTTP server.
func (s *Server) Route() httpserver.Route {
	return httpserver.Route{Pattern: "/graphql", Handler: s.Languages.Negotiate(s), Token: httpserver.RefuseBadToken, OpensStream: opensStream, Refuse: s.refuseHTTP}
}

func (s *Server) refuseHTTP(w http.ResponseWriter, r *http.Request, status int, message string) {
	refused := refuse(codeForStatus(status), message).withStatus(status)
	if status == http.StatusInternalServerError {
		refused.errors[0].Extensions["requestId"] = requestid.From(r.Context())
	}
	s.writeRefusal(w, r, readAccept(r), refused)
}
