package stream

import (
	"fmt"
	"slices"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/following"
)

// A stream reads each of its optional sections again at every change, so there is a limit.
const maxOptionalSections = 20

// Selection is what a subscription asks for.
type Selection struct {
	Fields []Field                 // one section may be selected under several aliases
	Only   []following.SectionName // the sections whose changes make events; empty: all
}

// Field is a selected section, with the details that are selected below it.
type Field struct {
	Section *following.Section
	Details []*following.Detail
}

// hold returns the sections that a stream keeps, in the order of all: those that are selected, and those that make events anyway.
func (s Selection) hold(all []*following.Section) (held []*heldSection, _ error) {
	optional := 0
	for index, listed := range all {
		makesEvents := len(s.Only) == 0 || slices.Contains(s.Only, listed.Name)
		begin := len(held)
		add := func(section *following.Section) *heldSection {
			if i := slices.IndexFunc(held[begin:], func(h *heldSection) bool { return h.section.Is(section) }); i >= 0 {
				return held[begin+i]
			}
			if section.IsOptional {
				optional++
			}
			held = append(held, &heldSection{section: section, index: index, makesEvents: makesEvents})
			return held[len(held)-1]
		}
		if makesEvents && !listed.IsOptional || listed == following.SectionOnAir.Section { // the latter also tells which creators are on air
			add(listed)
		}
		for _, field := range s.Fields {
			if field.Section.Field == listed.Field {
				add(field.Section).watch(field.Details)
			}
		}
	}
	if optional > maxOptionalSections {
		return nil, core.NewError(core.LimitExceeded, fmt.Sprintf("the subscription selects unreadNewsCount, news, newsGroups and upcomingSchedules with more than the limit of %d different sets of arguments: select fewer", maxOptionalSections))
	}
	return held, nil
}

// heldDetail is a detail that the client selects, with the hashes of its values now and in the last event.
type heldDetail struct {
	*following.Detail
	hash, sentHash uint64
}

func (h *heldSection) watch(details []*following.Detail) {
	for _, detail := range details {
		if !slices.ContainsFunc(h.details, func(held heldDetail) bool { return held.Detail == detail }) {
			h.details = append(h.details, heldDetail{Detail: detail})
		}
	}
}

// compareDetails hashes the section's details, and reports whether one differs from what was sent.
func (h *heldSection) compareDetails(tab *following.Tab) (differs bool) {
	for i := range h.details {
		held := &h.details[i]
		values, err := held.Values(tab, h.result.Items)
		held.hash = hashOf(values)
		differs = differs || err == nil && h.result.Err == nil && held.hash != held.sentHash
	}
	return differs
}
