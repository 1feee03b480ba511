package members_test

import (
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// inParts returns the whole body of an answer that may come in parts.
func (w world) inParts(member int64, query string) string {
	w.t.Helper()
	body, err := json.Marshal(map[string]string{"query": query})
	proctest.Must(w.t, err)
	return w.Do(http.MethodPost, "/graphql", w.Token(member), string(body), "Accept", "multipart/mixed").Body
}

func TestATextIsWholeHoweverItIsSelectedOnEveryPath(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(oneOfEach)
	w.service(`postAnnounce(id: 1)`, `audioAnnounce(id: 1)`)
	paths := []struct {
		member int64
		query  string
	}{
		{fan, `{ ITEM(id: 1) { PICK } }`},
		{fan, `{ bare: ITEM(id: 1) { id } whole: ITEM(id: 1) { PICK } }`},
		{fan, `{ ITEM(id: 1) { id } ... @defer { ITEM(id: 1) { PICK } } }`},
		{fan, `{ creator(id: 1) { ITEMs { nodes { PICK } } } }`},
		{fan, `{ creator(id: 1) { ITEMs { nodes { id } ... @defer { edges { node { PICK } } } } } }`},
		{fan, `{ followingTab { followingCreators { list: ITEMs { pageInfo { hasNextPage } } ... @defer { list: ITEMs { nodes { PICK } } } } } }`},
		{fan, `{ followingTab { recentNews { target { __typename ... @defer { ... on TYPE { PICK } } } } } }`},
		{fan, `{ viewer { news { nodes { target { __typename } ... @defer { target { ... on NewsTarget { ... on TYPE { PICK } } } } } } } }`},
		{fan, `{ viewer { news { nodes { target { ... on TYPE { creator { ITEMs { nodes { id } } } }
			... @defer { ... on TYPE { creator { ITEMs { nodes { PICK } } } } } } } } } }`},
		{host, `{ viewer { ITEMs { nodes { PICK } } } }`},
		{host, `mutation { ITEMUpdate(id: 1, input: {}) { ITEM { PICK } } }`},
		{fan, `mutation { creatorFollow(creatorId: 1) { creator { ITEMs { nodes { PICK } } } } }`},
	}
	picks := []struct{ selection, fragments string }{
		{selection: `id ... @defer { got: TEXT }`},
		{selection: `id ... @defer { isAdult ... @defer { got: TEXT } }`},
		{selection: `id ...whole @defer`, fragments: `fragment whole on TYPE { got: TEXT }`},
		{selection: `id TEXT @skip(if: true) ... @defer @include(if: true) { got: TEXT @skip(if: false) }`},
		{selection: `id ...whole @skip(if: true) ...whole @defer(if: false)`, fragments: `fragment whole on TYPE { got: TEXT }`},
	}
	for text, names := range map[string]*strings.Replacer{
		"Hello": strings.NewReplacer("ITEM", "post", "TYPE", "Post", "TEXT", "text"),
		"La":    strings.NewReplacer("ITEM", "audio", "TYPE", "Audio", "TEXT", "detail"),
	} {
		for _, path := range paths {
			for _, pick := range picks {
				query := names.Replace(strings.ReplaceAll(path.query, "PICK", pick.selection) + pick.fragments)
				for _, body := range []string{w.inParts(path.member, query), w.ask(path.member, query).Body} {
					if !strings.Contains(body, `"got":"`+text+`"`) || strings.Contains(body, `"got":""`) || strings.Contains(body, `"errors"`) {
						t.Errorf("%s\ngot %s", query, body)
					}
				}
			}
		}
	}
}

func TestADeferredTextStaysLocked(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(oneOfEach + `update creator_community set price = 5; insert into post_purchase (member_id, post_id) values (11, 1)`)
	for member, want := range map[int64]string{fan: `{"text":""}`, stranger: `{"text":"Hello"}`} {
		for _, query := range []string{`{ post(id: 1) { id ... @defer { text } } }`, `{ creator(id: 1) { posts { nodes { id ... @defer { text } } } } }`} {
			if body := w.inParts(member, query); !strings.Contains(body, want) || strings.Contains(body, `"errors"`) {
				t.Errorf("member %d got %s, want %s", member, body, want)
			}
		}
	}
}

func TestEachDeferredCopyOfATextCountsTowardTheLimit(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(`insert into creator_community (id, member_id, content, created_at) values (1, 1, repeat('x', 3 << 20), '2026-06-09Z')`)
	if body := w.inParts(fan, `{ post(id: 1) { id ... @defer { text } ... @defer { text } } }`); !strings.Contains(body, "LIMIT_EXCEEDED") || len(body) > 1000 {
		t.Errorf("got %d bytes: %.500s", len(body), body)
	}
}
