package document_test

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/document"
)

// database has one document, and a change log that can never tell what has changed.
type database struct {
	document.Store
	mu   sync.Mutex
	id   string
	err  error
	late time.Duration // how long after reading the documents it answers
}

func (d *database) ChangesSince(context.Context, cache.Position) (cache.Changes, error) {
	return cache.Changes{Everything: true}, d.err
}

func (d *database) Published(context.Context, []string) ([]*document.Document, error) {
	d.mu.Lock()
	id := d.id
	d.mu.Unlock()
	time.Sleep(d.late)
	return []*document.Document{{ID: id, Hash: id, Text: id}}, nil
}

func TestARequestAfterACommandWaitsForAListThatWasReadAfterIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := &database{id: "old", late: 2 * document.Lease}
		registry := document.NewRegistry(db, db, strings.ToLower)
		go func() {
			for range 2 {
				_ = registry.Refresh(t.Context()) // Current reports a failure
			}
		}()
		time.Sleep(time.Millisecond)
		synctest.Wait()
		db.mu.Lock()
		db.id = "new"
		db.mu.Unlock()
		document.AwaitInstances()
		if list, err := registry.Current(t.Context(), time.Hour); err != nil || list.ByID("new") == nil || list.ByID("old") != nil {
			t.Errorf("got the list from before the command, or the error %v", err)
		}
	})
}

func TestTheLastListIsUsedWhileTheDatabaseIsSilentOrFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		db := &database{id: "known"}
		registry := document.NewRegistry(db, db, strings.ToLower)
		want := func(isOutage bool, wait time.Duration) {
			t.Helper()
			began := time.Now()
			list, err := registry.Current(t.Context(), time.Minute)
			if list.ByID("known") == nil || core.Is(err, core.Unavailable) != isOutage || time.Since(began) != wait {
				t.Errorf("got %v and %v after %s", list.ByID("known"), err, time.Since(began))
			}
		}
		for _, db.err = range []error{nil, errors.New("away"), nil} {
			if err := registry.Refresh(t.Context()); !errors.Is(err, db.err) {
				t.Fatal(err)
			}
			want(db.err != nil, 0)
		}
		time.Sleep(document.Lease)
		want(true, time.Minute)
		want(true, 0)
	})
}
