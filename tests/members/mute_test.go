package members_test

import (
	"encoding/json"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

// startBusy gives the host and the singer one item each in On Air, the schedule and the news.
func startBusy(t *testing.T) world {
	w := start(t)
	w.Exec(`insert into live_room (member_id, channel_name, begin_date_time) select generate_series(1, 2), 'on', '2026-06-20Z'`)
	w.post(host, 1, 1)
	w.post(singer, 2, 2)
	return w
}

// wantUnmuted requires both creators to be listed, and so many to have their items shown, on GraphQL and the legacy route.
func (w world) wantUnmuted(member int64, unmuted int) {
	w.t.Helper()
	type tab struct{ FollowingCreators, OnAirLives, MonthlySchedules, RecentNews []json.RawMessage }
	answer := w.GraphQL(w.Token(member), `{ followingTab { followingCreators { id } onAirLives { id } monthlySchedules { id } recentNews { id } } }`, nil)
	for api, got := range map[string]tab{
		"GraphQL": apptest.Data[struct{ FollowingTab tab }](answer).FollowingTab,
		"legacy":  apptest.Data[tab](w.Get("/api/v2/home/following", w.Token(member))),
	} {
		expect.Equal(w.t, api, []int{len(got.FollowingCreators), len(got.OnAirLives), len(got.MonthlySchedules), len(got.RecentNews)},
			[]int{2, unmuted, unmuted, unmuted})
	}
}

func TestAMutedCreatorStaysListedAndIsSilentUntilAnUnmute(t *testing.T) {
	w := startBusy(t)
	w.GraphQL(w.Token(fan), `mutation { creatorMute(creatorId: 1) { creator { id isFollowed isMuted mutedUntil } } }`, nil).
		WantData(`{"creatorMute": {"creator": {"id": "1", "isFollowed": true, "isMuted": true, "mutedUntil": null}}}`)
	w.wantUnmuted(fan, 1)
	w.wantUnmuted(friend, 2)
	w.GraphQL(w.Token(fan), `{ followingTab { followingCreators { id isMuted } onAirLives { creator { id } } } viewer { news { nodes { id } } } }`, nil).WantData(`{
		"followingTab": {"followingCreators": [{"id": "2", "isMuted": false}, {"id": "1", "isMuted": true}], "onAirLives": [{"creator": {"id": "2"}}]},
		"viewer": {"news": {"nodes": [{"id": "COMMUNITY_POST:2"}]}}}`)

	for range 2 {
		w.GraphQL(w.Token(fan), `mutation { creatorUnmute(creatorId: 1) { creator { isMuted } } }`, nil).
			WantData(`{"creatorUnmute": {"creator": {"isMuted": false}}}`)
		w.wantUnmuted(fan, 2)
	}
}

func TestAMuteEndsAtItsLatestUntil(t *testing.T) {
	w := startBusy(t)
	const muted = `{ viewer { mutedCreators { nodes { id mutedUntil } } } }`
	w.Mutate(w.Token(fan), `creatorMute(creatorId: 1)`)
	w.Mutate(w.Token(fan), `creatorMute(creatorId: 1, until: "2026-06-15T13:00:00+09:00")`)
	w.Clock.Advance(time.Hour - time.Microsecond)
	w.wantUnmuted(fan, 1)
	w.GraphQL(w.Token(fan), muted, nil).WantData(`{"viewer": {"mutedCreators": {"nodes": [{"id": "1", "mutedUntil": "2026-06-15T04:00:00Z"}]}}}`)
	w.Clock.Advance(time.Microsecond)
	w.wantUnmuted(fan, 2)
	w.GraphQL(w.Token(fan), muted, nil).WantData(`{"viewer": {"mutedCreators": {"nodes": []}}}`)
}

func TestNewsPublishedDuringAMuteIsThereAfterIt(t *testing.T) {
	w := start(t)
	w.Mutate(w.Token(fan), `creatorMute(creatorId: 1)`)
	w.post(host, 1, 2)
	w.wantUnread(fan, 0)
	w.Mutate(w.Token(fan), `creatorUnmute(creatorId: 1)`)
	w.wantUnread(fan, 2)
}

func TestAMuteNeedsNoFollow(t *testing.T) {
	w := start(t)
	w.GraphQL(w.Token(fan), `mutation {
		creatorMute(creatorId: 3) { creator { isFollowed isMuted } }
		creatorFollow(creatorId: 3) { creator { isFollowed isMuted } }
		creatorUnfollow(creatorId: 3) { creator { isFollowed isMuted } } }`, nil).WantData(`{
		"creatorMute": {"creator": {"isFollowed": false, "isMuted": true}},
		"creatorFollow": {"creator": {"isFollowed": true, "isMuted": true}},
		"creatorUnfollow": {"creator": {"isFollowed": false, "isMuted": true}}}`)
}

func TestAMuteThatMakesNoSenseIsAUserErrorAndStoresNothing(t *testing.T) {
	w := start(t)
	w.Mutate(w.Token(singer), `memberBlock(memberId: 10)`)
	for arguments, code := range map[string]string{
		`creatorId: 10`: "INVALID", `creatorId: 11`: "INVALID", `creatorId: 1, until: "2026-06-15T12:00:00+09:00"`: "INVALID",
		`creatorId: 99`: "NOT_FOUND", `creatorId: "one"`: "NOT_FOUND", `creatorId: 2`: "BLOCKED",
	} {
		expect.Equal(t, arguments, w.try(w.Token(fan), `creatorMute(%s)`, arguments), code)
	}
	w.GraphQL(w.Token(fan), `mutation { creatorMute(creatorId: 1, until: "2026-06-16T12:00:00") { __typename } }`, nil).WantError("BAD_USER_INPUT", "no offset")
	expect.Equal(t, "stored mutes", w.Count(`select count(*) from bff.mute`), 0)
}

func TestAMemberCanMute5000Creators(t *testing.T) {
	w := start(t)
	w.Exec(`insert into bff.mute (member_id, creator_id, muted_at) select 10, generate_series(1001, 5999), now()`)
	w.Mutate(w.Token(fan), `creatorMute(creatorId: 1)`)
	expect.Equal(t, "one more", w.try(w.Token(fan), `creatorMute(creatorId: 2)`), "LIMIT_REACHED")
	w.Mutate(w.Token(fan), `creatorMute(creatorId: 1, until: "2026-06-15T13:00:00+09:00")`)
	w.Clock.Advance(time.Hour)
	w.Mutate(w.Token(fan), `creatorMute(creatorId: 2)`)
}
