package demo_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
)

func TestTheWorldGoesOnWithoutThoseWhoAreSuspendedOrErased(t *testing.T) {
	t.Parallel()
	s := startDemo(t, at(t, seoul, "2026-06-15 12:00:00"))
	office := personas(s).Services[0].Token
	for _, id := range []int{1, 2, 101, 109} {
		s.GraphQL(office, fmt.Sprintf(`mutation { memberErase(id: "%d") { userErrors { code } } }`, id), nil).
			WantData(`{"memberErase": {"userErrors": []}}`)
	}
	for _, id := range []int{4, 103} {
		s.GraphQL(office, fmt.Sprintf(`mutation { memberUpsert(id: "%d", input: {isActive: false}) { userErrors { code } } }`, id), nil).
			WantData(`{"memberUpsert": {"userErrors": []}}`)
	}

	var got []string
	for _, p := range slices.Concat(personas(s).Members, personas(s).Creators) {
		got = append(got, fmt.Sprint(p.ID, ":", p.IsActive))
	}
	if want := "102:true 103:false 3:true 4:false 5:true 6:true 7:true 8:true"; strings.Join(got, " ") != want {
		t.Errorf("the personas are %v, want %s", got, want)
	}

	moveTo(t, s, at(t, seoul, "2026-06-22 12:00:00")) // a whole round of the stories later
	s.Stop()
	s = s.Peer()
	tab := apptest.Data[screens](s.GraphQL(s.Token(102), everything, nil)).FollowingTab
	if len(tab.RecentNews) == 0 || !tab.RecentNews[0].At.After(at(t, seoul, "2026-06-21 00:00:00")) {
		t.Errorf("the other creators' news has stopped: %v", tab.RecentNews)
	}
}

func TestTheBackOfficeListsACreatorsItemsAndWhatIsDown(t *testing.T) {
	t.Parallel()
	s := startDemo(t, at(t, seoul, "2026-06-15 12:00:00"))
	s.GraphQL(personas(s).Services[0].Token, `mutation { postDelete(id: "3") { userErrors { code } } }`, nil).
		WantData(`{"postDelete": {"userErrors": []}}`)

	type listed struct{ Kind, ID, Nickname, Title string }
	lists := apptest.Decode[struct{ Shown, Down []listed }](s.Get("/demo/items?creator=2", ""))
	if len(lists.Down) != 1 || lists.Down[0].Kind != "post" || lists.Down[0].ID != "3" {
		t.Errorf("down are %v, want post 3", lists.Down)
	}
	if !slices.Contains(lists.Shown, listed{"post", "1", "Juniper Lofi", "(paid)"}) {
		t.Errorf("the paid post is missing, or has its text: %v", lists.Shown)
	}
	if slices.ContainsFunc(lists.Shown, func(l listed) bool { return l.Nickname != "Juniper Lofi" }) {
		t.Errorf("another creator's items are listed: %v", lists.Shown)
	}
}
