package members_test

import (
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

const favorite = `creatorFavoriteUpdate(creatorId: %d, isFavorite: true)`

// wantRefusal requires one user error, whose message has the words.
func (w world) wantRefusal(code, words, field string, args ...any) {
	w.t.Helper()
	refusals := w.Try(w.Token(fan), field, args...)
	if len(refusals) != 1 || refusals[0].Code != code {
		w.t.Fatalf("%.100s: want %s, got %v", field, code, refusals)
	}
	expect.Contains(w.t, refusals[0].Message, words)
}

// followMany has the fan follow the creators from 101 to 201. The higher the id, the later the follow and the start of their live.
func (w world) followMany() {
	w.Exec(`
		insert into member (id, nickname, role) select generate_series(101, 201), 'creator', 'CREATOR';
		insert into creator_following (member_id, creator_id, created_at) select 10, n, timestamptz '2026-02-01Z' + n * interval '1 s' from generate_series(101, 201) n;
		insert into live_room (id, member_id, channel_name, begin_date_time) select n, n, 'on', timestamptz '2026-06-01Z' + n * interval '1 s' from generate_series(101, 201) n`)
}

func TestFavouritesComeFirstOnBothRoutesAndEachPartKeepsItsOrder(t *testing.T) {
	w := start(t)
	w.followMany()
	for _, id := range []int{102, 101, 103, 103} {
		w.Mutate(w.Token(fan), favorite, id)
	}
	w.GraphQL(w.Token(fan), `mutation { creatorFavoriteUpdate(creatorId: 103, isFavorite: false) { creator { id isFavorite } } }`, nil).
		WantData(`{"creatorFavoriteUpdate": {"creator": {"id": "103", "isFavorite": false}}}`)

	type entry struct {
		ID int `json:",string"`
	}
	tab := apptest.Data[struct {
		FollowingTab struct{ FollowingCreators, OnAirLives []entry }
	}](w.GraphQL(w.Token(fan), `{ followingTab { followingCreators { id } onAirLives { id } } }`, nil)).FollowingTab
	legacy := apptest.Data[struct {
		FollowingCreators []struct{ CreatorID int }
		OnAirLives        []struct{ LiveID int }
	}](w.Get("/api/v2/home/following", w.Token(fan)))
	for i, want := range []int{102, 101, 201, 200} {
		expect.Equal(t, "the ids at one place", []int{tab.FollowingCreators[i].ID, tab.OnAirLives[i].ID, legacy.FollowingCreators[i].CreatorID, legacy.OnAirLives[i].LiveID},
			[]int{want, want, want, want})
	}
	w.GraphQL(w.Token(fan), `{ viewer { following(first: 1) { nodes { id } } } }`, nil).WantData(`{"viewer": {"following": {"nodes": [{"id": "201"}]}}}`)
	w.GraphQL(w.Token(friend), `{ creator(id: 101) { isFavorite } }`, nil).WantData(`{"creator": {"isFavorite": false}}`)
}

func TestAFavouriteNeedsAFollowAndOutlastsIt(t *testing.T) {
	w := start(t)
	w.wantRefusal("INVALID", "follow them first", favorite, 3)
	w.wantRefusal("INVALID", "not a creator", favorite, friend)
	w.wantRefusal("NOT_FOUND", "no such creator", favorite, 99)
	w.wantRefusal("NOT_FOUND", "no such creator", `creatorFavoriteUpdate(creatorId: 99, isFavorite: false)`)
	w.Mutate(w.Token(fan), favorite, host)
	w.Mutate(w.Token(fan), favorite, singer)
	expect.Equal(t, "the pages before an unfollow", w.walk("favoriteCreators", "", 1, ""), []string{"2", "1"})
	w.Mutate(w.Token(fan), `creatorUnfollow(creatorId: 2)`)
	const listed = `{ viewer { favoriteCreators { nodes { id isFollowed isFavorite } } } followingTab { followingCreators { id } } }`
	w.GraphQL(w.Token(fan), listed, nil).WantData(`{"followingTab": {"followingCreators": [{"id": "1"}]}, "viewer": {"favoriteCreators": {"nodes": [
		{"id": "2", "isFollowed": false, "isFavorite": true}, {"id": "1", "isFollowed": true, "isFavorite": true}]}}}`)
	expect.Equal(t, "the pages after it", w.walk("favoriteCreators", "", 1, ""), []string{"2", "1"})

	w.Mutate(w.Token(fan), `creatorFavoriteUpdate(creatorId: 2, isFavorite: false)`)
	w.Mutate(w.Token(host), `memberBlock(memberId: 10)`)
	w.wantRefusal("BLOCKED", "block", favorite, host)
	w.GraphQL(w.Token(fan), listed, nil).WantData(`{"followingTab": {"followingCreators": []}, "viewer": {"favoriteCreators": {"nodes": []}}}`)
}

func TestAMemberHas100FavouritesAndOneWhoIsGoneGivesUpTheirPlace(t *testing.T) {
	w := start(t)
	w.followMany()
	w.Exec(`insert into bff.feed_control (member_id, favorites) values (10, array(select generate_series(101, 199)))`)
	w.Mutate(w.Token(fan), favorite, 200)
	w.Mutate(w.Token(fan), favorite, 200)
	w.wantRefusal("LIMIT_REACHED", "at most 100", favorite, 201)
	w.Exec(`update member set is_active = false where id = 150`)
	w.Mutate(w.Token(fan), favorite, 201)
	expect.Equal(t, "listed favourites", len(w.page("favoriteCreators", "", 100, "").Nodes), 100)
	w.wantRefusal("LIMIT_REACHED", "at most 100", favorite, host)
}
