// Package hooktest receives notifications over HTTP, as a team's push sender would.
// Under the build tags that have npm, each request first passes through Node.js, where the package standardwebhooks verifies it.
package hooktest

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// Secret is what every receiver verifies with.
const Secret = "whsec_YSBzZWNyZXQgdGhhdCBvbmx5IHRoZSB0ZXN0cyB1c2U="

// Request is one try that arrived with a good signature. It declares the format anew, so that a change to the sender's fails a test.
type Request struct {
	WebhookID, Body string `json:"-"`
	Type, Timestamp string
	Data            struct {
		ID, CreatorID, CreatorNickname, Title, Body string
		Count                                       int
		MemberIDs                                   []string
	}
}

// Answer writes a response. It may block until the HTTP request's context ends.
type Answer func(w http.ResponseWriter, r *http.Request, request Request)

// Receiver records requests, and answers 200 unless told otherwise. It stops when its test ends.
type Receiver struct {
	URL string

	t        testing.TB
	mu       sync.Mutex
	requests []Request
	answer   Answer
}

// Start starts a receiver on loopback.
func Start(t testing.TB) *Receiver {
	t.Helper()
	r := &Receiver{t: t}
	server := httptest.NewServer(r)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	r.URL = inFrontOf(t, server.URL) + "/push"
	return r
}

// Configure is an apptest.Option that points a server at the receiver.
func (r *Receiver) Configure(s *app.Settings) { s.Webhook.URL, s.Webhook.Secret = r.URL, Secret }

// AnswerWith changes how it answers. Nil is 200.
func (r *Receiver) AnswerWith(answer Answer) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.answer = answer
}

// Requests returns what has arrived since the last Take.
func (r *Receiver) Requests() []Request {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.requests)
}

// Take returns the requests, and forgets them.
func (r *Receiver) Take() (requests []Request) {
	r.mu.Lock()
	defer r.mu.Unlock()
	requests, r.requests = r.requests, nil
	return requests
}

func (r *Receiver) ServeHTTP(w http.ResponseWriter, incoming *http.Request) {
	body, err := io.ReadAll(incoming.Body)
	if err != nil { // the sender was killed
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	request := Request{WebhookID: incoming.Header.Get("webhook-id"), Body: string(body)}
	verifier, err := standardwebhooks.NewWebhook(Secret)
	if err == nil {
		err = verifier.Verify(body, incoming.Header)
	}
	if err == nil {
		err = json.Unmarshal(body, &request)
	}
	if count := len(request.Data.MemberIDs); err != nil || count == 0 || count > 1000 || incoming.URL.Path != "/push" ||
		incoming.Method != http.MethodPost || incoming.Header.Get("Content-Type") != "application/json" {
		r.t.Errorf("a bad request: %s %s with %d members: %v", incoming.Method, incoming.URL.Path, count, err)
	}
	r.mu.Lock()
	r.requests = append(r.requests, request)
	answer := r.answer
	r.mu.Unlock()
	if answer != nil {
		answer(w, incoming, request)
	}
}

// String is a request in short, like "LIVE:7 to 101 102".
func (r Request) String() string { return r.Data.ID + " to " + strings.Join(r.Data.MemberIDs, " ") }

// Await waits until so many requests have arrived since the last Take, and returns them all.
func (r *Receiver) Await(count int) []Request {
	r.t.Helper()
	proctest.Await(r.t, "the webhook's requests", func() bool { return len(r.Requests()) >= count })
	return r.Requests()
}

// Waiting is a query that counts all that is on its way to the receiver, for the time given as $1.
// A real clock moves on before the query runs, so a test on one gives a time well ahead.
const Waiting = `select (select count(*) from bff.news_change) + (select count(*) from bff.webhook_live)
	+ (select count(*) from bff.webhook_news where visible_at <= $1) + (select count(*) from bff.webhook_request where free_at > now())
	+ (select count(*) from bff.webhook_notification where free_at < 'infinity'
		and (due_at <= $1 and next_member is not null or id in (select notification_id from bff.webhook_request)))`
