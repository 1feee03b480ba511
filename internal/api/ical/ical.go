// Package ical serves members' schedules as iCalendar subscriptions.
package ical

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"github.com/homefeed-bff/homefeed/domain/calendar"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
	"github.com/homefeed-bff/homefeed/internal/api/languages"
)

const folder, extension = "/calendar/", ".ics"

// Path returns where a secret's calendar is served. Where there is a choice it names the context's language,
// because the calendar app that fetches it may ask for none.
func Path(ctx context.Context, served *languages.Served, secret string) string {
	if !served.Several() {
		return folder + secret + extension
	}
	return folder + secret + extension + "?lang=" + core.LanguageFrom(ctx).String()
}

// Feed serves calendars.
type Feed struct {
	Calendars *calendar.Service
	Languages *languages.Served
	Clock     core.Clock
	Deadline  time.Duration
	Log       *slog.Logger
}

// Route returns the feed's route. The log and the metrics see its pattern, and so never a secret.
func (f *Feed) Route() httpserver.Route {
	return httpserver.Route{Pattern: "GET " + folder + "{secret}", Handler: f.Languages.Negotiate(f), Token: httpserver.IgnoreToken}
}

func (f *Feed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), f.Deadline)
	defer cancel()
	if asked := r.URL.Query().Get("lang"); asked != "" {
		ctx = core.WithLanguage(ctx, f.Languages.Pick(asked))
	}
	now, name := f.Clock.Moment(), core.LanguageFrom(ctx).Calendar()
	schedule, err := f.Calendars.Schedule(ctx, strings.TrimSuffix(r.PathValue("secret"), extension), now)
	switch {
	case err == nil:
		if !httpserver.NotModified(w, r, encode(name, schedule, sequenceEpoch)) { // at a fixed time, so that only the events count
			httpserver.Write(w, r, http.StatusOK, "text/calendar; charset=utf-8", encode(name, schedule, now.Time))
		}
	case core.Is(err, core.NotFound):
		http.Error(w, core.Public(err).Message, http.StatusNotFound)
	default:
		status, message := httpserver.LogFailure(r, f.Log, err)
		httpserver.Write(w, r, status, "text/plain; charset=utf-8", []byte(message+"\n"))
	}
}
