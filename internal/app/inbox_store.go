package app

import (
	"context"
	"fmt"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/fact"
	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/newsdb"
	"github.com/homefeed-bff/homefeed/storage/redis"
)

// inboxAddress returns an address with no name unless HOMEFEED_INBOX_URL leads to a Valkey or Redis.
func (f Facts) inboxAddress() (redis.Address, error) {
	if !redis.IsOn(f.InboxURL) {
		return redis.Address{}, nil
	}
	return redis.ParseAddress("HOMEFEED_INBOX_URL", f.InboxURL)
}

// newInboxStore returns the instance's store, and keeps PostgreSQL's empty while it is not in use. That is looked for
// again and again, because other instances follow a change of the store a moment later, and a restore can bring rows back.
func (a *App) newInboxStore() (*InboxStore, error) {
	store, err := a.settings.OpenInboxStore(a.DB, a.monitor.Facts, a.settings.Redis.Timeout, a.Tracer.Redis()...)
	if err != nil {
		return nil, err
	}
	a.closers = append(a.closers, store.Close)
	a.poll(core.Poll{Interval: 5 * time.Second, Timeout: time.Minute, Warning: "the unused table bff.inbox cannot be emptied yet"}, func(ctx context.Context) error {
		if fact.InboxStore.In(a.monitor.Facts()) == fact.InPostgreSQL {
			return nil
		}
		return store.inPostgres.Empty(ctx)
	})
	return store, nil
}

// InboxStore passes each call to the store that the database's facts name at that moment. If that is a Valkey whose
// address this process was not given, every call is an outage, so news is read by the rule and no second store is used.
type InboxStore struct {
	facts      func() fact.Values
	inPostgres newsdb.Inboxes
	inRedis    *redis.Inboxes // nil without an address
	redisName  string
}

// OpenInboxStore returns the store, or an error if these settings lack the address that the facts need. Close it afterwards.
func (f Facts) OpenInboxStore(db *postgres.DB, facts func() fact.Values, timeout time.Duration, hooks ...goredis.Hook) (*InboxStore, error) {
	address, err := f.inboxAddress()
	if err != nil {
		return nil, err
	}
	s := &InboxStore{facts: facts, inPostgres: newsdb.NewInboxes(db), redisName: address.Name}
	if _, err := s.current(); err != nil {
		return nil, err
	}
	if address.Name != "" {
		s.inRedis = redis.OpenInboxes(address, timeout, hooks...)
	}
	return s, nil
}

func (s *InboxStore) current() (inbox.Store, error) {
	switch name := fact.InboxStore.In(s.facts()); {
	case name == fact.InPostgreSQL:
		return s.inPostgres, nil
	case name == s.redisName && name != "":
		return s.inRedis, nil
	default:
		return nil, fmt.Errorf("this database's inboxes are kept in %s: set HOMEFEED_INBOX_URL to that address, or to off to keep them in PostgreSQL from now on", name)
	}
}

// Read implements inbox.Store.
func (s *InboxStore) Read(ctx context.Context, memberID int64) (inbox.Stored, error) {
	store, err := s.current()
	if err != nil {
		return inbox.Stored{MemberID: memberID}, core.Outage(err)
	}
	return store.Read(ctx, memberID)
}

// Append implements inbox.Store.
func (s *InboxStore) Append(ctx context.Context, memberIDs []int64, row []byte, maxAdded int) (int, []inbox.Stored, error) {
	store, err := s.current()
	if err != nil {
		return 0, nil, core.Outage(err)
	}
	return store.Append(ctx, memberIDs, row, maxAdded)
}

// Replace implements inbox.Store.
func (s *InboxStore) Replace(ctx context.Context, replacements []inbox.Replacement) (int, error) {
	store, err := s.current()
	if err != nil {
		return 0, core.Outage(err)
	}
	return store.Replace(ctx, replacements)
}

// Delete implements inbox.Store.
func (s *InboxStore) Delete(ctx context.Context, memberIDs []int64) error {
	store, err := s.current()
	if err != nil {
		return core.Outage(err)
	}
	return store.Delete(ctx, memberIDs)
}

// Close closes the connections to Valkey.
func (s *InboxStore) Close() {
	if s.inRedis != nil {
		_ = s.inRedis.Close() // nothing is left to write
	}
}
