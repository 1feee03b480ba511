package members_test

import (
	"context"
	"strings"
	"sync"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestTheCostCountsWholeTextsCyclesAndEveryTypeOfAUnion(t *testing.T) {
	w := startWithStranger(t)
	const news = `{ viewer { news(first: 100) { nodes { target { `
	for _, query := range []string{
		`{ followingTab { followingCreators { posts(first: 100) { nodes { id text } } audios(first: 100) { nodes { id } } } } }`,
		`{ viewer { posts(first: 100) { nodes { text } } audios(first: 100) { nodes { detail } } } }`, // no look-up limits their size
		`{ creator(id: 1) { posts { nodes { creator { posts { nodes { creator { posts { nodes { id } } } } } } } } } }`,
		`{ viewer { following(first: 100) { nodes { a: posts(first: 100) { pageInfo { hasNextPage } } b: audios(first: 100) { pageInfo { hasNextPage } } } } } }`,
		// A light field on one type of the union must not hide a heavy one under the same key.
		news + `... on Post { creator { posts(first: 0) { nodes { id } } } } ... on Audio { creator { posts(first: 100) { nodes { id } } } } } } } } }`,
	} {
		w.ask(fan, query).WantError("LIMIT_EXCEEDED", "cost")
	}
	for _, query := range []string{
		`{ viewer { following { nodes { nickname posts { edges { cursor node { id text creator { nickname } } } } } } } }`,
		`{ followingTab { recentNews { id body target { ... on Post { text } ... on Audio { detail } } } followingCreators { id nickname isOnAir
			posts { nodes { id text imageUrl price isLocked createdAt } pageInfo { hasNextPage endCursor } }
			audios { nodes { id title detail coverImageUrl } pageInfo { hasNextPage endCursor } }
			liveRooms { nodes { id title } } } } }`,
		`{ followingTab { followingCreators { posts(first: 100) { nodes { id } } } } }`,
		news + `... on Post { id text creator { nickname isOnAir } } } } } } }`,
	} {
		apptest.Data[any](w.ask(fan, query))
	}
}

func TestAnAnswerHoldsAtMost4MiBOfWholeTexts(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(`insert into creator_community (id, member_id, content, created_at) values
		(1, 1, 'short', '2026-06-10Z'), (2, 1, repeat('x', 5 << 20), '2026-06-09Z'), (3, 2, repeat('x', 3 << 20), '2026-06-09Z')`)
	w.service(`postAnnounce(id: 1)`, `postAnnounce(id: 2)`)

	targets := w.ask(fan, `{ followingTab { recentNews { target { ... on Post { text } } } } }`)
	targets.WantError("LIMIT_EXCEEDED", "4 MiB")
	if !strings.Contains(targets.Body, `"recentNews":[{"target":{"text":"short"}},{"target":null}]`) {
		t.Errorf("want only the long post's target null, got %.600s", targets.Body)
	}
	w.ask(fan, `{ creator(id: 1) { posts { nodes { text } } } }`).WantError("LIMIT_EXCEEDED", "4 MiB")
	w.ask(fan, `{ creator(id: 1) { posts { nodes { id } } } }`).WantData(`{"creator": {"posts": {"nodes": [{"id": "1"}, {"id": "2"}]}}}`)
	w.ask(fan, `{ post(id: 3) { a: text b: text } }`).WantError("LIMIT_EXCEEDED", "4 MiB")
	expect.Equal(t, "a long text's size", len(apptest.Data[struct{ Post struct{ Text string } }](w.ask(fan, `{ post(id: 3) { text } }`)).Post.Text), 3<<20)
	w.Exec(`update creator_community set is_adult = true where id = 2`)
	w.ask(fan, `{ post(id: 2) { text } }`).WantData(`{"post": null}`)
}

func TestALookUpThatStallsEndsAtTheDeadlineAndNullsOnlyItself(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(oneOfEach)
	w.service(`postAnnounce(id: 1)`, `audioAnnounce(id: 1)`)
	hasty := w.Peer(apptest.Hasty)
	hasty.Statements.Before(func(ctx context.Context, sql string) {
		if strings.Contains(sql, "name: PostsByID") {
			<-ctx.Done()
		}
	})
	answer := proctest.InTime(func() apptest.Answer {
		return hasty.GraphQL(w.Token(fan), `{ followingTab { recentNews { body target { __typename ... on Post { text } } } } }`, nil)
	}, func(a apptest.Answer) bool { return strings.Contains(a.Body, "Audio") })
	answer.WantError("UNAVAILABLE", "")
	if !strings.Contains(answer.Body, `[{"body":"La","target":{"__typename":"Audio"}},{"body":"Hello","target":null}]`) {
		t.Errorf("want only the post's target null, got %s", answer.Body)
	}
}

func TestLargeAnswersShareOneLimitAndSmallOnesDoNotWaitForThem(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(oneOfEach + `insert into creator_community (id, member_id, content, created_at) values (2, 1, repeat('x', 3 << 20), '2026-06-09Z')`)
	// Two answers have their texts, and are held while they read the post's creator.
	reached, release, done := make(chan struct{}), make(chan struct{}), make(chan apptest.Answer)
	w.ask(fan, `{ creator(id: 1) { id } }`) // caches the profile, so that only Post.creator reads members
	w.Statements.Before(func(_ context.Context, sql string) {
		if strings.Contains(sql, "name: Members ") {
			reached <- struct{}{}
			<-release
		}
	})
	for _, member := range []int64{fan, rival} {
		go func() { done <- w.ask(member, `{ post(id: 2) { text creator { id } } }`) }()
		<-reached
	}
	w.Statements.Before(nil)

	const large = `{ post(id: 2) { text } }`
	w.ask(stranger, large).WantError("UNAVAILABLE", "long texts")
	w.ask(stranger, `{ post(id: 1) { text } }`).WantData(`{"post": {"text": "Hello"}}`)
	close(release)
	apptest.Data[any](<-done)
	apptest.Data[any](<-done)
	proctest.Await(t, "the answers to give back their shares", func() bool { return len(w.ask(stranger, large).Errors()) == 0 })
}

func TestAliasesTogetherReadNoMoreTextThanOneAnswerMayHold(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(`insert into creator_community (id, member_id, content, created_at) values (1, 1, repeat('x', 3 << 20), '2026-06-09Z')`)
	var (
		mu     sync.Mutex
		limits []int64
	)
	w.Statements.BeforeArguments(func(sql string, arguments []any) {
		mu.Lock()
		defer mu.Unlock()
		if strings.Contains(sql, "name: PostsByID") {
			limits = append(limits, arguments[0].(int64))
		}
	})
	const page = `posts(first: 1) { nodes { text } } `
	w.ask(fan, `{ creator(id: 1) { a: `+page+`b: `+page+`c: `+page+`} }`).WantError("LIMIT_EXCEEDED", "4 MiB")
	mu.Lock()
	defer mu.Unlock()
	expect.Equal(t, "the most bytes that each statement may read", limits, []int64{4 << 20, 1 << 20, 1 << 20})
}
