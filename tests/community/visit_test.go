package community_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/testkit/kafkatest"
)

func TestAVisitSentAnyWayDecidesWhereTheMemberLandsAcrossARestart(t *testing.T) {
	onBothStores(t, func(_ *testing.T, w *world) {
		cluster := w.withKafka()
		for _, way := range []struct {
			channel int64
			send    func(channel int64)
		}{
			{random, func(channel int64) { w.visit(ara, channel) }},
			{lounge, func(channel int64) { w.report(ara, garden, channel).is(http.StatusOK, "") }},
			{board, func(channel int64) {
				cluster.Produce(kafkatest.Visit(ara, garden, channel, w.Clock.Now()))
				cluster.AwaitCommitted(1)
			}},
		} {
			w.Clock.Advance(time.Second)
			way.send(way.channel)
			w.lands(ara, garden, way.channel)
			w.restart()
			w.lands(ara, garden, way.channel)
		}
	})
}

func TestServersAndMembersAreRememberedApart(t *testing.T) {
	onBothStores(t, func(_ *testing.T, w *world) {
		w.visit(ara, random)
		w.visit(ara, tools)
		w.visit(bo, board)
		w.lands(ara, garden, random)
		w.lands(ara, workshop, tools)
		w.lands(bo, garden, board)
	})
}

func TestAnInvalidVisitIsRefusedAndChangesNothing(t *testing.T) {
	onBothStores(t, func(_ *testing.T, w *world) {
		w.visit(ara, random)
		for _, channel := range []any{closed, vault, rubble, 999, "general"} {
			w.query(ara, `mutation { channelVisit(channelId: "%v") { server { id } userErrors { code field message } } }`, channel).WantData(
				`{"channelVisit": {"server": null, "userErrors": [
					{"code": "NOT_FOUND", "field": "channelId", "message": "there is no such channel in your servers: give the id of a channel in a server that you belong to"}]}}`)
		}
		w.report(ara, garden, closed).refused(http.StatusOK, 30002, "Not Found Channel")
		w.report(ara, garden, tools).refused(http.StatusOK, 30002, "Not Found Channel") // of her other server
		w.report(ara, attic, vault).refused(http.StatusOK, 30002, "Not Found ServerUser")
		w.report(ara, ruin, rubble).refused(http.StatusOK, 30002, "Server Not Found")
		w.report(ara, 999, general).refused(http.StatusOK, 30002, "Server Not Found")

		w.lands(ara, garden, random)
		w.lands(ara, workshop, bench)
		w.WantMetric(`homefeed_visits_total{origin="graphql",outcome="stored"}`, 1)
		w.WantMetric(`homefeed_visits_total{origin="graphql",outcome="rejected"}`, 5)
		w.WantMetric(`homefeed_visits_total{origin="rest",outcome="rejected"}`, 5)
	})
}

func TestAMemberWhoHasLeftCanNeitherEnterNorVisit(t *testing.T) {
	onBothStores(t, func(_ *testing.T, w *world) {
		w.visit(bo, random)
		w.Exec(`delete from server_member where member_id = 2`)

		w.query(bo, `{ server(id: 10) { id } viewer { servers { nodes { id } } } }`).WantData(`{"server": null, "viewer": {"servers": {"nodes": []}}}`)
		w.query(bo, `mutation { channelVisit(channelId: 103) { userErrors { code } } }`).WantData(`{"channelVisit": {"userErrors": [{"code": "NOT_FOUND"}]}}`)
		w.report(bo, garden, board).refused(http.StatusOK, 30002, "Not Found ServerUser")
		w.get(bo, "/server/10/2").refused(http.StatusOK, 30002, "Not Found ServerUser")
		w.get(service, "/feign/10/2").refused(http.StatusNotFound, 30002, "Not Found ServerUser")

		w.Exec(`insert into server_member values (10, 2)`)
		w.lands(bo, garden, random)
	})
}

func TestEachVisitInOneMutationSeesItself(t *testing.T) {
	onBothStores(t, func(_ *testing.T, w *world) {
		w.query(ara, `mutation {
			a: channelVisit(channelId: 103) { server { lastChannel { id } } }
			b: channelVisit(channelId: 102) { server { lastChannel { id } } }
		}`).WantData(`{"a": {"server": {"lastChannel": {"id": "103"}}}, "b": {"server": {"lastChannel": {"id": "102"}}}}`)
	})
}

func TestAMirrorRecordsVisits(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	w.settings.Mirror = new(true)
	w.restart()
	w.visit(ara, random)
	w.lands(ara, garden, random)
}
