package app

import (
	"cmp"
	"context"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/fact"
	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/internal/telemetry/metrics"
	"github.com/homefeed-bff/homefeed/internal/worker/jobs"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/changedb"
	"github.com/homefeed-bff/homefeed/storage/postgres/itemdb"
	"github.com/homefeed-bff/homefeed/storage/postgres/newsdb"
	"github.com/homefeed-bff/homefeed/storage/postgres/statedb"
)

// Publishing is the settings of the publisher, which the inbox commands need too.
type Publishing struct {
	InlineAudience int `name:"inline-audience" env:"HOMEFEED_INLINE_AUDIENCE" default:"1000" help:"Up to this many followers, inboxes are written during the publishing call. Larger deliveries run in the background."`
	DeliveryChunk  int `name:"delivery-chunk" env:"HOMEFEED_DELIVERY_CHUNK" default:"5000" help:"How many followers a background delivery reads at once."`
}

// Check refuses the values with which nothing could be published.
func (p Publishing) Check() error {
	return cmp.Or(
		positive("HOMEFEED_INLINE_AUDIENCE", p.InlineAudience),
		positive("HOMEFEED_DELIVERY_CHUNK", p.DeliveryChunk),
	)
}

// Publisher returns a publisher with these settings.
func (p Publishing) Publisher(db *postgres.DB, store inbox.Store, clock core.Clock, facts func() fact.Values, observer *metrics.News) *news.Publisher {
	inboxes := &inbox.Service{Store: store, Rule: newsdb.NewFeeds(db), Owners: newsdb.NewOwners(db), Clock: clock, Facts: facts, Observer: observer}
	return &news.Publisher{Store: p.store(db), Inboxes: inboxes, Clock: clock, Facts: facts, Observer: observer}
}

func (p Publishing) store(db *postgres.DB) newsdb.Publications {
	return newsdb.NewPublications(db, newsdb.DeliveryLimits{Inline: p.InlineAudience, Chunk: p.DeliveryChunk})
}

// newPublisher returns the publisher, and wires its background work: deliveries, pruning and automatic announcing.
func (a *App) newPublisher(ctx context.Context, observer *metrics.News) (*news.Publisher, error) {
	inboxes, err := a.newInboxStore()
	if err != nil {
		return nil, err
	}
	publisher, store := a.settings.Publisher(a.DB, inboxes, a.Clock, a.monitor.Facts, observer), a.settings.store(a.DB)
	metrics.NewBacklogs(a.registry, store.Backlogs)
	jobs.DeliverNews(a.jobs, publisher, a.settings.DeliveryWorkers)
	jobs.PruneTables(a.jobs, a.withCurrentFacts(publisher.Prune), itemdb.NewCalendars(a.DB).PruneRevocations, a.withCurrentFacts(a.forgetIdempotencyKeys))
	metrics.NewChangeLog(a.registry, changedb.New(a.DB).PruningAge, changedb.New(a.DB).DeadRows)
	jobs.PruneQueues(a.jobs, changedb.New(a.DB).Prune, a.pruneNotifications, statedb.NewInstances(a.DB).Prune)
	a.poll(core.Poll{Interval: time.Second, Timeout: time.Minute, Warning: "inboxes cannot be dropped"}, publisher.Inboxes.DropQueued)
	// This makes news follow what SQL writes. A turn's time-out also allows for its last step.
	a.poll(core.Poll{Interval: 200 * time.Millisecond, MaxInterval: time.Second, Timeout: time.Minute, Warning: "automatic announcing is paused"},
		func(ctx context.Context) error { return publisher.ApplyChanges(ctx, 10*time.Second, a.monitor.Refresh) })
	return publisher, store.Resume(ctx)
}

func (a *App) forgetIdempotencyKeys(ctx context.Context) error {
	retention := fact.IdempotencyRetention.In(a.monitor.Facts())
	if retention == 0 {
		return nil
	}
	return itemdb.NewItems(a.DB).ForgetIdempotencyKeys(ctx, retention)
}
