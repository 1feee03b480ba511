package mirror

import (
	"fmt"
	"slices"
	"strings"

	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// maxUnknownValues is how many of a column's unknown values get a warning.
const maxUnknownValues = 5

// enum is a text column in which homefeed understands only some values.
type enum struct {
	values   []string
	fallback string // what any other value is read as; without one, such a value hides its row
}

// enums has those columns by name, as docs/source-tables.md lists them.
var enums = map[string]enum{
	"role":               {[]string{"USER", "CREATOR"}, "USER"},
	"member_kind":        {[]string{"HUMAN", "AI_CHARACTER"}, "HUMAN"},
	"gender":             {[]string{"MALE", "FEMALE", "NONE"}, "NONE"},
	"message_type":       {[]string{"TEXT", "IMAGE", "VOICE"}, "TEXT"},
	"gender_restriction": {values: []string{"ALL", "MALE_ONLY", "FEMALE_ONLY"}},
	"chat_type":          {values: []string{"DM", "AI"}},
	"participant_type":   {values: []string{"USER", "CHARACTER"}},
	"channel_type":       {values: []string{"CHAT", "VOICE", "FORUM"}},
}

func (e enum) knows(value string) bool { return slices.Contains(e.values, postgres.ReadEnum(value)) }

// unknownValues returns a warning for each value in a row that homefeed does not understand, unless it has returned that one before.
func (t *table) unknownValues(values []any) (warnings []string) {
	for i, column := range t.Columns {
		value, isText := values[i].(string)
		if !isText {
			continue
		}
		e, isEnum := enums[column.Name]
		if seen := t.unknown[column.Name]; !isEnum || e.knows(value) || len(seen) == maxUnknownValues || slices.Contains(seen, value) {
			continue
		}
		t.unknown[column.Name] = append(t.unknown[column.Name], value)
		outcome := "hides its row"
		if e.fallback != "" {
			outcome = "is read as " + e.fallback
		}
		warnings = append(warnings, fmt.Sprintf("%s.%s has the unknown value %.30q, which %s: if that is wrong, make the query return one of %s",
			t.Name, column.Name, value, outcome, strings.Join(e.values, ", ")))
	}
	return warnings
}
