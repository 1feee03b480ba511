package announce_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/graph"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// A type of news is defined in Go, in SQL and in the schema. This names whichever part a new one lacks.
func TestEveryKindOfNewsHasItsSQLAndItsPlaceInTheSchema(t *testing.T) {
	w := start(t)
	var types []string
	for _, kind := range news.Kinds() {
		types = append(types, string(kind.Type))
		view := strings.ToLower(string(kind.Type)) + "_source"
		expect.Equal(t, fmt.Sprintf("the views bff.%s of the type %s", view, kind.Type),
			w.Count(`select count(*) from pg_views where schemaname = 'bff' and viewname = $1 and definition ~ $2`, view, fmt.Sprintf("'%s'", kind.Type)), 1)
		expect.Equal(t, "the branches of the view bff.news_source for bff."+view,
			w.Count(`select count(*) from regexp_matches(pg_get_viewdef('bff.news_source'), $1, 'g')`, "FROM bff."+view), 1)
		if kind.IsRanking() {
			continue
		}
		expect.Equal(t, fmt.Sprintf("the calls of bff.announce_rows for %s and %s", kind.Table, kind.Type),
			w.Count(`select count(*) from pg_trigger where tgrelid = $1::text::regclass and tgname = 'queue_new' and pg_get_triggerdef(oid) ~ $2`,
				kind.Table, fmt.Sprintf("'%s'", kind.Type)), 1)
		expect.Equal(t, fmt.Sprintf("%s is in postgres.SourceTableNames", kind.Table), slices.Contains(postgres.SourceTableNames, string(kind.Table)), true)
	}
	values := core.Map(graph.NewExecutableSchema(graph.Config{}).Schema().Types["NewsType"].EnumValues, func(v *ast.EnumValueDefinition) string { return v.Name })
	expect.Equal(t, "the values of NewsType", slices.Sorted(slices.Values(values)), slices.Sorted(slices.Values(types)))
}

// These fields of a target can change while its news item stays the same, so a stream must compare them.
func TestStreamsKnowTheChangingFieldsOfEveryTarget(t *testing.T) {
	schema := graph.NewExecutableSchema(graph.Config{}).Schema()
	for _, target := range schema.PossibleTypes["NewsTarget"] {
		for _, field := range []string{"isAdult", "price", "releaseAt", "publicData"} {
			name := target.Name + "." + field
			isKnown := slices.ContainsFunc(following.Details, func(d *following.Detail) bool { return slices.Contains(d.Fields, name) })
			expect.Equal(t, name+" is in following.Details", isKnown, target.Fields.ForName(field) != nil)
		}
	}
}
