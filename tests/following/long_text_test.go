package following_test

import (
	"net/url"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestTextThatAnotherSystemStoredAtAnySizeIsServedUpToABound(t *testing.T) {
	w := start(t)
	w.fill()
	w.Exec(strings.ReplaceAll(`
		update member set nickname = LONG, profile_image = LONG, country_code = LONG;
		update live_room set title = LONG, channel_name = LONG;
		update content set title = LONG, detail = LONG, cover_image = LONG;
		update creator_community set content = LONG, image_path = LONG;
		update chat_message set message = LONG;
		insert into block_member values (1001, 2)`, "LONG", `repeat('`+family+`', 80000)`)) // 2 MB
	name := strings.Repeat(family, 655) + "👨‍" // the whole code points in 16 KiB

	pathOf := func(imageURL string) string {
		path, err := url.PathUnescape(strings.TrimPrefix(imageURL, cdn+"/"))
		proctest.Must(t, err)
		return path
	}

	got := w.tab(fan)
	for what, text := range map[string]string{
		"the nickname": got.FollowingCreators[0].Nickname, "the image": pathOf(got.FollowingCreators[0].ProfileImageURL),
		"the live": got.OnAirLives[0].Title, "the release": got.MonthlySchedules[0].Title, "the chat's target": got.RecentChats[0].TargetName,
		"the thumbnail": pathOf(*got.RecentNews[0].ThumbnailImageURL),
	} {
		if text != name {
			t.Errorf("%s has %d bytes, want %d", what, len(text), len(name))
		}
	}
	expect.Equal(t, "the preview", got.RecentChats[0].LastMessage, strings.Repeat(family, 30)+"...")
	expect.Equal(t, "the body", got.bodies(), []string{strings.Repeat(family, 1000)})

	for _, c := range []struct {
		caller    int64
		selection string
		bytes     int
	}{
		{fan, `nickname`, len(name)},
		{fan, `blockedMembers { nodes { nickname profileImageUrl } }`, len(name) + len(url.PathEscape(name))},
		{ara, `liveRooms(first: 1) { nodes { title } }`, len(name)},
		{ara, `posts(first: 1) { nodes { text imagePath } }`, 640_000 + len(name)},
		{ara, `audios(first: 1) { nodes { title detail } }`, 640_000 + len(name)},
	} {
		if size := len(w.GraphQL(w.Token(c.caller), `{ viewer { `+c.selection+` } }`, nil).Body); size < c.bytes || size > c.bytes+300 {
			t.Errorf("%s gives %d bytes, want about %d", c.selection, size, c.bytes)
		}
	}
}
