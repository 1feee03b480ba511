package graphqlserver_test

import (
	"bufio"
	"context"
	"io"
	"mime/multipart"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/99designs/gqlgen/graphql"
	"github.com/coder/websocket"

	"github.com/homefeed-bff/homefeed/domain/core"
)

const (
	eventStream  = "text/event-stream"
	apolloStream = `multipart/mixed;subscriptionSpec="1.0", application/json`
	changes      = `subscription { changed { a } }`
)

// feed is the resolver's side of one subscription.
type feed struct {
	events chan string
	done   <-chan struct{}
	fail   func(error)
}

// feeding returns a schema whose subscriptions are handed to the test.
func feeding(fields resolvers) (*toySchema, <-chan feed) {
	feeds := make(chan feed, 100)
	return &toySchema{resolvers: fields, changed: func(ctx context.Context) (<-chan string, error) {
		events := make(chan string, 1)
		feeds <- feed{events: events, done: ctx.Done(), fail: func(err error) { graphql.AddError(ctx, err); close(events) }}
		return events, nil
	}}, feeds
}

// stream is a client's side of one subscription.
type stream struct {
	next   func() string // the next result
	rest   func() string // all that is left, to the end of the subscription
	hangUp func()
}

var transports = map[string]func(f *fixture, query string) stream{
	"sse": func(f *fixture, query string) stream {
		body := f.send(eventStream, query).Body
		lines := bufio.NewReader(body)
		return stream{
			next: func() string { return lineWith(f.t, lines, "data:") },
			rest: func() string {
				text, err := io.ReadAll(lines)
				must(f.t, err)
				return strings.Join(strings.Fields(strings.ReplaceAll("\n"+string(text), "\n:\n", "\n")), " ")
			},
			hangUp: func() { _ = body.Close() },
		}
	},
	"multipart": func(f *fixture, query string) stream {
		body := f.send(apolloStream, query).Body
		lines := bufio.NewReader(body)
		return stream{
			next: func() string { return strings.TrimSuffix(lineWith(f.t, lines, `{"payload":`), "}") },
			rest: func() string {
				text, err := io.ReadAll(lines)
				must(f.t, err)
				framing := strings.NewReplacer("--graphql--", "end", "--graphql", "", "content-type: application/json", "", "\n{}", "")
				return strings.Join(strings.Fields(framing.Replace(string(text))), " ")
			},
			hangUp: func() { _ = body.Close() },
		}
	},
	"legacy websocket": func(f *fixture, query string) stream {
		socket := f.connectLegacy()
		socket.start("1", query)
		return stream{
			next: func() string {
				return strings.TrimSuffix(strings.TrimPrefix(socket.readLegacy(), `{"id":"1","type":"data","payload":`), "}")
			},
			rest:   socket.readLegacy,
			hangUp: func() { _ = socket.conn.CloseNow() },
		}
	},
	"websocket": func(f *fixture, query string) stream {
		socket := f.connect()
		socket.subscribe("1", query)
		return stream{
			next: func() string {
				return strings.TrimSuffix(strings.TrimPrefix(socket.read(), `{"id":"1","type":"next","payload":`), "}")
			},
			rest:   socket.read,
			hangUp: func() { _ = socket.conn.CloseNow() },
		}
	},
}

// onEachTransport runs a test with the ending that each transport should give.
func onEachTransport(t *testing.T, endings map[string]string, test func(t *testing.T, open func(*fixture, string) stream, ending string)) {
	t.Parallel()
	for name, open := range transports {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, open, endings[name])
		})
	}
}

func TestEachEventHasAScopeOfItsOwnAndAClosedChannelCompletes(t *testing.T) {
	endings := map[string]string{
		"sse": "event: complete data:", "multipart": "end",
		"websocket": `{"id":"1","type":"complete"}`, "legacy websocket": `{"id":"1","type":"complete"}`,
	}
	onEachTransport(t, endings, func(t *testing.T, open func(*fixture, string) stream, ending string) {
		schema, feeds := feeding(resolvers{"b": scopeNumber})
		client := open(start(t, schema), `subscription { changed { a ... @defer { b } } }`)
		source := await(t, feeds)
		source.events <- "one\n둘"
		equal(t, client.next(), `{"data":{"changed":{"a":"one\n둘","b":"2"}}}`)
		source.events <- "three"
		equal(t, client.next(), `{"data":{"changed":{"a":"three","b":"3"}}}`)
		close(source.events)
		equal(t, client.rest(), ending)
	})
}

func TestAFailedFieldDoesNotEndAStream(t *testing.T) {
	onEachTransport(t, nil, func(t *testing.T, open func(*fixture, string) stream, _ string) {
		schema, feeds := feeding(resolvers{"b": func(context.Context) (string, error) { panic(errDriver) }})
		client := open(start(t, schema), `subscription { changed { a b } }`)
		defer client.hangUp()
		source := await(t, feeds)
		for _, event := range []string{"one", "two"} {
			source.events <- event
			result := client.next()
			contains(t, result, `"a":"`+event+`","b":null`)
			equal(t, strings.Count(result, "INTERNAL"), 1)
		}
	})
}

func TestAResolversErrorRefusesOrEndsAStream(t *testing.T) {
	endings := map[string]string{
		"sse": `event: complete data:`, "multipart": "}]}} end",
		"websocket": `{"id":"1","type":"error","payload":[`, "legacy websocket": `{"id":"1","type":"error","payload":{`,
	}
	onEachTransport(t, endings, func(t *testing.T, open func(*fixture, string) stream, ending string) {
		gone := core.NewError(core.Unauthenticated, "log in")
		refusing := &toySchema{changed: func(context.Context) (<-chan string, error) { return nil, gone }}
		contains(t, open(start(t, refusing), changes).rest(), ending, `"log in"`, "UNAUTHENTICATED")
		contains(t, open(start(t, refusing), `subscription { nothing }`).rest(), "GRAPHQL_VALIDATION_FAILED")

		schema, feeds := feeding(nil)
		client := open(start(t, schema), changes)
		source := await(t, feeds)
		source.events <- "last"
		source.fail(gone)
		equal(t, client.next(), `{"data":{"changed":{"a":"last"}}}`)
		contains(t, client.rest(), ending, `"log in"`, "UNAUTHENTICATED")
	})
}

var expiredEndings = map[string]string{
	"sse":       `event: next data: {"errors":[{"message":"the token has expired: get a new one","extensions":{"code":"UNAUTHENTICATED"}}]}`,
	"multipart": `{"payload":null,"errors":[{"message":"the token has expired: get a new one","extensions":{"code":"UNAUTHENTICATED"}}]} end`,
	"websocket": closedWith(4403),
	"legacy websocket": `{"type":"connection_error","payload":{"message":"the token has expired: get a new one","extensions":{"code":"UNAUTHENTICATED"}}} ` +
		closedWith(4403),
}

func TestAnIdleStreamEndsWhenItsTokenExpires(t *testing.T) {
	onEachTransport(t, expiredEndings, func(t *testing.T, open func(*fixture, string) stream, ending string) {
		schema, feeds := feeding(nil)
		f := start(t, schema, func(s *settings) { s.GraphQL.KeepAlive = 200 * time.Millisecond })
		client := open(f, changes)
		source := await(t, feeds)
		f.elapsed.Store(int64(tokenTTL))
		equal(t, client.rest(), ending)
		await(t, source.done)
	})
}

func TestNoEventIsSentFromTheMomentTheTokenExpires(t *testing.T) {
	onEachTransport(t, expiredEndings, func(t *testing.T, open func(*fixture, string) stream, ending string) {
		schema, feeds := feeding(nil)
		f := start(t, schema)
		client := open(f, changes)
		source := await(t, feeds)
		f.elapsed.Store(int64(tokenTTL - time.Second))
		source.events <- "in time"
		contains(t, client.next(), "in time")
		f.elapsed.Store(int64(tokenTTL))
		source.events <- "too late"
		equal(t, client.rest(), ending)
	})
}

func TestShutdownClosesAStreamWithoutCompletingIt(t *testing.T) {
	endings := map[string]string{
		"sse": "", "multipart": `{"payload":null,"errors":[{"message":"the server is shutting down: connect again","extensions":{"code":"UNAVAILABLE"}}]} end`,
		"websocket": closedWith(websocket.StatusGoingAway), "legacy websocket": closedWith(websocket.StatusGoingAway),
	}
	onEachTransport(t, endings, func(t *testing.T, open func(*fixture, string) stream, ending string) {
		schema, feeds := feeding(nil)
		f := start(t, schema)
		client := open(f, changes)
		source := await(t, feeds)
		f.shutDown()
		equal(t, client.rest(), ending)
		await(t, source.done)
	})
}

func TestAHangUpEndsTheResolversContext(t *testing.T) {
	onEachTransport(t, nil, func(t *testing.T, open func(*fixture, string) stream, _ string) {
		schema, feeds := feeding(nil)
		f := start(t, schema)
		client := open(f, changes)
		source := await(t, feeds)
		f.awaitOpenSubscriptions(1)
		client.hangUp()
		await(t, source.done)
		f.awaitOpenSubscriptions(0)
	})
}

func TestAReaderThatStallsIsDroppedWhileOthersAreServed(t *testing.T) {
	onEachTransport(t, nil, func(t *testing.T, open func(*fixture, string) stream, _ string) {
		schema, feeds := feeding(nil)
		f := start(t, schema, func(s *settings) {
			s.GraphQL.KeepAlive, s.GraphQL.SocketTimeout, s.HTTP.ClientTimeout = time.Hour, 2*time.Second, 2*time.Second
		})
		defer open(f, changes).hangUp()
		stalled := await(t, feeds)
		reader := open(f, changes)
		defer reader.hangUp()
		healthy := await(t, feeds)

		large := strings.Repeat("x", 1<<20)
		for timeout := time.After(waitLimit); ; {
			healthy.events <- "small"
			contains(t, reader.next(), "small")
			select {
			case stalled.events <- large:
			case <-time.After(50 * time.Millisecond):
			case <-stalled.done:
				return
			case <-timeout:
				t.Fatal("the stalled reader was not dropped")
			}
		}
	})
}

func TestAnIdleEventStreamIsKeptAlive(t *testing.T) {
	t.Parallel()
	schema, _ := feeding(nil)
	f := start(t, schema, func(s *settings) { s.GraphQL.KeepAlive = 10 * time.Millisecond })
	lines := bufio.NewReader(f.send(eventStream, changes).Body)
	for range 3 {
		equal(t, lineWith(t, lines, ":"), "")
	}
}

func TestAnIdleMultipartStreamGetsHeartbeats(t *testing.T) {
	t.Parallel()
	schema, _ := feeding(nil)
	response := start(t, schema, func(s *settings) { s.GraphQL.KeepAlive = 10 * time.Millisecond }).send(apolloStream, changes)
	for parts, left := multipart.NewReader(response.Body, "graphql"), 3; left > 0; left-- {
		part, err := parts.NextPart()
		must(t, err)
		text, err := io.ReadAll(part)
		must(t, err)
		equal(t, part.Header.Get("Content-Type")+" "+string(text), "application/json {}")
	}
}

func TestASubscriptionIsSentInAFormatThatItsClientNames(t *testing.T) {
	t.Parallel()
	schema, _ := feeding(nil)
	f := start(t, schema)
	const events, parts, refusal = "200 text/event-stream", `200 multipart/mixed;boundary="graphql";subscriptionSpec=1.0`, "406 application/json"
	for accept, want := range map[string]string{
		"text/event-stream, multipart/mixed":                                       events, // urql
		"multipart/mixed;boundary=graphql;subscriptionSpec=1.0,application/json":   parts,
		"multipart/mixed;deferSpec=20220824, multipart/mixed;subscriptionSpec=1.0": parts,
		"multipart/mixed;subscriptionSpec=2.0":                                     refusal,
		"multipart/mixed;subscriptionSpec=1.0;q=0":                                 refusal,
		"multipart/mixed": refusal,
	} {
		response := f.send(accept, changes)
		contains(t, response.Status[:4]+response.Header.Get("Content-Type"), want)
	}
}

func TestAnInvalidSubscriptionIsRefusedInAFormatThatItsClientReads(t *testing.T) {
	t.Parallel()
	f := start(t, &toySchema{})
	const invalid = `subscription { nothing }`
	contains(t, f.answer(eventStream, invalid), "event: next\ndata: {\"errors\"", "event: complete")
	equal(t, f.answer(apolloStream, invalid), f.answer(plainJSON, invalid))
	contains(t, f.connect().ask(invalid), `{"id":"q","type":"error","payload":[`)
}

// BenchmarkIdleStream reports the heap and stack of a stream that has sent a tab-sized event.
// The figure includes the test's own client.
func BenchmarkIdleStream(b *testing.B) {
	inUse := func() float64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC() // empties the pools
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc + stats.StackInuse)
	}
	for name, open := range transports {
		b.Run(name, func(b *testing.B) {
			schema, feeds := feeding(nil)
			f, before := start(b, schema), inUse()
			for range b.N {
				client := open(f, changes)
				defer client.hangUp()
				await(b, feeds).events <- strings.Repeat("x", 20<<10)
				client.next()
			}
			b.ReportMetric((inUse()-before)/1024/float64(b.N), "KiB/stream")
		})
	}
}
