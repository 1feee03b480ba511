package graphqlserver

import (
	"context"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/homefeed-bff/homefeed/domain/core"
)

const (
	expensiveCost                = 2_000 // more than a full tab
	maxExpensiveOperationsAtOnce = 4     // of each queue
	// Each holds one of the server's places for requests, and those that run may be stuck behind a lock.
	maxExpensiveOperationsWaiting = 64
	// This is enough for a burst while the queue moves.
	maxAdmissionWait = 250 * time.Millisecond
)

// expensiveLimits lets only a few expensive operations run at once, which bounds their memory. The HTTP server counts
// requests whatever they cost. Those that read messages have a queue of their own, so a lock on messages stops no others.
type expensiveLimits struct {
	costly, bulky operationQueue
	waiting       *semaphore.Weighted // places beyond the queues' own
}

type operationQueue struct{ places, running *semaphore.Weighted }

func newExpensiveLimits() *expensiveLimits {
	newQueue := func() operationQueue {
		return operationQueue{semaphore.NewWeighted(maxExpensiveOperationsAtOnce), semaphore.NewWeighted(maxExpensiveOperationsAtOnce)}
	}
	return &expensiveLimits{costly: newQueue(), bulky: newQueue(), waiting: semaphore.NewWeighted(maxExpensiveOperationsWaiting)}
}

func (l *expensiveLimits) queueOf(op prepared) operationQueue {
	if op.isBulky {
		return l.bulky
	}
	return l.costly
}

// admit gives a query or a mutation a place until it leaves, or refuses it. A cheap one needs none.
func (l *expensiveLimits) admit(ctx context.Context, op prepared) (leave func(), refused *refusal) {
	if !op.expensive {
		return func() {}, nil
	}
	if places := l.queueOf(op).places; places.TryAcquire(1) {
		return func() { places.Release(1) }, nil
	}
	ctx, cancel := context.WithTimeout(ctx, maxAdmissionWait)
	defer cancel()
	if l.waiting.Acquire(ctx, 1) != nil {
		return nil, refuse(core.Unavailable, "too many expensive operations are waiting: try again shortly, or ask for less").
			withStatus(http.StatusServiceUnavailable)
	}
	return func() { l.waiting.Release(1) }, nil
}
