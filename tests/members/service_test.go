package members_test

import (
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
)

func TestAServiceTakesDownAnyonesItemAndEachCallIsLoggedWithItsSubject(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	addPost(s, 7, host, 30)
	s.Exec(`
		insert into content (id, member_id, title, release_date) values (8, 2, 'song', '2026-06-20Z');
		insert into live_room (id, member_id, channel_name, begin_date_time) values (9, 1, 'on', '2026-06-15Z')`)
	const tab = `{ followingTab { recentNews { targetId } onAirLives { id } monthlySchedules { targetId } } }`
	s.GraphQL(s.Token(fan), tab, nil).WantData(`{"followingTab": {"recentNews": [{"targetId": "7"}], "onAirLives": [{"id": "9"}],
		"monthlySchedules": [{"targetId": "9"}, {"targetId": "8"}]}}`)

	moderator := s.Sign(core.Caller{Kind: core.Service, ServiceName: "moderation-desk"}, time.Hour)
	s.GraphQL(moderator, `mutation { postDelete(id: 7) { post { id text imagePath isLocked } } audioDelete(id: 8) { audio { title } } liveEnd(id: 9) { live { isActive } } }`, nil).
		WantData(`{"postDelete": {"post": {"id": "7", "text": "", "imagePath": null, "isLocked": true}},
			"audioDelete": {"audio": {"title": "song"}}, "liveEnd": {"live": {"isActive": false}}}`)
	s.GraphQL(s.Token(fan), tab, nil).WantData(`{"followingTab": {"recentNews": [], "onAirLives": [], "monthlySchedules": []}}`)

	for mutation, id := range map[string]string{"postDelete": "7", "audioDelete": "8", "liveEnd": "9"} {
		wantLogLine(t, s, `"mutation":"`+mutation+`"`, `"id":`+id+`,`, `"subject":"moderation-desk"`, `"result":"OK"`)
		wantRefusal(s, moderator, mutation+`(id: 404)`, "NOT_FOUND", "id")
		wantLogLine(t, s, `"mutation":"`+mutation+`"`, `"id":404`, `"subject":"moderation-desk"`, `"result":"NOT_FOUND"`)
	}
}

func TestAnUpsertNeedsANicknameOnlyForANewMember(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	service := s.ServiceToken()
	s.Exec(`update member set nickname = '' where id = 11`)
	s.Mutate(service, `memberUpsert(id: 10, input: {isActive: false})`)
	s.Mutate(service, `memberUpsert(id: 11, input: {countryCode: "JP"})`)
	wantRefusal(s, service, `memberUpsert(id: 10, input: {nickname: null})`, "INVALID", "nickname")
	wantRefusal(s, service, `memberUpsert(id: 12, input: {role: CREATOR})`, "INVALID", "nickname")
	s.GraphQL(service, `mutation ($name: String!) { memberUpsert(id: 13, input: {nickname: $name}) { member { nickname } } }`, map[string]any{"name": "new"}).
		WantData(`{"memberUpsert": {"member": {"nickname": "new"}}}`)

	s.GraphQL(service, `{ a: account(id: 10) { nickname isActive } b: account(id: 11) { countryCode } c: account(id: 12) { id } d: account(id: "x") { id } }`, nil).
		WantData(`{"a": {"nickname": "fan", "isActive": false}, "b": {"countryCode": "JP"}, "c": null, "d": null}`)
}
