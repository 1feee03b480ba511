package announce_test

import (
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

func TestAServiceUndoesItsTakedownButNotTheCreatorsDeletion(t *testing.T) {
	w := start(t, apptest.AutoAnnounce)
	service, creator := w.ServiceToken(), w.Token(ara)
	for _, kind := range []struct{ name, newsType, insert string }{
		{"post", "COMMUNITY_POST", `insert into creator_community (id, member_id, content, created_at) select n, 1, n, $1 from generate_series(1, 3) n`},
		{"audio", "AUDIO_CONTENT", `insert into content (id, member_id, title, detail, created_at) select n, 1, 'Audio', n, $1 from generate_series(1, 3) n`},
	} {
		remove, restore := kind.name+"Delete", kind.name+"Restore"
		w.Exec(kind.insert, w.ago(day))
		w.settle()

		w.Mutate(creator, "%s(id: 2)", remove)
		w.Mutate(service, "%s(id: 2)", remove)
		expect.Equal(t, restore+" of what its creator deleted first", w.refusal(service, restore+"(id: 2)"), "INVALID")
		w.Mutate(service, "%s(id: 3)", remove)
		w.Mutate(creator, "%s(id: 3)", remove)
		expect.Equal(t, restore+" of what its creator deleted since", w.refusal(service, restore+"(id: 3)"), "INVALID")
		expect.Equal(t, restore+" of nothing", w.refusal(service, restore+"(id: 4)"), "NOT_FOUND")

		// The item comes back as unread or as read as it was.
		for _, want := range []string{"1*", "1"} {
			w.Mutate(service, "%s(id: 1)", remove)
			expect.Equal(t, "an edit after the takedown", w.refusal(creator, kind.name+"Update(id: 1, input: {isAdult: false})"), "NOT_FOUND")
			w.wantNews(fan, "")
			for range 2 {
				w.GraphQL(service, `mutation { it: `+restore+`(id: 1) { item: `+kind.name+` { id } userErrors { code } } }`, nil).
					WantData(`{"it": {"item": {"id": "1"}, "userErrors": []}}`)
				w.wantNews(fan, want)
			}
			w.Mutate(w.Token(fan), `newsMarkSeen(newsId: "%s:1")`, kind.newsType)
		}
		w.Mutate(service, "%s(id: 1)", remove)
	}

	w.Mutate(service, `memberErase(id: 1)`)
	expect.Equal(t, "restoring an erased creator's post", w.refusal(service, `postRestore(id: 1)`), "NOT_FOUND")
}
