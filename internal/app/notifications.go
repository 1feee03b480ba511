package app

import (
	"context"

	"github.com/homefeed-bff/homefeed/domain/creator"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/domain/notification"
	"github.com/homefeed-bff/homefeed/internal/telemetry/metrics"
	"github.com/homefeed-bff/homefeed/internal/worker/jobs"
	"github.com/homefeed-bff/homefeed/internal/worker/webhook"
)

// addNotifications wires the webhook, where one is set.
func (a *App) addNotifications(ctx context.Context) error {
	settings, store := a.settings.Webhook, a.DB.Notifications()
	observer := metrics.NewNotifications(a.registry, func(ctx context.Context) (news.Backlog, error) {
		if !settings.Enabled() {
			return news.Backlog{}, nil
		}
		return store.Backlog(ctx, a.Clock.Now())
	})
	if !settings.Enabled() {
		return store.TurnOff(ctx, a.Clock.Now()) // an instance that runs with a webhook turns it on again
	}
	sender, err := webhook.NewSender(settings, jobs.NotifyWorkers)
	if err != nil {
		return err
	}
	notifier := &notification.Notifier{
		Store: store, Sender: sender, Paywall: &creator.Paywall{Store: store.Purchases()}, Clock: a.Clock, Language: a.languages.First(),
		Cooldown: settings.Cooldown, Timeout: settings.Timeout, Observer: observer, Log: a.Log,
	}
	a.closers = append(a.closers, sender.Close)
	a.background = append(a.background, jobs.SendNotifications(a.jobs, notifier, store))
	return store.TurnOn(ctx, a.Clock.Now())
}
