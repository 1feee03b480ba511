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
	"github.com/homefeed-bff/homefeed/domain/core"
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

// fixedTexts is a store that always has these documents, with their hashes as ids.
type fixedTexts struct {
	trusted.Store
	texts []string
}

func (fixedTexts) ChangesSince(context.Context, cache.Position) (cache.Changes, error) {
	return cache.Changes{Everything: true}, nil
}

func (s fixedTexts) Published(context.Context, []string) ([]*trusted.Document, error) {
	return core.Map(s.texts, func(text string) *trusted.Document {
		return &trusted.Document{ID: trusted.HashOf(text), Hash: trusted.HashOf(text), Text: text}
	}), nil
}

// BenchmarkPreparingTheTab sends one hash in turns to a server where it is published, and to one where it is an
// automatic persisted query and nothing is published. It times all that differs between the two.
func BenchmarkPreparingTheTab(b *testing.B) {
	file, err := os.ReadFile("../web/examples/following-tab.graphql")
	if err != nil {
		b.Fatal(err)
	}
	serve := func(published ...string) *Server {
		store := fixedTexts{texts: published}
		return New(Settings{Documents: RunAny}, Config{
			Schema: graph.NewExecutableSchema(graph.Config{}), Observer: metrics.NewGraphQL(prometheus.NewRegistry()),
			Published: trusted.NewRegistry(store, store, Fingerprint), Usage: trusted.NewUsage(store, time.Now),
		})
	}
	published, automatic := serve(string(file)), serve()
	byHash := request{persisted: &persistedQuery{Version: 1, Hash: trusted.HashOf(string(file))}}
	automatic.persisted.remember(request{Query: string(file), persisted: byHash.persisted})

	const turn = 1000
	took := map[*Server]time.Duration{}
	for b.Loop() {
		for _, s := range []*Server{published, automatic} {
			if err := s.Published.Refresh(b.Context()); err != nil {
				b.Fatal(err)
			}
			began := time.Now()
			for range turn {
				if _, refused := s.prepare(b.Context(), byHash); refused != nil {
					b.Fatal(refused.errors)
				}
			}
			took[s] += time.Since(began)
		}
	}
	b.ReportMetric(float64(took[published])/float64(b.N*turn), "ns/published")
	b.ReportMetric(float64(took[published])/float64(took[automatic]), "published/automatic")
}
