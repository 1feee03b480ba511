package following

import (
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
)

// compact copies a section's items for a stream to hold. As they were read, they point into lists
// of all the member's follows and of rows that were not shown, which would stay in memory with them.
func compact(items any) any {
	switch list := items.(type) {
	case []*member.Creator:
		return copies(list)
	case []*Live:
		return withOwnCreators(list, func(l *Live) **member.Creator { return &l.Creator })
	case []*Schedule:
		return withOwnCreators(list, func(s *Schedule) **member.Creator { return &s.Creator })
	case []*news.News:
		return withOwnCreators(copies(list), func(n *news.News) **member.Creator { return &n.Creator })
	}
	return items
}

// copies points the list at copies of its items, and returns it.
func copies[T any](list []*T) []*T {
	values := make([]T, len(list))
	for i, item := range list {
		values[i], list[i] = *item, &values[i]
	}
	return list
}

func withOwnCreators[T any](list []*T, field func(*T) **member.Creator) []*T {
	creators := make([]member.Creator, len(list))
	for i, item := range list {
		creator := field(item)
		creators[i], *creator = **creator, &creators[i]
	}
	return list
}
