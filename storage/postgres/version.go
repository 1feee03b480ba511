package postgres

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"github.com/homefeed-bff/homefeed/migrations"
	"github.com/homefeed-bff/homefeed/storage/postgres/internal/sqlc"
)

// ErrNewerDatabase stops a program that would answer wrongly, because it does not know the database's tables and functions.
var ErrNewerDatabase = errors.New("a newer homefeed has upgraded this database: run that version")

// version identifies the tables and functions of a database.
type version struct {
	number int64 // of the last numbered file
	// functions is a digest of functions/. It is stored as the comment on homefeed_migration, so that a
	// dump has it exactly when it has the functions.
	functions string
}

// programVersion is the version that Migrate gives a database.
var programVersion = func() version {
	files := migrations.Numbered()
	return version{files[len(files)-1].Number, fmt.Sprintf("functions %x", sha256.Sum256([]byte(migrations.Functions())))}
}()

// readVersion returns the zero version for an empty database.
func readVersion(ctx context.Context, db sqlc.DBTX) (stored version, err error) {
	var exists bool
	if err := db.QueryRow(ctx, `select to_regclass('homefeed_migration') is not null`).Scan(&exists); err != nil || !exists {
		return stored, err
	}
	const versionSQL = `select coalesce(max(version_id), 0), coalesce(obj_description('homefeed_migration'::regclass, 'pg_class'), '') from homefeed_migration`
	err = db.QueryRow(ctx, versionSQL).Scan(&stored.number, &stored.functions)
	return stored, err
}

// CheckMigrated refuses a database whose last migration is not this program's. It writes nothing.
func (db *DB) CheckMigrated(ctx context.Context) error {
	return db.checkVersion(ctx, programVersion.number,
		errors.New("the database is empty, or has an older release's tables: check DATABASE_URL, or run `homefeed migrate`"))
}

// checkVersion refuses a newer database, and returns tooOld for one whose last migration is below least.
func (db *DB) checkVersion(ctx context.Context, least int64, tooOld error) error {
	stored, err := readVersion(ctx, db.On(FactWork))
	switch {
	case err != nil:
		return Failure("read the database's version", err)
	case stored.number > programVersion.number:
		return ErrNewerDatabase
	case stored.number < least:
		return tooOld
	}
	return nil
}

// MigrateIfEmpty makes the tables of an empty database, and is CheckMigrated for any other.
func (db *DB) MigrateIfEmpty(ctx context.Context) error {
	if errors.Is(db.CheckNotEmpty(ctx), errEmptyDatabase) {
		return db.Migrate(ctx)
	}
	return db.CheckMigrated(ctx)
}

var errEmptyDatabase = errors.New("the database is empty: check DATABASE_URL, or run `homefeed migrate`")

// CheckNotEmpty is CheckMigrated, but also accepts an older release's database.
func (db *DB) CheckNotEmpty(ctx context.Context) error {
	return db.checkVersion(ctx, 1, errEmptyDatabase)
}

// RefuseNewer returns [ErrNewerDatabase] if the database has been upgraded under this running program.
func RefuseNewer(ctx context.Context, db sqlc.DBTX) error {
	var isNewer bool
	err := db.QueryRow(ctx, `select exists (select from homefeed_migration where version_id > $1)`, programVersion.number).Scan(&isNewer)
	if isNewer {
		return ErrNewerDatabase
	}
	return Failure("read the database's version", err)
}
