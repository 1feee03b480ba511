package members_test

import (
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
)

func TestCreatorsComeInTheOrderOfTheIdsWithNullForThoseWhoAreHidden(t *testing.T) {
	w := startWithStranger(t)
	w.Exec(`
		insert into member (id, nickname, role, is_active) values (3, 'blocks', 'CREATOR', true), (4, 'gone', 'CREATOR', false);
		insert into block_member (member_id, blocked_member_id) values (3, 10);
		insert into live_room (member_id, channel_name, begin_date_time) values (2, 'on', '2026-06-15Z')`)
	const theRival = `{"id": "2", "isFollowed": false, "isOnAir": true}`
	w.ask(fan, `{ creators(ids: [2, 3, 4, 11, 99, "x", 1, 2]) { id isFollowed isOnAir } none: creators(ids: []) { id } }`).WantData(`{
		"creators": [` + theRival + `, null, null, null, null, null, {"id": "1", "isFollowed": true, "isOnAir": false}, ` + theRival + `], "none": []}`)
}

func TestCreatorsTakesUpTo100IdsAndCostsForEach(t *testing.T) {
	w := startWithStranger(t)
	ask := func(ids int, fields string) apptest.Answer {
		return w.ask(fan, `{ creators(ids: [`+strings.Repeat("1 ", ids)+`]) { `+fields+` } }`)
	}
	cost := func(answer apptest.Answer) int {
		return apptest.Decode[struct{ Extensions struct{ Cost int } }](answer).Extensions.Cost
	}
	expect.Equal(t, "creators", len(apptest.Data[struct{ Creators []struct{ ID string } }](ask(100, "id")).Creators), 100)
	expect.Equal(t, "the cost of one more field", cost(ask(100, "id nickname"))-cost(ask(100, "id")), 100)
	ask(101, "id").WantError("LIMIT_EXCEEDED", "limit of 100")
}
