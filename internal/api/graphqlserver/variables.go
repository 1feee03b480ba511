package graphqlserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/gqlerror"
	"github.com/vektah/gqlparser/v2/validator"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// decodeVariables reads a JSON object, keeping numbers as text so that 64-bit ids lose no digit.
func decodeVariables(raw json.RawMessage) (map[string]any, *refusal) {
	if len(raw) == 0 {
		return nil, nil
	}
	if refused := checkVariablesSize(raw); refused != nil {
		return nil, refused
	}
	var variables map[string]any
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	if err := decoder.Decode(&variables); err != nil {
		return nil, malformedJSON("variables", err)
	}
	return variables, nil
}

// checkVariablesSize measures valid JSON before it is decoded, when a megabyte of "{}," would become twenty.
func checkVariablesSize(raw json.RawMessage) *refusal {
	values, nesting, inString := 0, 0, false
	for i := 0; i < len(raw); i++ {
		switch c := raw[i]; {
		case c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == ',':
			values++
		case c == '{' || c == '[':
			values++
			nesting++
		case c == '}' || c == ']':
			nesting--
		}
		if nesting > maxNesting {
			return overLimit("the variables are over the limit of %d levels of nesting: nest fewer lists and objects", maxNesting)
		}
		if values > maxVariableValues {
			return overLimit("the variables are over the limit of %d values: send the rest in another request", maxVariableValues)
		}
	}
	return nil
}

// coerceVariables checks the client's values against the operation's declarations, and fills in defaults.
func coerceVariables(schema *ast.Schema, op *operation, values map[string]any) (map[string]any, *refusal) {
	for _, declared := range op.definition.VariableDefinitions {
		if value, given := values[declared.Variable]; given {
			values[declared.Variable] = canonical(schema, declared.Type, value)
		}
	}
	variables, err := validator.VariableValues(schema, op.definition, values)
	if err != nil {
		message := err.Error()
		if located, ok := errors.AsType[*gqlerror.Error](err); ok {
			message = fmt.Sprintf("%s: %s", located.Path, located.Message)
		}
		return nil, refuse(core.BadUserInput, message)
	}
	for name := range op.neverNull {
		if value, given := variables[name]; given && value == nil {
			return nil, refuse(core.BadUserInput, fmt.Sprintf("variable.%s: cannot be null where it is used; leave it out to get the default", name))
		}
	}
	return variables, nil
}

// canonical gives a value the one spelling that resolvers and the cost know. The validator would refuse "male"
// for MALE, and pass 20.0 on as it is written. What does not fit the type is left for the validator to name.
func canonical(schema *ast.Schema, of *ast.Type, value any) any {
	if value == nil {
		return nil
	}
	if of.Elem != nil {
		items, isList := value.([]any)
		if !isList {
			items = []any{value}
		}
		return core.Map(items, func(item any) any { return canonical(schema, of.Elem, item) })
	}
	definition := schema.Types[of.NamedType]
	switch value := value.(type) {
	case map[string]any:
		for _, field := range definition.Fields {
			if member, given := value[field.Name]; given {
				value[field.Name] = canonical(schema, field.Type, member)
			}
		}
	case string:
		for _, declared := range definition.EnumValues {
			if strings.EqualFold(value, declared.Name) {
				return declared.Name
			}
		}
	case json.Number:
		if of.NamedType == "Int" || of.NamedType == "ID" {
			return wholeNumber(value, of.NamedType)
		}
	}
	return value
}

// wholeNumber reads 20.0, which clients that hold numbers as doubles write, as 20.
func wholeNumber(number json.Number, scalar string) any {
	whole, fraction, _ := strings.Cut(number.String(), ".")
	if strings.Trim(fraction, "0") == "" {
		number = json.Number(whole)
	}
	if _, err := number.Int64(); err != nil && scalar == "Int" {
		inexact, _ := number.Float64() // as a json.Number, the validator's message would call it 0
		return inexact
	}
	return number
}
