// Package httpserver accepts connections, checks each request against the limits and its token, and runs its route.
package httpserver

import (
	"net/http"
	"strings"
)

// TokenPolicy says what a route makes of the bearer token.
type TokenPolicy int

const (
	// RefuseBadToken serves callers with a good token or none, and answers a bad one with 401.
	RefuseBadToken TokenPolicy = iota
	// BadTokenIsAnonymous serves a caller with a bad token as if they had none.
	BadTokenIsAnonymous
	// IgnoreToken serves everybody as anonymous.
	IgnoreToken
)

// Route is one endpoint. Its handler finds the caller with core.CallerFrom.
type Route struct {
	// Pattern is a ServeMux pattern. It names the route in logs and metrics, which never see the path.
	Pattern string
	Handler http.Handler
	Token   TokenPolicy
	// OpensStream, which may be nil, tells the requests that are about to call BeginStream. They have a queue of their own.
	OpensStream func(r *http.Request, body []byte) bool
	// IsBulky marks a route whose answer can take megabytes to make. Only a few such answers are made at once.
	IsBulky bool
	// Refuse writes a refusal made by the server (see Refusals) in the route's own error format.
	// Nil writes plain text.
	Refuse func(w http.ResponseWriter, r *http.Request, status int, message string)
}

// ignoreTrailingSlash serves /a/ as /a, unless /a/ has a route. It does not redirect, because
// many clients would not follow, or would drop the body or the token on the way.
func ignoreTrailingSlash(mux *http.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		path := r.URL.EscapedPath() // in which %2F is not a slash
		if extra := len(path) - len(strings.TrimRight(path, "/")); extra > 0 && extra < len(path) {
			if _, pattern := mux.Handler(r); strings.Count(pattern, "/") != strings.Count(path, "/") {
				r = r.Clone(r.Context())
				r.URL.Path, r.URL.RawPath = r.URL.Path[:len(r.URL.Path)-extra], path[:len(path)-extra]
			}
		}
		mux.ServeHTTP(w, r)
	}
}
