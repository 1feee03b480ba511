package graphqlserver

import (
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/vektah/gqlparser/v2/ast"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/publicdata"
	"github.com/homefeed-bff/homefeed/graph"
)

// The unit of cost is one value in the answer or in the arguments.
const (
	readCost        = 100 // a field that may run a statement of its own
	groupCost       = 10  // counting the items of a group of news
	laterGroupsCost = 400 // a page of groups after a cursor, which may load that day of every followed creator
	wholeTextCost   = 80
	defaultListSize = 10
	bytesPerValue   = 1000 // long text weighs as many values
	bytesPerAlias   = 32   // and so does a long alias, which every row repeats
	// Each field that introspection selects. gqlgen compares sibling fields in pairs, for every type.
	introspectionCost = 40
	// The loaders stop reading texts at this size, so any number of them costs no more.
	maxLookedUpTextCost = creator.MaxLookedUpTextBytes / bytesPerValue
	// Each publicData is charged for the size that it may have, since no loader limits their total.
	publicDataCost = publicdata.MaxBytes / bytesPerValue
)

// listSizes holds the lists that have no `first` argument and are not of the default size.
var listSizes = map[string]int{
	"Message.files":       1,
	"Message.emojis":      3,
	"Message.emojiCounts": 3,
}

// longTexts holds the fields that may be tens of kilobytes long. Those of graph.WholeTexts are added to it.
var longTexts = map[string]float64{
	"Message.content": 10,
	"_Service.sdl":    wholeTextCost,
}

// bulky holds the fields that can make an answer far larger than its cost says. They are usually small, so they
// are not charged for that, but an operation with one counts as expensive.
var bulky = map[string]bool{
	"Message.content": true,
	"Message.files":   true,
	"Message.emojis":  true,
}

func isBulky(coordinate string) bool { return bulky[coordinate] }

// isReadForEvents reports whether a field below the tab needs more than a stream holds.
func isReadForEvents(coordinate string) bool {
	isHeld := coordinate == "Creator.isOnAir" || isPublicData(coordinate)
	return longTexts[coordinate] > 0 || isLookUp(coordinate) && strings.HasPrefix(coordinate, "Creator.") && !isHeld
}

func isPublicData(coordinate string) bool { return strings.HasSuffix(coordinate, ".publicData") }

// selects reports whether any field below a tree matches.
func selects(tree *fieldTree, matches func(coordinate string) bool) bool {
	for _, child := range tree.children {
		isMatch := func(field *ast.Field) bool { return field.ObjectDefinition != nil && matches(coordinateOf(field)) }
		if slices.ContainsFunc(child.repeats, isMatch) || selects(child, matches) {
			return true
		}
	}
	return false
}

// inMemory holds the fields that read nothing, although they have a resolver or can fail. Every other such field costs a read.
var inMemory = map[string]bool{
	"Post.imageUrl":       true,
	"Audio.coverImageUrl": true,
	"Photo.coverImageUrl": true,
	"NewsGroup.items":     true,
}

func isRead(coordinate string) bool {
	return (graph.Resolvers[coordinate] || graph.FallibleMethods[coordinate]) && !inMemory[coordinate]
}

// isOfRow reports whether a field's object can be a row of a list. Such a field reads once for all the rows.
func isOfRow(coordinate string) bool {
	return !strings.HasPrefix(coordinate, "Viewer.") && !strings.HasPrefix(coordinate, "FollowingTab.")
}

func isLookUp(coordinate string) bool {
	return graph.Resolvers[coordinate] && isRead(coordinate) && isOfRow(coordinate)
}

func init() {
	for _, section := range following.Sections {
		listSizes["FollowingTab."+section.Field] = section.Limit
	}
	for coordinate := range graph.WholeTexts {
		longTexts[coordinate] = wholeTextCost
	}
}

// costOf estimates the work of a validated operation. It counts a field that @skip or @include may leave out.
func costOf(root *fieldTree, variables map[string]any) float64 {
	var total cost
	for _, child := range root.children {
		total.add(fieldCost(child, variables, true, defaultListSize))
	}
	return total.each + total.once + total.texts + min(total.lookedUpTexts, maxLookedUpTextCost)
}

// cost is that of a field and all below it. It has floats, because 100 to the power of the depth limit overflows an integer.
type cost struct {
	each          float64 // for each row of a list above it
	once          float64 // for all those rows together
	texts         float64 // like each, for long texts
	lookedUpTexts float64 // like texts, for those that a look-up reads
}

func (c *cost) add(other cost) {
	*c = cost{c.each + other.each, c.once + other.once, c.texts + other.texts, c.lookedUpTexts + other.lookedUpTexts}
}

// fieldCost weighs a field and all below it. pageSize is the length of a connection's lists.
func fieldCost(s *fieldTree, variables map[string]any, atRoot bool, pageSize int) cost {
	if isIntrospection(s.field) && s.field.Name != "__typename" {
		return cost{each: float64(s.size() * introspectionCost)} // its answer is also counted exactly, as it is made
	}
	var heaviest weight
	for _, field := range s.repeats {
		w := weigh(field, variables, atRoot, pageSize)
		heaviest = weight{
			max(heaviest.each, w.each), max(heaviest.once, w.once), max(heaviest.text, w.text),
			max(heaviest.size, w.size), max(heaviest.pageSize, w.pageSize),
		}
	}
	var total cost
	for _, child := range s.children {
		total.add(fieldCost(child, variables, false, heaviest.pageSize))
	}
	if s.field.Definition.Type.Elem != nil {
		rows := float64(heaviest.size)
		total = cost{rows * (1 + total.each), total.once, rows * total.texts, rows * total.lookedUpTexts}
	}
	// One key can stand for a look-up on one type of a union, and for another field on the next.
	if !slices.ContainsFunc(s.repeats, func(field *ast.Field) bool { return !isLookUp(coordinateOf(field)) }) {
		total.texts, total.lookedUpTexts = 0, total.texts+total.lookedUpTexts
	}
	total.add(cost{each: heaviest.each, once: heaviest.once, texts: heaviest.text})
	return total
}

func coordinateOf(field *ast.Field) string { return field.ObjectDefinition.Name + "." + field.Name }

// weight is what one field costs, without those below it.
type weight struct {
	each, once, text float64
	size, pageSize   int // the length of its own list, and of the lists in its connection
}

func weigh(field *ast.Field, variables map[string]any, atRoot bool, pageSize int) weight {
	switch {
	case field.Name == "__typename" && field.Alias == field.Name:
		return weight{} // clients add it to every object unasked
	case field.Name == "__typename":
		return weight{each: float64(aliasSize(field.Alias))}
	}

	coordinate := coordinateOf(field)
	w := weight{each: float64(aliasSize(field.Alias)), size: pageSize, pageSize: defaultListSize}
	if isPublicData(coordinate) {
		w.each += publicDataCost
	}
	w.text = max(0, longTexts[coordinate]-w.each)
	switch {
	case isLookUp(coordinate):
		w.once = readCost
	case atRoot || len(field.Definition.Arguments) > 0 && !inMemory[coordinate] || isRead(coordinate) && !isOfRow(coordinate):
		w.each = readCost
	case isRead(coordinate):
		w.once = readCost
	}
	if size, listed := listSizes[coordinate]; listed {
		w.size = size
	}
	if len(field.Definition.Arguments) == 0 {
		return w
	}
	arguments := field.ArgumentMap(variables)
	w.each += float64(valueSize(arguments) - 1)
	if coordinate == "Query.creators" {
		w.size = min(max(valueSize(arguments["ids"])-1, 1), core.MaxPageSize) // a single id may stand for a list
	}
	if coordinate == "Query._entities" {
		var types int
		w.size, types = countEntities(arguments["representations"])
		w.each += float64((types - 1) * readCost)
	}
	if field.Definition.Arguments.ForName("first") != nil {
		w.size = requestedSize(arguments["first"])
		if field.Definition.Type.Elem == nil {
			w.pageSize = w.size
		}
		if isLookUp(coordinate) {
			w.each += float64(w.size) // the rows are read even if only pageInfo is selected
		}
		if coordinate == "FollowingTab.newsGroups" {
			w.each += float64(w.size * groupCost)
			if arguments["after"] != nil {
				w.each += laterGroupsCost
			}
		}
	}
	return w
}

// countEntities measures the representations of _entities, which reads each type apart. The resolver refuses too many, with its own message.
func countEntities(argument any) (entities, types int) {
	representations, _ := argument.([]any) // a single one may stand for a list
	if len(representations) > graph.MaxRepresentations {
		return 1, 1
	}
	names := map[string]bool{}
	for _, representation := range representations {
		fields, _ := representation.(map[string]any)
		name, _ := fields["__typename"].(string)
		names[name] = true
	}
	return max(len(representations), 1), max(len(names), 1)
}

// requestedSize reads a `first` argument. The resolver refuses one out of range, with its own message.
func requestedSize(first any) int {
	size := int64(core.MaxPageSize)
	switch first := first.(type) {
	case int64:
		size = first
	case string: // gqlgen takes "20" for an Int
		size, _ = strconv.ParseInt(first, 10, 64)
	case json.Number:
		size, _ = first.Int64()
	}
	return int(min(max(size, 0), core.MaxPageSize))
}

func aliasSize(alias string) int { return 1 + len(alias)/bytesPerAlias }

func valueSize(value any) int {
	size := 1
	switch value := value.(type) {
	case string:
		size += len(value) / bytesPerValue
	case json.Number:
		size += len(value) / bytesPerValue
	case []any:
		for _, item := range value {
			size += valueSize(item)
		}
	case map[string]any:
		for _, item := range value {
			size += valueSize(item)
		}
	}
	return size
}

func isIntrospection(field *ast.Field) bool {
	return field.Name == "__schema" || field.Name == "__type" || strings.HasPrefix(field.ObjectDefinition.Name, "__")
}
