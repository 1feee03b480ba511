// Package graph holds the GraphQL schema, a file per area, and the executor that gqlgen generates from it.
package graph

import (
	"io"

	"github.com/vektah/gqlparser/v2/formatter"
)

// PrintSchema writes the whole schema as one document.
func PrintSchema(w io.Writer) {
	formatter.NewFormatter(w, formatter.WithIndent("  ")).FormatSchema(parsedSchema)
}
