package graphqlserver

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/parser"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// Inspector answers the commands' questions about texts, with the checks that a server applies.
type Inspector struct{ documents *documents }

// NewInspector returns an inspector. It allows introspection, which each server may still refuse.
func NewInspector(schema *ast.Schema) Inspector { return Inspector{newDocuments(schema, nil, true)} }

// Check returns why a server would refuse a text. Variables can change an operation's cost, so it is refused only if it costs too
// much with their defaults, and the least values of those without one. If larger values would cost too much, there is a warning.
func (i Inspector) Check(text string) (warnings []string, _ error) {
	doc, refused := i.documents.parse(text)
	if refused != nil {
		return nil, errors.New(strings.Join(core.Map(refused.errors, withPlace), "; "))
	}
	for _, op := range doc.operations {
		least, most := extremeVariables(op.definition)
		if refused := checkCost(costOf(op.fields, least)); refused != nil {
			return nil, errors.New(refused.errors[0].Message)
		}
		if err := checkPageSizes(op.fields, least); err != nil {
			return nil, err
		}
		if cost := costOf(op.fields, most); cost > maxCost {
			warnings = append(warnings, fmt.Sprintf("with the largest pages that its variables can ask for, it costs %.0f, and a request that costs over %d is refused", cost, maxCost))
		}
	}
	return warnings, nil
}

// checkPageSizes finds a page whose size its resolver would refuse.
func checkPageSizes(tree *fieldTree, variables map[string]any) error {
	for _, field := range tree.repeats {
		if first, isSet := field.ArgumentMap(variables)["first"].(int64); isSet {
			if err := core.CheckPageSize("first", int(first)); err != nil {
				return fmt.Errorf("%s: %w", coordinateOf(field), err)
			}
		}
	}
	for _, key := range slices.Sorted(maps.Keys(tree.children)) {
		if err := checkPageSizes(tree.children[key], variables); err != nil {
			return err
		}
	}
	return nil
}

func withPlace(err *gqlerror.Error) string {
	if len(err.Locations) == 0 {
		return err.Message
	}
	return fmt.Sprintf("line %d, column %d: %s", err.Locations[0].Line, err.Locations[0].Column, err.Message)
}

// extremeVariables returns the values that make an operation's pages and lists the shortest, unless they have defaults, and the longest.
func extremeVariables(op *ast.OperationDefinition) (least, most map[string]any) {
	least, most = map[string]any{}, map[string]any{}
	for _, declared := range op.VariableDefinitions {
		switch name := declared.Variable; {
		case declared.Type.Elem != nil:
			least[name], most[name] = make([]any, 1), make([]any, core.MaxPageSize)
		case declared.Type.NamedType == "Int":
			least[name], most[name] = int64(1), int64(core.MaxPageSize)
		default:
			most[name] = "" // a cursor costs more than none
		}
		if value, err := declared.DefaultValue.Value(nil); err == nil && value != nil {
			least[declared.Variable] = value
		}
	}
	return least, most
}

// Selecting returns a function that names the operations of a text that select a field, which is written as Type.field.
// A field that is selected on an interface counts for the types that implement it, and the other way round.
func (i Inspector) Selecting(coordinate string) (func(text string) (operations []string), error) {
	schema := i.documents.schema
	typeName, fieldName, _ := strings.Cut(coordinate, ".")
	wanted := schema.Types[typeName]
	switch {
	case fieldName == "":
		return nil, fmt.Errorf("%q does not name a field: write it like Post.text", coordinate)
	case wanted == nil:
		return nil, fmt.Errorf("the schema has no type %q", typeName)
	case wanted.Kind == ast.Union:
		return nil, fmt.Errorf("%s is a union, which has no fields: name a field of one of %s", typeName, strings.Join(wanted.Types, ", "))
	case !wanted.IsCompositeType():
		return nil, fmt.Errorf("%s has no fields that an operation selects: name a field of an object type, like Post.text", typeName)
	case wanted.Fields.ForName(fieldName) == nil:
		names := core.Map(wanted.Fields, func(field *ast.FieldDefinition) string { return field.Name })
		return nil, fmt.Errorf("the schema has no field %q: %s has %s", coordinate, typeName, strings.Join(names, ", "))
	}
	isWanted := func(t *ast.Definition) bool { return slices.Contains(schema.GetPossibleTypes(wanted), t) }
	return func(text string) (operations []string) {
		syntax, err := parser.ParseQuery(&ast.Source{Input: text})
		if err != nil {
			return nil // publishing stores no such text
		}
		// The walk follows fragments, and also gets through a text that this schema would refuse.
		events := &validator.Events{}
		events.OnField(func(w *validator.Walker, field *ast.Field) {
			if w.CurrentOperation != nil && field.Name == fieldName && field.ObjectDefinition != nil &&
				slices.ContainsFunc(schema.GetPossibleTypes(field.ObjectDefinition), isWanted) {
				operations = append(operations, w.CurrentOperation.Name)
			}
		})
		validator.Walk(schema, syntax, events)
		return slices.Compact(operations)
	}, nil
}
