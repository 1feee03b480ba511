package mirror

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/storage/mysql"
	"github.com/homefeed-bff/homefeed/storage/postgres/mirrordb"
)

// plan is a mapping that has been checked against both databases.
type plan struct {
	tables   []*table
	watches  []mysql.Watch
	warnings []string
}

func (p *plan) hasStoppedTable() bool {
	return slices.ContainsFunc(p.tables, func(t *table) bool { return t.problem != "" })
}

// table is how one source table is read.
type table struct {
	mirrordb.SourceTable                      // with only the columns that the query has
	ours                 mirrordb.SourceTable // with all of them
	query                string
	converters           []converter // one for each column
	origins              []string    // likewise: what it is filled from
	// rangeColumns hold the key's first column in MySQL, and isIndexed says that each of them has an index.
	rangeColumns []mysql.KeyColumn
	isIndexed    bool
	// unseen says what can change the query's result with no trace in the log. It may be empty.
	unseen string
	// mapping is a hash of its entry in the file, and layout says where the log's rows hold its keys.
	mapping, layout string
	// problem says what has changed in MySQL so that the table cannot be read. Only ours is usable then.
	problem string
	// unknown holds, by column, the unknown values that have had their warning.
	unknown map[string][]string
}

// isEssential reports whether no table may go on without this one.
func (t *table) isEssential() bool {
	return slices.Contains(mirrordb.EssentialTables, t.Name)
}

// planner holds a mapping against the databases. Its methods report faults, and return only the errors of a database that is away.
type planner struct {
	*Mirror
	source *mysql.Source
	known  map[string]mirrordb.Table // the tables that have been mirrored
	// isStrict refuses every fault. Otherwise a table stops alone if its entry in the file has worked before.
	isStrict bool

	plan
	faults, warnings report
}

// makePlan returns [FaultsError] if the mapping, the account or the server's settings will not do.
func (p *planner) makePlan(ctx context.Context) (*plan, error) {
	refused := report{p.Mapping.faults.path, slices.Clone(p.Mapping.faults.findings)}
	p.warnings = report{path: refused.path}
	for _, m := range p.Mapping.tables {
		p.faults = report{path: refused.path}
		t, err := p.planTable(ctx, m)
		if err != nil {
			return nil, err
		}
		if p.isStrict || t.isEssential() || p.known[t.Name].Mapping != t.mapping {
			refused.findings = append(refused.findings, p.faults.findings...)
		}
		t.problem = strings.Join(p.faults.lines(), "\n")
		p.tables = append(p.tables, t)
	}
	settings, err := p.source.CheckSettings(ctx, core.Map(p.watches, func(w mysql.Watch) mysql.TableName { return w.Table }))
	if err != nil {
		return nil, err
	}
	if faults := append(refused.lines(), core.Map(settings, func(fault string) string { return "MySQL: " + fault })...); len(faults) > 0 {
		return nil, FaultsError(faults)
	}
	p.plan.warnings = slices.Concat(p.unlistedTables(), p.warnings.lines(), p.source.Advice())
	return &p.plan, nil
}

// unlistedTables warns of each table that decides what members see, and that the mapping leaves out.
// That is no fault, because something else may fill the table.
func (p *planner) unlistedTables() (warnings []string) {
	need := func(name, outcome string) {
		if !slices.ContainsFunc(p.tables, func(t *table) bool { return t.Name == name }) {
			warnings = append(warnings, fmt.Sprintf("%s: %s is not listed, so %s: list it, unless something else fills it", p.Mapping.faults.path, name, outcome))
		}
	}
	need(mirrordb.BlockTable, "no block is copied, and members see the creators whom they have blocked or who have blocked them")
	need("member", "no member is copied, and tabs stay empty")
	need("creator_following", "no follow is copied, and tabs show no creators")
	if slices.ContainsFunc(p.tables, func(t *table) bool { return slices.Contains(t.Names(), "price") }) {
		need("post_purchase", "no purchase is copied, and paid posts stay locked for their buyers")
	}
	return warnings
}

func (p *planner) planTable(ctx context.Context, m tableMapping) (*table, error) {
	ours, err := p.store().SourceTable(ctx, m.name.text)
	if err != nil {
		return nil, err
	}
	t := &table{SourceTable: mirrordb.SourceTable{Name: ours.Name}, ours: ours, query: m.query.text, mapping: m.hash(p.Mapping.zone), unknown: map[string][]string{}}
	line, cure := m.query.line, "correct the query, and grant SELECT on what it reads"
	if m.query.text == "" {
		t.query, line, cure = mysql.SelectAll(ours.Name), m.name.line, "grant SELECT on it, or give a select that reads the legacy table"
	}
	outline, err := p.source.Outline(ctx, t.query)
	if err != nil {
		return nil, err
	}
	theirs, err := p.source.Describe(ctx, t.query)
	switch {
	case mysql.IsRefusal(err):
		p.faults.add(line, "MySQL cannot read %s (%v): %s", ours.Name, err, cure)
	case err != nil:
		return nil, err
	default:
		p.planColumns(t, m, line, theirs, outline)
	}
	if t.unseen = outline.Unseen; t.unseen != "" {
		p.warnings.add(line, "the query %s, so %s is copied again a minute after each copy", t.unseen, t.Name)
	}
	return t, p.planWatches(ctx, t, m, line, outline)
}
