package api_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

const (
	reader           = 10
	acceptLanguage   = "Accept-Language"
	legacyTab        = "/api/v2/home/following"
	labelledSections = `{ onAirLives { title } recentChats { lastMessage } monthlySchedules { title } recentNews { body } }`
)

var (
	labels = map[string][]string{
		"ko": {"host님의 라이브", "[음성 메시지]", "[이미지]", "3위"},
		"en": {"host's live", "[Voice message]", "[Image]", "No. 3"},
		"ja": {"hostさんのライブ", "[音声メッセージ]", "[画像]", "3位"},
	}
	graphQLTab = "/graphql?query=" + url.QueryEscape(`{ followingTab `+labelledSections+` }`)
)

// startInLanguages serves the languages to a fan whose tab has every label.
func startInLanguages(t *testing.T, codes ...string) *apptest.Server {
	t.Helper()
	t.Parallel()
	s := apptest.Start(t, func(settings *app.Settings) {
		settings.HTTP.CORSOrigins = []string{"https://app.example.com"}
		if codes != nil {
			settings.Languages.Codes = codes
		}
	})
	s.Exec(`
		insert into member (id, nickname, role) values (1, 'host', 'CREATOR'), (10, 'fan', 'USER');
		insert into creator_following (member_id, creator_id, created_at) values (10, 1, '2026-01-01Z');
		insert into live_room (member_id, title, channel_name, begin_date_time) values (1, '', 'on', '2026-06-15 11:00+09');
		insert into chat_room (id, chat_type) values (1, 'DM'), (2, 'DM');
		insert into chat_participant (id, chat_room_id, participant_type, member_id) values
		    (1, 1, 'USER', 10), (2, 1, 'USER', 1), (3, 2, 'USER', 10), (4, 2, 'USER', 1);
		insert into chat_message (chat_room_id, participant_id, message_type, message) values (1, 2, 'VOICE', ''), (2, 4, 'IMAGE', '')`)
	apptest.Data[any](s.GraphQL(s.ServiceToken(), `mutation { creatorRankingPublish(input: {
		periodKey: "w", visibleFrom: "2026-06-15T09:00:00+09:00", entries: [{creatorId: 1, rank: 3}]}) { userErrors { code } } }`, nil))
	return s
}

// wantLabels fails unless an answer has every label of one language, and none of another.
func wantLabels(t *testing.T, want, answer string) {
	t.Helper()
	for code, texts := range labels {
		for _, text := range texts {
			if strings.Contains(answer, `"`+text+`"`) != (code == want) {
				t.Errorf("want the labels of %s alone, and %q is wrong in %s", want, text, answer)
			}
		}
	}
}

func calendarPath(s *apptest.Server, asked string) string {
	answer := s.Get("/graphql?query="+url.QueryEscape(`{ viewer { calendarUrl } }`), s.Token(reader), acceptLanguage, asked)
	return strings.TrimPrefix(apptest.Data[struct{ Viewer struct{ CalendarURL string } }](answer).Viewer.CalendarURL, s.URL)
}

func varies(answer apptest.Answer) []string {
	return strings.Fields(strings.ReplaceAll(strings.Join(answer.Header.Values("Vary"), ","), ",", " "))
}

func TestEveryRouteAnswersInTheAskedLanguageWhateverWasCachedBefore(t *testing.T) {
	s := startInLanguages(t, "ko", "en", "ja")
	pages := "/graphql?query=" + url.QueryEscape(`{ followingTab { onAirLives { title } }
		viewer { chats { nodes { lastMessage } } news { nodes { body } } } }`)
	for _, code := range []string{"en", "ko", "ja", "en"} {
		for _, path := range []string{graphQLTab, legacyTab, pages} {
			wantLabels(t, code, s.Get(path, s.Token(reader), acceptLanguage, code).Body)
		}
	}
}

func TestTheFirstLanguageAnswersWhoeverAsksForNoneThatIsServed(t *testing.T) {
	s := startInLanguages(t, "ja", "en")
	for _, asked := range []string{"", "ko", "fr", ";;;"} {
		wantLabels(t, "ja", s.Get(graphQLTab, s.Token(reader), acceptLanguage, asked).Body)
	}
	alone := s.Peer(func(settings *app.Settings) { settings.Languages.Codes = []string{"en"} })
	wantLabels(t, "en", alone.Get(legacyTab, s.Token(reader), acceptLanguage, "ko").Body)
}

func TestByDefaultTheAskedLanguageChangesNothing(t *testing.T) {
	s := startInLanguages(t)
	calendar := calendarPath(s, "en")
	for path, asking := range map[string]string{graphQLTab: graphQLTab, legacyTab: legacyTab, calendar: calendar + "?lang=en"} {
		plain, asked := s.Get(path, s.Token(reader)), s.Get(asking, s.Token(reader), acceptLanguage, "en")
		if plain.Body != asked.Body || !strings.Contains(asked.Body, labels["ko"][0]) || slices.Contains(varies(asked), acceptLanguage) {
			t.Errorf("%s varies by %v:\n%s\n%s", path, varies(asked), plain.Body, asked.Body)
		}
	}
	if feed := s.Get(calendar, "").Body; !strings.HasSuffix(calendar, ".ics") || !strings.Contains(feed, "NAME:팔로잉\r\n") {
		t.Errorf("%s holds %s", calendar, feed)
	}
}

func TestAnHTTPCacheKeepsTheLanguagesApart(t *testing.T) {
	s := startInLanguages(t, "ko", "en")
	calendar, _, _ := strings.Cut(calendarPath(s, "en"), "?")
	for _, path := range []string{graphQLTab, legacyTab, calendar} {
		get := func(code, etag string) apptest.Answer {
			return s.Get(path, s.Token(reader), acceptLanguage, code, "If-None-Match", etag, "Origin", "https://app.example.com")
		}
		first := get("en", "")
		same, other := get("en", first.Header.Get("ETag")), get("ko", first.Header.Get("ETag"))
		if same.Status != http.StatusNotModified || other.Status != http.StatusOK {
			t.Errorf("%s: status %d in the same language, and %d in another", path, same.Status, other.Status)
		}
		for _, answer := range []apptest.Answer{first, same, other} {
			for _, name := range []string{acceptLanguage, "Origin", "Accept-Encoding", "Authorization"} {
				if !slices.Contains(varies(answer), name) {
					t.Errorf("%s: the %d varies by %v, without %s", path, answer.Status, varies(answer), name)
				}
			}
		}
	}
}

func TestACalendarURLKeepsTheLanguageThatItWasAskedIn(t *testing.T) {
	s := startInLanguages(t, "ko", "en", "ja")
	bare, _, _ := strings.Cut(calendarPath(s, ""), "?")
	for _, c := range []struct{ path, asked, code, name string }{
		{calendarPath(s, "ja-JP"), "en", "ja", "フォロー中"},
		{calendarPath(s, ""), "en", "ko", "팔로잉"},
		{bare + "?lang=EN_us", "", "en", "Following"},
		{bare + "?lang=fr", "", "ko", "팔로잉"},
		{bare, "", "ko", "팔로잉"},
		{bare, "ja", "ja", "フォロー中"},
	} {
		feed := s.Get(c.path, "", acceptLanguage, c.asked).Body
		if !strings.Contains(feed, "SUMMARY:"+labels[c.code][0]) || !strings.Contains(feed, "X-WR-CALNAME:"+c.name) {
			t.Errorf("%s with %q: want %s, got %s", c.path, c.asked, c.code, feed)
		}
	}
}

func TestASocketTakesItsLanguageFromConnectionInitOrElseTheUpgrade(t *testing.T) {
	s := startInLanguages(t, "ko", "en", "ja")
	for payload, want := range map[string]string{
		`null`:                                  "ja",
		`{"Accept-Language": "en-US,en;q=0.9"}`: "en",
		`{"accept-language": "ko"}`:             "ko",
		`{"acceptLanguage": "en"}`:              "en",
		`{"accept_language": "en_GB"}`:          "en",
		`{"headers": {"Accept-Language":"en"}}`: "en",
		`{"Accept-Language": "fr"}`:             "ko",
		`{"Accept-Language": 7}`:                "ja",
	} {
		t.Run(payload, func(t *testing.T) {
			ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
			defer cancel()
			conn, _, err := websocket.Dial(ctx, s.URL+"/graphql", &websocket.DialOptions{
				Subprotocols: []string{"graphql-transport-ws"},
				HTTPHeader:   http.Header{acceptLanguage: {"ja"}, "Authorization": {"Bearer " + s.Token(reader)}},
			})
			proctest.Must(t, err)
			defer func() { _ = conn.CloseNow() }()
			exchange := func(message apptest.Vars) string {
				proctest.Must(t, wsjson.Write(ctx, conn, message))
				_, answer, err := conn.Read(ctx)
				proctest.Must(t, err)
				return string(answer)
			}
			exchange(apptest.Vars{"type": "connection_init", "payload": json.RawMessage(payload)})
			for _, query := range []string{`subscription { followingTabChanged { tab ` + labelledSections + ` } }`, `{ followingTab ` + labelledSections + ` }`} {
				wantLabels(t, want, exchange(apptest.Vars{"type": "subscribe", "id": query[:1], "payload": apptest.Vars{"query": query}}))
			}
		})
	}
}
