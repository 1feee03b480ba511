package app

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/domain/notification"
	"github.com/homefeed-bff/homefeed/internal/worker/webhook"
	"github.com/homefeed-bff/homefeed/storage/postgres/notifydb"
)

// addNotifications wires the webhook, where one is set. An instance without one leaves the queue to the others.
func (a *App) addNotifications() error {
	settings, store := a.settings.Webhook, notifydb.New(a.DB)
	if !settings.Enabled() {
		return nil
	}
	sender, err := webhook.NewSender(settings, notification.MaxWorkers)
	if err != nil {
		return err
	}
	notifier := &notification.Notifier{
		Store: store, Sender: sender, News: news.Audience{Paywall: &creator.Paywall{Store: store.Purchases()}, Facts: a.monitor.Facts},
		Clock: a.Clock, Language: a.languages.First(),
		Cooldown: settings.Cooldown, Timeout: settings.Timeout, Observer: a.notified, Log: a.Log, Available: a.monitor.Available,
	}
	a.closers = append(a.closers, sender.Close)
	a.background = append(a.background, notifier.Run)
	return nil
}

func (a *App) notificationBacklog(ctx context.Context) (news.Backlog, error) {
	return notifydb.New(a.DB).Backlog(ctx, a.Clock.Now())
}

func (a *App) pruneNotifications(ctx context.Context) error {
	unsent, err := notifydb.New(a.DB).Prune(ctx, a.Clock.Now())
	if unsent > 0 {
		a.notified.Discarded(unsent)
		a.Log.WarnContext(ctx, "dropped notifications that no instance has sent for a day: set HOMEFEED_WEBHOOK_URL on an instance, or set it to off to stop making notifications", "count", unsent)
	}
	return err
}
