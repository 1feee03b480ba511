// Package pgtest gives each test a real PostgreSQL database that no other test is using.
//
// A test binary shares one throwaway server, started when a test first asks for a database.
package pgtest

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/homefeed-bff/homefeed/storage/postgres"
)

const migratedTemplate = "migrated"

// A new connection reads the catalog, which is cheaper without the rows that the migrations replaced.
const tidyCatalogSQL = `vacuum (freeze) pg_class, pg_attribute, pg_attrdef, pg_type, pg_index, pg_constraint, pg_proc, pg_trigger, pg_depend`

var databases atomic.Int64

var buildTemplate = sync.OnceValue(func() error {
	ctx := context.Background()
	if err := administer(ctx, "create database "+migratedTemplate); err != nil {
		return err
	}
	db, err := postgres.Open(ctx, databaseURL(migratedTemplate), nil)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.Migrate(ctx); err != nil {
		return err
	}
	if _, err := db.Pool().Exec(ctx, tidyCatalogSQL); err != nil {
		return err
	}
	// A new connection writes the catalog's cache file, which each copy would otherwise have to build.
	db.Pool().Reset()
	return db.Ping(ctx)
})

// Main runs a package's tests and then stops the server. Call it from TestMain.
func Main(m *testing.M) {
	code := m.Run()
	Stop()
	os.Exit(code)
}

// URL returns the address of a new, migrated database, which is dropped when the test ends.
func URL(t testing.TB) string {
	t.Helper()
	if err := buildTemplate(); err != nil {
		t.Fatalf("build the template database: %v", err)
	}
	return clone(t, migratedTemplate)
}

// EmptyURL is like [URL], but the database has no tables.
func EmptyURL(t testing.TB) string {
	t.Helper()
	return clone(t, "template0")
}

// Open connects to a new, migrated database until the test ends.
func Open(t testing.TB) *postgres.DB {
	t.Helper()
	db, err := postgres.Open(t.Context(), URL(t), nil)
	if err != nil {
		t.Fatalf("open the test database: %v", err)
	}
	t.Cleanup(db.Close)
	return db
}

// AsOwner gives a test's database to an ordinary role, and returns its address for that role. Tests may share a role.
func AsOwner(t testing.TB, database, role string) string {
	t.Helper()
	address, err := url.Parse(database)
	if err == nil {
		err = administer(t.Context(), fmt.Sprintf(`
			do $$ begin create role %s login; exception when duplicate_object or unique_violation then end $$;
			alter database %s owner to %[1]s`, role, address.Path[1:]))
	}
	if err != nil {
		t.Fatalf("give the test database to %s: %v", role, err)
	}
	parameters := address.Query()
	parameters.Set("user", role)
	address.RawQuery = parameters.Encode()
	return address.String()
}

func clone(t testing.TB, template string) string {
	t.Helper()
	name, err := create(t.Context(), template)
	if err != nil {
		t.Fatalf("create a test database: %v", err)
	}
	t.Cleanup(func() {
		if err := drop(context.Background(), name); err != nil {
			t.Errorf("drop the test database: %v", err)
		}
	})
	return databaseURL(name)
}

func create(ctx context.Context, template string) (name string, _ error) {
	name = fmt.Sprintf("test_%d", databases.Add(1))
	return name, administer(ctx, "create database "+name+" strategy file_copy template "+template)
}

func drop(ctx context.Context, name string) error {
	return administer(ctx, "drop database "+name+" with (force)")
}

func databaseURL(name string) string {
	address, err := url.Parse(running.Load().URL())
	if err != nil {
		panic(err) // the server wrote it
	}
	address.Path = "/" + name
	address.RawQuery += "&connect_timeout=60" // the default of 5 seconds is too short for a busy machine
	return address.String()
}
