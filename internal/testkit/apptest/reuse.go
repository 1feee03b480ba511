package apptest

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// pools are one server's connections to a database, and another system's.
type pools struct {
	url      string
	db       *postgres.DB
	sql      *pgxpool.Pool
	tracer   *tracer
	isClosed atomic.Bool // db is, because a test has stopped its server
}

func openPools(t testing.TB, databaseURL string) *pools {
	t.Helper()
	p := &pools{url: databaseURL, tracer: newTracer()}
	var err error
	p.db, err = postgres.Open(context.Background(), databaseURL, p.tracer)
	proctest.Must(t, err)
	p.sql, err = pgxpool.New(context.Background(), databaseURL)
	proctest.Must(t, err)
	return p
}

func openPoolsForOneTest(t testing.TB, databaseURL string) *pools {
	t.Helper()
	p := openPools(t, databaseURL)
	t.Cleanup(p.close)
	return p
}

func (p *pools) close() {
	p.db.Close()
	p.sql.Close()
}

// database passes from test to test, with the connections that their servers have opened.
type database struct {
	*pgtest.Reusable

	mu    sync.Mutex
	pools []*pools
	taken int // how many of them the present test's servers have
}

// emptied holds the databases that wait for their next test. More could use up PostgreSQL's connections.
var emptied = make(chan *database, 6)

// takeDatabase returns a database that holds what a newly migrated one does.
// It is dropped if this test fails or changes more than rows.
func takeDatabase(t testing.TB) *database {
	t.Helper()
	d := new(database)
	select {
	case d = <-emptied:
	default:
		var err error
		d.Reusable, err = pgtest.NewReusable(t.Context())
		proctest.Must(t, err)
	}
	t.Cleanup(func() {
		if !t.Failed() && d.reset() == nil {
			select {
			case emptied <- d:
				return
			default:
			}
		}
		for _, p := range d.pools {
			p.close()
		}
		if err := d.Drop(context.Background()); err != nil {
			t.Errorf("drop the test database: %v", err)
		}
	})
	return d
}

// takePools returns the connections for one more server of the present test.
func (d *database) takePools(t testing.TB) *pools {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.taken == len(d.pools) {
		d.pools = append(d.pools, openPools(t, d.URL))
	}
	d.taken++
	return d.pools[d.taken-1]
}

// A database keeps the connections of so many servers.
const keptPools = 2

func (d *database) reset() error {
	var kept []*pgxpool.Pool
	d.pools, d.taken = slices.DeleteFunc(d.pools, func(p *pools) bool {
		isClosing := p.isClosed.Load() || len(kept) == 2*keptPools
		if isClosing {
			p.close()
		} else {
			kept = append(kept, p.db.Pool(), p.sql)
		}
		return isClosing
	}), 0
	ctx, cancel := context.WithTimeout(context.Background(), proctest.Patience)
	defer cancel()
	return d.Reset(ctx, kept...)
}
