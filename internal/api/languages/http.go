package languages

import (
	"net/http"
	"strings"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// Negotiate runs a handler whose answers hold labels, with the request's language in the context.
func (s *Served) Negotiate(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.Several() {
			w.Header().Add("Vary", "Accept-Language")
		}
		if picked := s.Pick(strings.Join(r.Header["Accept-Language"], ",")); picked != core.LanguageFrom(r.Context()) {
			r = r.WithContext(core.WithLanguage(r.Context(), picked))
		}
		next.ServeHTTP(w, r)
	})
}
