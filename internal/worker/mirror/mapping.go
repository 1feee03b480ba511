package mirror

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"

	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// Mapping is a mapping file. It keeps its faults, so that they are reported together with those that only the servers can show.
type Mapping struct {
	zone   *time.Location
	tables []tableMapping
	faults report
}

// word is a key or a value in the file.
type word struct {
	text string
	line int
}

type tableMapping struct {
	name    word
	query   word // without one, the table of the same name
	watches []watchMapping
	absent  []word // our columns that the legacy backend has nothing for
}

// readingVersion is raised when the same rows of MySQL begin to give other rows here, so that every table is copied again.
const readingVersion = 2

// hash changes with anything in the file that makes the table's stored rows out of date.
func (m tableMapping) hash(zone *time.Location) string {
	text := fmt.Appendf(nil, "%d %s %q", readingVersion, zone, m.query.text)
	for _, w := range m.watches {
		text = fmt.Appendf(text, " watch %q %t", w.table.text, w.isAll)
		for _, pair := range w.columns {
			text = fmt.Appendf(text, " %q: %q", pair.ours.text, pair.theirs.text)
		}
	}
	for _, column := range m.absent {
		text = fmt.Appendf(text, " absent %q", column.text)
	}
	return fmt.Sprintf("%.8x", sha256.Sum256(text))
}

type watchMapping struct {
	table   word
	columns []columnPair // without any, the key's columns under their own names
	isAll   bool         // a change cannot be traced to keys
}

type columnPair struct{ ours, theirs word }

type entry struct {
	key   word
	value ast.Node
}

// ReadMapping reads a mapping file. It fails only if the file is not YAML.
func ReadMapping(path string) (*Mapping, error) {
	text, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("--config must name the mapping file: %w", err)
	}
	m := &Mapping{zone: time.UTC, faults: report{path: path}}
	file, err := parser.ParseBytes(bytes.TrimPrefix(text, []byte("\ufeff")), 0)
	if mistake, ok := errors.AsType[yaml.Error](err); ok {
		m.faults.add(mistake.GetToken().Position.Line, "%s: correct the YAML", mistake.GetMessage())
		return nil, FaultsError(m.faults.lines())
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	var entries []entry
	for _, document := range file.Docs {
		entries = append(entries, m.entries(document.Body, "the file", "timeZone: and tables:")...)
	}
	m.read(entries)
	return m, nil
}

func (m *Mapping) read(entries []entry) {
	zone, tables := word{line: 1}, entry{key: word{line: 1}}
	for _, e := range entries {
		switch e.key.text {
		case "timeZone":
			zone = word{textOf(e.value), e.key.line}
		case "tables":
			tables = e
		default:
			m.faults.add(e.key.line, "%s is not a setting: use timeZone or tables", e.key.text)
		}
	}
	if location, err := time.LoadLocation(zone.text); err != nil || zone.text == "" || zone.text == "Local" {
		m.faults.add(zone.line, "timeZone must name the zone of MySQL's DATETIME values: write it like timeZone: Asia/Seoul, or timeZone: UTC")
	} else {
		m.zone = location
	}
	listed := m.entries(tables.value, "tables", "member: {}")
	if len(listed) == 0 {
		m.faults.add(tables.key.line, "no table is listed: add one under tables, like member: {}")
	}
	for _, table := range listed {
		if slices.Contains(postgres.SourceTableNames, table.key.text) {
			m.tables = append(m.tables, m.readTable(table))
		} else {
			m.faults.add(table.key.line, "%s is not a source table: use one of %s", table.key.text, strings.Join(postgres.SourceTableNames, ", "))
		}
	}
}

func (m *Mapping) readTable(table entry) tableMapping {
	mapping := tableMapping{name: table.key}
	for _, e := range m.entries(table.value, table.key.text, "select:, watch: and absent:, or {}") {
		switch e.key.text {
		case "select":
			if mapping.query = (word{queryOf(e.value), e.key.line}); mapping.query.text == "" {
				m.faults.add(e.key.line, "select has no query: write one after select: >, or remove it")
			}
		case "watch":
			for _, watched := range m.entries(e.value, "watch", "member: {id: id}") {
				mapping.watches = append(mapping.watches, m.readWatches(watched)...)
			}
		case "absent":
			for _, column := range items(e.value) {
				mapping.absent = append(mapping.absent, word{textOf(column), e.key.line})
			}
		default:
			m.faults.add(e.key.line, "%s is not a setting of a table: use select, watch or absent", e.key.text)
		}
	}
	return mapping
}

// readWatches takes the columns of a key, a list of those for a table that the query joins twice, or the word all.
func (m *Mapping) readWatches(watched entry) (watches []watchMapping) {
	if textOf(watched.value) == "all" {
		return []watchMapping{{table: watched.key, isAll: true}}
	}
	keys := items(watched.value)
	if len(keys) == 0 {
		keys = []ast.Node{watched.value}
	}
	for _, key := range keys {
		watch := watchMapping{table: watched.key}
		for _, pair := range m.entries(key, watched.key.text, "{id: member_id}, with homefeed's column first") {
			watch.columns = append(watch.columns, columnPair{pair.key, word{textOf(pair.value), pair.key.line}})
		}
		watches = append(watches, watch)
	}
	return watches
}

// items returns the items of a YAML list. Any other value is a list of one, and an empty value a list of none.
func items(node ast.Node) []ast.Node {
	switch node := node.(type) {
	case nil, *ast.NullNode:
		return nil
	case *ast.SequenceNode:
		return node.Values
	default:
		return []ast.Node{node}
	}
}

// entries returns a YAML mapping's entries. An empty value has none.
func (m *Mapping) entries(node ast.Node, name, example string) (entries []entry) {
	switch node := node.(type) {
	case nil, *ast.NullNode:
	case *ast.MappingNode:
		for _, pair := range node.Values {
			entries = append(entries, entry{word{textOf(pair.Key), pair.Key.GetToken().Position.Line}, pair.Value})
		}
	default:
		m.faults.add(node.GetToken().Position.Line, "%s must hold plain keys and values: write it like %s", name, example)
	}
	return entries
}

// queryOf keeps the lines of a query that is not in quotes. YAML would fold them into one, and an SQL comment would then hide the rest.
func queryOf(node ast.Node) string {
	text := textOf(node)
	if block, ok := node.(*ast.LiteralNode); ok {
		text = block.Value.GetToken().Origin
	} else if text != "" && node.GetToken().Type == token.StringType {
		text = node.GetToken().Origin
	}
	return strings.TrimSpace(text)
}

// textOf returns a YAML string, or "" for anything else.
func textOf(node ast.Node) string {
	switch node := node.(type) {
	case *ast.StringNode:
		return node.Value
	case *ast.LiteralNode:
		return node.Value.Value
	default:
		return ""
	}
}
