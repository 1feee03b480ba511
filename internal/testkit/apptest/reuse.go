package apptest

import (
	"context"
	"slices"
	"sync"
	"testing"

	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// Database passes from test to test, with the connections that their servers have opened.
type Database struct {
	URL string
	// SQL is another system's connection.
	SQL *pgxpool.Pool

	reusable *pgtest.Reusable
	mu       sync.Mutex
	pools    []*pool // the oldest first, whose sessions have planned the most statements
}

// emptied holds the databases that wait for their next test. More could use up PostgreSQL's connections.
var emptied = make(chan *Database, 6)

// TakeDatabase returns a database that holds what a newly migrated one does.
// It is dropped if this test fails or leaves more changed than rows.
func TakeDatabase(t testing.TB) (d *Database) {
	t.Helper()
	select {
	case d = <-emptied:
	default:
		reusable, err := pgtest.NewReusable(t.Context())
		proctest.Must(t, err)
		d = &Database{URL: reusable.URL, SQL: openSQL(t, reusable.URL), reusable: reusable}
	}
	t.Cleanup(func() {
		if !t.Failed() && d.reset() == nil {
			select {
			case emptied <- d:
				return
			default:
			}
		}
		d.closePoolsAfter(0)
		d.SQL.Close()
		if err := d.reusable.Drop(context.Background()); err != nil {
			t.Errorf("drop the test database: %v", err)
		}
	})
	return d
}

// Open returns a pool for a test that calls the storage itself. Its statements do not take turns, so they can race.
// The test must not close it.
func (d *Database) Open(t testing.TB) *postgres.DB {
	t.Helper()
	return d.takePool(t).db
}

// takePool returns connections that no running server has.
func (d *Database) takePool(t testing.TB) *pool {
	t.Helper()
	d.mu.Lock()
	defer d.mu.Unlock()
	for _, p := range d.pools {
		if p.isTaken.CompareAndSwap(false, true) {
			return p
		}
	}
	p := openPool(t, d.URL)
	p.isTaken.Store(true)
	d.pools = append(d.pools, p)
	return p
}

// A database keeps the connections of so many servers.
const keptPools = 3

func (d *Database) reset() error {
	d.closePoolsAfter(keptPools)
	kept := []*pgxpool.Pool{d.SQL}
	for _, p := range d.pools {
		p.isTaken.Store(false)
		kept = append(kept, p.db.Pool())
	}
	ctx, cancel := context.WithTimeout(context.Background(), proctest.Patience)
	defer cancel()
	return d.reusable.Reset(ctx, kept...)
}

func (d *Database) closePoolsAfter(count int) {
	count = min(count, len(d.pools))
	for _, p := range d.pools[count:] {
		p.db.Close()
	}
	d.pools = slices.Delete(d.pools, count, len(d.pools))
}
