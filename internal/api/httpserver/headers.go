package httpserver

import (
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"

	"github.com/rs/cors"
)

const (
	requestIDHeader = "X-Request-Id"
	preflightMaxAge = 2 * time.Hour // the longest that Chromium honours
)

// Header values that all answers share, to spare each of them the allocation.
var (
	noSniff         = []string{"nosniff"}
	denyFraming     = []string{"DENY"}
	noReferrer      = []string{"no-referrer"}
	noStore         = []string{"no-store"}
	revalidate      = []string{"private, no-cache"}
	closeConnection = []string{"close"}
)

var webOrigin = regexp.MustCompile(`^(\*|[A-Za-z][A-Za-z0-9+.-]*://(\*\.)?[^/?#*]+(:\*)?)$`)

func setCommonHeaders(header http.Header, requestID string) {
	header[requestIDHeader] = []string{requestID}
	header["X-Content-Type-Options"] = noSniff
	header["X-Frame-Options"] = denyFraming
	header["Referrer-Policy"] = noReferrer
}

func parseOrigins(list []string) ([]string, error) {
	origins := entries(list)
	for i, origin := range origins {
		origins[i] = strings.TrimSuffix(origin, "/")
		if !webOrigin.MatchString(origins[i]) || strings.Count(origin, "*") > 1 {
			return nil, fmt.Errorf("HOMEFEED_CORS_ORIGINS holds %q: write an origin like https://app.example.com, with no path", origin)
		}
	}
	return origins, nil
}

// withCORS lets pages of the listed origins read answers. Credentials stay off: tokens are not cookies.
func withCORS(origins []string, next http.Handler) http.Handler {
	if len(origins) == 0 {
		return next // the library would take an empty list to mean everybody
	}
	return cors.New(cors.Options{
		AllowedOrigins: origins,
		AllowedMethods: []string{http.MethodGet, http.MethodHead, http.MethodPost},
		AllowedHeaders: []string{"*"},
		ExposedHeaders: []string{"ETag", "Retry-After", "WWW-Authenticate", "X-Degraded-Sections", requestIDHeader},
		MaxAge:         int(preflightMaxAge.Seconds()),
	}).Handler(next)
}

func loopbackOnly(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if !isLoopbackHost(r.Host) {
			http.Error(w, "the demo answers only to localhost, 127.0.0.1 and [::1]: open it under one of those names", http.StatusForbidden)
			return
		}
		next.ServeHTTP(w, r)
	}
}

func isLoopbackHost(host string) bool {
	name := (&url.URL{Host: host}).Hostname()
	return strings.EqualFold(name, "localhost") || parseAddr(name).IsLoopback()
}
