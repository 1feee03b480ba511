package members_test

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/telemetry/requestid"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

var (
	storesCalendar = regexp.MustCompile(`(?i)\binto\s+bff\.calendar\b`)
	readsPosts     = regexp.MustCompile(`(?i)\bfrom\s+creator_community\b`)
)

// sendHeld sends a query, and returns once the first statement that matches is about to run. finish lets it run.
func (w world) sendHeld(member int64, query string, statement *regexp.Regexp) (finish func() apptest.Answer) {
	w.t.Helper()
	var isHeld atomic.Bool
	released, release := context.WithCancel(w.t.Context())
	w.Statements.Before(func(ctx context.Context, sql string) {
		if requestid.From(ctx) != "" && statement.MatchString(sql) && isHeld.CompareAndSwap(false, true) {
			<-released.Done()
		}
	})
	answer := make(chan apptest.Answer, 1)
	go func() { answer <- w.GraphQL(w.Token(member), query, nil) }()
	proctest.Await(w.t, "the statement to hold", isHeld.Load)
	return func() apptest.Answer {
		release()
		return <-answer
	}
}

func TestTwoFirstRequestsForACalendarURLGetTheSameOneAndADeactivationBetweenThemRevokesIt(t *testing.T) {
	w := start(t)
	finishSlow := w.sendHeld(fan, `{ viewer { calendarUrl } }`, storesCalendar)
	path := w.calendarPath(fan)

	deactivation, err := w.SQL.Begin(t.Context())
	proctest.Must(t, err)
	defer func() { _ = deactivation.Rollback(t.Context()) }()
	_, err = deactivation.Exec(t.Context(), `update member set is_active = false where id = $1`, fan)
	proctest.Must(t, err)
	finishSlow().WantData(`{"viewer": {"calendarUrl": "` + w.URL + path + `"}}`) // it cannot see the deactivation yet
	proctest.Must(t, deactivation.Commit(t.Context()))

	w.Exec(`update member set is_active = true where id = $1`, fan)
	w.wantNoCalendar(path)
}

func TestAResponseReadsOnePageAtATime(t *testing.T) {
	w := start(t)
	var (
		reading    sync.Mutex
		statements atomic.Int64
		aliases    strings.Builder
	)
	w.Statements.Before(func(ctx context.Context, sql string) {
		if requestid.From(ctx) == "" || !readsPosts.MatchString(sql) {
			return
		}
		statements.Add(1)
		if !reading.TryLock() {
			t.Error("a page is read while another is")
			return
		}
		defer reading.Unlock()
		time.Sleep(50 * time.Millisecond) // a slow read, for the others to overlap with if they can
	})
	const pages = 8
	for n := range pages {
		fmt.Fprintf(&aliases, "page%d: posts(first: %[1]d) { nodes { id } } ", n+1)
	}
	answer := apptest.Data[struct{ Viewer map[string]struct{} }](w.GraphQL(w.Token(host), `{ viewer { `+aliases.String()+`} }`, nil))
	expect.Equal(t, "pages answered", len(answer.Viewer), pages)
	expect.Equal(t, "pages read", statements.Load(), pages)
}

func TestASlowPageDoesNotHoldUpAnotherResponse(t *testing.T) {
	const query, noPosts = `{ viewer { posts { nodes { id } } } }`, `{"viewer": {"posts": {"nodes": []}}}`
	w := start(t)
	finishSlow := w.sendHeld(host, query, readsPosts)
	w.GraphQL(w.Token(host), query, nil).WantData(noPosts)
	finishSlow().WantData(noPosts)
}
