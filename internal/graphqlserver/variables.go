package graphqlserver

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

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
			return overLimit("the variables are over the limit of %d levels of nesting", maxNesting)
		}
		if values > maxVariableValues {
			return overLimit("the variables are over the limit of %d values", maxVariableValues)
		}
	}
	return nil
}

// coerceVariables checks the client's values against the operation's declarations, and fills in defaults.
func coerceVariables(schema *ast.Schema, op *operation, values map[string]any) (map[string]any, *refusal) {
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
