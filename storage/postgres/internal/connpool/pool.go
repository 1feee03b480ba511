// Package connpool divides a pool of PostgreSQL connections among kinds of work, so that work which waits
// for a lock cannot take the connections of the rest.
package connpool

import (
	"context"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/multitracer"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// Pool is a pgx pool in which every connection that is taken counts against a share.
type Pool struct {
	pgx     *pgxpool.Pool
	limiter *limiter
}

// New creates a pool with a share for each kind, and one named "other" for whatever names none. The tracer may be nil.
func New(ctx context.Context, config *pgxpool.Config, tracer pgx.QueryTracer, kinds []Kind) (*Pool, error) {
	p := &Pool{}
	shares := make([]*Share, 0, len(kinds)+1)
	for _, kind := range append(slices.Clip(kinds), Kind{Name: "other"}) {
		shares = append(shares, &Share{kind: kind, pool: p, byCaller: map[caller]int{}})
	}
	p.limiter = newLimiter(int(config.MaxConns), shares)

	tracers := multitracer.New()
	if tracer != nil {
		tracers = multitracer.New(tracer)
	}
	tracers.PoolAcquireTracers = append(tracers.PoolAcquireTracers, hooks{p.limiter})
	tracers.PoolReleaseTracers = append(tracers.PoolReleaseTracers, hooks{p.limiter})
	config.ConnConfig.Tracer = tracers

	var err error
	p.pgx, err = pgxpool.NewWithConfig(ctx, config)
	return p, err
}

// Share returns the share of the kind at this index among those given to New.
func (p *Pool) Share(index int) *Share { return p.limiter.shares[index] }

// Pgx returns the pool for libraries that need its type. See Share.Context.
func (p *Pool) Pgx() *pgxpool.Pool { return p.pgx }

type batchKey struct{}

// ForBatch marks a statement that so many requests wait for. Each of them counts towards the limit on stalled requests.
func ForBatch(ctx context.Context, requests int) context.Context {
	return context.WithValue(ctx, batchKey{}, requests)
}

// hooks applies the limiter in pgx's tracing hooks, which are the only ones that run before a connection is taken.
// No use of the pool gets around them.
type hooks struct{ *limiter }

type claimKey struct{}

const claimOfConnection = "homefeed claim"

func (h hooks) TraceAcquireStart(ctx context.Context, _ *pgxpool.Pool, _ pgxpool.TraceAcquireStartData) context.Context {
	share, isNamed := ctx.Value(shareKey{}).(*Share)
	if !isNamed {
		share = h.shares[len(h.shares)-1]
	}
	batch, _ := ctx.Value(batchKey{}).(int)
	c := &claim{share: share, caller: callerOf(ctx), batch: batch}
	if err := h.acquire(ctx, c); err != nil {
		ended, cancel := context.WithCancel(ctx)
		cancel()
		return refusal{ended, core.Outage(fmt.Errorf("no connection in the share of the work %q: %w", share.kind.Name, err))}
	}
	return context.WithValue(ctx, claimKey{}, c)
}

// refusal is a context that has ended. A hook cannot fail, but pgx returns the error of the context that it gives back.
type refusal struct {
	context.Context //nolint:containedctx // it is one
	err             error
}

func (r refusal) Err() error { return r.err }

func (h hooks) TraceAcquireEnd(ctx context.Context, _ *pgxpool.Pool, data pgxpool.TraceAcquireEndData) {
	switch c, isGranted := ctx.Value(claimKey{}).(*claim); {
	case !isGranted:
	case data.Err != nil:
		h.release(c)
	default:
		data.Conn.PgConn().CustomData()[claimOfConnection] = c
	}
}

func (h hooks) TraceRelease(_ *pgxpool.Pool, data pgxpool.TraceReleaseData) {
	attached := data.Conn.PgConn().CustomData()
	if c, ok := attached[claimOfConnection].(*claim); ok {
		delete(attached, claimOfConnection)
		h.release(c)
	}
}
