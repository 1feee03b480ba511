package plan_test

import (
	"fmt"
	"math/rand/v2"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"
)

// queryWriter makes a valid query from the schema, so that a new field is covered without a word here.
type queryWriter struct {
	*rand.Rand
	fragments []string
	spreads   map[string][]string // the finished fragments, by type
}

func randomQuery(random *rand.Rand) string {
	w := queryWriter{Rand: random, spreads: map[string][]string{}}
	tab, others := w.selection(schema.Types["FollowingTab"], 3), w.selection(schema.Query, 5)
	return fmt.Sprintf("query ($yes: Boolean!, $no: Boolean!) { followingTab @include(if: $yes) %s ... @skip(if: $no) %s } %s",
		tab, others, strings.Join(w.fragments, " "))
}

func (w *queryWriter) selection(parent *ast.Definition, depth int) string {
	parts := make([]string, 1+w.IntN(5))
	for i := range parts {
		on := pick(w.Rand, schema.GetPossibleTypes(parent)...)
		switch choice := w.IntN(12); {
		case choice == 0 && depth > 0:
			parts[i] = "... " + w.condition() + w.selection(parent, depth-1)
		case choice == 1 && depth > 0:
			body, name := w.selection(on, depth-1), fmt.Sprint("fragment", len(w.fragments))
			w.fragments, w.spreads[on.Name] = append(w.fragments, "fragment "+name+" on "+on.Name+body), append(w.spreads[on.Name], name)
			parts[i] = "..." + name + w.condition()
		case choice == 2 && w.spreads[on.Name] != nil:
			parts[i] = "..." + pick(w.Rand, w.spreads[on.Name]...) + w.condition()
		case choice == 3 || on != parent:
			parts[i] = "... on " + on.Name + w.condition() + "{ " + w.field(on, depth) + " }"
		default:
			parts[i] = w.field(parent, depth)
		}
	}
	return "{ " + strings.Join(parts, " ") + " }"
}

func (w *queryWriter) field(parent *ast.Definition, depth int) string {
	field := pick(w.Rand, parent.Fields...)
	child := schema.Types[field.Type.Name()]
	if strings.HasPrefix(field.Name, "__") || field.Name == "_service" || w.IntN(12) == 0 || depth == 0 && !child.IsLeafType() {
		return pick(w.Rand, "", "kind: ") + "__typename" + w.condition()
	}
	// An alias names its field, so that selections with the same key can always be merged.
	alias := pick(w.Rand, "", "", "a_"+field.Name+": ", "b_"+field.Name+": ")
	if schema.GetImplements(parent) != nil {
		alias = parent.Name + "_" + field.Name + ": " // a union's members may give one name different types
	}
	text := alias + field.Name + requiredArguments(field) + w.condition()
	if !child.IsLeafType() {
		text += w.selection(child, depth-1)
	}
	return text
}

func requiredArguments(field *ast.FieldDefinition) string {
	var arguments []string
	for _, argument := range field.Arguments {
		if argument.Type.Name() == "_Any" {
			arguments = append(arguments, argument.Name+": []")
		} else if argument.Type.NonNull && argument.DefaultValue == nil {
			arguments = append(arguments, argument.Name+`: "1"`)
		}
	}
	if arguments == nil {
		return ""
	}
	return "(" + strings.Join(arguments, ", ") + ")"
}

func (w *queryWriter) condition() string {
	if w.IntN(5) > 0 {
		return " "
	}
	return fmt.Sprintf(" @%s(if: %s) ", pick(w.Rand, "skip", "include"), pick(w.Rand, "true", "false", "$yes", "$no"))
}

func pick[T any](random *rand.Rand, choices ...T) T { return choices[random.IntN(len(choices))] }
