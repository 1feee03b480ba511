package graphqlserver

import (
	"net/http"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/homefeed-bff/homefeed/domain/core"
	trusted "github.com/homefeed-bff/homefeed/domain/document"
	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
)

// ServeHTTP picks the transport by what the operation needs, and only then by what the client accepts,
// because some clients list every type on every request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	client := clientOf(r.Header)
	httpserver.NameClient(r.Context(), client.Client, client.Name)
	if isSocket(r) {
		s.serveSocket(w, r, client)
		return
	}
	accept := readAccept(r)
	op, refused := s.prepareHTTP(w, r, accept, client)
	switch {
	case refused != nil && refused.status == 0 && accept.onlyEvents():
		s.completeStream(r.Context(), eventStream.open(w), refused.response())
	case refused != nil:
		s.writeRefusal(w, r, accept, refused)
	case op.kind() == ast.Subscription:
		s.serveSubscription(w, r, accept.streamFormat(), op)
	default:
		s.serveAnswer(w, r, accept, op)
	}
}

func (s *Server) prepareHTTP(w http.ResponseWriter, r *http.Request, accept accepted, client trusted.Version) (prepared, *refusal) {
	if r.Method != http.MethodGet && r.Method != http.MethodPost {
		w.Header().Set("Allow", "GET, POST")
		return prepared{}, refuse(core.BadUserInput, "send GraphQL with GET or POST").withStatus(http.StatusMethodNotAllowed)
	}
	req, refused := readRequest(r)
	if refused != nil {
		return prepared{}, refused
	}
	req.client = client
	op, refused := s.prepare(r.Context(), req)
	if refused != nil {
		return prepared{}, refused
	}
	httpserver.NameOperation(r.Context(), op.name())
	switch {
	case op.kind() == ast.Mutation && r.Method == http.MethodGet:
		w.Header().Set("Allow", "POST")
		return prepared{}, refuse(core.BadUserInput, "send a mutation with POST").withStatus(http.StatusMethodNotAllowed)
	case op.kind() == ast.Subscription && accept.streamFormat() == nil:
		return prepared{}, refuse(core.BadUserInput, `a subscription needs a WebSocket, or Accept: text/event-stream or multipart/mixed;subscriptionSpec="1.0"`).
			withStatus(http.StatusNotAcceptable)
	}
	return op, nil
}

func (s *Server) serveAnswer(w http.ResponseWriter, r *http.Request, accept accepted, op prepared) {
	ctx, span := s.Tracer.Operation(r.Context(), string(op.kind()), op.name())
	defer span.End(nil) // report gives it the errors
	span.NameClient(op.client.Client, op.client.Name)
	if ctx != r.Context() {
		r = r.WithContext(ctx)
	}
	if accept.deferred {
		if initial := split(&op); initial != nil {
			s.serveDeferred(w, r, accept, op, initial)
			return
		}
	}
	response := s.execute(r.Context(), op)
	defer releaseData(response)
	switch {
	case accept.onlyEvents():
		s.completeStream(r.Context(), eventStream.open(w), response)
	case response.Data == nil:
		s.writeRefusal(w, r, accept, aborted(response.Errors))
	default:
		s.writeResponse(w, r, accept, http.StatusOK, response)
	}
}

func (s *Server) writeRefusal(w http.ResponseWriter, r *http.Request, accept accepted, refused *refusal) {
	s.writeResponse(w, r, accept, refused.statusFor(accept), refused.response())
}

func (s *Server) writeResponse(w http.ResponseWriter, r *http.Request, accept accepted, status int, response *graphql.Response) {
	s.report(r.Context(), response.Errors)
	body := takeBuffer()
	defer releaseBuffer(body)
	encodeResponse(body, response)
	if r.Method == http.MethodGet {
		w.Header().Add("Vary", "Accept")
	}
	httpserver.Write(w, r, status, accept.contentType(), body.Bytes())
}
