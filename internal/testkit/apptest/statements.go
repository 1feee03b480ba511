package apptest

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/internal/telemetry/requestid"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// Statements watches the SQL that a server runs.
type Statements struct {
	mu         sync.Mutex
	inRequests []string
	before     func(ctx context.Context, statement pgx.TraceQueryStartData)
}

// During returns the statements that were run for requests while work ran. Background work is left out.
func (s *Statements) During(work func()) []string {
	s.mu.Lock()
	from := len(s.inRequests)
	s.mu.Unlock()
	work()
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.inRequests[from:])
}

// Before has a function called ahead of every statement, background work included. It may block to hold
// the statement back. Nil removes it.
func (s *Statements) Before(hook func(ctx context.Context, sql string)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.before = nil; hook != nil {
		s.before = func(ctx context.Context, statement pgx.TraceQueryStartData) { hook(ctx, statement.SQL) }
	}
}

// BeforeArguments is Before for a function that needs the statement's arguments.
func (s *Statements) BeforeArguments(hook func(sql string, arguments []any)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.before = func(_ context.Context, statement pgx.TraceQueryStartData) { hook(statement.SQL, statement.Args) }
}

// HoldFirst holds back the first statement that matches, on this server or one of the peers, until the release or
// until the statement is cancelled. await waits until it is held.
func (s *Server) HoldFirst(matches func(sql string, inRequest bool) bool, peers ...*Server) (await, release func()) {
	var isHeld atomic.Bool
	released, release := context.WithCancel(context.Background())
	s.t.Cleanup(release)
	for _, server := range append(peers, s) {
		server.Statements.Before(func(ctx context.Context, sql string) {
			if matches(sql, requestid.From(ctx) != "") && isHeld.CompareAndSwap(false, true) {
				select {
				case <-released.Done():
				case <-ctx.Done():
				}
			}
		})
	}
	return func() { proctest.Await(s.t, "the statement to hold", isHeld.Load) }, release
}

func (s *Statements) note(ctx context.Context, data pgx.TraceQueryStartData) {
	s.mu.Lock()
	if requestid.From(ctx) != "" {
		s.inRequests = append(s.inRequests, data.SQL)
	}
	hook := s.before
	s.mu.Unlock()
	if hook != nil {
		hook(ctx, data)
	}
}
