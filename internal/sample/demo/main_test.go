package demo_test

import (
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/sample/demo"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestMain(m *testing.M) { pgtest.Main(m) }

// startDemo starts the demo at a time, in that time's zone.
func startDemo(t *testing.T, now time.Time, options ...apptest.Option) *apptest.Server {
	t.Helper()
	return apptest.StartAt(t, apptest.NewClock(now), func(s *app.Settings) {
		s.Demo, s.CDNURL, s.Zone.Name = true, demo.PicturesPath, now.Location().String()
		for _, option := range options {
			option(s)
		}
	})
}

// at reads a time like "2026-06-15 12:00:00" in a zone.
func at(t *testing.T, zone, text string) time.Time {
	t.Helper()
	location, err := time.LoadLocation(zone)
	proctest.Must(t, err)
	now, err := time.ParseInLocation(time.DateTime, text, location)
	proctest.Must(t, err)
	return now
}

const seoul = "Asia/Seoul"

type persona struct {
	ID, Nickname, ProfileImageURL, Token string
	IsActive                             bool
}

type cast struct{ Members, Creators, Services []persona }

func personas(s *apptest.Server) cast { return apptest.Decode[cast](s.Get("/demo/personas", "")) }
