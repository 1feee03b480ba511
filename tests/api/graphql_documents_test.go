package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/homefeed-bff/homefeed/domain/document"
	"github.com/homefeed-bff/homefeed/internal/api/graphqlserver"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/storage/postgres/documentdb"
)

const (
	whoText     = "query Who { viewer { ...Name } } fragment Name on Viewer { nickname }"
	whoAnswer   = `{"data":{"viewer":{"nickname":"fan"}}}`
	otherText   = "query Other { __typename }"
	otherAnswer = `{"data":{"__typename":"Query"}}`
	watchText   = "subscription Watch { followingTabChanged { tab { followingCreators { nickname } } } }"
	watchEvent  = `{"followingTabChanged":{"tab":{"followingCreators":[{"nickname":"creator"}]}}}`

	notInList     = "PERSISTED_QUERY_NOT_IN_LIST"
	notInSafelist = "QUERY_NOT_IN_SAFELIST"
)

var (
	whoHash    = document.HashOf(whoText)
	ios1, ios2 = document.Version{Client: "ios", Name: "1"}, document.Version{Client: "ios", Name: "2"}
)

func under(policy graphqlserver.Policy) apptest.Option {
	return func(s *app.Settings) { s.GraphQL.Documents = policy }
}

func (w *world) peer(policy graphqlserver.Policy) *world {
	return &world{Server: w.Peer(under(policy)), t: w.t, token: w.token}
}

// store does what `documents publish` does, but for its checks and its wait for the instances.
func (w *world) store(version document.Version, texts map[string]string) {
	w.t.Helper()
	file, err := json.Marshal(texts)
	proctest.Must(w.t, err)
	manifest, err := document.ReadManifest(file)
	proctest.Must(w.t, err)
	_, err = documentdb.New(w.DB).Publish(w.t.Context(), version, manifest, w.Clock.Now())
	proctest.Must(w.t, err)
}

func (w *world) ask(request apptest.Vars, header ...string) graphQLAnswer {
	w.t.Helper()
	body, err := json.Marshal(request)
	proctest.Must(w.t, err)
	return w.send(http.MethodPost, "", string(body), header...)
}

func hashed(hash string) apptest.Vars {
	return apptest.Vars{"persistedQuery": apptest.Vars{"version": 1, "sha256Hash": hash}}
}

func from(version document.Version) []string {
	return []string{"apollographql-client-name", version.Client, "apollographql-client-version", version.Name}
}

// overSocket returns the first answer to a request, and closes the socket.
func (w *world) overSocket(protocol string, init, request apptest.Vars) string {
	w.t.Helper()
	ctx := w.t.Context()
	conn, _, err := websocket.Dial(ctx, w.URL+"/graphql", &websocket.DialOptions{
		Subprotocols: []string{protocol}, HTTPHeader: http.Header{"Authorization": {"Bearer " + w.token}},
	})
	proctest.Must(w.t, err)
	defer func() { _ = conn.CloseNow() }()
	start := map[string]string{"graphql-transport-ws": "subscribe", "graphql-ws": "start"}[protocol]
	proctest.Must(w.t, wsjson.Write(ctx, conn, apptest.Vars{"type": "connection_init", "payload": init}))
	proctest.Must(w.t, wsjson.Write(ctx, conn, apptest.Vars{"type": start, "id": "1", "payload": request}))
	for {
		var message struct {
			ID      string
			Payload json.RawMessage
		}
		if proctest.Must(w.t, wsjson.Read(ctx, conn, &message)); message.ID != "" {
			return string(message.Payload)
		}
	}
}

// overStream reads an HTTP stream until it has had an event or an error.
func (w *world) overStream(accept string, request apptest.Vars) (text string) {
	w.t.Helper()
	body, err := json.Marshal(request)
	proctest.Must(w.t, err)
	post, err := http.NewRequestWithContext(w.t.Context(), http.MethodPost, w.URL+"/graphql", strings.NewReader(string(body)))
	proctest.Must(w.t, err)
	post.Header = http.Header{"Authorization": {"Bearer " + w.token}, "Content-Type": {"application/json"}, "Accept": {accept}}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(post)
	proctest.Must(w.t, err)
	defer response.Body.Close()
	for part := make([]byte, 4096); err == nil && !strings.Contains(text, "]}}}") && !strings.Contains(text, `"}}]`); {
		var n int
		n, err = response.Body.Read(part)
		text += string(part[:n])
	}
	return text
}

func TestTrustedDocuments(t *testing.T) {
	t.Parallel()
	open := startAsFan(t)
	only, logging := open.peer(graphqlserver.OnlyPublished), open.peer(graphqlserver.LogOthers)
	// A team's own ids may look like hashes. This one is the hash of another text, which a caller registers first.
	taken := document.HashOf(otherText)
	open.ask(apptest.Vars{"query": otherText, "extensions": hashed(taken)}).wantText(t, otherAnswer)
	open.store(ios1, map[string]string{"sha256:" + whoHash: whoText, "watch": watchText, taken: whoText, "old": "query Old { viewer { id } }"})
	open.store(ios2, map[string]string{whoHash: whoText})
	document.AwaitInstances()
	// on returns the world for a subtest.
	on := func(t *testing.T, w *world) *world { return &world{Server: w.Server, t: t, token: w.token} }

	t.Run("an id works however it is sent, on every transport", func(t *testing.T) {
		w := on(t, only)
		for _, id := range []string{whoHash, "sha256:" + whoHash, strings.ToUpper(whoHash)} {
			extensions, _ := json.Marshal(hashed(id))
			for name, value := range map[string]string{"documentId": id, "doc_id": id, "extensions": string(extensions)} {
				w.ask(apptest.Vars{name: value}).wantText(t, whoAnswer)
				w.send(http.MethodGet, "?"+url.Values{name: {value}}.Encode(), "").wantText(t, whoAnswer)
			}
		}
		for _, send := range []func(apptest.Vars) string{
			func(r apptest.Vars) string { return w.overSocket("graphql-transport-ws", nil, r) },
			func(r apptest.Vars) string { return w.overSocket("graphql-ws", nil, r) },
			func(r apptest.Vars) string { return w.overStream("text/event-stream", r) },
			func(r apptest.Vars) string { return w.overStream(`multipart/mixed;subscriptionSpec="1.0"`, r) },
		} {
			for _, request := range []apptest.Vars{{"documentId": "watch"}, {"doc_id": "watch", "query": nil}, {"extensions": hashed("watch")}} {
				expect.Contains(t, send(request), watchEvent)
			}
			expect.Contains(t, send(apptest.Vars{"documentId": "unknown"}), notInList)
			expect.Contains(t, send(apptest.Vars{"query": otherText}), notInSafelist)
		}
	})

	t.Run("a published id means its own text, whatever comes with it or was registered", func(t *testing.T) {
		for _, w := range []*world{on(t, open), on(t, logging), on(t, only)} {
			w.ask(apptest.Vars{"query": otherText, "extensions": hashed(taken)}).wantText(t, whoAnswer)
			w.ask(apptest.Vars{"extensions": hashed(taken)}).wantText(t, whoAnswer)
			w.ask(apptest.Vars{"query": otherText, "documentId": whoHash}).wantText(t, whoAnswer)
		}
	})

	t.Run("only runs a published text, however it is laid out, and no other", func(t *testing.T) {
		w := on(t, only)
		w.post(whoText, "").wantText(t, whoAnswer)
		w.post("# hello\r\nfragment Name on Viewer {\n  nickname,\n}\n\nquery Who{viewer{...Name}}\n", "").wantText(t, whoAnswer)
		for _, text := range []string{
			otherText, whoText + otherText, whoText + " query", strings.Replace(whoText, "nickname", "nick name", 1),
			"{ __schema { queryType { name } } }", "{ noSuchField }", "{ \x00", " ",
		} {
			w.post(text, "").wantRefused(t, notInSafelist, "only published")
			w.ask(apptest.Vars{"query": text, "documentId": "unknown"}).wantRefused(t, notInSafelist, "only published")
		}
		w.ask(apptest.Vars{}).wantRefused(t, "BAD_USER_INPUT", "no query")
		expect.Equal(t, "the legacy route's status", w.Get("/api/v2/home/following", w.token).Status, http.StatusOK)
	})

	t.Run("a refusal and its log line name the operation", func(t *testing.T) {
		w := on(t, only)
		const text = "fragment F on Query { __typename } query Forgotten { ...F } query Chosen { ...F }"
		w.post(text, "").wantRefused(t, notInSafelist, "publish Forgotten with")
		w.AwaitLog(`"operation":"Forgotten","document_id":""`)
		w.ask(apptest.Vars{"query": text, "operationName": "Chosen"}).wantRefused(t, notInSafelist, "publish Chosen with")
		w.post("{ __typename }", "").wantRefused(t, notInSafelist, "publish this one with")
	})

	t.Run("under only a service runs anything, and nothing registers itself", func(t *testing.T) {
		const text = "query Own { __typename }"
		member, service := on(t, only), &world{Server: only.Server, t: t, token: only.ServiceToken()}
		register, use := apptest.Vars{"query": text, "extensions": hashed(document.HashOf(text))}, apptest.Vars{"extensions": hashed(document.HashOf(text))}
		service.post("{ __schema { queryType { name } } }", "").wantSuccess(t)
		service.ask(register).wantText(t, otherAnswer)
		service.ask(use).wantRefused(t, "PERSISTED_QUERY_NOT_FOUND", "PersistedQueryNotFound")
		member.ask(register).wantRefused(t, notInSafelist, "only published")
		member.ask(use).wantRefused(t, notInList, document.HashOf(text))
	})

	t.Run("neither a known nor an unknown id runs a statement", func(t *testing.T) {
		for _, w := range []*world{on(t, open), on(t, only)} {
			w.token = ""
			expect.Equal(t, "statements", len(w.Statements.During(func() {
				w.ask(apptest.Vars{"documentId": whoHash}, from(ios1)...).wantText(t, `{"data":{"viewer":null}}`)
				w.ask(apptest.Vars{"documentId": strings.Repeat("x", 5000)}).wantRefused(t, notInList, "xxx")
			})), 0)
		}
	})

	t.Run("log runs, logs and counts what is not published, and only a published version is a label", func(t *testing.T) {
		w, madeUp := on(t, logging), document.Version{Client: `"made" up` + "\xff" + strings.Repeat("x", 500), Name: "9"}
		w.ask(apptest.Vars{"query": whoText}, from(ios2)...).wantText(t, whoAnswer)
		w.ask(apptest.Vars{"query": "query First { __typename }"}, from(ios2)...).wantText(t, otherAnswer)
		w.ask(apptest.Vars{"query": "query Second { __typename }"}, from(madeUp)...).wantText(t, otherAnswer)
		w.GraphQL(w.ServiceToken(), "query Third { __typename }", nil).WantData(`{"__typename": "Query"}`)
		w.WantMetric(`homefeed_graphql_client_operations_total{client="ios",version="2"}`, 2)
		w.WantMetric(`homefeed_graphql_unpublished_operations_total{client="ios",version="2"}`, 1)
		w.WantMetric(`homefeed_graphql_unpublished_operations_total{client="",version=""}`, 1)
		expect.Equal(t, "a made-up label", strings.Contains(w.Metrics(), `version="9"`), false)
		expect.Equal(t, "warnings", strings.Count(w.Log.String(), "ran an operation that is not published"), 2)
		expect.Contains(t, w.Log.String(), `"operation":"First","document_id":"","client_name":"ios","client_version":"2"`)
		w.AwaitLog(fmt.Sprintf(`"operation":"Second","client_name":"\"made\" up?%s","client_version":"9"`, strings.Repeat("x", 90)))

		// This app would fail under only, which runs its text but does not know its hash.
		automatic := hashed(document.HashOf(whoText + "\n"))
		w.ask(apptest.Vars{"query": whoText + "\n", "extensions": automatic}).wantText(t, whoAnswer)
		w.ask(apptest.Vars{"extensions": automatic}).wantText(t, whoAnswer)
		w.WantMetric(`homefeed_graphql_unpublished_operations_total{client="",version=""}`, 2)

		w.overSocket("graphql-transport-ws", apptest.Vars{"headers": apptest.Vars{"Apollographql-Client-Name": "ios", "apollographql-client-version": "1"}},
			apptest.Vars{"documentId": whoHash})
		w.WantMetric(`homefeed_graphql_client_operations_total{client="ios",version="1"}`, 1)
		w.AwaitLog(`"client_name":"ios","client_version":"1"`)
	})

	t.Run("every instance stops serving what only a retired version has", func(t *testing.T) {
		_, _, err := documentdb.New(open.DB).Retire(t.Context(), ios1)
		proctest.Must(t, err)
		document.AwaitInstances()
		for _, w := range []*world{on(t, open), on(t, only)} {
			w.ask(apptest.Vars{"documentId": "old"}).wantRefused(t, notInList, "old")
			w.ask(apptest.Vars{"documentId": whoHash}).wantText(t, whoAnswer)
		}
		on(t, only).post(watchText, "").wantRefused(t, notInSafelist, "only published")
	})
}

func TestUseIsSavedInTheBackgroundAndAtShutdown(t *testing.T) {
	t.Parallel()
	w := startAsFan(t)
	w.store(ios1, map[string]string{"both": whoText + " " + otherText})
	w.store(ios2, map[string]string{"both": whoText + " " + otherText})
	instance, first := w.peer(graphqlserver.OnlyPublished), w.Clock.Now().Unix()
	uses := func() map[document.Use]int64 {
		stored, err := documentdb.New(w.DB).Uses(t.Context())
		proctest.Must(t, err)
		seconds := map[document.Use]int64{}
		for use, at := range stored {
			seconds[use] = at.Unix() - first
		}
		return seconds
	}

	instance.ask(apptest.Vars{"documentId": "both", "operationName": "Who"}, from(ios1)...).wantText(t, whoAnswer)
	proctest.Await(t, "the use to be saved", func() bool { return len(uses()) > 0 })

	// A request that names no version counts for both.
	w.Clock.Advance(2 * time.Minute)
	instance.ask(apptest.Vars{"documentId": "both", "operationName": "Other"}).wantText(t, otherAnswer)
	instance.Stop()
	expect.Equal(t, "uses", uses(), map[document.Use]int64{
		{Version: ios1}: 0,
		{Version: ios1, DocumentID: "both", Operation: "Who"}:   0,
		{Version: ios1, DocumentID: "both", Operation: "Other"}: 120,
		{Version: ios2, DocumentID: "both", Operation: "Other"}: 120,
	})
}
