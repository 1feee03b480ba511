package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
)

// countingStatements are the PostgreSQL parameters of a world whose statements are counted.
var countingStatements = map[string]string{"shared_preload_libraries": "pg_stat_statements"}

// saveProfiles logs what each request costs at full load, and then writes profiles of its CPU time and its allocations.
// Counting statements slows PostgreSQL, so it records no figures.
func saveProfiles(ctx context.Context, h *harness, _ *result) error {
	s, err := h.serve(ctx, h.smallPlan(), countingStatements, everyFeature...)
	if err != nil {
		return err
	}
	tokens := h.tokens(s.world.memberIDs())
	routes := map[string]route{"home": s.home(), "aliased": s.aliased(), "tab": s.graphQL(), "legacy": s.legacy()}
	for _, name := range h.Requests {
		l := load{route: routes[name], tokens: tokens, connections: fullLoad}
		if _, err := h.warmUp(ctx, l); err != nil {
			return err
		}
		if err := h.timeLoad(ctx, new(result), l); err != nil {
			return err
		}
		path := filepath.Join(h.Out, name+".pprof")
		var seen timings
		statements, err := s.world.statementsDuring(ctx, func(ctx context.Context) (err error) {
			seen, err = l.runDuring(ctx, func(ctx context.Context) error {
				return cmp.Or(h.saveProfile(ctx, s, "profile", path), h.saveProfile(ctx, s, "allocs", filepath.Join(h.Out, name+"-allocs.pprof")))
			})
			return err
		})
		if err != nil {
			return err
		}
		log.Printf("%-28s %.2f statements a tab; go tool pprof -top %s", l.route.name, statements/float64(len(seen.latencies)), path)
	}
	return nil
}

func (h *harness) saveProfile(ctx context.Context, s *server, kind, path string) error {
	url := fmt.Sprintf("http://%s/debug/pprof/%s?seconds=%d", s.admin, kind, 2*h.Seconds)
	status, profile, err := fetch(ctx, http.MethodGet, url, "", "")
	if err != nil {
		return err
	}
	if status != http.StatusOK {
		return fmt.Errorf("%s answered with status %d and %.500s", url, status, profile)
	}
	return os.WriteFile(path, profile, 0o600)
}

// statementsDuring counts the statements that are run while work lasts. The world must have been opened with countingStatements.
func (w *world) statementsDuring(ctx context.Context, work func(context.Context) error) (count float64, err error) {
	if _, err := w.pool.Exec(ctx, `create extension if not exists pg_stat_statements; select pg_stat_statements_reset()`); err != nil {
		return 0, err
	}
	if err := work(ctx); err != nil {
		return 0, err
	}
	err = w.pool.QueryRow(ctx, `select coalesce(sum(calls), 0)::float8 from pg_stat_statements
		where query not like '%pg_stat_statements%'`).Scan(&count)
	return count, err
}
