package api_test

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/99designs/gqlgen/graphql/introspection"
)

type abuse struct{ query, variables, code, message string }

func abuses() map[string]abuse {
	const limit, invalid = "LIMIT_EXCEEDED", "GRAPHQL_VALIDATION_FAILED"
	var doubling, chain strings.Builder
	for i := range 40 {
		fmt.Fprintf(&doubling, `fragment F%d on Query { ...F%d ...F%[2]d } `, i, i+1)
	}
	for i := range 1200 {
		fmt.Fprintf(&chain, `fragment F%d on Query { ...F%d } `, i, i+1)
	}
	megabyte, longAlias := strings.Repeat("x", 1_000_000), strings.Repeat("a", 250)
	manyNews := func(arguments string) string {
		return `{ viewer { ` + numbered(100, `a#: news(first: 0, `+arguments+`) { __typename }`) + `} }`
	}
	return map[string]abuse{
		"thousands of aliases":           {`{ ` + numbered(1600, `a#: viewer { id }`) + `}`, "", limit, "cost"},
		"tens of thousands of aliases":   {`{ ` + numbered(40_000, `a#: viewer { id }`) + `}`, "", limit, "tokens"},
		"aliases of __typename":          {`{ followingTab { recentNews { ` + numbered(3000, `a#: __typename`) + `} } }`, "", limit, "cost"},
		"one field thousands of times":   {`{ viewer { ` + strings.Repeat(`id `, 9000) + `} }`, "", limit, "steps"},
		"conflicting fields":             {`{ ` + numbered(120, `a: server(id: #) { id }`) + `}`, "", invalid, "conflict"},
		"fragments that double":          {`{ ...F0 } ` + doubling.String() + `fragment F40 on Query { __typename }`, "", limit, "steps"},
		"the same, unused":               {`{ __typename } ` + doubling.String(), "", limit, "steps"},
		"a chain of fragments":           {`{ ...F0 } ` + chain.String(), "", limit, "steps"},
		"a cycle of fragments":           {`{ ...F } fragment F on Query { ...G } fragment G on Query { ...F }`, "", invalid, "Cannot spread"},
		"many sibling fragments":         {`{ ` + numbered(900, `...F#`) + `} ` + numbered(900, `fragment F# on Query { __typename }`), "", limit, "steps"},
		"operations sharing a fragment":  {numbered(700, `query Q# { ...F }`) + `fragment F on Query { ` + numbered(1800, `a#: __typename`) + `}`, "", limit, "steps"},
		"repeats under inline fragments": {nested(60, `{ ... `, `{ `+strings.Repeat(`__typename `, 300)+`}`, `}`), "", limit, "steps"},
		"thousands of unknown fields":    {`{ ` + numbered(9000, `unknown#`) + `}`, "", invalid, "unknown0"},
		"thousands of directives":        {`{ __typename ` + strings.Repeat(`@skip `, 4900) + `}`, "", invalid, "skip"},
		"thousands of variables":         {`query (` + numbered(2400, `$v#: Int`) + `) { __typename }`, "", invalid, "never used"},
		"deep selections":                {nested(100_000, `{a`, ``, `}`), "", limit, "nesting"},
		"a deep literal":                 {`{ server(id: ` + nested(100_000, `[`, ``, `]`) + `) { id } }`, "", limit, "nesting"},
		"deep variables":                 {`{ __typename }`, `{"a":` + nested(9000, `[`, ``, `]`) + `}`, limit, "nesting"},
		"a huge name":                    {`{ ` + megabyte + ` }`, "", limit, "characters"},
		"a huge string for an enum":      {`{ viewer { chats(type: "` + megabyte + `") { __typename } } }`, "", invalid, "ChatType"},
		"a huge number":                  {`{ viewer { chats(first: ` + strings.Repeat("9", 1_000_000) + `) { __typename } } }`, "", invalid, "Int"},
		"a huge string under aliases":    {`query ($c: String) ` + manyNews(`after: $c`), `{"c":"` + megabyte + `"}`, limit, "cost"},
		"a long list under aliases":      {`query ($t: [NewsType!]) ` + manyNews(`types: $t`), `{"t":[` + strings.Repeat(`"COMMUNITY_POST",`, 9000) + `"COMMUNITY_POST"]}`, limit, "cost"},
		"a megabyte of empty objects":    {`{ __typename }`, `{"a":[` + strings.Repeat(`{},`, 340_000) + `{}]}`, limit, "values"},
		"a page size sent as a string":   {`query ($n: Int!) { viewer { news(first: $n) { nodes { ` + numbered(200, `a#: id`) + `} } } }`, `{"n":"100"}`, limit, "cost"},
		"a negative page that pays back": {`{ viewer { news(first: -99999) { nodes { id } } ` + numbered(160, `a#: unreadNewsCount`) + `} }`, "", limit, "cost"},
		"aliases in introspection":       {`{ __schema { types { fields { ` + numbered(3000, `a#: description`) + `} } } }`, "", limit, "cost"},
		"fewer aliases in introspection": {`{ __schema { types { fields { ` + numbered(390, `a#: description`) + `} } } }`, "", limit, "introspection"},
		"long aliases in introspection":  {`{ __schema { types { fields { ` + numbered(28, longAlias+`#: name`) + `} } } }`, "", limit, "introspection"},
		"long aliases in a page":         {`{ viewer { news(first: 100) { nodes { ` + numbered(28, longAlias+`#: id`) + `} } } }`, "", limit, "cost"},
		"aliases of a long text":         {`{ viewer { posts(first: 100) { nodes { ` + numbered(2, `a#: text`) + `} } } }`, "", limit, "cost"},
		"aliases of introspection":       {`{ ` + numbered(80, `a#: __schema { types { fields { name description } } }`) + `}`, "", limit, "introspection"},
	}
}

func TestAnAbusiveQueryGetsAShortRefusal(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	for name, abuse := range abuses() {
		t.Run(name, func(t *testing.T) {
			got := w.post(abuse.query, abuse.variables)
			got.wantRefused(t, abuse.code, abuse.message)
			if len(got.Body) > 10_000 {
				t.Errorf("the refusal has %d bytes", len(got.Body))
			}
		})
	}
}

// BenchmarkRefusal sets what each abuse costs the server beside the largest query that it accepts.
func BenchmarkRefusal(b *testing.B) {
	w := startAsFan(b)
	queries := abuses()
	queries["accepted: the whole schema"] = abuse{query: introspection.Query}
	for name, abuse := range queries {
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				w.post(abuse.query, abuse.variables)
			}
		})
	}
}

// BenchmarkFloodOfDistinctQueries reports the heap that is left, which the cache's 16 MiB should bound.
func BenchmarkFloodOfDistinctQueries(b *testing.B) {
	heap := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / (1 << 20)
	}
	for _, aliases := range []int{1, 1000} {
		b.Run(fmt.Sprint(aliases, " aliases"), func(b *testing.B) {
			w, fields := startAsFan(b), numbered(aliases, `a#: __typename`)
			before := heap()
			for i := 0; b.Loop(); i++ {
				w.post(fmt.Sprintf(`query Q%d { %s }`, i, fields), "").wantSuccess(b)
			}
			b.ReportMetric(heap()-before, "MiB-kept")
		})
	}
}
