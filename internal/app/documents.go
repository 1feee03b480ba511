package app

import (
	"context"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/document"
	"github.com/homefeed-bff/homefeed/internal/api/graphqlserver"
	"github.com/homefeed-bff/homefeed/storage/postgres/changedb"
	"github.com/homefeed-bff/homefeed/storage/postgres/documentdb"
)

// newDocuments reads the trusted documents, and has them kept current and their use saved.
func (a *App) newDocuments(ctx context.Context) (*document.Registry, *document.Usage, error) {
	store, timeout := documentdb.New(a.DB), a.settings.HTTP.RequestTimeout
	registry, usage := document.NewRegistry(store, changedb.New(a.DB), graphqlserver.Fingerprint), document.NewUsage(store, a.Clock)
	a.poll(core.Poll{Interval: document.RefreshInterval, Timeout: timeout, Warning: "the published documents cannot be read, so the last list is used"}, registry.Refresh)

	saving := core.Poll{Interval: time.Second, Timeout: timeout, Log: a.Log, Warning: "the use of documents cannot be saved"}
	a.background = append(a.background, func(ctx context.Context) error {
		saving.Run(ctx, usage.Save)
		// The last request has been answered by now.
		if err := core.Attempt(context.WithoutCancel(ctx), a.settings.MutationTimeout, usage.Save); err != nil {
			a.Log.WarnContext(ctx, saving.Warning, "error", err)
		}
		return nil
	})
	return registry, usage, registry.Refresh(ctx)
}
