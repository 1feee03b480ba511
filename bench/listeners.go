package main

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"golang.org/x/sync/errgroup"
)

// The subscriptions that select what the plain tab and the home query do. A subscription has the badge in its tab.
var (
	plainSubscription = "subscription { followingTabChanged { sections tab " + tabSelection + " } }"
	homeSubscription  = regexp.MustCompile(`(?s).*followingTab \{(.*)\}\s*\}\s*(fragment .*)`).
				ReplaceAllString(homeQuery, "subscription { followingTabChanged { sections tab { unreadNewsCount $1 } } } $2")
)

// listeners is a set of graphql-transport-ws clients with the same subscription.
type listeners struct {
	url     string
	message []byte // it starts the subscription
	alive   context.Context
	fail    context.CancelCauseFunc
	reading sync.WaitGroup

	count   int64
	wanted  atomic.Pointer[[]byte]
	showing atomic.Int64 // how many streams' latest tab holds the wanted text
}

func newListeners(s *server, subscription string) *listeners {
	l := &listeners{url: "ws://" + s.addr + "/graphql", message: []byte(`{"id":"1","type":"subscribe","payload":` + operation(subscription) + `}`)}
	l.alive, l.fail = context.WithCancelCause(context.Background())
	return l
}

// open adds a stream for each token, and returns when all have had their first tab.
func (l *listeners) open(ctx context.Context, tokens []string) error {
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(fullLoad)
	for _, token := range tokens {
		group.Go(func() error { return l.subscribe(ctx, token) })
	}
	l.count += int64(len(tokens))
	return group.Wait()
}

func (l *listeners) subscribe(ctx context.Context, token string) error {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	conn, _, err := websocket.Dial(ctx, l.url, &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}}) //nolint:bodyclose // the connection owns it
	if err != nil {
		return fmt.Errorf("open a stream: %w", err)
	}
	context.AfterFunc(l.alive, func() { _ = conn.CloseNow() })
	conn.SetReadLimit(1 << 20)
	var event bytes.Buffer
	err = conn.Write(ctx, websocket.MessageText, []byte(`{"type":"connection_init","payload":{"Authorization":"Bearer `+token+`"}}`))
	if err == nil {
		err = l.nextTab(ctx, conn, &event)
	}
	if err != nil {
		return fmt.Errorf("start a stream: %w", err)
	}
	l.reading.Go(func() { l.fail(fmt.Errorf("a stream ended: %w", l.listen(conn, &event))) })
	return nil
}

func (l *listeners) listen(conn *websocket.Conn, event *bytes.Buffer) error {
	for showed := false; ; {
		if err := l.nextTab(context.Background(), conn, event); err != nil { // closing the connection ends it
			return err
		}
		wanted := l.wanted.Load()
		shows := wanted != nil && bytes.Contains(event.Bytes(), *wanted)
		switch {
		case shows && !showed:
			l.showing.Add(1)
		case showed && !shows:
			l.showing.Add(-1)
		}
		showed = shows
	}
}

// nextTab speaks the protocol until a tab has been read into event. Like checkBody, it searches instead of parsing.
func (l *listeners) nextTab(ctx context.Context, conn *websocket.Conn, event *bytes.Buffer) error {
	holds := func(text string) bool { return bytes.Contains(event.Bytes(), []byte(text)) }
	for {
		_, message, err := conn.Reader(ctx)
		if err != nil {
			return err
		}
		event.Reset()
		if _, err := event.ReadFrom(message); err != nil {
			return err
		}
		switch {
		case holds(`"isLoginRequired":false`) && !holds(`"errors":`):
			return nil
		case holds(`"type":"connection_ack"`):
			err = conn.Write(ctx, websocket.MessageText, l.message)
		case holds(`"type":"ping"`):
			err = conn.Write(ctx, websocket.MessageText, []byte(`{"type":"pong"}`))
		case !holds(`"type":"pong"`):
			err = fmt.Errorf("got %.500s", event)
		}
		if err != nil {
			return err
		}
	}
}

func (l *listeners) lookFor(text string) { l.wanted.Store(new([]byte(text))) }

// awaitShowing waits until every stream's latest tab holds the wanted text, or until none does.
func (l *listeners) awaitShowing(ctx context.Context, all bool) error {
	var want int64
	if all {
		want = l.count
	}
	return await(ctx, "a change to reach every stream", 5*time.Minute, func() (bool, error) {
		return l.showing.Load() == want, l.failure()
	})
}

// failure returns why the first stream to end did so.
func (l *listeners) failure() error { return context.Cause(l.alive) }

func (l *listeners) close() {
	l.fail(nil)
	l.reading.Wait()
}
