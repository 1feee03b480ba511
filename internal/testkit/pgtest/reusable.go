package pgtest

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// Reusable is a migrated database that tests use one after another. A new database and its new connections, which must
// read the catalog and plan every statement, cost PostgreSQL more than most tests do.
type Reusable struct {
	URL string

	name     string
	conn     *pgx.Conn // on which foreign keys and ordinary triggers are off
	schema   string    // see schemaSQL
	maxBytes int64

	filledSQL string // lists the tables that have rows
	refillSQL string // gives empty tables the rows that the migrations wrote, and sets the sequences back
}

// A database that has grown by more is not reused, since the planner goes by the tables' sizes.
const maxGrowth = 4 << 20

// schemaSQL gives another answer after any change to the database's objects, settings or statistics.
// A table counts as unchanged if it was truncated, or renamed and renamed back.
const schemaSQL = `
select concat_ws(' ',
    (select sum(hashtext(row(oid, relname, relnamespace, relowner, relacl, reloptions, relpersistence, relreplident, relrowsecurity,
                             case when relkind = 'r' then reltuples end)::text)) from pg_class where oid >= 16384),
    (select sum(hashtext(xmin::text)) from (
        select xmin from pg_attribute where attrelid >= 16384 union all select xmin from pg_proc where oid >= 16384
        union all select xmin from pg_trigger union all select xmin from pg_constraint where oid >= 16384
        union all select xmin from pg_rewrite where oid >= 16384 union all select xmin from pg_attrdef union all select xmin from pg_sequence
        union all select xmin from pg_namespace where nspname !~ '^pg_.*temp' union all select xmin from pg_statistic where starelid >= 16384
        union all select xmin from pg_publication union all select xmin from pg_event_trigger
        union all select xmin from pg_database where datname = current_database()
        union all select s.xmin from pg_db_role_setting s join pg_database d on d.oid = setdatabase where datname = current_database()) rows))`

// NewReusable creates a database that lasts until Drop, or until the server stops.
func NewReusable(ctx context.Context) (*Reusable, error) {
	if err := buildTemplate(); err != nil {
		return nil, fmt.Errorf("build the template database: %w", err)
	}
	name, err := create(ctx, migratedTemplate)
	if err != nil {
		return nil, err
	}
	d := &Reusable{URL: databaseURL(name), name: name}
	if d.conn, err = pgx.Connect(ctx, d.URL+"&session_replication_role=replica"); err != nil {
		return nil, err
	}
	return d, d.noteState(ctx)
}

func (d *Reusable) noteState(ctx context.Context) error {
	const stateSQL = `
select (` + schemaSQL + `), pg_database_size(current_database()),
    (select 'select array_remove(array[' || string_agg(format('(select %L from %1$s limit 1)', relid::regclass), ', ') || '], null)' from pg_stat_user_tables),
    (select string_agg(format('select setval(%L, %s, %L);', format('%I.%I', schemaname, sequencename), coalesce(last_value, start_value), last_value is not null), '') from pg_sequences)`
	if err := d.conn.QueryRow(ctx, stateSQL).Scan(&d.schema, &d.maxBytes, &d.filledSQL, &d.refillSQL); err != nil {
		return err
	}
	d.maxBytes += maxGrowth
	var filled []string
	err := d.conn.QueryRow(ctx, d.filledSQL).Scan(&filled)
	for _, table := range filled {
		var rows string
		err = errors.Join(err, d.conn.QueryRow(ctx, `select quote_literal(jsonb_agg(t)) from `+table+` t`).Scan(&rows))
		d.refillSQL += fmt.Sprintf(`insert into %s overriding system value select * from jsonb_populate_recordset(null::%[1]s, %s);`, table, rows)
	}
	return err
}

// ErrChanged says that a test has changed more of a database than Reset can undo.
var ErrChanged = errors.New("the database's objects, settings, statistics or size have changed")

// Reset gives the database the rows that it had at first. It resets the sessions of the pools, and ends all others.
// After an error, the database must be dropped.
func (d *Reusable) Reset(ctx context.Context, pools ...*pgxpool.Pool) error {
	if err := d.endSessions(ctx, pools); err != nil {
		return err
	}
	var isAsNew bool
	if err := d.conn.QueryRow(ctx, `select (`+schemaSQL+`) = $1 and pg_database_size(current_database()) < $2`, d.schema, d.maxBytes).Scan(&isAsNew); err != nil {
		return err
	} else if !isAsNew {
		return ErrChanged
	}
	for { // deleting fills the change log
		var filled []string
		if err := d.conn.QueryRow(ctx, d.filledSQL).Scan(&filled); err != nil {
			return err
		}
		if len(filled) == 0 {
			_, err := d.conn.Exec(ctx, d.refillSQL)
			return err
		}
		if _, err := d.conn.Exec(ctx, "delete from "+strings.Join(filled, "; delete from ")); err != nil {
			return err
		}
	}
}

// endSessions waits for the sessions to end, since one whose client has left may still commit a statement.
func (d *Reusable) endSessions(ctx context.Context, pools []*pgxpool.Pool) error {
	kept := []uint32{d.conn.PgConn().PID()}
	for _, pool := range pools {
		sessions, err := ResetSessions(ctx, pool)
		if err != nil {
			return err
		}
		kept = append(kept, sessions...)
	}
	return await(ctx, func() (bool, error) {
		ended, err := d.conn.Exec(ctx, `select pg_terminate_backend(pid) from pg_stat_activity where datname = current_database() and pid <> all($1::bigint[])`, kept)
		return ended.RowsAffected() == 0, err
	})
}

// ResetSessions waits until all of a pool's connections are idle, and returns their process ids. They forget their locks,
// their temporary tables, and all that was set after they connected.
func ResetSessions(ctx context.Context, pool *pgxpool.Pool) (pids []uint32, _ error) {
	err := await(ctx, func() (_ bool, err error) {
		idle := pool.AcquireAllIdle(ctx)
		hasAll := len(idle) == int(pool.Stat().TotalConns())
		for _, conn := range slices.Backward(idle) { // the most used is then the next to be used
			if session := conn.Conn().PgConn(); hasAll {
				pids = append(pids, session.PID())
				err = errors.Join(err, session.Exec(ctx, `reset session authorization; reset all; unlisten *; discard temp; select pg_advisory_unlock_all()`).Close())
			}
			conn.Release()
		}
		return hasAll, err
	})
	return pids, err
}

func await(ctx context.Context, isDone func() (bool, error)) error {
	return core.Retry(ctx, time.Millisecond, 20*time.Millisecond, isDone)
}

// Drop removes the database.
func (d *Reusable) Drop(ctx context.Context) error {
	_ = d.conn.Close(ctx) // a test may have ended its session
	return drop(ctx, d.name)
}
