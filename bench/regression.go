package main

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"time"
)

// measureRegression runs homefeed beside an earlier build. Ratios to the peer from separate runs drift too much to show
// a small loss. Each server has a world of its own, since the schema belongs to the database.
func measureRegression(ctx context.Context, h *harness, res *result) error {
	if h.Baseline == "" {
		return errors.New("name the earlier homefeed binary with --baseline")
	}
	res.Title = "Two builds side by side, 32 connections"
	current, err := h.serve(ctx, h.smallPlan(), nil, everyFeature...)
	if err != nil {
		return err
	}
	baseline, err := h.serveBaseline(ctx, current.world)
	if err != nil {
		return err
	}
	tokens := h.tokens(current.world.memberIDs())
	if err := errors.Join(requireFullTabs(ctx, current, tokens), requireFullTabs(ctx, baseline, tokens)); err != nil {
		return err
	}
	res.atLeast("The plain tab, against the baseline's", tabsPerSecond.of(current.graphQL().name), tabsPerSecond.of(baseline.graphQL().name), 0.97)
	res.atLeast("The legacy route, against the baseline's", tabsPerSecond.of(current.legacy().name), tabsPerSecond.of(baseline.legacy().name), 0.97)
	// Telling 3% from noise takes more rounds than usual, and both servers are fast enough for shorter ones.
	return h.alternateIn(ctx, res, 20*h.Rounds, h.span()/20,
		loadsOf(tokens, fullLoad, current.graphQL(), baseline.graphQL(), current.legacy(), baseline.legacy()))
}

// serveBaseline has an earlier binary seed a world like the other, and build its own chat summaries.
func (h *harness) serveBaseline(ctx context.Context, other *world) (*server, error) {
	binary, err := os.ReadFile(h.Baseline)
	if err != nil {
		return nil, err
	}
	p := other.plan
	p.name, p.seeder = fmt.Sprintf("baseline-%.4x", sha256.Sum256(binary)), h.Baseline
	w, err := h.openWorld(ctx, p, nil)
	if err != nil {
		return nil, err
	}
	s, err := h.startBuild(ctx, w, "Baseline", h.Baseline, everyFeature...)
	if err != nil {
		return nil, err
	}
	const summaries = `select count(*) from bff.chat_summary`
	var want, got int
	if err := other.pool.QueryRow(ctx, summaries).Scan(&want); err != nil {
		return nil, err
	}
	err = await(ctx, "the baseline's chat summaries", 5*time.Minute, func() (bool, error) {
		err := w.pool.QueryRow(ctx, summaries).Scan(&got)
		return got >= want, err
	})
	if err == nil {
		_, err = w.pool.Exec(ctx, `vacuum (analyze)`) // its tables may be others than this build's
	}
	return s, err
}
