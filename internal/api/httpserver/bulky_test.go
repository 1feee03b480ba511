package httpserver_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
)

func TestBulkyAnswersAreMadeAFewAtATimeAndSentAllAtOnce(t *testing.T) {
	made, sent := make(chan struct{}), make(chan struct{})
	f := start(t, func(s *httpserver.Settings, o *httpserver.Options) {
		s.RequestTimeout = time.Hour
		bulky := route("/bulky", func(w http.ResponseWriter, _ *http.Request) {
			<-made
			w.WriteHeader(http.StatusOK)
			<-sent
		})
		bulky.IsBulky = true
		o.Routes = append(o.Routes, bulky)
	})
	var answers []<-chan answer
	for range 20 {
		answers = append(answers, f.getLater("/bulky"))
	}
	f.await(func(l httpserver.Load) bool { return l.InFlight == 8 && l.Queued == 12 })
	f.get("/echo").want(t, 200, "")

	close(made)
	f.await(func(l httpserver.Load) bool { return l.InFlight == 20 && l.Queued == 0 })
	close(sent)
	for _, later := range answers {
		(<-later).want(t, 200, "")
	}
}
