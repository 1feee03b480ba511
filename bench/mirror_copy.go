package main

import (
	"context"
	"fmt"
	"log"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

const copyRows = 1_000_000

var (
	copyRate   = measure{"Rows a second", ""}
	copyMemory = measure{"Peak memory", "MiB"}
)

// pgloaderCommands loads into the tables as they are, with their indexes and triggers, as the mirror does.
const pgloaderCommands = `load database from %s into postgresql://%s@unix:%s:%s/world
with data only, create no tables, include no drop, no truncate, reset no sequences, on error stop, prefetch rows = 10000
set PostgreSQL parameters timezone to 'UTC'
alter schema '%s' rename to 'public';
`

// copier returns a command that copies a legacy database.
type copier func(ctx context.Context, from *legacyWorld, to *world) (*exec.Cmd, error)

func measureMirrorCopy(ctx context.Context, h *harness, res *result) error {
	version, err := output(exec.CommandContext(ctx, "pgloader", "--version"))
	if err != nil {
		return fmt.Errorf("install pgloader: %w", err)
	}
	h.software["pgloader"] = "pgloader " + strings.Split(version+`""`, `"`)[1]
	t, err := h.startMirrorTrial(ctx)
	if err != nil {
		return err
	}
	legacy, err := t.makeLegacy(ctx, copyRows)
	if err != nil {
		return err
	}
	const ours, theirs = "homefeed mirror", "pgloader"
	res.Title = "The mirror's first copy of " + figure(float64(legacy.rows)) + " rows"
	res.atLeast("The first copy's rows a second", copyRate.of(ours), copyRate.of(theirs), 1)
	res.atMost("The first copy's peak memory", copyMemory.of(ours), key{}, 256)
	names, copiers := []string{ours, theirs}, []copier{t.mirrorOnce, t.pgloader}
	for round := range h.Rounds {
		for i := range copiers {
			turn := (round + i) % len(copiers)
			if err := t.timeCopy(ctx, res, names[turn], copiers[turn], legacy); err != nil {
				return err
			}
		}
	}
	return nil
}

// measureMirrorGrowth has one round, since the larger copy takes minutes.
func measureMirrorGrowth(ctx context.Context, h *harness, res *result) error {
	t, err := h.startMirrorTrial(ctx)
	if err != nil {
		return err
	}
	var subjects []string
	for _, rows := range []int{copyRows, 10 * copyRows} {
		legacy, err := t.makeLegacy(ctx, rows)
		if err != nil {
			return err
		}
		subject := figure(float64(legacy.rows)) + " rows"
		if err := t.timeCopy(ctx, res, subject, t.mirrorOnce, legacy); err != nil {
			return err
		}
		subjects = append(subjects, subject)
	}
	res.Title, res.Conditions.Rounds = "The mirror's first copy of ten times the rows", 1
	// The tenth allows for when the garbage collector happens to run.
	res.atMost("The first copy's peak memory, ten times the rows", copyMemory.of(subjects[1]), copyMemory.of(subjects[0]), 1.1)
	return nil
}

func (t *mirrorTrial) mirrorOnce(ctx context.Context, from *legacyWorld, to *world) (*exec.Cmd, error) {
	return t.mirror(ctx, from, to, "--once"), nil
}

func (t *mirrorTrial) pgloader(ctx context.Context, from *legacyWorld, to *world) (*exec.Cmd, error) {
	target, err := url.Parse(to.url)
	if err != nil {
		return nil, err
	}
	query, file := target.Query(), filepath.Join(t.scratch, "legacy.load")
	commands := fmt.Sprintf(pgloaderCommands, from.url, query.Get("user"), query.Get("host"), query.Get("port"), filepath.Base(from.url))
	return exec.CommandContext(ctx, "pgloader", "--root-dir", t.scratch+"/", file), os.WriteFile(file, []byte(commands), 0o600)
}

// timeCopy times a whole command, and counts the rows afterwards: pgloader can drop rows and still exit with 0.
func (t *mirrorTrial) timeCopy(ctx context.Context, res *result, subject string, command copier, legacy *legacyWorld) error {
	target, err := t.emptyTarget(ctx)
	if err != nil {
		return err
	}
	cmd, err := command(ctx, legacy, target)
	if err != nil {
		return err
	}
	start := time.Now()
	peak, printed, err := runWatchingMemory(cmd)
	took := time.Since(start)
	if err == nil {
		err = checkRowCount(ctx, target, legacy.rows)
	}
	if err != nil {
		return fmt.Errorf("%s: %w\n%s", subject, err, printed)
	}
	res.add(copyRate.of(subject), float64(legacy.rows)/took.Seconds())
	res.add(copyMemory.of(subject), peak)
	log.Printf("%-22s %.1f s, %.0f MiB", subject, took.Seconds(), peak)
	return nil
}

func checkRowCount(ctx context.Context, target *world, want int) error {
	conn, err := pgx.Connect(ctx, target.url)
	if err != nil {
		return err
	}
	defer func() { _ = conn.Close(ctx) }()
	var got int
	err = conn.QueryRow(ctx, "select (select count(*) from "+strings.Join(legacyTables, " where is_active) + (select count(*) from ")+" where is_active)").Scan(&got)
	if err == nil && got != want {
		err = fmt.Errorf("%d of %d rows have arrived", got, want)
	}
	return err
}
