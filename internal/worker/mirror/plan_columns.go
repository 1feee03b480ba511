package mirror

import (
	"cmp"
	"slices"
	"strings"

	"github.com/homefeed-bff/homefeed/storage/mysql"
)

// hidingColumns hide or lock a row. With its default, each shows the row to everybody.
var hidingColumns = []string{"is_active", "is_deleted", "is_adult", "price", "release_date", "gender_restriction", "is_available_join_creator"}

func (p *planner) planColumns(t *table, m tableMapping, line int, theirs []mysql.Column, outline mysql.Outline) {
	var unmapped []string
	for _, column := range t.ours.Columns {
		i := slices.IndexFunc(theirs, func(c mysql.Column) bool { return strings.EqualFold(c.Name, column.Name) })
		if i < 0 && column.IsRequired() {
			p.faults.add(line, "%s needs the column %s, which has no default: select a value AS %[2]s", t.Name, column.Name)
			continue
		} else if i < 0 {
			unmapped = append(unmapped, column.Name)
			continue
		}
		convert, cure := newConverter(theirs[i], column)
		if convert == nil {
			p.faults.add(line, "%s.%s is %s, and cannot be made from MySQL's %s: %s", t.Name, column.Name, column.Type, theirs[i].Type, cure)
		}
		origin := cmp.Or(outline.Expression(column.Name), theirs[i].Name) + " (" + theirs[i].Type + ")"
		t.Columns, t.converters, t.origins = append(t.Columns, column), append(t.converters, convert), append(t.origins, origin)
		theirs = slices.Delete(theirs, i, i+1)
	}
	if m.query.text != "" { // a misspelt column would otherwise leave every row at its default
		for _, extra := range theirs {
			p.faults.add(line, "%s has no column %s to write: leave it out, or name it as one of %s", t.Name, extra.Name, strings.Join(t.ours.Names(), ", "))
		}
	}
	p.checkUnmapped(t, m, line, unmapped)
}

// checkUnmapped makes sure that a person has chosen to do without each column that hides rows, and each that used to be copied.
func (p *planner) checkUnmapped(t *table, m tableMapping, line int, unmapped []string) {
	var absent, gone, hiding []string
	for _, column := range m.absent {
		if absent = append(absent, column.text); !slices.Contains(t.ours.Names(), column.text) {
			p.faults.add(column.line, "%s has no column %q: remove it from the list under absent", t.Name, column.text)
		}
	}
	known := p.known[t.Name]
	for _, name := range unmapped {
		isListed, wasCopied := slices.Contains(absent, name), known.Query == t.query && slices.Contains(known.Columns, name)
		switch {
		case wasCopied && (!isListed || known.Mapping == t.mapping):
			gone = append(gone, name)
		case !isListed && slices.Contains(hidingColumns, name):
			hiding = append(hiding, name)
		}
	}
	const cure = ": write a select that returns each column under that name. If the legacy backend has no such column, list it under absent:\n  %[1]s:\n    absent: [%[3]s]"
	list := strings.Join(slices.Compact(slices.Sorted(slices.Values(slices.Concat(absent, gone, hiding)))), ", ")
	if len(gone) > 0 {
		p.faults.add(line, "%s was copied with %s, which MySQL does not give any more"+cure, t.Name, strings.Join(gone, ", "), list)
	}
	if len(hiding) > 0 {
		p.faults.add(line, "%s lacks %s, so rows that should be hidden or locked would show"+cure, t.Name, strings.Join(hiding, ", "), list)
	}
}
