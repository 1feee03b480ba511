package main

import (
	"context"
	"fmt"
)

var peakMemory = measure{"Peak resident memory", "MiB"}

const maxMemory = 256 // MiB

// everyFeature turns on all that can cost a tab time. Paid posts are in the seed.
var everyFeature = []string{"--auto-announce", "--languages=ko,en,ja"}

func measureThroughput(ctx context.Context, h *harness, res *result) error {
	res.Title = "32 connections"
	ours, theirs, tokens, err := h.serveBesidePeer(ctx, h.smallPlan(), (*world).memberIDs)
	if err != nil {
		return err
	}
	if err := requireHistory(ctx, ours, tokens); err != nil {
		return err
	}
	floor, err := h.startFloor(ctx, ours, tokens)
	if err != nil {
		return err
	}
	if _, err := ask[homeScreen](ctx, ours, tokens[0], registeringRequest); err != nil {
		return err
	}
	rate := func(r route) key { return tabsPerSecond.of(r.name) }
	res.atLeast("The home query, against PostGraphile's", rate(ours.home()), rate(theirs.home()), 8)
	res.atLeast("The home query, against our plain tab", rate(ours.home()), rate(ours.graphQL()), 0.7)
	res.atLeast("The same under aliases, in other fragments and with other look-ups", rate(ours.aliased()), rate(ours.graphQL()), 0.7)
	res.atLeast("The home query, persisted and in gzip", rate(ours.persisted()), rate(theirs.persisted()), 5)
	res.atMost("The home query's p99, 32 connections", p99Latency.of(ours.home().name), p99Latency.of(theirs.home().name), 0.5)
	res.atLeast("The plain tab, against PostGraphile's", rate(ours.graphQL()), rate(theirs.graphQL()), 8)
	res.atLeast("The legacy route, against the same", rate(ours.legacy()), rate(theirs.graphQL()), 8)
	res.alwaysAtMost("Peak memory under tabs alone", peakMemory.of(ours.home().name), maxMemory)
	loads := loadsOf(tokens, fullLoad,
		theirs.home(), ours.home(), ours.graphQL(), theirs.graphQL(), ours.legacy(), ours.aliased(), ours.persisted(), theirs.persisted())
	if err := h.alternate(ctx, res, append(loads, floor)...); err != nil {
		return err
	}
	if err := recordPeakMemory(res, theirs.home()); err != nil {
		return err
	}
	return h.measureStarts(ctx, res, ours, tokens)
}

// measureStarts records a server's peak memory, and then that of new ones under full load, since it differs from start to start.
func (h *harness) measureStarts(ctx context.Context, res *result, s *server, tokens []string) error {
	for start := 0; ; start++ {
		err := recordPeakMemory(res, s.home())
		if err != nil || start == h.Rounds {
			return err
		}
		s.stop()
		if s, err = h.startHomefeed(ctx, s.world, everyFeature...); err != nil {
			return err
		}
		for _, l := range loadsOf(tokens, fullLoad, s.home(), s.graphQL(), s.legacy()) {
			if _, err := l.runFor(ctx, h.span()/5); err != nil {
				return err
			}
		}
	}
}

// recordPeakMemory records the most that the route's server has held since its start, for any request.
func recordPeakMemory(res *result, r route) error {
	_, peak, err := r.server.process.memory()
	res.add(peakMemory.of(r.name), peak)
	return err
}

func measureLatency(ctx context.Context, h *harness, res *result) error {
	res.Title = "1 connection"
	ours, theirs, tokens, err := h.serveBesidePeer(ctx, h.smallPlan(), (*world).memberIDs)
	if err != nil {
		return err
	}
	res.atMost("The home query's median, 1 connection", medianLatency.of(ours.home().name), medianLatency.of(theirs.home().name), 0.5)
	res.atMost("The plain tab's median, 1 connection", medianLatency.of(ours.graphQL().name), medianLatency.of(theirs.graphQL().name), 0.5)
	return h.alternate(ctx, res, loadsOf(tokens, 1, theirs.home(), ours.home(), ours.graphQL(), theirs.graphQL())...)
}

func measureManyFollows(ctx context.Context, h *harness, res *result) error {
	p := h.largePlan()
	res.Title = fmt.Sprintf("A member with %s follows in the large world, 1 connection", figure(float64(min(manyFollows, p.creators))))
	ours, theirs, tokens, err := h.serveBesidePeer(ctx, p, func(*world) []int64 { return []int64{collector} })
	if err != nil {
		return err
	}
	res.atMost("The plain tab's median, a member with 5,000 follows", medianLatency.of(ours.graphQL().name), medianLatency.of(theirs.graphQL().name), 1)
	return h.alternate(ctx, res, loadsOf(tokens, 1, ours.graphQL(), theirs.graphQL(), ours.legacy())...)
}

// serveBesidePeer runs both servers over one world, and makes sure that they give the members the same tabs.
func (h *harness) serveBesidePeer(ctx context.Context, p plan, members func(*world) []int64) (ours, theirs *server, tokens []string, err error) {
	if ours, err = h.serve(ctx, p, nil, everyFeature...); err != nil {
		return nil, nil, nil, err
	}
	if theirs, err = h.startPeer(ctx, ours.world, members(ours.world)); err != nil {
		return nil, nil, nil, err
	}
	tokens = h.tokens(members(ours.world))
	return ours, theirs, tokens, requireAgreement(ctx, ours, theirs, tokens)
}

func loadsOf(tokens []string, connections int, routes ...route) (loads []load) {
	for _, route := range routes {
		loads = append(loads, load{route: route, tokens: tokens, connections: connections})
	}
	return loads
}

// serve runs homefeed over a world.
func (h *harness) serve(ctx context.Context, p plan, postgresParameters map[string]string, flags ...string) (*server, error) {
	w, err := h.openWorld(ctx, p, postgresParameters)
	if err != nil {
		return nil, err
	}
	s, err := h.startHomefeed(ctx, w, flags...)
	if err != nil {
		return nil, err
	}
	return s, w.updateChatSummaries(ctx)
}
