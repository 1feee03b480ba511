package members_test

import (
	"testing"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
)

const rival, stranger = 2, 11 // a creator and a member

// startWithStranger runs the test in parallel, at noon on 2026-06-15 in Seoul. Only the fan follows anybody, and only the host.
func startWithStranger(t *testing.T, options ...apptest.Option) world {
	t.Helper()
	t.Parallel()
	base := func(s *app.Settings) { s.CDNURL = "https://cdn.example" }
	s := apptest.Start(t, append([]apptest.Option{base}, options...)...)
	s.Exec(`
		insert into member (id, nickname, role, gender) values
		    (1, 'host', 'CREATOR', 'MALE'), (2, 'rival', 'CREATOR', 'NONE'), (10, 'fan', 'USER', 'FEMALE'), (11, 'stranger', 'USER', 'FEMALE');
		insert into creator_following (member_id, creator_id, created_at) values (10, 1, '2026-01-01Z')`)
	return world{s, t}
}

func (w world) ask(member int64, query string) apptest.Answer {
	w.t.Helper()
	return w.GraphQL(w.Token(member), query, nil)
}

// service runs mutation fields that must succeed.
func (w world) service(fields ...string) {
	w.t.Helper()
	for _, field := range fields {
		w.Mutate(w.ServiceToken(), "%s", field)
	}
}

type idPage struct {
	Nodes    []struct{ ID string }
	PageInfo struct {
		HasNextPage bool
		EndCursor   *string
	}
}

const pageFields = `{ nodes { id } pageInfo { hasNextPage endCursor } }`

// walkPages follows a query's cursors to the end, and returns each page's ids. The query calls the list `list`, and its owner `of`.
func (w world) walkPages(member int64, query string) (pages [][]string) {
	w.t.Helper()
	var after *string
	for range 200 {
		answer := w.GraphQL(w.Token(member), `query ($after: String) `+query, apptest.Vars{"after": after})
		list := apptest.Data[struct{ Of struct{ List idPage } }](answer).Of.List
		var ids []string
		for _, node := range list.Nodes {
			ids = append(ids, node.ID)
		}
		if pages, after = append(pages, ids), list.PageInfo.EndCursor; !list.PageInfo.HasNextPage {
			return pages
		}
	}
	w.t.Fatalf("the list does not end: %s", query)
	return nil
}
