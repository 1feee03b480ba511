package graphqlserver

import (
	"net/http"
	"strings"

	"github.com/maypok86/otter/v2"

	"github.com/homefeed-bff/homefeed/domain/core"
	trusted "github.com/homefeed-bff/homefeed/domain/document"
)

const (
	persistedCacheBytes    = 4 << 20
	bytesPerPersistedQuery = 256 // the hash and the cache's own entry

	// Clients match this code, or the message, to send the query's text.
	persistedQueryNotFound core.Code = "PERSISTED_QUERY_NOT_FOUND"
)

// persistedQuery is the request extension of automatic persisted queries.
type persistedQuery struct {
	Version int    `json:"version"`
	Hash    string `json:"sha256Hash"`
}

// persistedQueries remembers query texts by their hash. Forgetting one costs a client one more round trip.
//
// gqlgen's extension is not used: it stores a text before anything has checked it, and gives its refusals no code.
type persistedQueries struct {
	texts textCache[string]
}

func newPersistedQueries() persistedQueries {
	return persistedQueries{texts: otter.Must(&otter.Options[string, string]{
		MaximumWeight: persistedCacheBytes,
		Weigher:       func(_, text string) uint32 { return uint32(bytesPerPersistedQuery + len(text)) },
		Executor:      runInline,
	})}
}

// text returns the query that a request holds or names.
func (p persistedQueries) text(req request) (string, *refusal) {
	switch persisted := req.persisted; {
	case persisted == nil && req.Query == "":
		return "", malformed("the request holds no query: put its text in the parameter query")
	case persisted == nil:
		return req.Query, nil
	case persisted.Version != 1:
		return "", malformed("persistedQuery.version must be 1")
	case req.Query == "":
		if text, ok := p.texts.GetIfPresent(trusted.NormalID(persisted.Hash)); ok {
			return text, nil
		}
		return "", refuse(persistedQueryNotFound, "PersistedQueryNotFound").withStatus(http.StatusOK)
	case trusted.NormalID(persisted.Hash) != trusted.HashOf(req.Query):
		return "", malformed("persistedQuery.sha256Hash is not the hash of the query: send the SHA-256 of the query's exact text, in hexadecimal")
	default:
		return req.Query, nil
	}
}

// remember keeps the text of a request that asked for it, and has passed every check.
func (p persistedQueries) remember(req request) {
	if req.persisted != nil && req.Query != "" {
		p.texts.Set(trusted.HashOf(req.Query), strings.Clone(req.Query))
	}
}
