// Package publicdata serves the JSON that a team stores in the column public_data of creators and their items.
//
// Such a value may change many times a second. So it is no part of the item that it belongs to: it is logged
// and cached by its row, and a change to it leaves every other cache as it is.
// The package has no rule for who sees a value. Its callers ask only for the rows that they already show.
package publicdata

import (
	"cmp"
	"context"
	"slices"

	"github.com/homefeed-bff/homefeed/domain/cache"
)

// MaxBytes is the size of the largest value that is served, as PostgreSQL prints it.
const MaxBytes = 4 << 10

// JSON is the text of any JSON value. It is never decoded, so numbers keep their digits.
type JSON string

// Table is a source table that has the column.
type Table string

// The tables. migrations/functions/20_change_log.sql lists the same ones.
const (
	Creators Table = "member"
	Lives    Table = "live_room"
	Audios   Table = "content"
	Photos   Table = "photo"
	Posts    Table = "creator_community"
)

// Tables lists them all.
var Tables = []Table{Creators, Lives, Audios, Photos, Posts}

// Row names the row that holds a value. One without a table has none.
type Row struct {
	Table Table
	ID    int64
}

func compareRows(a, b Row) int {
	if a.ID != b.ID {
		return cmp.Compare(a.ID, b.ID)
	}
	return cmp.Compare(a.Table, b.Table)
}

// Rows is a set of rows.
type Rows struct{ sorted []Row }

// NewRows takes over a list of rows, which may repeat.
func NewRows(rows []Row) Rows {
	slices.SortFunc(rows, compareRows)
	return Rows{slices.Compact(rows)}
}

// Has reports whether a row is in the set.
func (r Rows) Has(row Row) bool {
	_, found := slices.BinarySearchFunc(r.sorted, row, compareRows)
	return found
}

// Overlaps reports whether two sets share a row.
func (r Rows) Overlaps(other Rows) bool {
	if len(r.sorted) > len(other.sorted) {
		r, other = other, r
	}
	return slices.ContainsFunc(r.sorted, other.Has)
}

// Values is the outcome of reading some rows.
type Values struct {
	Rows
	Err  error
	json []*JSON // in the order of the rows
}

// Of returns the value of one of the rows, or nil if it has none or that is too large.
func (v *Values) Of(row Row) (*JSON, error) {
	if i, found := slices.BinarySearchFunc(v.sorted, row, compareRows); found && v.Err == nil {
		return v.json[i], nil
	}
	return nil, v.Err
}

// Store reads the column.
type Store interface {
	// PublicData returns the values of those rows that have one. A value of over MaxBytes stays in the database, and is nil here.
	PublicData(ctx context.Context, table Table, ids []int64) (map[int64]*JSON, error)
}

// Service reads values, and keeps them in memory.
type Service struct {
	store     Store
	cached    *cache.Keyed[Row, *JSON]
	oversized func(Table)
}

// NewService returns a service that holds about maxBytes. It calls oversized whenever the store has a value that is too large.
func NewService(store Store, tracker *cache.Tracker, maxBytes uint64, oversized func(Table)) *Service {
	return &Service{store: store, oversized: oversized, cached: cache.NewForPublicData[Row](tracker, maxBytes, func(value *JSON) int {
		if value == nil {
			return 0
		}
		return len(*value)
	})}
}

// Read returns values that are at least as new as the last read of a member, which has caught the cache up.
func (s *Service) Read(ctx context.Context, rows Rows) *Values {
	json, err := s.cached.Get(ctx, len(rows.sorted), func(i int) cache.KeyOf[Row] {
		return cache.KeyOf[Row]{ID: rows.sorted[i], CreatorID: rows.sorted[i].ID}
	}, s.load)
	return &Values{Rows: rows, Err: err, json: json}
}

// ReadUncached is Read for a request that has read no member, such as a service's.
func (s *Service) ReadUncached(ctx context.Context, rows Rows) *Values {
	found, err := s.load(ctx, rows.sorted)
	values := &Values{Rows: rows, Err: err}
	for _, row := range rows.sorted {
		values.json = append(values.json, found[row])
	}
	return values
}

// load reads each table apart, so that a locked one holds up only those who need it.
func (s *Service) load(ctx context.Context, rows []Row) (map[Row]*JSON, error) {
	ids := map[Table][]int64{}
	for _, row := range rows {
		ids[row.Table] = append(ids[row.Table], row.ID)
	}
	found := map[Row]*JSON{}
	for _, table := range Tables {
		if ids[table] == nil {
			continue
		}
		values, err := s.store.PublicData(ctx, table, ids[table])
		if err != nil {
			return nil, err
		}
		for id, value := range values {
			if found[Row{table, id}] = value; value == nil {
				s.oversized(table)
			}
		}
	}
	return found, nil
}

// CacheStats returns the figures of the cache.
func (s *Service) CacheStats() cache.Stats { return s.cached.Stats() }
