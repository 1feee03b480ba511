package recommendation_test

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/recommendation"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// The lengths of the waits are proven on a fake clock, in domain/recommendation. Here a slow refresh
// stands still until the test lets it go, so any answer that arrives has not waited for it.
const stallScoring = `lock table chat_message`

func (w *world) isStalled() bool { return len(column[int32](w, `select pid`+pgtest.LockWaiters)) > 0 }

func (w *world) awaitFallback(servers ...*apptest.Server) {
	w.Helper()
	proctest.Await(w, "a fallback to store a snapshot", func() bool { return fallbacks("stored", servers...) > 0 })
}

func TestTheRequestThatFindsNoSnapshotGetsTheRanking(t *testing.T) {
	w := newWorld(t)
	want := w.ladder(3)
	server := w.serve()
	var got []int64
	proctest.Await(t, "a refresh that a busy machine does not delay", func() bool {
		w.exec(`delete from bff.character_snapshot`)
		got = w.ranking(server)
		return len(got) > 0
	})
	expect.Equal(w, "ranking", got, want)
	expect.Equal(w, "snapshots", w.stamps(), []time.Time{midnight})
}

func TestAHundredRequestsToTwoServersCauseOneRefresh(t *testing.T) {
	w := newWorld(t)
	want := w.ladder(3)
	saves := w.countSaves()
	forCrowd, clock := w.database.URL+apptest.PoolForCrowd, apptest.NewClock(now)
	servers := []*apptest.Server{apptest.StartOn(t, forCrowd, clock), apptest.StartOn(t, forCrowd, clock)}
	proctest.Await(t, "a crowd that wins the lock", func() bool {
		answers := make([]apptest.Answer, 100)
		var crowd sync.WaitGroup
		for i := range answers {
			crowd.Go(func() { answers[i] = servers[i%2].GraphQL("", rankingQuery, nil) })
		}
		crowd.Wait()
		for _, answer := range answers {
			if got := w.listed(answer); len(got) > 0 {
				expect.Equal(w, "a list that is not empty", got, want)
			}
		}
		return saves() > 0
	})
	w.awaitFallback(servers...)
	for _, server := range servers {
		w.shows(server, "", want...)
		server.Stop() // waits for any refresh under way
	}
	expect.Equal(w, "saves", saves(), 1)
	expect.Equal(w, "refreshes", fallbacks("stored", servers...)+fallbacks("failed", servers...), 1)
}

func TestASlowRefreshGivesEmptyAnswersAndThenTheFullList(t *testing.T) {
	for name, start := range map[string]func(*world, *apptest.Server){
		"the first client waits": func(w *world, server *apptest.Server) {
			w.askUntil(server, "the refresh has started", w.isStalled)
		},
		"the first client hangs up": func(w *world, server *apptest.Server) {
			ctx, hangUp := context.WithCancel(w.Context())
			var client sync.WaitGroup
			client.Go(func() {
				for ctx.Err() == nil {
					proctest.Send(ctx, http.DefaultClient, server.URL+"/graphql", "", rankingQuery)
				}
			})
			defer client.Wait()
			defer hangUp()
			proctest.Await(w, "the refresh to start", w.isStalled)
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			want := w.ladder(3)
			first, second := w.serve(), w.serve()
			release := pgtest.Hold(w, w.db.Pool(), stallScoring)
			start(w, first)
			w.shows(first, "")
			w.shows(second, "")
			expect.Equal(w, "refreshes under way", len(column[int32](w, `select pid`+pgtest.LockWaiters)), 1)

			release()
			w.awaitFallback(first) // with no further request
			w.shows(first, "", want...)
			w.shows(second, "", want...)
			expect.Equal(w, "refreshes", [2]int64{fallbacks("stored", first, second), fallbacks("failed", first, second)}, [2]int64{1, 0})
		})
	}
}

func TestAFailingRefreshIsLoggedAndPausedAndTheResponseSucceeds(t *testing.T) {
	w := newWorld(t)
	want := w.ladder(3)
	w.exec(`alter table bff.character_rank add constraint broken check (rank < 3)`)
	first, second := w.serve(), w.serve()
	for _, server := range []*apptest.Server{first, second} {
		w.askUntil(server, "the refresh has failed", func() bool { return strings.Contains(server.Log.String(), "snapshot failed") })
	}
	expect.Equal(w, "snapshots", w.stamps(), nil)

	w.exec(`alter table bff.character_rank drop constraint broken`)
	w.shows(first, "")
	w.shows(second, "")
	expect.Equal(w, "failures", fallbacks("failed", first, second), 2)

	first.Clock.Advance(recommendation.RetryPause)
	proctest.Await(t, "another try", func() bool { return len(w.ranking(first)) > 0 })
	w.shows(second, "", want...)
}

func TestAHolderThatIsGoneFreesTheLock(t *testing.T) {
	for name, end := range map[string]func(*world, *apptest.Server){
		"its connection dies": func(w *world, _ *apptest.Server) { w.exec(`select pg_terminate_backend(pid)` + pgtest.LockWaiters) },
		"its server stops":    func(_ *world, holder *apptest.Server) { holder.Stop() },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			want := w.ladder(3)
			holder, other := w.serve(), w.serve()
			release := pgtest.Hold(w, w.db.Pool(), stallScoring)
			w.askUntil(holder, "the refresh has started", w.isStalled)

			end(w, holder)
			proctest.Await(t, "the holder's session to end", func() bool { return !w.isStalled() })
			w.askUntil(other, "the other server has the lock", w.isStalled)
			release()
			w.awaitFallback(other)
			w.shows(other, "", want...)
			expect.Equal(w, "the holder's snapshots", fallbacks("stored", holder), 0)
		})
	}
}

func TestDataThatArrivesAfterTheFirstRequestIsRankedAfterAPause(t *testing.T) {
	w := newWorld(t)
	saves := w.countSaves()
	first := w.serve()
	second := first.Peer()
	for _, want := range []int64{1, 2} {
		w.askUntil(first, "an empty snapshot is stored", func() bool { return fallbacks("stored", first) == want })
		first.Clock.Advance(recommendation.EmptyPause - time.Second)
		w.shows(first, "")
		w.shows(second, "")
		expect.Equal(w, "saves", saves(), want)
		first.Clock.Advance(time.Second)
	}

	want := w.ladder(3)
	proctest.Await(t, "another fallback", func() bool { return len(w.ranking(second)) > 0 })
	first.Clock.Advance(time.Hour)
	w.shows(first, "", want...)
	expect.Equal(w, "saves in the end", saves(), 3)
}

func TestAQuietDayAfterRankedOnesIsStoredAndNotRefreshedAgain(t *testing.T) {
	w := newWorld(t)
	w.character(1, longAgo)
	w.write(1, firstUser, ai, 1, yesterday.AddDate(0, 0, -1))
	w.refresh(yesterday)
	w.refresh(now)
	saves, server := w.countSaves(), w.serve()

	w.write(1, firstUser, ai, 1, yesterday) // another refresh would show it
	server.Clock.Advance(time.Hour)
	w.shows(server, "")
	expect.Equal(w, "saves", saves(), 0)
}
