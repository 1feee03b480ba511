package httpserver

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/cespare/xxhash/v2"
)

// Write sends a whole answer in one piece. A successful GET also gets an ETag, and 304 when the client
// has that answer already. The answer is still made afresh each time: only its transfer is saved.
func Write(w http.ResponseWriter, r *http.Request, status int, contentType string, body []byte) {
	header := w.Header()
	isRead := r.Method == http.MethodGet || r.Method == http.MethodHead
	if status == http.StatusOK && isRead && header["Etag"] == nil && NotModified(w, r, body) {
		return
	}
	if status == http.StatusServiceUnavailable {
		header.Set("Retry-After", "1")
	}
	if contentType != "" {
		header["Content-Type"] = []string{contentType}
	}
	header["Content-Length"] = []string{strconv.Itoa(len(body))}
	w.WriteHeader(status)
	writeJoined(w, r, body)
}

// NotModified gives the answer an ETag made from content, and sends 304 if the client has that one. Call it
// before Write for an answer that has insignificant parts, such as the time of writing, with those left out.
func NotModified(w http.ResponseWriter, r *http.Request, content []byte) bool {
	// Weak, because the compressed and the plain form share it. It only tells one client's answers apart, so it needs no slower hash.
	etag := `W/"` + strconv.FormatUint(xxhash.Sum64(content), 36) + `"`
	header := w.Header()
	header["Etag"] = []string{etag}
	header["Cache-Control"] = revalidate
	header["Vary"] = append(header["Vary"], "Authorization")
	if !clientHas(r, strings.TrimPrefix(etag, "W/")) {
		return false
	}
	w.WriteHeader(http.StatusNotModified)
	return true
}

// clientHas looks for a quoted tag in If-None-Match, where it may be weak or one of a list.
func clientHas(r *http.Request, tag string) bool {
	for _, tags := range r.Header["If-None-Match"] {
		if tags == "*" || strings.Contains(tags, tag) {
			return true
		}
	}
	return false
}
