// Package app wires a server together by hand. The commands and the tests both start it.
package app

import (
	"context"
	"log/slog"
	"net"
	"net/http"
	"slices"

	"github.com/prometheus/client_golang/prometheus"
	"golang.org/x/sync/errgroup"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
	"github.com/homefeed-bff/homefeed/internal/api/languages"
	"github.com/homefeed-bff/homefeed/internal/telemetry/metrics"
	"github.com/homefeed-bff/homefeed/internal/telemetry/tracing"
	"github.com/homefeed-bff/homefeed/internal/worker/jobs"
	"github.com/homefeed-bff/homefeed/internal/worker/monitor"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

// Options is what a server runs on. Every field but Tracer is required.
type Options struct {
	DB     *postgres.DB // migrated
	Clock  core.Clock
	Log    *slog.Logger
	Tracer *tracing.Tracer
	// SkipsJobsAtStart is for tests. The scheduled jobs otherwise run at a random moment soon after the start.
	SkipsJobsAtStart bool
}

// App is one instance of the server.
type App struct {
	Options
	settings  Settings
	languages *languages.Served
	cdn       core.CDN
	registry  *prometheus.Registry
	notified  *metrics.Notifications
	jobs      *jobs.Runner
	monitor   *monitor.Monitor
	server    *httpserver.Server

	// Each part adds to these as it is built.
	routes     []httpserver.Route
	background []func(context.Context) error // each runs until the context ends
	closers    []func()
}

// New builds a server that is not yet serving, from settings that have passed Check.
// ctx must last as long as the server. Close it afterwards.
func New(ctx context.Context, settings Settings, options Options) (*App, error) {
	served, err := settings.Languages.Load()
	if err != nil {
		return nil, err
	}
	a := &App{
		Options: options, settings: settings, languages: served, cdn: core.CDN(settings.CDNURL),
		registry: metrics.NewRegistry(), jobs: jobs.NewRunner(options.DB, options.Log, options.Tracer),
	}
	a.jobs.SkipsRunsAtStart = options.SkipsJobsAtStart
	a.background = append(a.background, a.jobs.Run)
	metrics.NewPool(a.registry, a.DB.Pool(), func() []metrics.ShareUsage {
		return core.Map(a.DB.ShareUsage(), func(u postgres.ShareUsage) metrics.ShareUsage { return metrics.ShareUsage(u) })
	})
	a.notified = metrics.NewNotifications(a.registry, a.notificationBacklog)
	metrics.NewMirror(a.registry, MirrorFigures(a.DB))
	if err := a.wire(ctx); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

// wire builds the parts, each from those before it.
func (a *App) wire(ctx context.Context) (err error) {
	if a.settings.Demo {
		if a.settings.Webhook, err = a.demoWebhook(ctx); err != nil {
			return err
		}
	}
	if a.monitor, err = a.newMonitor(ctx); err != nil {
		return err
	}
	api, err := a.newAPI(ctx)
	if err != nil {
		return err
	}
	if err := a.addPages(ctx, api); err != nil {
		return err
	}
	if err := a.addNotifications(); err != nil {
		return err
	}
	a.server, err = a.newServer(ctx, api)
	return err
}

// Serve answers requests and does the background work until ctx ends and the accepted requests are answered.
func (a *App) Serve(ctx context.Context, listener net.Listener) error {
	group, ctx := errgroup.WithContext(ctx)
	serving, stopped := context.WithCancel(context.WithoutCancel(ctx)) // streams must stay current through the shutdown delay
	for _, run := range a.background {
		group.Go(func() error { return run(serving) })
	}
	group.Go(func() error { return a.listInstance(serving, listener.Addr().String()) })
	group.Go(func() error {
		defer stopped()
		return a.server.Serve(ctx, listener)
	})
	return group.Wait()
}

// poll has the server take turns in the background, for as long as it serves.
func (a *App) poll(poll core.Poll, turn func(context.Context) error) {
	poll.Log = a.Log
	a.background = append(a.background, func(ctx context.Context) error {
		poll.Run(ctx, turn)
		return nil
	})
}

// Metrics serves the server's figures to Prometheus.
func (a *App) Metrics() http.Handler { return metrics.Handler(a.registry) }

// Patterns lists the routes that are served, the health probes apart.
func (a *App) Patterns() []string {
	return core.Map(a.routes, func(r httpserver.Route) string { return r.Pattern })
}

// Close releases what the server holds. The database stays open.
func (a *App) Close() {
	for _, release := range slices.Backward(a.closers) {
		release()
	}
}
