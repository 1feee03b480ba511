package graphqlserver

import (
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/lexer"
)

const (
	maxTokens         = 10_000
	maxDepth          = 15
	maxMutationFields = 10
	maxCost           = 16_000 // about seven home screens
	expensiveCost     = 4_000  // well over a home screen: few answers that cost more are written at once

	// A name is repeated in every row of the answer, and compared with the schema's names for suggestions.
	maxNameLength = 255
	// Brackets of any kind, in the query or in its variables.
	maxNesting        = 64
	maxVariableValues = 10_000
	// The work that validation would do, in steps of about a microsecond; see expander.
	maxSteps = 50_000
	// Values in the answer to __schema and __type.
	maxIntrospectionValues = 30_000
)

// countTokens applies the limits that need no syntax tree. It leaves syntax errors to the parser.
func countTokens(source *ast.Source) (int, *refusal) {
	lex := lexer.New(source)
	for count, nesting := 0, 0; ; count++ {
		token, err := lex.ReadToken()
		switch kind := token.Kind; {
		case err != nil || kind == lexer.EOF:
			return count, nil
		case count == maxTokens:
			return 0, overLimit("the query is over the limit of %d tokens: shorten it, or pass long values as variables", maxTokens)
		case kind == lexer.Name && len(token.Value) > maxNameLength:
			return 0, overLimit("a name in the query is over the limit of %d characters: shorten it", maxNameLength)
		case kind == lexer.BraceL || kind == lexer.BracketL:
			if nesting++; nesting > maxNesting {
				return 0, overLimit("the query is over the limit of %d levels of nesting: nest fewer brackets", maxNesting)
			}
		case kind == lexer.BraceR || kind == lexer.BracketR:
			nesting--
		}
	}
}
