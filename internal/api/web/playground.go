package web

import (
	"io/fs"
	"time"

	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
)

const (
	graphiQLBundle = "playground/graphiql/graphiql.min.js"
	// GraphiQL sets styles from script, and has its fonts inside its style sheet.
	graphiQLPolicy = ownFilesOnly + "; font-src data:; img-src data:; style-src 'self' 'unsafe-inline'"
	// The CDN joins the list of styles, which comes last above, and that of scripts.
	cdnPolicy = graphiQLPolicy + " " + cdn + "; script-src 'self' " + cdn
	cdn       = "https://cdn.jsdelivr.net"
)

// Settings says which pages are served.
type Settings struct {
	Playground bool `name:"playground" env:"HOMEFEED_PLAYGROUND" default:"true" negatable:"" help:"Serve GraphiQL at /playground."`
}

// Session is what the playground's examples need to run as they are.
type Session struct {
	MemberToken, CreatorToken, ServiceToken string

	NewsID  string    // an item in the member's news
	AudioID string    // audio that is released
	Now     time.Time // by the server's clock
}

// SignIn returns the session for one load of the playground. Outside the demo it has no tokens.
type SignIn func() (Session, error)

// Playground returns the routes of GraphiQL.
func Playground(signIn SignIn) []httpserver.Route { return playgroundFrom(embedded, signIn) }

func playgroundFrom(files fs.FS, signIn SignIn) []httpserver.Route {
	page := folder(files, "playground", "index.html", graphiQLPolicy)
	if _, err := fs.Stat(files, graphiQLBundle); err != nil {
		page = folder(files, "playground", "cdn.html", cdnPolicy)
	}
	return []httpserver.Route{
		Route("GET /playground", page),
		Route("GET /playground/{$}", page),
		Route("GET /playground/tabs", signIn.serveTabs),
		Route("GET /playground/{file...}", page),
	}
}
