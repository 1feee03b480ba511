package streams_test

import (
	"errors"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// wantReconnect requires an ending after which a client connects again: a close code, or a clean end with no "complete".
func (st *stream) wantReconnect(over transport, code websocket.StatusCode) {
	st.t.Helper()
	ending := st.wantEnd()
	if over.name == socket.name && websocket.CloseStatus(ending) != code || over.name == sse.name && !errors.Is(ending, io.EOF) {
		st.t.Errorf("the stream ended with: %v", ending)
	}
}

func TestAStreamEndsWhenItsTokenExpires(t *testing.T) {
	t.Parallel()
	for name, keepAlive := range map[string]time.Duration{"while idle": 100 * time.Millisecond, "before the next event": time.Hour} {
		t.Run(name, func(t *testing.T) {
			onBothTransports(t, func(t *testing.T, over transport) {
				s := start(t, func(s *app.Settings) { s.GraphQL.KeepAlive = keepAlive })
				st := over.subscribe(t, s, s.Sign(core.Caller{Kind: core.Member, MemberID: fan}, time.Hour), wholeTab)
				st.next()
				s.Clock.Advance(time.Hour - time.Second)
				say(s, "in time")
				st.wantChange(chats)

				s.Clock.Advance(time.Second)
				if keepAlive == time.Hour {
					say(s, "too late")
				}
				if over.name == sse.name {
					st.wantError("UNAUTHENTICATED", "expired")
				}
				st.wantReconnect(over, 4403)
			})
		})
	}
}

func TestAStreamEndsWhenItsMemberIsDeactivatedOrDeleted(t *testing.T) {
	onBothTransports(t, func(t *testing.T, over transport) {
		s := start(t)
		for member, sql := range map[int64]string{
			fan:    `update member set is_active = false where id = $1`,
			friend: `delete from member where id = $1`,
		} {
			st := over.watch(t, s, member)
			awaitPolls(t, s, 2)
			s.Exec(sql, member)
			st.wantError("UNAUTHENTICATED", "no longer active")
			if ending := st.wantEnd(); !errors.Is(ending, errComplete) {
				t.Errorf("the stream ended with: %v", ending)
			}
		}
	})
}

func TestShutdownTellsClientsToConnectAgain(t *testing.T) {
	onBothTransports(t, func(t *testing.T, over transport) {
		s := start(t)
		peer := s.Peer()
		st := over.watch(t, s, fan)
		s.Stop()
		st.wantReconnect(over, websocket.StatusGoingAway)

		say(peer, "while away")
		if tab := over.subscribe(t, peer, peer.Token(fan), wholeTab).next().Data.Change.Tab; !strings.Contains(string(tab), "while away") {
			t.Errorf("the first event after reconnecting lacks the message: %s", tab)
		}
	})
}

func TestAMemberHasOnlySoManyStreamsOverBothTransports(t *testing.T) {
	onBothTransports(t, func(t *testing.T, over transport) {
		s := start(t, func(s *app.Settings) { s.StreamsPerMember = 2 })
		first, second := socket.watch(t, s, fan), sse.watch(t, s, fan)
		over.subscribe(t, s, s.Token(fan), wholeTab).wantError("LIMIT_EXCEEDED", "2 open streams")
		over.watch(t, s, friend)

		first.hangUp()
		proctest.Await(t, "the place to be free", func() bool { return over.subscribe(t, s, s.Token(fan), wholeTab).next().Errors == nil })
		say(s, "still here")
		second.wantChange(chats)
	})
}

func TestAReaderThatStallsIsDroppedAndOthersGoOn(t *testing.T) {
	onBothTransports(t, func(t *testing.T, over transport) {
		s := start(t, func(s *app.Settings) {
			s.HTTP.ClientTimeout, s.GraphQL.SocketTimeout = 3*time.Second, 3*time.Second
			s.GraphQL.KeepAlive = time.Hour
		})
		goLive(s, host)
		reader := over.subscribe(t, s, s.Token(friend), `subscription { followingTabChanged { sections } }`)
		reader.next()
		// Its client reads nothing, and events of 4 MiB soon fill the connection's buffers.
		over.dial(t.Context(), t, s.URL+"/graphql", s.Token(fan), apptest.Vars{"query": `subscription { followingTabChanged { tab {
			onAirLives { a: title b: title c: title d: title e: title f: title g: title h: title } } } }`})
		awaitOpen(t, s, over, 2)

		proctest.Await(t, "the stalled reader to be dropped", func() bool {
			s.Exec(`update live_room set title = repeat(md5(title), 16384)`)
			reader.next()
			return open(s, over, 1)
		})
		goLive(s, singer)
		reader.next()
	})
}

// It is not parallel, so every goroutine that serves a stream is this test's.
func TestAClosedStreamLeavesNoGoroutine(t *testing.T) {
	isRunning := func(name string) bool {
		buffer := make([]byte, 4<<20)
		return strings.Contains(string(buffer[:runtime.Stack(buffer, true)]), name)
	}
	whileOpen := []string{"stream.(*Stream)", "internal/api/graphqlserver"}
	whileReading := []string{"postgres.(*SharedQuery", "dataloader"}
	s := start(t)
	var streams []*stream
	for range 5 {
		streams = append(streams, socket.watch(t, s, fan), sse.watch(t, s, fan))
	}
	sse.subscribe(t, s, s.Token(fan), wholeTab).wantError("LIMIT_EXCEEDED", "10 open streams")
	for _, name := range whileOpen {
		proctest.Await(t, "a goroutine in "+name, func() bool { return isRunning(name) })
	}
	say(s, "an event on its way")
	for _, st := range streams {
		st.hangUp()
	}
	for _, name := range slices.Concat(whileOpen, whileReading) {
		proctest.Await(t, "the goroutines in "+name+" to end", func() bool { return !isRunning(name) })
	}
	awaitOpen(t, s, socket, 0)
	awaitOpen(t, s, sse, 0)
}

func TestAStreamEndsWhenTheMirrorLagsTooFar(t *testing.T) {
	onBothTransports(t, func(t *testing.T, over transport) {
		s := start(t)
		st := over.watch(t, s, fan)
		s.Exec(`insert into bff.mirror (current_at) values (now() - interval '16 minutes')`)
		st.wantError("UNAVAILABLE", "behind")
		awaitOpen(t, s, over, 0)
	})
}
