package plain

import (
	"context"
	"io"
	"slices"

	"github.com/99designs/gqlgen/graphql"
	"github.com/vektah/gqlparser/v2/ast"

	"github.com/homefeed-bff/homefeed/domain/following"
)

// tab reads the selected sections in parallel. They are then plain values, unless one failed: gqlgen reports that.
func tab(ctx context.Context, p *Plan, t following.Tab) graphql.Marshaler {
	selected := planned(ctx, p, selectTab)
	if selected.write == nil || slices.ContainsFunc(t.Read(selected.sections), func(r following.SectionResult) bool { return r.Err != nil }) {
		return nil
	}
	return graphql.WriterFunc(func(w io.Writer) { _, _ = w.Write(selected.write(spare(w), &t)) })
}

type tabSelection struct {
	sections []*following.Section
	write    writer[following.Tab]
}

func selectTab(op *graphql.OperationContext, selections ast.SelectionSet) tabSelection {
	type T = following.Tab
	names := map[string]bool{}
	write := object(op, selections, []string{"FollowingTab"}, func(field graphql.CollectedField) writer[T] {
		names[field.Name] = true
		switch field.Name {
		case "__typename":
			return func(out []byte, _ *T) []byte { return appendString(out, "FollowingTab") }
		case "isLoginRequired":
			return func(out []byte, t *T) []byte { return appendBoolean(out, (*t).IsLoginRequired()) }
		case following.SectionCreators.Field:
			return section(T.FollowingCreators, selectCreator(op, field.Selections))
		case following.SectionOnAir.Field:
			return section(T.OnAirLives, selectLive(op, field.Selections))
		case following.SectionChats.Field:
			return section(T.RecentChats, selectChatRoom(op, field.Selections))
		case following.SectionSchedules.Field:
			return section(T.MonthlySchedules, selectSchedule(op, field.Selections))
		case following.SectionNews.Field:
			return section(T.RecentNews, selectNews(op, field.Selections))
		}
		return nil
	})
	return tabSelection{slices.DeleteFunc(slices.Clone(following.Sections), func(s *following.Section) bool { return !names[s.Field] }), write}
}

// section writes a section that has been read.
func section[Item any](items func(following.Tab, context.Context) ([]*Item, error), write writer[Item]) writer[following.Tab] {
	if write == nil {
		return nil
	}
	return func(out []byte, t *following.Tab) []byte {
		list, _ := items(*t, context.Background())
		if list == nil {
			return append(out, "null"...)
		}
		return appendList(out, list, write)
	}
}
