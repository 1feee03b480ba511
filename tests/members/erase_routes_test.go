package members_test

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// Each of these requests shows the leaver to somebody before the erasure. $L is their id.
var requestsThatShowTheLeaver = []string{
	`{ followingTab { followingCreators { id nickname profileImageUrl } } }`,
	`{ followingTab { onAirLives { title creator { id } } } }`,
	`{ followingTab { recentChats { targetName targetImageUrl lastMessage } } }`,
	`{ followingTab { monthlySchedules { title creator { id } } } }`,
	`{ followingTab { recentNews { id title body creator { id } } } }`,
	`{ viewer { id nickname posts { nodes { text } } audios { nodes { title } } liveRooms { nodes { title } } } }`,
	`{ viewer { following { nodes { id } } } }`,
	`{ viewer { blockedMembers { nodes { id } } } }`,
	`{ viewer { mutedCreators { nodes { id } } } }`,
	`{ viewer { news { nodes { id title body } } } }`,
	`{ viewer { schedule(from: "2026-06-01T00:00:00Z", to: "2026-07-01T00:00:00Z") { nodes { title } } } }`,
	`{ viewer { chats(first: 50) { nodes { targetName targetImageUrl lastMessage } } } }`,
	`{ viewer { servers(first: 1) { nodes { lastChannel { messages { nodes { content files { url } author { id } } } } } } } }`,
	`{ server(id: 1) { lastChannel { messages { nodes { emojis { memberId } } } } } }`,
	`{ creator(id: $L) { nickname posts { nodes { text } } audios { nodes { title } } liveRooms { nodes { title } } } }`,
	`{ post(id: 106) { text } }`,
	`{ audio(id: 106) { title } }`,
	`{ liveRoom(id: 106) { title } }`,
	`{ account(id: $L) { id nickname } }`,
	`{ homeRecommendations { aiCharacters { name creator { id } } } }`,
	"/api/v2/home/following",
	"/api/v2/home/recommendations",
	"/api/v2/home/recommendations/ai-characters",
	"/server/1/10",
	"/server/1/$L",
	"/feign/server/messages/channel?channelId=1",
}

// Each of these would show the leaver in its payload.
var mutationsThatShowTheLeaver = []string{
	`mutation { postDelete(id: 101) { post { text creator { id } } } }`,
	`mutation { postDelete(id: 106) { post { text creator { id } } } }`,
	`mutation { audioDelete(id: 106) { audio { title } } }`,
	`mutation { liveEnd(id: 106) { live { title } } }`,
	`mutation { creatorUnmute(creatorId: $L) { creator { id } } }`,
	`mutation { creatorUnfollow(creatorId: $L) { creator { id } } }`,
	`mutation { creatorFollow(creatorId: $L) { creator { id } } }`,
	`mutation { memberUpsert(id: $L, input: {}) { member { id } } }`,
}

// showsLeaver makes a request as everybody, and returns the answers that hold the leaver's id or one of their texts.
func showsLeaver(s *apptest.Server, request string) (answers []string) {
	id := strconv.Itoa(leaver)
	request = strings.ReplaceAll(request, "$L", id)
	const blocker = 22
	for _, token := range []string{"", s.ServiceToken(), s.Token(leaver), s.Token(fan), s.Token(friend), s.Token(host), s.Token(blocker)} {
		var answer apptest.Answer
		if strings.HasPrefix(request, "/") {
			answer = s.Get(request, token)
		} else {
			answer = s.GraphQL(token, request, nil)
		}
		if strings.Contains(answer.Body, id) || strings.Contains(answer.Body, "leaver") {
			answers = append(answers, answer.Body)
		}
	}
	return answers
}

func calendarPath(s *apptest.Server, member int64) string {
	answer := s.GraphQL(s.Token(member), `{ viewer { calendarUrl } }`, nil)
	return strings.TrimPrefix(apptest.Data[struct{ Viewer struct{ CalendarURL string } }](answer).Viewer.CalendarURL, s.URL)
}

func TestNothingOfAnErasedMemberShowsOnAnyRouteWhateverIsWrittenAgain(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]apptest.Option{"own tables": nil, "mirror": {apptest.AsMirror}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			owner := startServer(t)
			addLeaver(t, owner)
			s := owner.Peer(options...)
			owner.Stop()
			requests := slices.Concat(requestsThatShowTheLeaver, []string{calendarPath(s, fan)})
			for _, request := range requests {
				if showsLeaver(s, request) == nil {
					t.Errorf("%s does not show them beforehand", request)
				}
			}
			for _, table := range postgres.SourceTableNames {
				s.Exec(fmt.Sprintf(`create schema if not exists backup; create table backup.%[1]s as table %[1]s`, table))
			}
			wantNothing := func(when string, requests []string) {
				t.Helper()
				for _, request := range requests {
					if answers := showsLeaver(s, request); answers != nil {
						t.Errorf("%s, %s gives %s", when, request, answers[0])
					}
				}
				wantOnlyOthersCounted(t, s)
			}

			erase(s, leaver)
			wantNothing("at once", requests)
			awaitErasures(t, s)
			proctest.Await(t, "the partners' chat summaries", func() bool { return s.Count(`select count(list) from bff.chat_summary`) == 2 })
			wantNothing("when the erasure has ended", requests)
			for _, table := range postgres.SourceTableNames {
				s.Exec(fmt.Sprintf(`truncate %[1]s; insert into %[1]s table backup.%[1]s`, table))
			}
			wantNothing("after a reload", slices.Concat(requests, mutationsThatShowTheLeaver))
		})
	}
}

// wantOnlyOthersCounted checks what a search for the leaver's texts cannot: counts, memberships, and that the others' rows still show.
func wantOnlyOthersCounted(t *testing.T, s *apptest.Server) {
	t.Helper()
	s.GraphQL(s.Token(fan), `{
		followingTab { recentChats { id } }
		server(id: 1) { lastChannel { messages(first: 1) { nodes { content commentCount emojis { id } emojiCounts { typeId count } } pageInfo { hasNextPage } } } } }`, nil).
		WantData(`{"followingTab": {"recentChats": [{"id": "4"}]}, "server": {"lastChannel": {"messages": {"pageInfo": {"hasNextPage": false},
			"nodes": [{"content": "kept", "commentCount": 1, "emojis": [{"id": "3"}], "emojiCounts": [{"typeId": "7", "count": 1}]}]}}}}`)
	server := s.Get("/server/1/10", s.Token(fan)).Body
	for _, want := range []string{`"managerId":0,`, `"serverUserInfos":[{"userId":10,"name":"fan"}]`, `"totalElements":1,`} {
		if !strings.Contains(server, want) {
			t.Errorf("want %s in %s", want, server)
		}
	}
	if status := s.Get(fmt.Sprint("/feign/1/", leaver), s.ServiceToken()).Status; status != http.StatusNotFound {
		t.Errorf("a service that asks for their last channel gets %d", status)
	}
}
