package mirror

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/storage/mysql"
	"github.com/homefeed-bff/homefeed/storage/postgres/mirrordb"
)

const (
	// maxSuspects bounds the differences that are remembered before they are looked at again.
	maxSuspects = 20_000
	maxExamples = 10
	// If no round ends for this long, the check stops waiting for a mirror.
	mirrorAway = 10 * time.Second
	statePoll  = 50 * time.Millisecond
)

// check is one comparison of the source tables with MySQL.
type check struct {
	*Mirror
	out    io.Writer
	source *mysql.Source
	target *mirrordb.Checker
	began  time.Time
	isAway bool // no mirror was running when the check waited for one
	// warnings are those that a mirror logs. They are printed last, where they are seen.
	warnings []string
}

// tally is what the check has found in one table.
type tally struct {
	rows, differences, unwritable int64
	examples                      []mirrordb.Difference
}

// Check prints what each column is filled from, and compares every row with MySQL. It writes nothing, and may run beside a mirror.
// It returns an error if a difference is not lag. With repair, it first has the running mirror copy the tables that differ.
func (m *Mirror) Check(ctx context.Context, out io.Writer, repair bool) error {
	return m.withMySQL(ctx, func(ctx context.Context, source *mysql.Source) error {
		target, err := m.store().Checker(ctx)
		if err != nil {
			return err
		}
		defer target.Close(ctx)
		return (&check{Mirror: m, out: out, source: source, target: target, began: time.Now()}).run(ctx, repair)
	})
}

func (c *check) run(ctx context.Context, repair bool) error {
	plan, err := c.planAtStart(ctx, c.source, true)
	if err != nil {
		return err
	}
	if err := c.printColumns(plan); err != nil {
		return err
	}
	c.warnings = plan.warnings
	differing, unwritable, err := c.compareAll(ctx, plan.tables)
	if err == nil && repair && len(differing) > 0 && !c.isAway {
		differing, err = c.repair(ctx, differing)
	}
	for _, warning := range c.warnings {
		fmt.Fprintln(c.out, "Warning:", warning)
	}
	switch {
	case err != nil:
		return err
	case len(differing) > 0 && c.isAway:
		return errors.New("the source tables differ from MySQL, and no mirror is keeping up: start one or let it catch up, or copy every table with --once")
	case len(differing) > 0 && repair:
		return errors.New("rows still differ: check that the running mirror has this mapping file, and see `homefeed status`")
	case len(differing) > 0:
		return errors.New("the source tables differ from MySQL: run `homefeed mirror --repair`")
	case unwritable > 0:
		return errors.New("some of MySQL's rows cannot be written: correct them, or the query in the mapping file")
	}
	_, err = fmt.Fprintln(c.out, "The source tables agree with MySQL.")
	return err
}

func (c *check) repair(ctx context.Context, tables []*table) (differing []*table, err error) {
	fmt.Fprintln(c.out, "\nThe running mirror copies those tables again.")
	if err := c.store().RequestRepairs(ctx, core.Map(tables, func(t *table) string { return t.Name })); err != nil {
		return nil, err
	}
	for _, t := range tables {
		if err := c.awaitCopy(ctx, t); err != nil {
			return nil, err
		}
	}
	differing, _, err = c.compareAll(ctx, tables)
	return differing, err
}

func (c *check) printColumns(plan *plan) error {
	out := tabwriter.NewWriter(c.out, 0, 0, 2, ' ', 0)
	for _, t := range plan.tables {
		fmt.Fprintln(out, t.Name)
		for _, column := range t.ours.Columns {
			origin := "not copied; a new row has " + cmp.Or(strings.TrimSuffix(column.Default, "::text"), "NULL")
			if i := slices.Index(t.Names(), column.Name); i >= 0 {
				origin = t.origins[i]
			} else if column.Name == "followed_at" {
				origin = "not copied; homefeed dates each follow"
			}
			fmt.Fprintf(out, "  %s\t%s\n", column.Name, origin)
		}
	}
	fmt.Fprintln(out)
	return out.Flush()
}

// compareAll returns the tables that a copy would change, and how many rows no copy can write.
func (c *check) compareAll(ctx context.Context, tables []*table) (differing []*table, unwritable int64, err error) {
	for _, t := range tables {
		found, err := c.compareTable(ctx, t)
		if err != nil {
			return nil, 0, err
		}
		fmt.Fprintf(c.out, "%s: rows in MySQL: %d, differences: %d\n", t.Name, found.rows, found.differences)
		for _, example := range found.examples {
			fmt.Fprintf(c.out, "  %s %s\n", example.Name, example.What)
		}
		recorded, err := c.store().FaultsOf(ctx, t.Name)
		if err != nil {
			return nil, 0, err
		}
		if recorded > found.unwritable {
			fmt.Fprintf(c.out, "  rows that are listed as unwritable, but can be written now: %d\n", recorded-found.unwritable)
		}
		if unwritable += found.unwritable; found.differences > found.unwritable || recorded != found.unwritable {
			differing = append(differing, t)
		}
	}
	return differing, unwritable, nil
}

func (c *check) compareTable(ctx context.Context, t *table) (found tally, err error) {
	var suspects []mirrordb.Difference
	err = inRanges(func(from int64) (int64, error) {
		next, err := t.nextRange(ctx, c.source, c.target, from)
		if err != nil {
			return 0, err
		}
		rows, differences, err := c.compare(ctx, t, next)
		found.rows, suspects = found.rows+rows, append(suspects, differences...)
		if err == nil && (len(suspects) >= maxSuspects || next.To == math.MaxInt64) {
			suspects, err = c.withoutLag(ctx, t, suspects)
			found.add(suspects)
			suspects = nil
		}
		return next.To, err
	})
	return found, err
}

func (t *tally) add(differences []mirrordb.Difference) {
	t.differences += int64(len(differences))
	t.examples = append(t.examples, differences[:min(len(differences), maxExamples-len(t.examples))]...)
	for _, d := range differences {
		if d.IsUnwritable {
			t.unwritable++
		}
	}
}

func (c *check) compare(ctx context.Context, t *table, filter mysql.Filter) (int64, []mirrordb.Difference, error) {
	r := &reader{table: t, source: c.source, log: c.Log}
	read, differences, err := c.target.Compare(ctx, t.SourceTable, mirrordb.Scope(filter), r.rows(ctx, filter))
	c.warnings = append(c.warnings, r.warnings...)
	return read, differences, err
}

// withoutLag keeps the differences that are still there once the mirror has caught up. A row that MySQL has changed
// meanwhile is dropped too, since the mirror writes such a row anew.
func (c *check) withoutLag(ctx context.Context, t *table, suspects []mirrordb.Difference) ([]mirrordb.Difference, error) {
	for _, await := range []func(context.Context, *table) error{c.awaitRound, c.awaitCopy} {
		var keys []mysql.Key
		for _, suspect := range suspects {
			if suspect.HasKey {
				keys = append(keys, suspect.Key)
			}
		}
		if len(keys) == 0 {
			break
		}
		if err := await(ctx, t); err != nil {
			return nil, err
		}
		versions := map[mysql.Key]string{}
		for _, filter := range keyFilters(t.Key(), keys) {
			_, differences, err := c.compare(ctx, t, filter)
			if err != nil {
				return nil, err
			}
			for _, d := range differences {
				versions[d.Key] = d.Version
			}
		}
		suspects = slices.DeleteFunc(suspects, func(d mirrordb.Difference) bool {
			version, differs := versions[d.Key]
			return d.HasKey && (!differs || version != d.Version)
		})
	}
	return suspects, nil
}

// awaitRound returns when the mirror has written the changes that MySQL has logged so far.
func (c *check) awaitRound(ctx context.Context, _ *table) error {
	return c.await(ctx, func(state mirrordb.State, since time.Time) bool { return state.RoundAt.After(since) })
}

// awaitCopy also waits for a copy of the table, and for one of the blocks, which holds up every other table's changes.
func (c *check) awaitCopy(ctx context.Context, t *table) error {
	err := c.await(ctx, func(state mirrordb.State, since time.Time) bool {
		isBehind := func(table mirrordb.Table) bool {
			return table.CopyCause != "" && table.Problem == "" && (table.CopiedAt == nil || table.CopiedAt.Before(since))
		}
		blocks := state.Tables[mirrordb.BlockTable]
		return state.RoundAt.After(since) && !isBehind(state.Tables[t.Name]) && (blocks.StaleSince == nil || !isBehind(blocks))
	})
	return cmp.Or(err, c.awaitRound(ctx, t))
}

// await returns when the mirror's state is as wanted, or when no mirror is running.
func (c *check) await(ctx context.Context, isReady func(state mirrordb.State, since time.Time) bool) error {
	var since time.Time
	return core.Retry(ctx, statePoll, statePoll, func() (bool, error) {
		state, err := c.store().State(ctx)
		since = cmp.Or(since, state.Now)
		// A mirror that was started together with the check gets time for its first round.
		c.isAway = state.RoundAt == nil || min(state.Now.Sub(*state.RoundAt), time.Since(c.began)) > mirrorAway
		return c.isAway || isReady(state, since), err
	})
}
