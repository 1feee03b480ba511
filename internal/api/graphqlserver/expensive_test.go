package graphqlserver_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
)

// costly holds fields that make an operation expensive.
var costly = func() (fields string) {
	for i := range 41 {
		fields += fmt.Sprintf(" b%d: b", i)
	}
	return fields
}()

// gate stops its callers until it is opened, and counts them.
type gate struct {
	arrived atomic.Int64
	opened  chan struct{}
}

func newGate() *gate { return &gate{opened: make(chan struct{})} }

func (g *gate) pass() {
	g.arrived.Add(1)
	<-g.opened
}

func (g *gate) resolve(context.Context) (string, error) {
	g.pass()
	return "late", nil
}

func (g *gate) await(t *testing.T, count int64) {
	t.Helper()
	eventually(t, func() error {
		if n := g.arrived.Load(); n < count {
			return fmt.Errorf("%d of %d have arrived", n, count)
		}
		return nil
	})
}

func TestExpensiveOperationsThatAreStuckHoldUpNoOtherOperationOrEvent(t *testing.T) {
	t.Parallel()
	const stuck = 80
	for name, ask := range map[string]func(*fixture) string{
		"costly": func(f *fixture) string { return f.answer(plainJSON, "{ node { required }"+costly+"}") },
		"in many parts": func(f *fixture) string {
			return f.answer(apolloAccept, "{ node { required "+strings.Repeat("... @defer { b } ", 17)+"} }")
		},
		"on sockets": func(f *fixture) string { return f.connect().ask("{ node { required }" + costly + "}") },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			table := newGate()
			schema, feeds := feeding(resolvers{"required": table.resolve})
			f := start(t, schema)
			subscriber := transports["sse"](f, "subscription { changed { a nodes { nodes { nodes { a b c: a d: b } } } } }")
			source := await(t, feeds)

			var clients sync.WaitGroup
			defer clients.Wait()
			defer close(table.opened)
			for range stuck {
				clients.Go(func() { contains(t, ask(f), `"required":"late"`) })
			}
			table.await(t, stuck)
			contains(t, f.answer(plainJSON, "{"+costly+"}"), `"b40":"b"`)
			contains(t, f.connect().ask("{"+costly+"}"), `"b40":"b"`)
			source.events <- "one"
			contains(t, subscriber.next(), `{"data":{"changed":{"a":"one"`)
		})
	}
}

func TestOnlyFourExpensiveAnswersAreWrittenAtOnceAndCheapOnesPass(t *testing.T) {
	t.Parallel()
	const sent = 16
	read, writing := newGate(), newGate()
	close(read.opened)
	f := start(t, &toySchema{resolvers: resolvers{"a": read.resolve}, writingLate: writing.pass})
	var clients sync.WaitGroup
	defer clients.Wait()
	defer close(writing.opened)
	for range sent {
		clients.Go(func() { contains(t, f.answer(plainJSON, "{ a"+costly+"}"), `{"data":{"a":"late"`) })
	}
	read.await(t, sent)
	writing.await(t, 4)

	for range sent { // as many round trips, in which the others would have started
		equal(t, f.answer(plainJSON, `{b}`), `{"data":{"b":"b"}}`)
	}
	equal(t, writing.arrived.Load(), 4)
}

func TestIntrospectionsThatWaitLeavePlacesForOtherRequests(t *testing.T) {
	t.Parallel()
	const sent, admitted = 150, 68 // more are sent than the HTTP server has places
	var refused atomic.Int64
	running := newGate()
	f := start(t, &toySchema{resolvers: resolvers{"a": running.resolve}})
	var clients sync.WaitGroup
	defer clients.Wait()
	defer close(running.opened)
	for range sent {
		clients.Go(func() {
			response := f.send(plainJSON, `{ a __type(name: "Node") { name } }`)
			if text, _ := io.ReadAll(response.Body); strings.Contains(string(text), "limit of 4 introspections") {
				equal(t, response.Status+", retry after "+response.Header.Get("Retry-After"), "503 Service Unavailable, retry after 1")
				refused.Add(1)
			}
		})
	}
	eventually(t, func() error {
		if n := refused.Load(); n != sent-admitted {
			return fmt.Errorf("%d were refused", n)
		}
		return nil
	})
	running.await(t, 4)
	equal(t, f.answer(plainJSON, `{b}`), `{"data":{"b":"b"}}`)
	equal(t, running.arrived.Load(), 4)
}
