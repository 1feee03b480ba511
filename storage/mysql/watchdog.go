package mysql

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

const (
	watchInterval = 500 * time.Millisecond
	// longHold is how long reads may keep their locks on the tables' definitions before the watchdog asks whether anybody waits for them.
	longHold = time.Second
)

var (
	errSilent   = fmt.Errorf("MySQL has not answered for %s", silenceLimit)
	errGaveWay  = errors.New("the mirror stopped a slow read, because an ALTER or a lock in MySQL was waiting for it and held up the application's queries")
	errNewClock = errors.New("the time zone's offset has changed, so the mirror connects again to keep MySQL's now() right")
)

// heldQueries is the queries whose tables cannot be altered at present, because the session has read them.
type heldQueries struct {
	mu      sync.Mutex
	queries []string
	since   time.Time
}

func (h *heldQueries) add(query string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if len(h.queries) == 0 {
		h.since = time.Now()
	}
	if !slices.Contains(h.queries, query) {
		h.queries = append(h.queries, query)
	}
}

func (h *heldQueries) release() {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.queries = nil
}

// forLong returns the queries and since when they are held, if that is long.
func (h *heldQueries) forLong() ([]string, time.Time) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.since) < longHold || len(h.queries) == 0 {
		return nil, time.Time{}
	}
	return slices.Clone(h.queries), h.since
}

// Guard returns a context that ends when the session should be given up: the server has gone silent with its sockets open,
// as in a failover, or the session holds up an ALTER. A query may rightly take long, so this asks on a second connection.
// [context.Cause] says what happened.
func (s *Source) Guard(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	go func() {
		for core.Sleep(ctx, watchInterval) == nil {
			if err := s.look(ctx); err != nil {
				cancel(err)
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}

// look passes over other failures: the first connection meets them too, if they matter.
func (s *Source) look(ctx context.Context) error {
	ctx, cancel := context.WithTimeoutCause(ctx, silenceLimit, errSilent)
	defer cancel()
	_ = s.pool.PingContext(ctx)
	queries, since := s.held.forLong()
	for _, query := range queries {
		// A new read of a table that we hold can only be waiting behind somebody who waits for us.
		if _, err := s.pool.ExecContext(ctx, wrap(query, "*")+" limit 0"); IsBusyTable(err) {
			if _, stillSince := s.held.forLong(); stillSince.Equal(since) {
				return errGaveWay
			}
		}
	}
	if sessionTime(s.datetimeZone).Format(offsetLayout) != time.Now().In(s.timestampZone).Format(offsetLayout) {
		return errNewClock
	}
	return context.Cause(ctx)
}
