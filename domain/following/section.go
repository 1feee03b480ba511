package following

import (
	"context"
	"reflect"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// SectionName is a value of the schema's enum TabSection.
type SectionName string

// Section is a part of the tab, with all that queries, streams, metrics and the query cost need to know of it.
type Section struct {
	Name  SectionName
	Field string // its key in a response, and its label in metrics
	Limit int    // the most items that it holds
	// IsOptional is set if a stream holds the section only when its subscription selects the field.
	// Give it to every new section, so that released apps get no event for it. Neighbours in Sections may share a Name.
	IsOptional bool

	// TouchedBy reports whether a change can alter the section, so that streams must read it again.
	// It need not name changes to the viewer or to their creators' profiles, unless IgnoresFollows is set.
	TouchedBy func(Cause) bool
	// IgnoresFollows is set if the section depends on neither the viewer's follows, blocks and mutes nor their creators.
	IgnoresFollows bool
	// Expect is optional. For a stream, it notes in the viewer's Now when the section will change by time alone,
	// where reading the section does not find that out.
	Expect func(context.Context, *Tab) error

	read    func(context.Context, *Tab) (items any, count int, err error)
	compact func(items any) any

	arguments arguments
}

// Is reports whether two sections answer the same field with the same arguments.
func (s *Section) Is(other *Section) bool {
	return s.Field == other.Field && s.arguments == other.arguments
}

// IsTouchedBy reports whether a change that leaves the viewer as they are can alter the section.
func (s *Section) IsTouchedBy(cause Cause) bool {
	return s.TouchedBy(cause) || !s.IgnoresFollows && cause.touchesCreator()
}

// SectionOf is a section whose items are of type T.
type SectionOf[T any] struct{ *Section }

// ReadFunc reads up to limit items for a tab, whose viewer is an active member. ctx ends at the sections' deadline.
type ReadFunc[T any] func(ctx context.Context, tab *Tab, limit int) ([]*T, error)

// NewSection joins a section to the way that it is read.
func NewSection[T any](section Section, read ReadFunc[T]) SectionOf[T] {
	section.read = func(ctx context.Context, tab *Tab) (any, int, error) {
		items, err := read(ctx, tab, section.Limit)
		return items, len(items), err
	}
	section.compact = func(items any) any { return compact(items.([]*T)) }
	return SectionOf[T]{&section}
}

// Items reads the section of a tab. The list is nil only if that fails.
func (s SectionOf[T]) Items(tab *Tab) ([]*T, error) {
	result := tab.result(s.Section)
	items, _ := result.Items.([]*T)
	if items == nil && result.Err == nil {
		items = []*T{}
	}
	return items, result.Err
}

// Result tells how reading a section went.
type Result struct {
	*Section
	Items any // a list, a page or a count, as the section has it, or nil if there is none
	Err   error

	onAir []int64 // see Tab.IsOnAir; a stream holds it with SectionOnAir, which the same changes touch
}

// compact copies items, each with its creators. As they were read, they point into lists
// of all the member's follows and of rows that were not shown, which would stay in memory with them.
func compact[T any](items []*T) []*T {
	copies := core.MapToPointers(items, func(item *T) T { return *item })
	for _, creator := range creatorFields(copies) {
		*creator = new(**creator)
	}
	return copies
}

// creatorFields returns the address of each exported *member.Creator field that is set, in a list of structs.
// It returns none for other items. So a section of a new type needs no code for its creators.
func creatorFields(items any) (fields []**member.Creator) {
	list := reflect.ValueOf(items)
	if list.Kind() != reflect.Slice || list.Type().Elem().Elem().Kind() != reflect.Struct {
		return nil
	}
	for i := range list.Len() {
		item := list.Index(i).Elem()
		for j := range item.NumField() { //nolint:modernize // Fields would build a description of every field of every item
			if field := item.Field(j); field.Type() == reflect.TypeFor[*member.Creator]() && field.CanSet() && !field.IsNil() {
				fields = append(fields, field.Addr().Interface().(**member.Creator))
			}
		}
	}
	return fields
}
