package graphqlserver

import (
	"cmp"
	"context"
	"encoding/json"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// languageHeader is Accept-Language as clients spell it in a JSON object. encoding/json matches names in any letter case.
type languageHeader struct {
	Hyphen     string `json:"accept-language"`
	Underscore string `json:"accept_language"`
	Camel      string `json:"acceptLanguage"`
}

func (h languageHeader) value() string { return cmp.Or(h.Hyphen, h.Underscore, h.Camel) }

// withLanguage reads Accept-Language in connection_init, since a browser cannot set it on the upgrade request.
// Without it, the upgrade request's language stands.
func (k *socket) withLanguage(ctx context.Context, payload json.RawMessage) context.Context {
	var params struct {
		languageHeader
		Headers languageHeader
	}
	_ = json.Unmarshal(payload, &params) // a value that is no string counts as absent, as a malformed header does
	if header := cmp.Or(params.value(), params.Headers.value()); header != "" {
		return core.WithLanguage(ctx, k.server.Languages.Pick(header))
	}
	return ctx
}
