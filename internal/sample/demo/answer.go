package demo

import (
	"encoding/json"
	"net/http"
)

func writeJSON[T any](out http.ResponseWriter, value T) {
	out.Header().Set("Content-Type", "application/json")
	out.Header().Set("Cache-Control", "no-store")
	_ = json.NewEncoder(out).Encode(value) // a client that has gone cannot be told
}

// unavailable answers a request that the database failed. A page that was closed meanwhile is no failure.
func (w *World) unavailable(out http.ResponseWriter, r *http.Request, err error) {
	if r.Context().Err() == nil {
		w.Log.ErrorContext(r.Context(), "the demo's page could not be answered", "path", r.URL.Path, "error", err)
	}
	http.Error(out, "the database does not answer", http.StatusServiceUnavailable)
}
