// Package rest serves the legacy routes, over the same loaders and services as GraphQL.
package rest

import (
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/segmentio/encoding/json"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/graph/loaders"
	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
	"github.com/homefeed-bff/homefeed/internal/api/languages"
)

// Home serves the routes under /api/v2/home.
type Home struct {
	*loaders.Services
	Languages *languages.Served
	Log       *slog.Logger
}

// Routes returns the routes. A bad token counts as none on them, so that an old client shows its login screen.
func (h *Home) Routes() []httpserver.Route {
	tab := h.route("GET /api/v2/home/following", h.following)
	tab.Handler = h.Languages.Negotiate(tab.Handler)
	return []httpserver.Route{
		tab,
		h.route("GET /api/v2/home/recommendations", h.recommendations),
		h.route("GET /api/v2/home/recommendations/ai-characters", h.aiCharacters),
	}
}

func (h *Home) route(pattern string, handle func(http.ResponseWriter, *http.Request) error) httpserver.Route {
	serve := func(w http.ResponseWriter, r *http.Request) {
		if err := handle(w, r); err != nil {
			h.fail(w, r, err)
		}
	}
	return httpserver.Route{Pattern: pattern, Handler: http.HandlerFunc(serve), Token: httpserver.BadTokenIsAnonymous, Refuse: refuseHome}
}

func (h *Home) fail(w http.ResponseWriter, r *http.Request, err error) {
	public := core.Public(err)
	status, message := http.StatusBadRequest, public.Message
	if public.Code != core.BadUserInput && public.Code != core.LimitExceeded {
		status, message = httpserver.LogFailure(r, h.Log, err)
	}
	refuseHome(w, r, status, message)
}

type homeEnvelope[T any] struct {
	Success bool    `json:"success"`
	Message *string `json:"message"`
	Data    *T      `json:"data"`
}

func succeed[T any](w http.ResponseWriter, r *http.Request, data *T) error {
	return writeHome(w, r, http.StatusOK, homeEnvelope[T]{Success: true, Data: data})
}

func refuseHome(w http.ResponseWriter, r *http.Request, status int, message string) {
	_ = writeHome(w, r, status, homeEnvelope[struct{}]{Message: &message}) // a string always encodes
}

var buffers = sync.Pool{New: func() any { return new([]byte) }}

// writeHome uses segmentio's encoder, which writes a tab in well under half of encoding/json's time.
func writeHome[T any](w http.ResponseWriter, r *http.Request, status int, envelope homeEnvelope[T]) (err error) {
	body := buffers.Get().(*[]byte)
	defer buffers.Put(body)
	if *body, err = json.Append((*body)[:0], &envelope, json.EscapeHTML); err == nil {
		httpserver.Write(w, r, status, jsonType, *body)
	}
	return err
}

const jsonType = "application/json; charset=utf-8"

// wholeSeconds returns a time that is encoded like 2026-06-25T09:30:00Z.
func wholeSeconds(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }
