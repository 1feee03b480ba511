package streams_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestAnUpdateIsLoggedOnlyIfItChangesAColumnThatIsRead(t *testing.T) {
	t.Parallel()
	s := start(t)
	goLive(s, host)
	say(s, "hello")
	s.Mutate(s.Token(host), `postCreate(input: {text: "new"})`)
	s.Mutate(s.Token(host), `audioUpload(input: {title: "now"})`)
	s.Mutate(s.Token(fan), `newsMarkSeen(newsId: "COMMUNITY_POST:1099511627776")`)
	s.Mutate(s.Token(fan), `creatorMute(creatorId: 2)`)
	s.Mutate(s.Token(fan), `memberBlock(memberId: 3)`)
	s.Mutate(s.Token(fan), `mutedWordsUpdate(words: ["word"])`)
	s.Exec(`insert into photo (member_id, title) values (1, 'album'); insert into post_purchase values (10, 1); insert into bff.erased_member (id) values (99)`)
	s.Exec(`insert into bff.client_document values ('web', '1', 'Home', now())`)

	for _, table := range names(t, s, `select distinct tgrelid::regclass::text from pg_trigger where tgfoid = 'bff.log_change'::regproc`) {
		// json has no equality. The transaction's own entries are counted, so that background work adds none.
		s.Exec(`alter table ` + table + ` add column extra json default '1'`)
		logs := func(change string) (logged bool) {
			tx, err := s.SQL.Begin(t.Context())
			proctest.Must(t, err)
			defer func() { _ = tx.Rollback(t.Context()) }()
			tag, err := tx.Exec(t.Context(), fmt.Sprintf(`update %s set %s where ctid = (select min(ctid) from %[1]s)`, table, change))
			if err != nil || tag.RowsAffected() != 1 {
				t.Fatalf("%s: %s changed %d rows: %v", table, change, tag.RowsAffected(), err)
			}
			proctest.Must(t, tx.QueryRow(t.Context(), `select exists (select from bff.change_log where xid = pg_current_xact_id() and source = $1)`,
				strings.TrimPrefix(table, "bff.")).Scan(&logged))
			return logged
		}
		isOurs := strings.HasPrefix(table, "bff.") // nobody else adds a column there, so every one counts
		if logs(`extra = extra`) || logs(`extra = '2'`) != isOurs {
			t.Errorf("%s: want no entry for no change, and one for a change of an added column only in the schema bff", table)
		}
		if isOurs {
			continue
		}
		for _, change := range names(t, s, changesOfColumnsSQL, table) {
			if !logs(change) {
				t.Errorf("%s: %s is not logged: add the column to bff.read_columns", table, change)
			}
		}
	}
}

// changesOfColumnsSQL writes an assignment that changes a row for each column that the migrations give a table.
const changesOfColumnsSQL = `
select format(case atttypid when 'boolean'::regtype then '%1$I = not %1$I'
                            when 'text'::regtype then $$%1$I = concat(%1$I, 'x')$$
                            when 'jsonb'::regtype then $$%1$I = '1'$$
                            when 'timestamptz'::regtype then $$%1$I = coalesce(%1$I, now()) + interval '1 day'$$
                            else '%1$I = coalesce(%1$I, 0) + 1000' end, attname)
from pg_attribute where attrelid = $1::text::regclass and attnum > 0 and not attisdropped and attname <> 'extra'`

func names(t *testing.T, s *apptest.Server, sql string, arguments ...any) []string {
	rows, _ := s.SQL.Query(t.Context(), sql, arguments...)
	found, err := pgx.CollectRows(rows, pgx.RowTo[string])
	if err != nil || len(found) == 0 {
		t.Fatalf("%s found nothing: %v", sql, err)
	}
	return found
}

func TestANewTableIsWatchedByAColumnOfAnyName(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.Exec(`create table duet (host_id bigint); call bff.watch('duet', 'creator', 'host_id')`)
	s.Exec(`insert into duet values (1); update duet set host_id = 20; delete from duet`)
	if sum := s.Count(`select sum(subject) from bff.change_log where topic = 'creator' and source = 'duet'`); sum != 1+(1+20)+20 {
		t.Errorf("the logged subjects add up to %d", sum)
	}
}

func TestAChangeInvalidatesOnlyTheCachesThatReadItsTable(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.Mutate(s.Token(host), `postCreate(input: {text: "new"})`)
	ask := func() { s.GraphQL(s.Token(fan), `{ followingTab `+tabFields+` }`, nil) }
	ask()
	loads := []string{"Members", "ActiveLives", "Releases", "NewsSources"}
	for change, want := range map[string][]string{
		`update creator_community set content = 'edited'`:                      {"NewsSources"},
		`insert into content (member_id, title) values (1, 'song')`:            {"Releases", "NewsSources"},
		`insert into live_room (member_id, begin_date_time) values (1, now())`: {"ActiveLives"},
		`update member set nickname = 'renamed' where id = 1`:                  loads,
		`insert into bff.change_log (topic, subject) values ('creator', 1)`:    loads,
	} {
		s.Exec(change)
		statements := strings.Join(s.Statements.During(ask), " ")
		for _, load := range loads {
			if ran := strings.Contains(statements, "name: "+load+" "); ran != slices.Contains(want, load) {
				t.Errorf("after %s, %s ran: %t", change, load, ran)
			}
		}
	}
}

func TestTheCacheIsDroppedForManyCreatorsAndNotForManyWritesToOne(t *testing.T) {
	t.Parallel()
	s := start(t)
	for _, c := range []struct {
		creator string
		rows    int
		dropped bool
	}{{"3", 2001, false}, {"1000 + n", 2000, false}, {"1000 + n", 2001, true}, {"3", 100001, true}} {
		ask := func() {
			s.GraphQL(s.Token(fan), `{ followingTab { onAirLives { id } } }`, nil).WantData(`{"followingTab": {"onAirLives": []}}`)
		}
		ask()
		s.Exec(fmt.Sprintf(`insert into bff.change_log (topic, subject) select 'creator', %s from generate_series(1, %d) n`, c.creator, c.rows))
		reloaded := slices.ContainsFunc(s.Statements.During(ask), func(sql string) bool { return strings.Contains(sql, "live_room") })
		if reloaded != c.dropped {
			t.Errorf("%d entries of the creators %s: the other creators' lives were loaded again: %t", c.rows, c.creator, reloaded)
		}
	}
}
