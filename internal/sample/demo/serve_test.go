package demo_test

import (
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
)

var jwt = regexp.MustCompile(`eyJ[\w-]+\.[\w-]+\.[\w-]+`)

func TestOnlyTheDemoHasTheDemosRoutesAndHandsOutTokens(t *testing.T) {
	t.Parallel()
	demo := startDemo(t, at(t, seoul, "2026-06-15 12:00:00"))
	server := demo.Peer(func(s *app.Settings) { s.Demo = false }) // it has the same people, and could sign for them

	for _, path := range []string{"/", "/demo/main.js", "/demo/personas", "/demo/items", "/demo/notifications", "/pictures/profile/101.png"} {
		if got := demo.Get(path, "").Status; got != http.StatusOK {
			t.Errorf("the demo answers %s with %d", path, got)
		}
		if got := server.Get(path, "").Status; got != http.StatusNotFound {
			t.Errorf("a server answers %s with %d", path, got)
		}
	}
	for _, path := range []string{"/demo/personas", "/playground/tabs"} {
		if answer := demo.Get(path, ""); !jwt.MatchString(answer.Body) || answer.Header.Get("Cache-Control") != "no-store" {
			t.Errorf("the demo's %s has no token, or may be stored: %v", path, answer.Header)
		}
	}
	for _, path := range []string{"/playground", "/playground/", "/playground/tabs"} {
		if answer := server.Get(path, ""); answer.Status != http.StatusOK || jwt.MatchString(answer.Body) {
			t.Errorf("a server's %s has status %d, or holds a token: %.300s", path, answer.Status, answer.Body)
		}
	}
	if slices.ContainsFunc(tabs(server), func(example tab) bool { return !strings.Contains(example.Query, "homefeed token") }) {
		t.Error("an example on a server does not say where to get a token")
	}
}

func TestAServerWritesNoFictionalPeople(t *testing.T) {
	t.Parallel()
	if members := apptest.Start(t).Count(`select count(*) from member`); members != 0 {
		t.Errorf("a new server has %d members", members)
	}
}

func TestThePlaygroundCanBeTurnedOff(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t, func(s *app.Settings) { s.Pages.Playground = false })
	for _, path := range []string{"/playground", "/playground/tabs", "/playground/playground.js"} {
		if got := s.Get(path, "").Status; got != http.StatusNotFound {
			t.Errorf("%s has status %d", path, got)
		}
	}
}
