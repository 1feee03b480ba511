package httpserver_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
)

// withOpenings adds a route whose requests count as opening a stream, and that do not get past that until released.
func withOpenings(o *httpserver.Options, release <-chan struct{}) {
	opening := route("/opening", func(http.ResponseWriter, *http.Request) { <-release })
	opening.OpensStream = func(*http.Request, []byte) bool { return true }
	o.Routes = append(o.Routes, opening)
}

func TestStreamsBeingOpenedAllWaitAndDisplaceNoRequest(t *testing.T) {
	release := make(chan struct{})
	f := start(t, func(s *httpserver.Settings, o *httpserver.Options) {
		s.MaxInFlight, s.MaxQueued, s.QueueTimeout, s.RequestTimeout = 8, 1, time.Millisecond, time.Hour
		withOpenings(o, release)
	})
	var openings []<-chan answer
	for range 50 {
		openings = append(openings, f.getLater("/opening"))
	}
	f.await(func(l httpserver.Load) bool { return l.InFlight == 2 && l.Queued == 48 })
	f.get("/echo").want(t, 200, "")

	close(release)
	for _, later := range openings {
		(<-later).want(t, 200, "")
	}
	f.await(func(l httpserver.Load) bool { return l.InFlight == 0 && l.Queued == 0 })
}

func TestAStreamWaitsToBeOpenedOnlySoLong(t *testing.T) {
	release := make(chan struct{})
	defer close(release)
	f := start(t, func(s *httpserver.Settings, o *httpserver.Options) {
		s.MaxInFlight, s.QueueTimeout, s.RequestTimeout = 1, time.Millisecond, 10*time.Millisecond
		withOpenings(o, release)
	})
	f.getLater("/opening")
	f.await(func(l httpserver.Load) bool { return l.InFlight == 1 })
	if refused := f.get("/opening").want(t, 503, "streams being opened"); refused.header.Get("Retry-After") == "" {
		t.Error("no Retry-After")
	}
}
