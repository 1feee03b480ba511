package mirror

import (
	"context"
	"slices"
	"strings"

	"github.com/homefeed-bff/homefeed/storage/mysql"
	"github.com/homefeed-bff/homefeed/storage/postgres/mirrordb"
)

func (p *planner) planWatches(ctx context.Context, t *table, m tableMapping, line int, outline mysql.Outline) error {
	listed := m.watches
	if len(listed) == 0 {
		listed = []watchMapping{{table: m.name}}
	}
	first := len(p.watches)
	var watches []mysql.Watch
	for _, w := range listed {
		name := p.source.TableName(w.table.text)
		theirs, exists, err := p.source.Table(ctx, name)
		switch {
		case err != nil:
			return err
		case !exists:
			p.faults.add(w.table.line, "MySQL shows no table %s to watch: under watch, list the tables that %s is read from, and grant SELECT on them", w.table.text, t.Name)
			p.watches = append(p.watches, mysql.Watch{ID: mysql.WatchID{Table: t.Name}, Table: name}) // to notice when it is back
			continue
		case theirs.Engine == "":
			p.faults.add(w.table.line, "%s is a view, which the binary log never names: under watch, list the tables that it reads", w.table.text)
			continue
		case theirs.Engine != "InnoDB":
			p.faults.add(w.table.line, "%s uses %s, an engine that cannot be read in a consistent snapshot: run ALTER TABLE %[1]s ENGINE=InnoDB", w.table.text, theirs.Engine)
		}
		watches = append(watches, p.planWatch(w, t.ours, theirs))
	}
	for _, w := range p.coverReads(t, line, watches, outline) {
		p.watches = append(p.watches, w)
		if err := p.planCascades(ctx, w, line, nil); err != nil {
			return err
		}
	}
	for _, w := range p.watches[first:] {
		t.layout += w.Layout()
	}
	p.planRanges(t, line, watches, outline)
	return nil
}

// findsChanges reports whether a watch names every key that a change can affect through one place at which the query reads a table.
func findsChanges(w mysql.Watch, read mysql.Read, outline mysql.Outline) bool {
	for i, column := range w.Columns {
		if !outline.Ties(read, column.Name, w.ID.Columns[i]) {
			return false
		}
	}
	return w.Table == read.Table.TableName
}

// coverReads adds a watch of the whole table for each read whose changes the mapping's watches would miss.
// For a view, such a watch notices a new definition.
func (p *planner) coverReads(t *table, line int, watches []mysql.Watch, outline mysql.Outline) []mysql.Watch {
	for _, read := range outline.Reads {
		if slices.ContainsFunc(watches, func(w mysql.Watch) bool { return findsChanges(w, read, outline) }) {
			continue
		}
		whole := mysql.Watch{ID: mysql.WatchID{Table: t.Name}, Table: read.Table.TableName}
		switch {
		case read.Table.Engine == "":
			p.watches = append(p.watches, whole)
			continue
		case slices.ContainsFunc(watches, func(w mysql.Watch) bool { return w.Table == whole.Table }):
			p.warnings.add(line, "the query reads %s as %s, but no watched column of it is selected as homefeed's key or joined to that key, so each change of %[1]s copies all of %[3]s: watch a column that is",
				whole.Table.Name, read.Alias, t.Name)
		default:
			p.warnings.add(line, "the query reads %s, which is not listed under watch, so each change of it copies all of %s: list it", whole.Table.Name, t.Name)
		}
		watches = append(watches, whole)
	}
	return watches
}

// planRanges finds where MySQL holds the key's first column: in the watched tables, or else only in the query's result.
func (p *planner) planRanges(t *table, line int, watches []mysql.Watch, outline mysql.Outline) {
	key := t.ours.Key()[0]
	t.isIndexed = true
	for _, w := range watches {
		i := slices.Index(w.ID.Columns[:], key)
		if i < 0 || !slices.ContainsFunc(outline.Reads, func(read mysql.Read) bool { return findsChanges(w, read, outline) }) {
			continue
		}
		if t.rangeColumns = append(t.rangeColumns, mysql.KeyColumnOf(w.Table, w.Columns[i])); !w.Columns[i].IsIndexed {
			p.warnings.add(line, "no index of %s begins with %s, so MySQL may read all of that table to update a few rows of %s, which delays all other changes: add such an index",
				w.Table.Name, w.Columns[i].Name, t.Name)
			t.isIndexed = false
		}
	}
	if len(t.rangeColumns) == 0 {
		t.rangeColumns, t.isIndexed = []mysql.KeyColumn{{Query: t.query, Name: key}}, false
	}
}

func (p *planner) planWatch(w watchMapping, ours mirrordb.SourceTable, theirs *mysql.Table) mysql.Watch {
	watch := mysql.Watch{ID: mysql.WatchID{Table: ours.Name}, Table: theirs.TableName}
	key, pairs := ours.Key(), w.columns
	if len(pairs) == 0 && !w.isAll {
		for _, name := range key {
			pairs = append(pairs, columnPair{word{name, w.table.line}, word{name, w.table.line}})
		}
	}
	for _, pair := range pairs {
		column, exists := theirs.Column(pair.theirs.text)
		switch {
		case !slices.Contains(key, pair.ours.text):
			p.faults.add(pair.ours.line, "%s is not in the key of %s: write {%s: the column of %s that holds it}, or if none does, %[4]s: all", pair.ours.text, ours.Name, key[0], theirs.Name)
		case !exists:
			p.faults.add(pair.ours.line, "MySQL's %s has no column %q: under watch, write %[1]s: {%[3]s: the column that holds it}", theirs.Name, pair.theirs.text, pair.ours.text)
		case !column.IsInteger():
			p.faults.add(pair.ours.line, "%s.%s is not an integer: name the column that holds homefeed's %s, or write %[1]s: all", theirs.Name, column.Name, pair.ours.text)
		default:
			watch.ID.Columns[len(watch.Columns)] = pair.ours.text
			watch.Columns = append(watch.Columns, column)
		}
	}
	return watch
}

// planCascades watches the tables whose deletes and updates cascade into a watched one, since the log shows only the first change.
// The path is the tables that the cascade goes through from there.
func (p *planner) planCascades(ctx context.Context, child mysql.Watch, line int, path []mysql.TableName) error {
	if slices.Contains(path, child.Table) {
		return nil
	}
	cascades, err := p.source.Cascades(ctx, child.Table)
	if mysql.IsRefusal(err) {
		p.faults.add(line, "MySQL does not show the definition of %s: grant SELECT on the whole table", child.Table)
		return nil
	} else if err != nil {
		return err
	}
	for _, cascade := range cascades {
		parent, exists, err := p.source.Table(ctx, cascade.Parent)
		if err != nil {
			return err
		} else if !exists {
			p.faults.add(line, "changes of %s cascade into %s: grant SELECT on it, so that they can be followed", cascade.Parent, child.Table.Name)
			continue
		}
		watch := parentWatch(child, cascade, parent)
		if len(watch.Columns) == 0 {
			p.warnings.add(line, "changes of %s cascade into %s and are not logged there, so each one copies %s again: drop the cascade if they are frequent",
				parent.Name, child.Table.Name, child.ID.Table)
		}
		p.watches = append(p.watches, watch)
		if err := p.planCascades(ctx, watch, line, append(path, child.Table)); err != nil {
			return err
		}
	}
	return nil
}

// parentWatch keeps those of the child's key columns that the foreign key leads to.
func parentWatch(child mysql.Watch, cascade mysql.Cascade, parent *mysql.Table) mysql.Watch {
	watch := mysql.Watch{ID: mysql.WatchID{Table: child.ID.Table}, Table: parent.TableName, Only: &mysql.Trigger{Delete: cascade.OnDelete}}
	for i, name := range cascade.ParentColumns {
		column, _ := parent.Column(name)
		if cascade.OnUpdate {
			watch.Only.UpdateOf = append(watch.Only.UpdateOf, column)
		}
		at := slices.IndexFunc(child.Columns, func(c mysql.TableColumn) bool { return strings.EqualFold(c.Name, cascade.Columns[i]) })
		if at >= 0 {
			watch.ID.Columns[len(watch.Columns)] = child.ID.Columns[at]
			watch.Columns = append(watch.Columns, column)
		}
	}
	return watch
}
