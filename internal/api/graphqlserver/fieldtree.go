package graphqlserver

import (
	"github.com/vektah/gqlparser/v2/ast"
)

// fieldTree is one key of the answer and the keys below it, with fragments expanded and repeats merged.
type fieldTree struct {
	field    *ast.Field   // the first to ask for this key; nil at the root
	repeats  []*ast.Field // all that ask for it; on the types of a union, they may be different fields
	children map[string]*fieldTree

	spreads int
}

// expander expands a document before it is validated. The validator walks a fragment again from every
// definition that reaches it, and compares same-named fields and sibling fragments in pairs, so a small
// query can keep it busy for seconds. The expander counts those steps without taking them.
type expander struct {
	fragments map[string]*ast.FragmentDefinition
	expanding map[string]bool
	steps     int
}

// fieldTreesOf returns the field tree of each of the document's operations, in order.
func fieldTreesOf(doc *ast.QueryDocument) ([]*fieldTree, *refusal) {
	s := expander{fragments: map[string]*ast.FragmentDefinition{}, expanding: map[string]bool{}}
	for _, fragment := range doc.Fragments {
		if s.fragments[fragment.Name] == nil { // of two with one name, the validator follows the first
			s.fragments[fragment.Name] = fragment
		}
	}
	trees := make([]*fieldTree, len(doc.Operations))
	for i, op := range doc.Operations {
		trees[i] = &fieldTree{}
		if refused := s.expand(trees[i], op.SelectionSet, 1, 1); refused != nil {
			return nil, refused
		}
		if op.Operation == ast.Mutation && len(trees[i].children) > maxMutationFields {
			return nil, overLimit("the mutation is over the limit of %d fields: send the rest in another request", maxMutationFields)
		}
	}
	for _, fragment := range doc.Fragments {
		if refused := s.expandFragment(&fieldTree{}, fragment, 1, 1); refused != nil {
			return nil, refused
		}
	}
	return trees, nil
}

// expand merges selections into a tree. The validator compares each pair in them `passes` times:
// once, and again for each inline fragment around it.
func (s *expander) expand(into *fieldTree, selections ast.SelectionSet, depth, passes int) *refusal {
	for _, selection := range selections {
		var refused *refusal
		switch selection := selection.(type) {
		case *ast.Field:
			refused = s.expandField(into, selection, depth, passes)
		case *ast.InlineFragment:
			s.steps += passes + directivesSize(selection.Directives)
			refused = s.expand(into, selection.SelectionSet, depth, passes+1)
		case *ast.FragmentSpread:
			into.spreads++
			s.steps += into.spreads*passes + directivesSize(selection.Directives)
			if fragment := s.fragments[selection.Name]; fragment != nil {
				refused = s.expandFragment(into, fragment, depth, passes)
			}
		}
		if refused != nil {
			return refused
		}
		if s.steps > maxSteps {
			return overLimit("checking the query takes more than the limit of %d steps: repeat fewer fields and fragments", maxSteps)
		}
	}
	return nil
}

func (s *expander) expandField(into *fieldTree, field *ast.Field, depth, passes int) *refusal {
	if depth > maxDepth {
		return overLimit("the query is over the depth limit of %d: nest fewer fields", maxDepth)
	}
	child := into.children[field.Alias]
	if child == nil {
		if into.children == nil {
			into.children = map[string]*fieldTree{}
		}
		child = &fieldTree{field: field}
		into.children[field.Alias] = child
	}
	child.repeats = append(child.repeats, field)
	s.steps += len(child.repeats)*passes*(1+argumentsSize(field.Arguments)) + directivesSize(field.Directives)
	return s.expand(child, field.SelectionSet, depth+1, passes)
}

func (s *expander) expandFragment(into *fieldTree, fragment *ast.FragmentDefinition, depth, passes int) *refusal {
	if s.expanding[fragment.Name] {
		return nil // a cycle, which validation reports
	}
	s.expanding[fragment.Name] = true
	defer delete(s.expanding, fragment.Name)
	s.steps += directivesSize(fragment.Directives)
	return s.expand(into, fragment.SelectionSet, depth, passes)
}

func directivesSize(directives ast.DirectiveList) int {
	size := len(directives)
	for _, directive := range directives {
		size += argumentsSize(directive.Arguments)
	}
	return size
}

func argumentsSize(arguments ast.ArgumentList) int {
	size := 0
	for _, argument := range arguments {
		size += literalSize(argument.Value)
	}
	return size
}

func literalSize(value *ast.Value) int {
	size := 1 + len(value.Raw)/bytesPerValue
	for _, child := range value.Children {
		size += literalSize(child.Value)
	}
	return size
}

func (s *fieldTree) size() int {
	size := 1
	for _, child := range s.children {
		size += child.size()
	}
	return size
}
