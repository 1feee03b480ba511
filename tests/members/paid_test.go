package members_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

// addPost has another system write a post, whose text and image both say "secret".
func addPost(s *apptest.Server, id, creator, price int) {
	s.Exec(`insert into creator_community (id, member_id, content, image_path, price, created_at)
		values ($1, $2, 'secret text ' || repeat('.', 2000), 'secret.png', $3, '2026-06-14Z')`, id, creator, price)
	s.Mutate(s.ServiceToken(), `postAnnounce(id: %d)`, id)
}

func setAccess(s *apptest.Server, post, member int, isGranted bool) {
	s.Mutate(s.ServiceToken(), `postAccessUpdate(postId: %d, memberId: %d, isGranted: %t)`, post, member, isGranted)
}

// wantLocked reads post 1 on every route.
func wantLocked(t *testing.T, s *apptest.Server, member int64, isLocked bool) {
	t.Helper()
	const item = `{ targetId isLocked body thumbnailImageUrl }`
	token := s.Token(member)
	for route, answer := range map[string]apptest.Answer{
		"tab":    s.GraphQL(token, `{ followingTab { recentNews `+item+` } }`, nil),
		"page":   s.GraphQL(token, `{ viewer { news { edges { node `+item+` } } } }`, nil),
		"legacy": s.Get("/api/v2/home/following", token),
	} {
		want := []string{"secret text", "secret.png"}
		if isLocked {
			want = []string{`:""`, `Url":null`}
		}
		if route != "legacy" {
			want = append(want, fmt.Sprintf(`"isLocked":%t`, isLocked))
		}
		for _, part := range want {
			if !strings.Contains(answer.Body, part) || isLocked && strings.Contains(answer.Body, "secret") {
				t.Errorf("member %d, %s, locked %t: want %s in %.400s", member, route, isLocked, part, answer.Body)
			}
		}
	}
}

func TestAPurchaseARefundOrANewPriceHoldsFromTheNextReadOnEveryInstance(t *testing.T) {
	t.Parallel()
	writer := startServer(t)
	s := writer.Peer()
	addPost(writer, 1, host, 30)
	sql := func(statement string) func() { return func() { writer.Exec(statement) } }
	price := func(price int) func() {
		return func() { writer.Mutate(writer.Token(host), `postUpdate(id: 1, input: {price: %d})`, price) }
	}
	for _, step := range []struct {
		name            string
		do              func()
		toFan, toFriend bool
	}{
		{"nobody has bought it", func() {}, true, true},
		{"a purchase", func() { setAccess(writer, 1, fan, true) }, false, true},
		{"the purchase again", func() { setAccess(writer, 1, fan, true) }, false, true},
		{"a higher price", price(50), false, true},
		{"a refund", func() { setAccess(writer, 1, fan, false) }, true, true},
		{"a refund of nothing", func() { setAccess(writer, 1, friend, false) }, true, true},
		{"no price", price(0), false, false},
		{"a price by SQL", sql(`update creator_community set price = 1`), true, true},
		{"a purchase of another post", sql(`insert into post_purchase (member_id, post_id) values (11, 2)`), true, true},
		{"a purchase by SQL", sql(`insert into post_purchase (member_id, post_id) values (11, 1)`), true, false},
		{"a purchase after a refund", func() { setAccess(writer, 1, fan, true) }, false, false},
		{"the purchases are deleted", sql(`delete from post_purchase`), true, true},
		{"a negative price by SQL", sql(`update creator_community set price = -1`), false, false},
	} {
		t.Log(step.name)
		step.do()
		wantLocked(t, s, fan, step.toFan)
		wantLocked(t, s, friend, step.toFriend)
	}
}

func TestAPaidPostIsNeverLockedToItsCreator(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	s.Exec(`insert into creator_following (member_id, creator_id, created_at) values (1, 1, '2026-06-01Z')`)
	addPost(s, 1, host, 30)
	wantLocked(t, s, host, false)
	const post, want = `{ text imagePath price isLocked }`, `{"text": "new", "imagePath": "a.png", "price": 7, "isLocked": false}`
	s.GraphQL(s.Token(singer), `mutation { postCreate(input: {text: "new", imagePath: "a.png", price: 7}) { post `+post+` } }`, nil).
		WantData(`{"postCreate": {"post": ` + want + `}}`)
	s.GraphQL(s.Token(singer), `{ viewer { posts { nodes `+post+` } } }`, nil).WantData(`{"viewer": {"posts": {"nodes": [` + want + `]}}}`)
}

func TestAnEditKeepsThePrice(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	addPost(s, 1, host, 30)
	s.GraphQL(s.Token(host), `mutation { postUpdate(id: 1, input: {isAdult: false}) { post { price } } }`, nil).
		WantData(`{"postUpdate": {"post": {"price": 30}}}`)
	wantLocked(t, s, fan, true)
}

func TestABadPriceOrPurchaseIsRefused(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	addPost(s, 1, host, 30)
	wantRefusal(s, s.Token(host), `postCreate(input: {text: "new", price: -1})`, "INVALID", "price")
	wantRefusal(s, s.Token(host), `postUpdate(id: 1, input: {price: -1})`, "INVALID", "price")
	wantRefusal(s, s.Token(host), `postUpdate(id: 1, input: {price: null})`, "INVALID", "price")
	for _, isGranted := range []string{"true", "false"} {
		wantRefusal(s, s.ServiceToken(), `postAccessUpdate(postId: 2, memberId: 10, isGranted: `+isGranted+`)`, "NOT_FOUND", "postId")
		wantRefusal(s, s.ServiceToken(), `postAccessUpdate(postId: 1, memberId: "ten", isGranted: `+isGranted+`)`, "NOT_FOUND", "memberId")
	}
	if n := s.Count(`select count(*) from post_purchase`); n != 0 {
		t.Errorf("%d purchases were stored", n)
	}
}

func TestAPurchaseCanBeRefundedAfterItsPostIsGone(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	addPost(s, 1, host, 30)
	setAccess(s, 1, fan, true)
	s.Exec(`delete from creator_community`)
	setAccess(s, 1, fan, false)
	if n := s.Count(`select count(*) from post_purchase where is_active`); n != 0 {
		t.Error("the purchase is still active")
	}
}

const locksQuery = `{ followingTab { recentNews { targetId isLocked } } }`

// The latest 50 purchases, refunded or not, come with the member, and the inbox takes the second statement.
func TestOnlyAPostBelowTheLatestPurchasesTakesAStatement(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	for id := 1; id <= 4; id++ {
		addPost(s, id, host, 30)
	}
	s.Exec(`insert into post_purchase values ($1, 1, true), ($1, 2, false), ($1, 4, true)`, fan)
	s.AwaitInboxes(fan)
	apptest.Data[any](s.GraphQL(s.Token(fan), locksQuery, nil)) // fills the caches
	for _, step := range []struct{ laterPurchases, statements int }{{0, 2}, {46, 2}, {47, 2}, {48, 3}, {49, 3}, {50, 3}, {500, 3}} {
		s.Exec(`insert into post_purchase select $1, 100 + n, n % 2 = 0 from generate_series(1, $2::integer) n on conflict do nothing`, fan, step.laterPurchases)
		statements := s.Statements.During(func() {
			s.GraphQL(s.Token(fan), locksQuery, nil).WantData(`{"followingTab": {"recentNews": [{"targetId": "4", "isLocked": false},
				{"targetId": "3", "isLocked": true}, {"targetId": "2", "isLocked": true}, {"targetId": "1", "isLocked": false}]}}`)
		})
		if len(statements) != step.statements {
			t.Errorf("below %d purchases: want %d statements, got %q", step.laterPurchases, step.statements, statements)
		}
	}
}

func TestWhilePurchasesAreLockedNewsIsServedWithPaidPostsLocked(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	addPost(s, 1, host, 30)
	addPost(s, 2, host, 0)
	setAccess(s, 1, fan, true)
	release := s.Hold(`lock table post_purchase`)

	s.GraphQL(s.Token(fan), `{ viewer { unreadNewsCount } followingTab { recentNews { target { ... on Post { id price isLocked } } } } }`, nil).
		WantData(`{"viewer": {"unreadNewsCount": 2}, "followingTab": {"recentNews": [
			{"target": {"id": "2", "price": 0, "isLocked": false}}, {"target": {"id": "1", "price": 30, "isLocked": true}}]}}`)
	expect.Contains(t, s.Metrics(), "homefeed_purchases_missed_total 1\n")
	s.GraphQL(s.Token(fan), `{ post(id: 1) { text isLocked } followingTab { recentNews { target { ... on Post { text } } } } }`, nil).
		WantData(`{"post": {"text": "", "isLocked": true}, "followingTab": {"recentNews": [
			{"target": {"text": "secret text ` + strings.Repeat(".", 2000) + `"}}, {"target": {"text": ""}}]}}`)
	s.Mutate(s.Token(host), `postDelete(id: 2)`)
	wantLocked(t, s, fan, true)
	release()
	wantLocked(t, s, fan, false)
}

func TestTabsThatAreReadTogetherGetTheirOwnPurchases(t *testing.T) {
	t.Parallel()
	const posts, members = 5, 1 << 5 // a member has bought the posts of the bits in their number
	s := startServer(t)
	s.Exec(`
		insert into member (id, nickname) select 100 + n, 'buyer' from generate_series(0, 31) n;
		insert into creator_following (member_id, creator_id, created_at) select 100 + n, 1, '2026-06-01Z' from generate_series(0, 31) n;
		insert into post_purchase select 100 + n, p + 1 from generate_series(0, 31) n, generate_series(0, 4) p where n >> p & 1 = 1`)
	for id := 1; id <= posts; id++ {
		addPost(s, id, host, 30)
	}
	s = s.PeerForCrowd()
	var readers sync.WaitGroup
	for n := range members {
		var items []string
		for bit := posts - 1; bit >= 0; bit-- {
			items = append(items, fmt.Sprintf(`{"targetId":"%d","isLocked":%t}`, bit+1, n>>bit&1 == 0))
		}
		readers.Go(func() {
			for range 5 {
				if got := s.GraphQL(s.Token(int64(100+n)), locksQuery, nil).Body; !strings.Contains(got, strings.Join(items, ",")) {
					t.Errorf("buyer %05b got %s", n, got)
				}
			}
		})
	}
	readers.Wait()
}
