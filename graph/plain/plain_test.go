package plain_test

import (
	"context"
	"encoding/json"
	"errors"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/99designs/gqlgen/graphql/executor"

	"github.com/homefeed-bff/homefeed/domain/chat"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/graph"
	"github.com/homefeed-bff/homefeed/graph/plain"
)

var (
	instant = time.Date(2026, 6, 25, 18, 30, 0, 999, time.FixedZone("KST", 9*60*60))
	creator = &member.Creator{Profile: &member.Profile{ID: 1<<53 + 1, Nickname: "\"달\\빛\"\n\x01🌙"}, IsMuted: true, MutedUntil: &instant}
)

type root struct{ graph.ResolverRoot }

func (root) Query() graph.QueryResolver { return query{} }

type query struct{ graph.QueryResolver }

func (query) FollowingTab(context.Context) (following.Tab, error) { return tab{}, nil }

// tab has full, empty, nil and failing sections.
type tab struct{ following.Tab }

func (tab) FollowingCreators(context.Context) ([]*member.Creator, error) {
	return []*member.Creator{creator, {Profile: &member.Profile{}}}, nil
}

func (tab) OnAirLives(context.Context) ([]*following.Live, error) { return []*following.Live{}, nil }

func (tab) RecentChats(context.Context) ([]*chat.Room, error) { return nil, nil }

func (tab) MonthlySchedules(context.Context) ([]*following.Schedule, error) {
	return []*following.Schedule{{Creator: creator}}, errors.New("failed")
}

func (tab) RecentNews(context.Context) ([]*news.News, error) {
	return []*news.News{
		{Item: &news.Item{ID: "A:1", Type: news.CreatorRanking, Rank: new(3), VisibleFrom: instant}, Creator: creator},
		{Item: &news.Item{ID: "B:2", Type: news.CommunityPost, ThumbnailImageURL: new("/a.png")}, Creator: creator, IsUnread: true},
	}, nil
}

// answer returns a query's response, and how many fields gqlgen resolved for it.
func answer(t *testing.T, text string, middleware graphql.FieldMiddleware) (string, int) {
	t.Helper()
	fields := make(chan struct{}, 1000)
	exec := executor.New(graph.NewExecutableSchema(graph.Config{Resolvers: root{}}))
	exec.AroundFields(func(ctx context.Context, next graphql.Resolver) (any, error) {
		fields <- struct{}{}
		return middleware(ctx, next)
	})
	ctx := graphql.StartOperationTrace(t.Context())
	op, errs := exec.CreateOperationContext(ctx, &graphql.RawParams{Query: text})
	if errs != nil {
		t.Fatal(errs)
	}
	respond, ctx := exec.DispatchOperation(ctx, op)
	response, err := json.Marshal(respond(ctx))
	if err != nil {
		t.Fatal(err)
	}
	return string(response), len(fields)
}

func TestPlainObjectsAreWrittenAsGqlgenWouldWithoutItsWorkForEachField(t *testing.T) {
	for _, text := range []string{
		`{ followingTab {
			followingCreators { __typename id nickname profileImageUrl isFollowed isMuted mutedUntil }
			onAirLives { id } recentChats { id } monthlySchedules { id }
			recentNews { id type creator { id } title body thumbnailImageUrl targetId occurredAt visibleFrom rank isUnread } } }`,
		`{ followingTab { recentNews { a: id b: id id id creator { id } by: creator { nickname } creator { isMuted } } } }`,
		`{ followingTab { recentNews { rank } recentNews { ...key ... on News { creator { ... { nickname } } } } } }
		 fragment key on News { id creator { id } }`,
		`query ($on: Boolean! = false) { followingTab {
			followingCreators { id @include(if: $on) }
			recentNews { id @skip(if: true) rank ... @skip(if: $on) { type } } } }`,
	} {
		want, slow := answer(t, text, func(ctx context.Context, next graphql.Resolver) (any, error) { return next(ctx) })
		got, fast := answer(t, text, plain.Middleware)
		if got != want {
			t.Errorf("%s\n got %s\nwant %s", text, got, want)
		}
		if fast >= slow {
			t.Errorf("%s\ngqlgen resolved %d fields, and %d without the middleware", text, fast, slow)
		}
	}
}
