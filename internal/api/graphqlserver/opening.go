package graphqlserver

import (
	"bytes"
	"net/http"
	"strings"
)

// Clients that lose their streams together come back together. Such requests wait apart from the others, which
// has to be decided before they are parsed. A query that is mistaken for one is served all the same.

const subscriptionKeyword = "subscription"

func isSocket(r *http.Request) bool { return strings.EqualFold(r.Header.Get("Upgrade"), "websocket") }

// opensStream implements httpserver.Route.OpensStream. The Accept header alone
// does not tell, because some clients list the types of streams on every request.
func opensStream(r *http.Request, body []byte) bool {
	if isSocket(r) {
		return true
	}
	has := func(word string) bool {
		return bytes.Contains(body, []byte(word)) || strings.Contains(r.URL.RawQuery, word)
	}
	switch {
	case has(subscriptionKeyword):
		return readAccept(r).streamFormat() != nil
	case has("sha256Hash"), has("documentId"), has("doc_id"): // these may come without a text
		accept := readAccept(r)
		return accept.onlyEvents() || accept.multipart
	default:
		return false
	}
}
