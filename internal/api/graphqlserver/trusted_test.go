package graphqlserver

import (
	"context"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/homefeed-bff/homefeed/domain/cache"
	trusted "github.com/homefeed-bff/homefeed/domain/document"
	"github.com/homefeed-bff/homefeed/graph"
	"github.com/homefeed-bff/homefeed/internal/telemetry/metrics"
)

func TestAFieldIsFoundThroughFragmentsAliasesInterfacesAndUnions(t *testing.T) {
	inspector := NewInspector(gqlparser.MustLoadSchema(&ast.Source{Input: `
		type Query { item: Item, any: Any, tag: Tag }
		interface Item { title: String }
		type Post implements Item { title: String }
		type Audio implements Item { title: String }
		type Tag { title: String }
		union Any = Post | Tag
		input Filter { title: String }`}))
	const text = `
		query OnInterface { item { title } }
		query InUnion { any { ...Outer } gone { title } }
		query Aliased { item { ... on Audio { name: title again: title } } }
		query AliasOnly { item { title: __typename } tag { title } }
		fragment Outer on Any { ...Inner }
		fragment Inner on Post { title }`
	for field, want := range map[string][]string{
		"Post.title": {"OnInterface", "InUnion"}, "Audio.title": {"OnInterface", "Aliased"},
		"Item.title": {"OnInterface", "InUnion", "Aliased"}, "Tag.title": {"AliasOnly"}, "Query.any": {"InUnion"},
	} {
		selecting, err := inspector.Selecting(field)
		if err != nil {
			t.Fatal(err)
		}
		if got := selecting(text); !slices.Equal(got, want) {
			t.Errorf("%s: got %q, want %q", field, got, want)
		}
	}
	for field, want := range map[string]string{
		"Post": "like Post.text", "post.title": `no type "post"`, "Post.name": "Post has title", "Any.title": "one of Post, Tag", "Filter.title": "has no fields",
	} {
		if _, err := inspector.Selecting(field); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", field, err, want)
		}
	}
}

// oneDocument is a store that always has that document.
type oneDocument struct {
	trusted.Store
	text string
}

func (oneDocument) ChangesSince(context.Context, cache.Position) (cache.Changes, error) {
	return cache.Changes{Everything: true}, nil
}

func (s oneDocument) Published(context.Context, []string) ([]*trusted.Document, error) {
	hash := trusted.HashOf(s.text)
	return []*trusted.Document{{ID: hash, Hash: hash, Text: s.text}}, nil
}

// BenchmarkPreparingTheTab times all that differs between the ways to send an operation, in turns, and reports the ratios.
func BenchmarkPreparingTheTab(b *testing.B) {
	file, err := os.ReadFile("../web/examples/following-tab.graphql")
	if err != nil {
		b.Fatal(err)
	}
	// The same operation twice, so that one of the two is not published.
	published, other := string(file), strings.Replace(string(file), "followingTab", "tab: followingTab", 1)
	store, schema := oneDocument{text: published}, graph.NewExecutableSchema(graph.Config{})
	s := New(Settings{Documents: RunAny}, Config{
		Schema: schema, Observer: metrics.NewGraphQL(prometheus.NewRegistry()), FieldTimeout: time.Second,
		Published: trusted.NewRegistry(store, store, Fingerprint), Usage: trusted.NewUsage(store, time.Now),
	})
	byHash := func(text string) request {
		return request{persisted: &persistedQuery{Version: 1, Hash: trusted.HashOf(text)}}
	}
	s.persisted.remember(request{Query: other, persisted: &persistedQuery{}})
	requests := []request{byHash(published), byHash(other), {Query: other}}
	took := make([]time.Duration, len(requests))
	for b.Loop() {
		if err := s.Published.Refresh(b.Context()); err != nil {
			b.Fatal(err)
		}
		for i, req := range requests {
			began := time.Now()
			for range 1000 {
				if _, refused := s.prepare(b.Context(), req); refused != nil {
					b.Fatal(refused.errors)
				}
			}
			took[i] += time.Since(began)
		}
	}
	b.ReportMetric(float64(took[0])/float64(b.N*1000), "ns/published")
	b.ReportMetric(float64(took[0])/float64(took[1]), "published/automatic")
	b.ReportMetric(float64(took[0])/float64(took[2]), "published/text")
}
