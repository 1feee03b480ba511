//go:build chaos

package chaos_test

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func repeated(count int, pattern string) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, pattern, i, i+1)
	}
	return text.String()
}

// tests/api has the whole list of abuses and their refusals. This is what a crowd of them costs the real binary.
func TestAFloodOfAbusiveQueriesIsAnsweredInBoundedMemory(t *testing.T) {
	server, token := seeded(t, pgtest.URL(t), withDefaults(nil, "HOMEFEED_QUEUE_TIMEOUT", "HOMEFEED_REQUEST_TIMEOUT")).Serve(t, "serve"), proctest.Token(t, member)
	for name, selection := range map[string]string{
		"thousands of aliases":  `{ ` + repeated(40_000, `a%[1]d: viewer { id } `) + `}`,
		"fragments that double": `{ ...F0 } ` + repeated(40, `fragment F%d on Query { ...F%d ...F%[2]d } `) + `fragment F40 on Query { __typename }`,
		"deep nesting":          strings.Repeat(`{a`, 100_000) + strings.Repeat(`}`, 100_000),
		"a huge literal":        `{ viewer { chats(type: "` + strings.Repeat("x", 1_000_000) + `") { __typename } } }`,
		"distinct queries":      `{ ` + repeated(1000, `a%[1]d: __typename `) + `}`,
	} {
		peak := 0
		flood := startLoad(t, 32, func(ctx context.Context, client *http.Client, number int) proctest.Answer {
			return proctest.Send(ctx, client, server.URL+"/graphql", token, fmt.Sprintf("query Q%d %s", number, selection))
		})
		for range 5 {
			flood.await(100, "answers to "+name, func(answer proctest.Answer) bool { return answer.Status == http.StatusOK })
			peak = max(peak, server.ResidentMiB())
		}
		flood.requireAll(requestTimeout+slack, "answered", func(answer proctest.Answer) bool {
			return answer.Status == http.StatusOK || answer.Status == http.StatusServiceUnavailable
		})
		if t.Logf("%s: at most %d MiB resident", name, peak); peak > 256 {
			t.Errorf("%s: want 256 MiB at most", name)
		}
	}
	server.Data(token, tabQuery)
}

func TestAFloodOfLookUpsOfTheLongestTextsIsAnsweredInBoundedMemory(t *testing.T) {
	url := pgtest.URL(t)
	server := seeded(t, url, nil).Serve(t, "serve")
	// 640,000 bytes are the most that a mutation accepts as 10,000 characters.
	_, err := connect(t, url).Exec(t.Context(), `insert into creator_community (member_id, content, created_at)
		select c, repeat('x', 640000), now() from generate_series(1, 2) c, generate_series(1, 100)`)
	proctest.Must(t, err)
	var tokens []string
	for id := range int64(32) {
		tokens = append(tokens, proctest.Token(t, member+id))
	}
	for _, query := range []string{
		`{ creator(id: 1) { posts(first: 6) { nodes { text } } } }`,
		`{ creator(id: 1) { ` + repeated(8, `a%d: posts(first: 1%d) { nodes { text } } `) + `} }`,
		`{ followingTab { followingCreators { posts(first: 9) { nodes { text } } } } }`,
	} {
		peak := 0
		flood := startLoad(t, 32, func(ctx context.Context, client *http.Client, number int) proctest.Answer {
			return proctest.Send(ctx, client, server.URL+"/graphql", tokens[number%len(tokens)], query)
		})
		for range 8 {
			flood.await(8, "answers to "+query, func(answer proctest.Answer) bool {
				return answer.Status == http.StatusOK && strings.Contains(answer.Body, `"data"`)
			})
			peak = max(peak, server.ResidentMiB())
		}
		flood.stop()
		if t.Logf("%s: at most %d MiB resident", query, peak); peak > 256 {
			t.Errorf("%s: want 256 MiB at most", query)
		}
	}
	server.Data(tokens[0], tabQuery)
}
