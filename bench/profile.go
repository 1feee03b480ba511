package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
)

// saveProfiles writes a CPU profile of each route at full load. Profiling slows the server, so it records no figures.
func saveProfiles(ctx context.Context, h *harness, _ *result) error {
	s, err := h.serve(ctx, h.smallPlan(), nil, everyFeature...)
	if err != nil {
		return err
	}
	tokens := h.tokens(s.world.memberIDs())
	for i, route := range []route{s.graphQL(), s.legacy()} {
		l := load{route: route, tokens: tokens, connections: fullLoad}
		if _, err := h.warmUp(ctx, l); err != nil {
			return err
		}
		path := filepath.Join(h.Out, []string{"graphql.pprof", "legacy.pprof"}[i])
		seen, err := l.runDuring(ctx, func(ctx context.Context) error {
			url := fmt.Sprintf("http://%s/debug/pprof/profile?seconds=%d", s.admin, 4*h.Seconds)
			status, profile, err := fetch(ctx, http.MethodGet, url, "", "")
			if err != nil {
				return err
			}
			if status != http.StatusOK {
				return fmt.Errorf("%s answered with status %d and %.500s", url, status, profile)
			}
			return os.WriteFile(path, profile, 0o600)
		})
		if err != nil {
			return err
		}
		log.Printf("%s, at %.0f tabs a second: go tool pprof -top %s", route.name, seen.perSecond(), path)
	}
	return nil
}
