package demo

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"slices"
	"strconv"
	"sync"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/worker/webhook"
)

const (
	// Cooldown is short, so that a visitor can try a notification twice.
	Cooldown = 5 * time.Second

	keptNotifications = 100
	maxWebhookBytes   = 1 << 20
	webhookReadTime   = 10 * time.Second
)

// PushSender plays a team's push sender: it takes the signed webhook, and the page's phone asks it what has come.
type PushSender struct {
	URL, Secret string // for the webhook's settings

	listener net.Listener
	verifier *standardwebhooks.Webhook

	mu       sync.Mutex
	received []notification // the oldest first
}

// notification is what a phone is told. It names an item and has none of its text, which may be hidden by the time it is read.
type notification struct {
	Type       string    `json:"type"`
	ID         string    `json:"id"`
	CreatorID  string    `json:"creatorId"`
	Count      int       `json:"count"`
	ReceivedAt time.Time `json:"receivedAt"` // by the machine's clock, which is also the page's

	webhookID string
	memberIDs []string
}

// NewPushSender listens on a free loopback port, with a new secret. Close it afterwards.
func NewPushSender(ctx context.Context) (*PushSender, error) {
	secret := "whsec_" + base64.StdEncoding.EncodeToString([]byte(rand.Text()))
	verifier, err := standardwebhooks.NewWebhook(secret)
	if err != nil {
		return nil, err
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:0")
	if err != nil {
		return nil, fmt.Errorf("listen for the demo's webhook: %w", err)
	}
	return &PushSender{URL: "http://" + listener.Addr().String(), Secret: secret, listener: listener, verifier: verifier}, nil
}

// Run takes webhook requests until ctx ends.
func (p *PushSender) Run(ctx context.Context) error {
	server := &http.Server{Handler: http.HandlerFunc(p.receive), ReadTimeout: webhookReadTime}
	defer context.AfterFunc(ctx, func() { _ = server.Close() })()
	if err := server.Serve(p.listener); !errors.Is(err, http.ErrServerClosed) {
		return fmt.Errorf("receive the demo's webhook: %w", err)
	}
	return nil
}

// Close frees the port, if Run has not.
func (p *PushSender) Close() { _ = p.listener.Close() }

func (p *PushSender) receive(w http.ResponseWriter, r *http.Request) {
	body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxWebhookBytes))
	if err != nil || p.verifier.Verify(body, r.Header) != nil {
		http.Error(w, "the signature does not match", http.StatusUnauthorized)
		return
	}
	var payload webhook.Payload
	if err := json.Unmarshal(body, &payload); err != nil {
		http.Error(w, "the body is no notification", http.StatusBadRequest)
		return
	}
	data := payload.Data
	p.keep(notification{
		Type: payload.Type, ID: data.ID, CreatorID: data.CreatorID, Count: data.Count,
		webhookID: r.Header.Get(standardwebhooks.HeaderWebhookID), memberIDs: data.MemberIDs,
	})
	w.WriteHeader(http.StatusNoContent)
}

// keep adds a notification, unless it is a retry of one that has come.
func (p *PushSender) keep(n notification) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if slices.ContainsFunc(p.received, func(earlier notification) bool { return earlier.webhookID == n.webhookID }) {
		return
	}
	n.ReceivedAt = time.Now()
	p.received = append(p.received[max(0, len(p.received)+1-keptNotifications):], n)
}

// ServeNotifications answers with the recent notifications that name the caller, the oldest first.
func (p *PushSender) ServeNotifications(w http.ResponseWriter, r *http.Request) {
	memberID := strconv.FormatInt(core.CallerFrom(r.Context()).MemberID, 10)
	theirs := []notification{}
	p.mu.Lock()
	for _, n := range p.received {
		if slices.Contains(n.memberIDs, memberID) {
			theirs = append(theirs, n)
		}
	}
	p.mu.Unlock()
	writeJSON(w, theirs)
}
