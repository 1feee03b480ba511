// Package following_test tests the following tab and its inbox from outside, through HTTP and plain SQL.
package following_test

import (
	"context"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// Every world starts with these. The fan has followed Ara since January.
const (
	ara, bom, cho int64 = 1, 2, 3 // creators
	fan, guest    int64 = 1001, 1002
	backOffice    int64 = apptest.BackOffice
	nobody        int64 = apptest.Anonymous
)

const (
	cdn          = "https://cdn.example"
	defaultImage = cdn + "/profile/default-profile.png"
	day          = 24 * time.Hour
)

var noon = apptest.Noon // 2026-06-15 12:00+09

type world struct {
	*apptest.Server
	t *testing.T
}

// start runs the test in parallel, on a world of its own.
func start(t *testing.T, options ...apptest.Option) *world {
	t.Helper()
	t.Parallel()
	return newWorld(t, apptest.Start(t, append([]apptest.Option{withCDN}, options...)...))
}

// startOnNewDatabase is for a test that counts pages or dead rows, which earlier tests would add to.
func startOnNewDatabase(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	return newWorld(t, apptest.StartOn(t, pgtest.URL(t), apptest.NewClock(apptest.Noon), withCDN))
}

func withCDN(s *app.Settings) { s.CDNURL = cdn + "/" }

func newWorld(t *testing.T, server *apptest.Server) *world {
	t.Helper()
	w := &world{server, t}
	w.Add(apptest.People{
		Creators: apptest.Nicknames{ara: "Ara", bom: "Bom", cho: "Cho"},
		Users:    apptest.Nicknames{fan: "Fan", guest: "Guest"},
		Follows:  apptest.Follows{fan: {ara}},
	})
	return w
}

func (w *world) peer(options ...apptest.Option) *world { return &world{w.Peer(options...), w.t} }

// fill gives the fan one item in every section, all with the id 1.
func (w *world) fill() {
	w.t.Helper()
	w.Exec(`
		insert into live_room (id, member_id, title, channel_name, begin_date_time) values (1, 1, 'Radio', 'on', '2026-06-14 23:00+09');
		insert into content (id, member_id, title, release_date, created_at) values (1, 1, 'Song', '2026-06-20 18:30+09', '2026-06-01Z');
		insert into creator_community (id, member_id, content, created_at) values (1, 1, 'Hello', '2026-06-10Z');
		insert into chat_room (id, chat_type) values (1, 'DM');
		insert into chat_participant (id, chat_room_id, participant_type, member_id) values (1, 1, 'USER', 1001), (2, 1, 'USER', 1);
		insert into chat_message (id, chat_room_id, participant_id, message, created_at) values (1, 1, 2, 'Hi', '2026-06-11Z')`)
	w.do(backOffice, `postAnnounce(id: 1)`)
}

type payload struct {
	Item struct {
		ID int64 `json:",string"`
	}
	SkippedCreatorIDs []string
	UserErrors        []apptest.UserError
}

var itemMutation = regexp.MustCompile(`^(post|audio|live)(Create|Upload|Update|Delete|Schedule|Start|End)`)

// send runs one mutation field, given as a format. Strings and times among the arguments become GraphQL literals.
func (w *world) send(caller int64, field string, args ...any) apptest.Answer {
	w.t.Helper()
	literals := make([]any, len(args))
	for i, arg := range args {
		literals[i] = literal(arg)
	}
	selection := "userErrors { code field message }"
	if match := itemMutation.FindStringSubmatch(field); match != nil {
		selection += " item: " + match[1] + " { id }"
	} else if strings.HasPrefix(field, "creatorRankingPublish") {
		selection += " skippedCreatorIds"
	}
	return w.GraphQL(w.Token(caller), "mutation { result: "+fmt.Sprintf(field, literals...)+" { "+selection+" } }", nil)
}

func literal(value any) string {
	text, _ := json.Marshal(value) // tests pass only numbers, booleans, strings and times
	return string(text)
}

func (w *world) try(caller int64, field string, args ...any) payload {
	w.t.Helper()
	return apptest.Data[struct{ Result payload }](w.send(caller, field, args...)).Result
}

// do runs a mutation that must succeed, and returns the id of its post, audio or live.
func (w *world) do(caller int64, field string, args ...any) int64 {
	w.t.Helper()
	result := w.try(caller, field, args...)
	if len(result.UserErrors) > 0 {
		w.t.Fatalf("%.200s: %v", field, result.UserErrors)
	}
	return result.Item.ID
}

// refused runs a mutation that must give one user error, written as "CODE field". It returns the message.
func (w *world) refused(want string, caller int64, field string, args ...any) string {
	w.t.Helper()
	result := w.try(caller, field, args...)
	if len(result.UserErrors) != 1 || result.UserErrors[0].Code+" "+result.UserErrors[0].Field != want || result.Item.ID != 0 {
		w.t.Errorf("%.200s with %.60v: want %s, got %+v", field, args, want, result)
		return ""
	}
	return result.UserErrors[0].Message
}

func (w *world) follow(member, creator int64) {
	w.t.Helper()
	w.do(member, `creatorFollow(creatorId: %s)`, creator)
}

func (w *world) unfollow(member, creator int64) {
	w.t.Helper()
	w.do(member, `creatorUnfollow(creatorId: %s)`, creator)
}

func (w *world) post(creator int64, text string) int64 {
	w.t.Helper()
	return w.do(creator, `postCreate(input: {text: %s})`, text)
}

// upload gives the audio its name as title and as detail, so that it reads the same in the schedule and the news.
func (w *world) upload(creator int64, name string, release time.Time) int64 {
	w.t.Helper()
	return w.do(creator, `audioUpload(input: {title: %[1]s, detail: %[1]s, releaseAt: %[2]s})`, name, release)
}

func (w *world) moveRelease(creator, id int64, release time.Time) {
	w.t.Helper()
	w.do(creator, `audioUpdate(id: %s, input: {releaseAt: %s})`, id, release)
}

// rank publishes entries written in GraphQL, and returns the skipped creators.
func (w *world) rank(period string, from time.Time, entries string) []string {
	w.t.Helper()
	result := w.try(backOffice, `creatorRankingPublish(input: {periodKey: %s, visibleFrom: %s, entries: [`+entries+`]})`, period, from)
	expect.Equal(w.t, "the ranking's user errors", result.UserErrors, nil)
	return result.SkippedCreatorIDs
}

// attempt runs SQL on a connection or a transaction of the test's own.
func attempt[Tag any](t *testing.T, exec func(context.Context, string, ...any) (Tag, error), sql string) {
	t.Helper()
	if _, err := exec(t.Context(), sql); err != nil {
		t.Fatalf("%s: %v", sql, err)
	}
}

// series counts from first to last, up or down.
func series(first, last int64) []int64 {
	step := int64(1)
	if last < first {
		step = -1
	}
	var numbers []int64
	for n := first; n != last+step; n += step {
		numbers = append(numbers, n)
	}
	return numbers
}
