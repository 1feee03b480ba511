package recommendation_test

import (
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

const (
	homePath     = "/api/v2/home/recommendations"
	pagedPath    = homePath + "/ai-characters"
	rankingQuery = `{ homeRecommendations { aiCharacters(first: 20) { id } } }`
)

// serve starts a server on the world, with its clock at now.
func (w *world) serve() *apptest.Server {
	w.Helper()
	return w.database.Start(w.T, apptest.NewClock(now))
}

// listed returns the ids in a successful GraphQL answer.
func (w *world) listed(answer apptest.Answer) []int64 {
	w.Helper()
	type character struct{ ID string }
	characters := apptest.Data[struct {
		HomeRecommendations struct{ AICharacters []character }
	}](answer).HomeRecommendations.AICharacters
	if characters == nil {
		w.Errorf("the list is null in %s", answer.Body)
	}
	return core.Map(characters, func(c character) int64 { return core.ParseID(c.ID) })
}

// ranking returns the whole list, as an anonymous caller gets it.
func (w *world) ranking(server *apptest.Server) []int64 {
	w.Helper()
	return w.listed(server.GraphQL("", rankingQuery, nil))
}

type legacyItem struct{ CharacterID int64 }

// legacyData is the data of either legacy route.
type legacyData struct {
	AICharacters, Items []legacyItem
	HasNext             bool
}

func legacyIDs(items []legacyItem) []int64 {
	return core.Map(items, func(item legacyItem) int64 { return item.CharacterID })
}

// shows checks the whole list of a caller in each of the three ways to read it.
func (w *world) shows(server *apptest.Server, token string, want ...int64) {
	w.Helper()
	expect.Equal(w, "GraphQL", w.listed(server.GraphQL(token, rankingQuery, nil)), want)
	expect.Equal(w, homePath, legacyIDs(apptest.Data[legacyData](server.Get(homePath, token)).AICharacters), want[:min(len(want), 10)])
	expect.Equal(w, pagedPath, legacyIDs(apptest.Data[legacyData](server.Get(pagedPath, token)).Items), want)
}

// fallbacks returns how many of the servers' fallback refreshes have had an outcome.
func fallbacks(outcome string, servers ...*apptest.Server) (total int64) {
	for _, server := range servers {
		total += int64(server.Metric(`homefeed_snapshot_runs_total{outcome="` + outcome + `",trigger="fallback"}`))
	}
	return total
}

// askUntil sends requests, which must each get an empty list, until something is so.
// One is enough unless the machine is so busy that taking a free lock runs out of time.
func (w *world) askUntil(server *apptest.Server, what string, isSo func() bool) {
	w.Helper()
	proctest.Await(w, what, func() bool {
		expect.Equal(w, "the list before "+what, w.ranking(server), nil)
		return isSo()
	})
}
