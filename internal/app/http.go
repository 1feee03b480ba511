package app

import (
	"context"
	"slices"
	"strings"

	"github.com/homefeed-bff/homefeed/graph"
	"github.com/homefeed-bff/homefeed/internal/api/auth"
	"github.com/homefeed-bff/homefeed/internal/api/graphqlserver"
	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
	"github.com/homefeed-bff/homefeed/internal/api/ical"
	"github.com/homefeed-bff/homefeed/internal/api/ratelimit"
	"github.com/homefeed-bff/homefeed/internal/api/rest"
	"github.com/homefeed-bff/homefeed/internal/telemetry/metrics"
	"github.com/homefeed-bff/homefeed/resolvers"
)

// newServer adds the API's routes, and puts every route behind the token check and the limits.
func (a *App) newServer(ctx context.Context, api *resolvers.Resolver) (*httpserver.Server, error) {
	observer, limiter := metrics.NewHTTP(a.registry), ratelimit.New(a.settings.RateLimit, a.Clock)
	verifier, err := auth.NewVerifier(ctx, a.settings.Auth, a.Clock, observer, a.Log)
	if err != nil {
		return nil, err
	}
	published, usage, err := a.newDocuments(ctx)
	if err != nil {
		return nil, err
	}
	schema := api.Schema()
	endpoint := graphqlserver.New(a.settings.GraphQL, graphqlserver.Config{
		Schema: schema, Planner: graph.Planner(schema), Scope: api.Scope, Verifier: verifier, Limiter: limiter, Languages: a.languages,
		WorkTimeout: a.settings.HTTP.RequestTimeout, FieldTimeout: a.settings.SectionDeadline, Published: published, Usage: usage,
		Clock: a.Clock, Observer: metrics.NewGraphQL(a.registry), Log: a.Log, Tracer: a.Tracer,
	})
	home := &rest.Home{Services: api.Services, Languages: a.languages, Log: a.Log}
	community := &rest.Community{Services: api.Services, Community: api.Community, Log: a.Log}
	feed := &ical.Feed{Calendars: api.Calendars, Languages: a.languages, Clock: a.Clock, Deadline: a.settings.SectionDeadline, Log: a.Log}
	a.routes = slices.Concat(a.routes, home.Routes(), community.Routes(), []httpserver.Route{feed.Route(), endpoint.Route(), rest.OpenAPIRoute()})
	return httpserver.New(a.settings.HTTP, httpserver.Options{
		Routes: a.routes, Verifier: verifier, Limiter: limiter, Ready: a.ready, Observer: observer, Logger: a.Log, Tracer: a.Tracer,
	})
}

func (a *App) ready(ctx context.Context) error {
	if err := a.DB.Ping(ctx); err != nil {
		return err
	}
	return a.monitor.Available()
}

// publicURL returns where the client of the context's request reaches this server.
func (a *App) publicURL(ctx context.Context) string {
	if a.settings.PublicURL == "" {
		return httpserver.Origin(ctx)
	}
	return strings.TrimRight(a.settings.PublicURL, "/")
}
