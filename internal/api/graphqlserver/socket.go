package graphqlserver

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/coder/websocket"

	"github.com/homefeed-bff/homefeed/domain/core"
	trusted "github.com/homefeed-bff/homefeed/domain/document"
	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
)

// The close codes of graphql-transport-ws. Its client connects again after closeForbidden, asking for a new token.
const (
	closeBadRequest     websocket.StatusCode = 4400
	closeUnauthorized   websocket.StatusCode = 4401
	closeForbidden      websocket.StatusCode = 4403
	closeBadSubprotocol websocket.StatusCode = 4406
	closeInitTimeout    websocket.StatusCode = 4408
	closeDuplicateID    websocket.StatusCode = 4409
	closeTooManyInits   websocket.StatusCode = 4429
)

var errInvalidMessage = websocket.CloseError{Code: closeBadRequest, Reason: "Invalid message received"}

// socket is one WebSocket and the operations on it.
type socket struct {
	server   *Server
	conn     *websocket.Conn
	protocol *subprotocol
	closing  <-chan struct{}
	end      context.CancelCauseFunc
	client   trusted.Version // only the goroutine that reads messages uses it

	tasks sync.WaitGroup
	// answering is held for reading by each query and mutation, so that closing can wait for their answers.
	answering sync.RWMutex

	mu         sync.Mutex
	operations map[string]*socketOperation
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request, client trusted.Version) {
	// Any origin may connect: a token is never sent unasked, as a cookie is, so a foreign page gains nothing.
	conn, err := websocket.Accept(w, r, &websocket.AcceptOptions{
		Subprotocols: []string{currentSubprotocol, legacySubprotocol}, InsecureSkipVerify: true,
	})
	if err != nil {
		return // Accept has answered
	}
	conn.SetReadLimit(maxMessageBytes)
	k := &socket{
		server: s, conn: conn, client: client, protocol: subprotocols[strings.ToLower(conn.Subprotocol())],
		closing: httpserver.BeginStream(r.Context()), operations: map[string]*socketOperation{},
	}
	if k.protocol == nil {
		_ = conn.Close(closeBadSubprotocol, "Subprotocol not acceptable: use "+currentSubprotocol+" or "+legacySubprotocol)
		return
	}
	defer k.tasks.Wait()
	var ctx context.Context
	ctx, k.end = context.WithCancelCause(r.Context())
	defer k.end(nil)

	why := k.serve(ctx)
	k.answering.Lock()
	defer k.answering.Unlock()
	k.end(why)
	k.close(why)
}

// serve runs the protocol, and returns why the socket has to close.
func (k *socket) serve(ctx context.Context) error {
	acknowledged := make(chan core.Caller, 1)
	k.tasks.Go(func() { k.end(k.readMessages(ctx, acknowledged)) })
	select {
	case caller := <-acknowledged:
		return k.server.keepOpen(core.WithCaller(ctx, caller), k.closing, func() { k.tasks.Go(k.ping) })
	case <-time.After(k.server.settings.SocketTimeout):
		return websocket.CloseError{Code: closeInitTimeout, Reason: "Connection initialisation timeout"}
	case <-k.closing:
		return errShuttingDown
	case <-ctx.Done():
		return context.Cause(ctx)
	}
}

func (k *socket) readMessages(ctx context.Context, acknowledged chan<- core.Caller) error {
	initialised := false
	for {
		msg, err := k.read(ctx)
		switch kind := k.protocol.received[msg.Type]; {
		case err != nil:
		case kind == pingMessage:
			err = k.write(message{Type: "pong", Payload: msg.Payload})
		case kind == pongMessage:
		case kind == terminateMessage:
			err = websocket.CloseError{Code: websocket.StatusNormalClosure}
		case kind == initMessage && initialised:
			err = websocket.CloseError{Code: closeTooManyInits, Reason: "Too many initialisation requests"}
		case kind == initMessage:
			initialised = true
			err = onNewStack(func() (err error) {
				if ctx, err = k.initialise(ctx, msg.Payload); err != nil {
					return err
				}
				acknowledged <- core.CallerFrom(ctx)
				return cmp.Or(k.write(message{Type: "connection_ack"}), k.writeKeepAlive())
			})
		case kind == invalidMessage, msg.ID == "":
			err = errInvalidMessage
		case !initialised:
			err = websocket.CloseError{Code: closeUnauthorized, Reason: "Unauthorized"}
		case kind == startMessage:
			err = onNewStack(func() error { return k.start(ctx, msg) })
		default:
			k.stop(msg.ID)
		}
		if err != nil {
			return err
		}
	}
}

// initialise applies the headers in connection_init, which a browser cannot set on the upgrade request.
// Where one is missing, the upgrade request's stands.
func (k *socket) initialise(ctx context.Context, payload json.RawMessage) (context.Context, error) {
	// encoding/json matches names in any letter case. Some clients nest the headers in "headers".
	var token struct {
		Authorization string
		Headers       struct{ Authorization string }
	}
	if len(payload) > 0 && json.Unmarshal(payload, &token) != nil {
		return ctx, websocket.CloseError{Code: closeBadRequest, Reason: "The payload must be an object whose Authorization is a string"}
	}
	var given struct {
		initHeaders
		Headers initHeaders
	}
	_ = json.Unmarshal(payload, &given) // a value that is no string counts as absent, as a malformed header does
	if header := cmp.Or(given.language(), given.Headers.language()); header != "" {
		ctx = core.WithLanguage(ctx, k.server.Languages.Pick(header))
	}
	k.client = trusted.ClaimedVersion(
		cmp.Or(given.ClientName, given.Headers.ClientName, k.client.Client), cmp.Or(given.ClientVersion, given.Headers.ClientVersion, k.client.Name))
	httpserver.NameClient(ctx, k.client.Client, k.client.Name)
	if header := strings.TrimSpace(cmp.Or(token.Authorization, token.Headers.Authorization)); header != "" {
		caller, err := k.server.Verifier.Authenticate(header)
		return core.WithCaller(ctx, caller), err
	}
	return ctx, nil
}

// initHeaders is the headers other than the token, as clients spell them in a JSON object.
type initHeaders struct {
	ClientName    string `json:"apollographql-client-name"`
	ClientVersion string `json:"apollographql-client-version"`

	Hyphen     string `json:"accept-language"`
	Underscore string `json:"accept_language"`
	Camel      string `json:"acceptLanguage"`
}

func (h initHeaders) language() string { return cmp.Or(h.Hyphen, h.Underscore, h.Camel) }

// ping uses the WebSocket's own frames, which every client answers unasked.
func (k *socket) ping() {
	ctx, cancel := context.WithTimeout(context.Background(), k.server.settings.SocketTimeout)
	defer cancel()
	if err := cmp.Or(k.writeKeepAlive(), k.conn.Ping(ctx)); err != nil {
		k.end(err)
	}
}

// writeKeepAlive is for clients that cannot see ping frames, and give up on a socket that sends no message.
func (k *socket) writeKeepAlive() error {
	if k.protocol.keepAlive == "" {
		return nil
	}
	return k.write(message{Type: k.protocol.keepAlive})
}

// close says why, if the client can still hear. No subscription is completed first, so the client resumes them.
func (k *socket) close(why error) {
	frame, isProtocol := errors.AsType[websocket.CloseError](why)
	switch {
	case isProtocol:
	case errors.Is(why, errShuttingDown):
		frame = websocket.CloseError{Code: websocket.StatusGoingAway, Reason: errShuttingDown.Message}
	case core.Is(why, core.Unauthenticated):
		frame = websocket.CloseError{Code: closeForbidden, Reason: fmt.Sprintf("Forbidden: %.100s", core.Public(why).Message)}
	default:
		_ = k.conn.CloseNow() // it is broken or stalled
		return
	}
	if k.protocol.connectionError != "" && frame.Code >= closeBadRequest { // its clients do not show a close frame's reason
		reason := refuse(core.BadUserInput, frame.Reason).errors[0]
		if frame.Code == closeForbidden {
			reason = present(context.Background(), why)
		}
		_ = k.write(message{Type: k.protocol.connectionError, Payload: mustMarshal(reason)}) // the close frame follows either way
	}
	_ = k.conn.Close(frame.Code, frame.Reason) // it closes even when the handshake fails
}
