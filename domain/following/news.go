package following

import (
	"context"
	"fmt"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/news"
)

// arguments tells the sections of one field apart.
type arguments struct {
	first, items              int
	after, types              string
	favoritesOnly, unreadOnly bool
}

func argumentsOf(first int, after *string, given *news.Filter) (args arguments, filter news.Filter) {
	if given != nil {
		filter = *given
	}
	args = arguments{first: first, favoritesOnly: filter.FavoritesOnly, unreadOnly: filter.UnreadOnly}
	if len(filter.Types) > 0 {
		args.types = fmt.Sprint(filter.Types)
	}
	if after != nil {
		args.after = *after
	}
	return args, filter
}

// addNewsField lists a field that reads news as its arguments say. Streams read it again whenever they do SectionNews.
func addNewsField(field string) *Section {
	section := &Section{
		Name: SectionNews.Name, Field: field, Limit: core.MaxPageSize, IsOptional: true,
		TouchedBy: SectionNews.TouchedBy, Expect: SectionNews.Expect,
	}
	Sections = append(Sections, section)
	return section
}

// with returns the section that a field has for some arguments. read also returns how many items it found.
func with[V any](field *Section, args arguments, read func(context.Context, *Tab, *creator.VisibleCreators) (*V, int, error), compact func(*V) *V) *Section {
	section := *field
	section.arguments = args
	section.read = func(ctx context.Context, t *Tab) (any, int, error) {
		visible, err := t.VisibleCreators()
		if err != nil {
			return nil, 0, err
		}
		return read(ctx, t, visible)
	}
	section.compact = func(value any) any { return compact(value.(*V)) }
	return &section
}

// valueOf reads a section that with has made. The value is nil only if that fails.
func valueOf[V any](t *Tab, section *Section, badArguments error) (*V, error) {
	if badArguments != nil {
		return nil, badArguments
	}
	result := t.result(section)
	value, _ := result.Items.(*V)
	if value == nil && result.Err == nil {
		value = new(V)
	}
	return value, result.Err
}

// BadgeSection returns the section that counts unread news. The filter may be nil.
func BadgeSection(given *news.Filter) *Section {
	args, filter := argumentsOf(0, nil, given)
	args.unreadOnly = false // it changes no count
	return with(badgeField, args, func(ctx context.Context, t *Tab, visible *creator.VisibleCreators) (_ *int, count int, err error) {
		if args == (arguments{}) {
			count, err = t.Unread()
		} else {
			count, err = t.feed.FilteredUnreadCount(ctx, visible, filter)
		}
		return &count, count, err
	}, func(count *int) *int { return count })
}

// UnreadNewsCount resolves the field.
func (t *Tab) UnreadNewsCount(filter *news.Filter) (*int, error) {
	return valueOf[int](t, BadgeSection(filter), nil)
}

// PageSection returns the section that holds a page of news.
func PageSection(first int, after *string, given *news.Filter) (*Section, error) {
	request, err := news.List.Request(first, after)
	args, filter := argumentsOf(first, after, given)
	return with(pageField, args, func(ctx context.Context, t *Tab, visible *creator.VisibleCreators) (*core.Page[*news.News], int, error) {
		return counted(t.feed.FilteredPage(ctx, visible, filter, request))
	}, compactPage), err
}

// News resolves the field.
func (t *Tab) News(first int, after *string, filter *news.Filter) (*core.Page[*news.News], error) {
	section, err := PageSection(first, after, filter)
	return valueOf[core.Page[*news.News]](t, section, err)
}

// GroupsSection returns the section that holds a page of groups, each with so many of its newest items.
func GroupsSection(first int, after *string, given *news.Filter, items int) (*Section, error) {
	request, err := news.NewGroupRequest(first, after)
	args, filter := argumentsOf(first, after, given)
	args.items = items
	return with(groupsField, args, func(ctx context.Context, t *Tab, visible *creator.VisibleCreators) (*core.Page[*news.Group], int, error) {
		return counted(t.feed.Groups(ctx, visible, news.GroupQuery{Request: request, Filter: filter, Items: items}, t.reader.Zone()))
	}, func(page *core.Page[*news.Group]) *core.Page[*news.Group] {
		page = compactPage(page)
		for _, group := range page.Nodes {
			for _, item := range group.Newest {
				item.Creator = group.Creator
			}
		}
		return page
	}), err
}

// NewsGroups resolves the field, once its resolver has found how many items of each group are selected.
func (t *Tab) NewsGroups(first int, after *string, filter *news.Filter, items int) (*core.Page[*news.Group], error) {
	section, err := GroupsSection(first, after, filter, items)
	return valueOf[core.Page[*news.Group]](t, section, err)
}

func counted[T any](page *core.Page[T], err error) (*core.Page[T], int, error) {
	if err != nil {
		return nil, 0, err
	}
	return page, len(page.Nodes), nil
}

func compactPage[T any](page *core.Page[*T]) *core.Page[*T] {
	page.Nodes = compact(page.Nodes)
	for i, node := range page.Nodes {
		page.Edges[i].Node = node
	}
	return page
}
