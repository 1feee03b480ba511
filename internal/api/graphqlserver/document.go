package graphqlserver

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/99designs/gqlgen/graphql/errcode"
	"github.com/maypok86/otter/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/homefeed-bff/homefeed/graph/plan"
)

const (
	documentCacheBytes  = 16 << 20
	publishedCacheBytes = 64 << 20
	// What a parsed document keeps alive, rounded up.
	bytesPerDocument     = 1024
	bytesPerToken        = 320
	bytesPerTreeNode     = 160
	bytesPerPlannedField = 480
)

// document is a query text that is valid and within the limits. Requests share it, so only its plans change.
type document struct {
	syntax     *ast.QueryDocument
	operations []*operation
	// deferred holds the @defer directives by fragment. They are taken out of the syntax, so that gqlgen
	// answers in one piece unless the transport splits the operation.
	deferred    map[ast.Selection]*ast.Directive
	plans       *documentPlans
	bytes       int
	fingerprint func() string // of its text
}

// operation is what can be known of one of a document's operations before its variables arrive.
type operation struct {
	definition    *ast.OperationDefinition
	fields        *fieldTree
	fixedCost     float64         // its cost, if it has no variables
	readsMessages bool            // it selects one of the bulky fields
	looksUp       bool            // it selects a field that a stream's event has to read
	neverNull     map[string]bool // the variables that stand where null is not allowed
	introspects   bool
}

// documents parses and validates queries, and remembers the good ones.
type documents struct {
	schema  *ast.Schema
	planner plan.Planner
	rules   []validator.RuleFunc
	cache   textCache[*document] // by text
	// published has a cache of its own, by hash, so that no flood of other texts pushes a published document out.
	published textCache[*document]
}

func newDocuments(schema *ast.Schema, planner plan.Planner, introspection bool) *documents {
	return &documents{
		schema:    schema,
		planner:   planner,
		rules:     validationRules(introspection),
		cache:     newDocumentCache(documentCacheBytes),
		published: newDocumentCache(publishedCacheBytes),
	}
}

func newDocumentCache(maxBytes uint64) textCache[*document] {
	return otter.Must(&otter.Options[string, *document]{
		MaximumWeight: maxBytes,
		Weigher:       func(_ string, doc *document) uint32 { return uint32(doc.bytes) },
		Executor:      runInline,
	})
}

// textCache is an otter.Cache, whose generic methods Go would otherwise compile again in every package that uses this one.
type textCache[V any] interface {
	GetIfPresent(key string) (V, bool)
	Set(key string, value V) (V, bool)
}

// runInline makes a cache evict in the call that adds to it, so that a flood cannot outrun eviction.
func runInline(task func()) { task() }

func (d *documents) load(from source) (doc *document, cached bool, refused *refusal) {
	cache, key, query := d.cache, from.text, from.text
	isPublished := from.published != nil && from.text == "" // a text that may run is run as it came, so errors have its own lines
	if isPublished {
		cache, key, query = d.published, from.published[0].Hash, from.published[0].Text
	}
	if doc, ok := cache.GetIfPresent(key); ok {
		return doc, true, nil
	}
	if !isPublished {
		query = strings.Clone(query) // it may be a slice of a much longer URL
		key = query
	}
	if doc, refused = d.parse(query); refused == nil {
		cache.Set(key, doc)
	}
	return doc, false, refused
}

// fingerprint is Fingerprint, but does not read a text again that is in the cache.
func (d *documents) fingerprint(query string) string {
	if doc, ok := d.cache.GetIfPresent(query); ok {
		return doc.fingerprint()
	}
	return Fingerprint(query)
}

func (d *documents) parse(query string) (*document, *refusal) {
	source := &ast.Source{Input: query}
	tokens, refused := countTokens(source)
	if refused != nil {
		return nil, refused
	}
	syntax, err := parser.ParseQuery(source)
	if err != nil {
		return nil, &refusal{errors: gqlerror.List{coded(gqlerror.WrapIfUnwrapped(err), errcode.ParseFailed)}}
	}
	if len(syntax.Operations) == 0 {
		return nil, refuse(errcode.ValidationFailed, "the query holds no operation: add a query, a mutation or a subscription")
	}
	trees, refused := fieldTreesOf(syntax)
	if refused != nil {
		return nil, refused
	}

	// Strings with escapes are copied out of the text, so the text may be held twice.
	doc := &document{syntax: syntax, plans: &documentPlans{planner: d.planner}, bytes: bytesPerDocument + 2*len(query) + tokens*bytesPerToken}
	doc.fingerprint = sync.OnceValue(func() string { return Fingerprint(query) })
	for i, definition := range syntax.Operations {
		doc.operations = append(doc.operations, &operation{definition: definition, fields: trees[i], neverNull: map[string]bool{}})
	}
	if errs := validate(d.schema, syntax, d.rules, doc.observe()); len(errs) > 0 {
		return nil, &refusal{errors: errs}
	}
	doc.removeDefer()
	for _, op := range doc.operations {
		doc.bytes += op.fields.size() * (bytesPerTreeNode + doc.plans.maxVariants()*bytesPerPlannedField)
		op.readsMessages, op.looksUp = selects(op.fields, isBulky), selects(op.fields, isReadForEvents)
		if op.readsMessages {
			doc.plans.aroundLevel = readMessagesInTurn
		}
		if len(op.definition.VariableDefinitions) == 0 {
			op.fixedCost = costOf(op.fields, nil)
		}
	}
	return doc, nil
}

// observe returns listeners that learn about the document during the validator's walk.
func (d *document) observe() *validator.Events {
	d.deferred = map[ast.Selection]*ast.Directive{}
	operations := map[*ast.OperationDefinition]*operation{}
	for _, op := range d.operations {
		operations[op.definition] = op
	}
	noteDefer := func(fragment ast.Selection, directives ast.DirectiveList) {
		if directive := directives.ForName("defer"); directive != nil {
			d.deferred[fragment] = directive
		}
	}

	events := &validator.Events{}
	events.OnInlineFragment(func(_ *validator.Walker, f *ast.InlineFragment) { noteDefer(f, f.Directives) })
	events.OnFragmentSpread(func(_ *validator.Walker, f *ast.FragmentSpread) { noteDefer(f, f.Directives) })
	events.OnDirective(func(_ *validator.Walker, directive *ast.Directive) {
		if condition := directive.Arguments.ForName("if"); condition != nil && condition.Value.Kind == ast.Variable && directive.Name != "defer" {
			d.plans.addCondition(condition.Value.Raw)
		}
	})
	events.OnField(func(w *validator.Walker, field *ast.Field) {
		if op := operations[w.CurrentOperation]; op != nil && (field.Name == "__schema" || field.Name == "__type") {
			op.introspects = true
		}
	})
	events.OnValue(func(w *validator.Walker, value *ast.Value) {
		op := operations[w.CurrentOperation]
		if op != nil && value.Kind == ast.Variable && value.ExpectedType != nil && value.ExpectedType.NonNull {
			op.neverNull[value.Raw] = true
		}
	})
	return events
}

func (d *document) removeDefer() {
	for fragment, directive := range d.deferred {
		isDefer := func(other *ast.Directive) bool { return other == directive }
		switch fragment := fragment.(type) {
		case *ast.InlineFragment:
			fragment.Directives = slices.DeleteFunc(fragment.Directives, isDefer)
		case *ast.FragmentSpread:
			fragment.Directives = slices.DeleteFunc(fragment.Directives, isDefer)
		}
	}
}

func (d *document) operation(name string) (*operation, *refusal) {
	if name == "" {
		if len(d.operations) > 1 {
			return nil, refuse(errcode.ValidationFailed, "the query holds several operations: name one in operationName")
		}
		return d.operations[0], nil
	}
	for _, op := range d.operations {
		if op.definition.Name == name {
			return op, nil
		}
	}
	return nil, refuse(errcode.ValidationFailed, fmt.Sprintf("the query holds no operation named %q: correct operationName", name))
}
