package app

import (
	"cmp"
	"context"
	"time"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/calendar"
	"github.com/homefeed-bff/homefeed/domain/chat"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/domain/member"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/domain/publicdata"
	"github.com/homefeed-bff/homefeed/domain/stream"
	"github.com/homefeed-bff/homefeed/graph/loaders"
	"github.com/homefeed-bff/homefeed/internal/api/ical"
	"github.com/homefeed-bff/homefeed/internal/telemetry/metrics"
	"github.com/homefeed-bff/homefeed/resolvers"
	"github.com/homefeed-bff/homefeed/storage/postgres/changedb"
	"github.com/homefeed-bff/homefeed/storage/postgres/chatdb"
	"github.com/homefeed-bff/homefeed/storage/postgres/itemdb"
	"github.com/homefeed-bff/homefeed/storage/postgres/memberdb"
	"github.com/homefeed-bff/homefeed/storage/postgres/newsdb"
)

// newAPI returns the services that GraphQL, the legacy routes and the calendar call.
func (a *App) newAPI(ctx context.Context) (*resolvers.Resolver, error) {
	inRedis, err := a.openRedis()
	if err != nil {
		return nil, err
	}
	newsMetrics := metrics.NewNews(a.registry)
	community, badCommunity := a.newCommunity(inRedis)
	publisher, badPublisher := a.newPublisher(ctx, newsMetrics)
	eraser, badEraser := a.newEraser(ctx, inRedis)
	if err := cmp.Or(badCommunity, badPublisher, badEraser); err != nil {
		return nil, err
	}

	items, feeds := itemdb.NewItems(a.DB), newsdb.NewFeeds(a.DB)
	paywall, studio := &creator.Paywall{Store: itemdb.NewPurchases(a.DB), OnMissed: newsMetrics.PurchasesMissed}, &creator.Studio{Store: items, Clock: a.Clock}
	reader := a.newReader(items, feeds, publisher.Inboxes, paywall, newsMetrics)
	publicData := publicdata.NewService(items, reader.Members.Tracker, uint64(a.settings.CacheMiB)<<20/4, metrics.NewOversizedPublicData(a.registry))
	metrics.NewCache(a.registry, "public_data", publicData.CacheStats)
	watcher := stream.NewWatcher(stream.Config{
		Changes: changedb.New(a.DB), Reader: reader, Sections: following.Sections, PublicData: publicData, Log: a.Log,
		StreamsPerMember: a.settings.StreamsPerMember, Concurrency: a.settings.StreamConcurrency,
	})
	a.background = append(a.background, watcher.Run)
	return &resolvers.Resolver{
		Services: &loaders.Services{
			Reader: reader, Paywall: paywall, Characters: a.newCharacters(), PublicData: publicData,
			Lookup: &creator.Lookup{Store: itemdb.NewLookups(a.DB), Catalog: reader.Catalog, Paywall: paywall},
		},
		Watcher: watcher, Studio: studio, Publisher: publisher, Eraser: eraser, Community: community, IsMirror: a.monitor.IsMirror,
		Moderator: &creator.Moderator{
			Posts: itemdb.PostTakedowns(a.DB), Audios: itemdb.AudioTakedowns(a.DB), Photos: itemdb.PhotoTakedowns(a.DB),
			Owners: items, Studio: studio, Clock: a.Clock, Log: a.Log,
		},
		Hider:     &news.Hider{Store: memberdb.New(a.DB), Catalog: reader.Catalog, Feed: reader.Feed},
		Explainer: &news.Explainer{Store: feeds, Members: reader.Members, Catalog: reader.Catalog, Feed: reader.Feed},
		Calendars: &calendar.Service{Store: itemdb.NewCalendars(a.DB), Members: reader.Members, Catalog: reader.Catalog, Zone: a.zone},
		CalendarURL: func(ctx context.Context, secret string) string {
			return a.publicURL(ctx) + ical.Path(ctx, a.languages, secret)
		},
		MutationTimeout: a.settings.MutationTimeout,
	}, nil
}

// newReader returns what reads a member's tab, with its caches.
func (a *App) newReader(items itemdb.Items, feeds newsdb.Feeds, inboxes *inbox.Service, paywall *creator.Paywall, newsMetrics *metrics.News) *following.Reader {
	halfCache := uint64(a.settings.CacheMiB) << 20 / 2
	members := &member.Service{Store: memberdb.New(a.DB), Tracker: cache.NewTracker(), Clock: a.Clock, CDN: a.cdn, Available: a.monitor.Available}
	catalog := creator.NewCatalog(members, items, halfCache/4*3)
	inboxReader := inbox.NewReader(inboxes, members.Tracker, halfCache/4)
	a.poll(core.Poll{Interval: 50 * time.Millisecond, MaxInterval: time.Second, Timeout: time.Minute, Warning: "inboxes cannot be saved, so news costs more to read"}, inboxReader.Save)
	feed := news.NewFeed(feeds, inboxReader, paywall, members.Tracker, halfCache, a.cdn, newsMetrics)
	for _, caches := range []map[string]func() cache.Stats{catalog.Caches(), feed.Caches()} {
		for name, stats := range caches {
			metrics.NewCache(a.registry, name, stats)
		}
	}

	chats := chatdb.New(a.DB)
	metrics.NewChatSummaries(a.registry, chats.SummaryUse)
	a.poll(core.Poll{Interval: time.Second, Warning: "chat summaries are paused, so chat lists cost more"}, chats.CatchUpSummaries)
	return &following.Reader{
		Members: members, Catalog: catalog, Feed: feed, Chats: &chat.Service{Store: chats, CDN: a.cdn},
		Clock: a.Clock, Zone: a.zone, Deadline: a.settings.SectionDeadline, Observer: metrics.NewSections(a.registry), Tracer: a.Tracer,
	}
}
