package operations_test

import (
	"bufio"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"
	otlp "go.opentelemetry.io/proto/otlp/trace/v1"

	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/internal/testkit/redistest"
)

const operation = "POST /graphql > query Tab > "

func TestATabContinuesTheCallersTraceDownToItsSQLAndIsSentAtShutdown(t *testing.T) {
	w := traced(t, proctest.Env{"OTEL_SERVICE_NAME": "feed-eu"}, func(w tracingWorld) {
		w.tab(traceparent)
	})
	wantAmong(t, w.paths(traceID), operation+"sql Viewers", operation+"section followingCreators", operation+"section onAirLives",
		operation+"section recentChats > sql ", operation+"section monthlySchedules > sql ", operation+"section recentNews > sql Inboxes")
	if parent := hex.EncodeToString(w.find(t, "POST /graphql").GetParentSpanId()); parent != callerSpanID {
		t.Errorf("the request's parent is %q", parent)
	}
	if !strings.Contains(w.received(), "feed-eu") {
		t.Error("the service's name was not sent")
	}
}

func TestEachOfTheRequestsThatShareAStatementHasItsSpanOnce(t *testing.T) {
	ids := make([]string, 40)
	w := traced(t, proctest.Env{"GOMAXPROCS": "2"}, func(w tracingWorld) { // so that a second statement waits for the first
		var requests sync.WaitGroup
		for i := range ids {
			ids[i] = fmt.Sprintf("%032x", i+1)
			requests.Go(func() { w.tab("00-" + ids[i] + "-" + callerSpanID + "-01") })
		}
		requests.Wait()
	})
	for _, id := range ids {
		reads := slices.DeleteFunc(w.paths(id), func(path string) bool { return !strings.Contains(path, "sql Viewers") })
		if !slices.Equal(reads, []string{operation + "sql Viewers"}) {
			t.Errorf("trace %s reads the member in %q", id, reads)
		}
	}
}

func TestRedisAndJobsHaveSpansAndPollsAndProbesHaveNone(t *testing.T) {
	w := startTracing(t, proctest.Env{"REDIS_URL": redistest.Start(t).URL, "HOMEFEED_AUTO_ANNOUNCE": "true", "OTEL_BSP_SCHEDULE_DELAY": "20"})
	w.exec(`
		insert into server (id, manager_id, name, description, is_open) values (1, 1, 'club', '', true);
		insert into server_member (server_id, member_id) values (1, 10);
		insert into category (id, server_id, name) values (1, 1, 'all');
		insert into channel (id, server_id, category_id, name, channel_type) values (1, 1, 1, 'general', 'CHAT')`)
	w.Data(proctest.Token(t, tracedFan), `mutation Visit { channelVisit(channelId: 1) { userErrors { code } } }`)
	proctest.Await(t, "a job's SQL", func() bool {
		return slices.ContainsFunc(w.paths(""), regexp.MustCompile(`^job \S+ > sql `).MatchString)
	})
	w.stop()
	wantAmong(t, w.paths(""), "POST /graphql > mutation Visit > redis PIPELINE")
	for _, path := range w.paths("") {
		if !strings.HasPrefix(path, "job ") && !strings.HasPrefix(path, "POST /graphql") {
			t.Errorf("a trace begins with %q", path)
		}
	}
}

func TestSpansHoldNoTokenSecretTextOrErrorMessage(t *testing.T) {
	token, secret := proctest.Token(t, host), ""
	w := traced(t, nil, func(w tracingWorld) {
		w.exec(`
		create function refuse() returns trigger language plpgsql as $$ begin raise 'refused %', new.content; end $$;
		create trigger refuse before insert on creator_community for each row execute function refuse()`)
		w.Ask(token, `mutation Post { postCreate(input: {text: "private-literal"}) { post { id } } }`)
		w.Get("/graphql?"+url.Values{
			"query": {`query Page($after: String) { viewer { news(after: $after) { nodes { id } } } }`}, "variables": {`{"after": "private-variable"}`},
		}.Encode(), token)
		secret = regexp.MustCompile(`/calendar/(\w+)`).FindStringSubmatch(w.Data(token, `{ viewer { calendarUrl } }`))[1]
		if answer := w.Get("/calendar/"+secret+".ics", ""); answer.Status != http.StatusOK {
			t.Fatal(answer)
		}
		w.Get("/private-path", token)
	})

	wantAmong(t, w.paths(""), "GET /calendar/{secret} > sql ", "GET /graphql > query Page", "POST /graphql > mutation Post > sql ")
	for _, private := range []string{token, secret, "private-", "refused", "creator_community"} {
		if strings.Contains(w.received(), private) {
			t.Errorf("the spans hold %q", private)
		}
	}
	failed, refused := w.find(t, "mutation Post").GetStatus().GetCode(), w.find(t, "query Page").GetStatus().GetCode()
	if failed != otlp.Status_STATUS_CODE_ERROR || refused != otlp.Status_STATUS_CODE_UNSET || !strings.Contains(w.received(), "P0001") {
		t.Errorf("the server's fault has %s and the client's %s, or the SQLSTATE is missing", failed, refused)
	}
}

func TestAStreamsSpansEndWhileItIsOpenAndItsLaterEventsAddNone(t *testing.T) {
	w := startTracing(t, proctest.Env{"OTEL_BSP_SCHEDULE_DELAY": "20"})
	const watch = `subscription Watch { followingTabChanged { tab { onAirLives { title } } } }`
	header := http.Header{"Authorization": {"Bearer " + proctest.Token(t, tracedFan)}, "Accept": {"text/event-stream"}}
	header.Set("apollographql-client-name", "phone-\xff") // the exporter refuses a text that is not UTF-8

	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, w.URL+"/graphql?query="+url.QueryEscape(watch), nil)
	proctest.Must(t, err)
	request.Header = header
	events, err := http.DefaultClient.Do(request)
	proctest.Must(t, err)
	defer events.Body.Close()
	for lines := bufio.NewScanner(events.Body); !strings.HasPrefix(lines.Text(), "data:"); {
		if !lines.Scan() {
			t.Fatal("the stream ended before its first event")
		}
	}

	conn, _, err := websocket.Dial(t.Context(), w.URL+"/graphql", &websocket.DialOptions{Subprotocols: []string{"graphql-transport-ws"}, HTTPHeader: header})
	proctest.Must(t, err)
	defer func() { _ = conn.CloseNow() }()
	readUntil := func(text string) {
		for message := []byte(nil); !strings.Contains(string(message), text); proctest.Must(t, err) {
			_, message, err = conn.Read(t.Context())
		}
	}
	proctest.Must(t, wsjson.Write(t.Context(), conn, map[string]any{"type": "connection_init"}))
	for id, query := range map[string]string{"1": watch, "2": tabQuery} {
		proctest.Must(t, wsjson.Write(t.Context(), conn, map[string]any{"type": "subscribe", "id": id, "payload": map[string]any{"query": query}}))
		readUntil(`"id":"` + id + `"`)
	}
	for _, want := range []string{"GET /graphql > subscription Watch", "subscription Watch", "query Tab > section recentNews"} {
		proctest.Await(t, want, func() bool { return slices.Contains(w.paths(""), want) })
	}
	for _, name := range []string{"GET /graphql", "subscription Watch"} {
		expect.Contains(t, w.find(t, name).String(), "homefeed.client.name", "phone-?")
	}

	var changedAt uint64
	proctest.Must(t, w.sql.QueryRow(t.Context(), `insert into live_room (member_id, title, channel_name, begin_date_time)
		values (1, 'on air', 'on', now()) returning (extract(epoch from now()) * 1e9)::bigint`).Scan(&changedAt))
	readUntil("on air")
	_ = conn.CloseNow()
	w.stop()
	paths := w.paths("")
	for i, span := range w.spans {
		if strings.Contains(paths[i], "subscription Watch") && span.GetStartTimeUnixNano() > changedAt {
			t.Errorf("the event added %q", paths[i])
		}
	}
}
