package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/homefeed-bff/homefeed/domain/fact"
	"github.com/homefeed-bff/homefeed/internal/worker/monitor"
	"github.com/homefeed-bff/homefeed/internal/worker/webhook"
	"github.com/homefeed-bff/homefeed/storage/postgres/erasuredb"
)

// Facts is the settings that are stored in the database. Nil means that none was given, and the stored value holds.
type Facts struct {
	Mirror               *bool          `name:"mirror" env:"HOMEFEED_MIRROR" help:"Refuse mutations that write the source tables, because another backend owns them. Stored in the database."`
	AutoAnnounce         *bool          `name:"auto-announce" env:"HOMEFEED_AUTO_ANNOUNCE" help:"Turn posts, audio and albums that SQL writes into news automatically. Stored in the database."`
	InboxRetention       *time.Duration `name:"inbox-retention" env:"HOMEFEED_INBOX_RETENTION" help:"How long an item stays in the news, by default 2160h (90 days). Stored in the database."`
	InboxIdle            *time.Duration `name:"inbox-idle" env:"HOMEFEED_INBOX_IDLE" help:"How long an unused inbox is kept, by default 336h (14 days). 0 means forever. Stored in the database."`
	IdempotencyRetention *time.Duration `name:"idempotency-retention" env:"HOMEFEED_IDEMPOTENCY_RETENTION" help:"How long idempotency keys are kept, by default 720h (30 days). 0 means forever. Stored in the database."`
	InboxURL             string         `name:"inbox-url" env:"HOMEFEED_INBOX_URL" help:"Keep inboxes in this Valkey or Redis, like redis://:password@host:6379/0. The value off returns them to PostgreSQL. Stored in the database."`
	Zone                 Zone           `embed:""`
}

// Zone is the time zone, which is a fact that commands with no other need too.
type Zone struct {
	Name string `name:"time-zone" env:"HOMEFEED_TIME_ZONE" help:"The time zone for days and months, by default Asia/Seoul. Stored in the database."`
}

// Given returns the fact, if a zone was given.
func (z Zone) Given() (fact.Values, error) {
	given := fact.Values{}
	if z.Name != "" {
		given[fact.TimeZone.Name] = z.Name
	}
	if given.Check() != nil {
		return given, fmt.Errorf("HOMEFEED_TIME_ZONE %q is unknown: give an IANA name like Asia/Seoul", z.Name)
	}
	return given, nil
}

// Given returns the facts that these settings and HOMEFEED_WEBHOOK_URL give, or an error that names a bad one.
func (f Facts) Given(webhookURL string) (fact.Values, error) {
	notifies, err := webhook.Switch(webhookURL)
	given, badZone := f.Zone.Given()
	fact.Mirror.Give(given, f.Mirror)
	fact.AutoAnnounce.Give(given, f.AutoAnnounce)
	fact.InboxRetention.Give(given, f.InboxRetention)
	fact.InboxIdle.Give(given, f.InboxIdle)
	fact.IdempotencyRetention.Give(given, f.IdempotencyRetention)
	fact.Notifications.Give(given, notifies)
	inboxes, badInboxes := f.inboxAddress()
	if f.InboxURL != "" {
		given[fact.InboxStore.Name] = cmp.Or(inboxes.Name, fact.InPostgreSQL)
	}
	return given, cmp.Or(err, badZone, badInboxes,
		positive(fact.InboxRetention.Name, fact.InboxRetention.In(given)),
		notNegative(fact.InboxIdle.Name, fact.InboxIdle.In(given)),
		notNegative(fact.IdempotencyRetention.Name, fact.IdempotencyRetention.In(given)))
}

// givenFacts returns all the facts that a server's settings give.
func (s Settings) givenFacts() (fact.Values, error) {
	given, err := s.Given(s.Webhook.URL)
	if s.Redis.URL != "" {
		fact.Redis.Give(given, new(s.Redis.Enabled()))
	}
	return given, err
}

// newMonitor stores the facts that the instance was given, and from then on follows the database's.
func (a *App) newMonitor(ctx context.Context) (*monitor.Monitor, error) {
	given, err := a.settings.givenFacts()
	if err != nil {
		return nil, err
	}
	started, err := monitor.Start(ctx, monitor.Config{
		DB: a.DB, Clock: a.Clock, Log: a.Log, Given: given, MaxLag: a.settings.MaxLag, OnDiscard: a.notified.Discarded,
		AfterRestore: func(ctx context.Context) error {
			a.jobs.Restart()
			return errors.Join(a.settings.store(a.DB).Resume(ctx), erasuredb.New(a.DB, a.settings.DeliveryChunk).Resume(ctx))
		},
	})
	if err == nil {
		a.background = append(a.background, started.Run)
	}
	return started, err
}

func (a *App) zone() *time.Location { return fact.TimeZone.In(a.monitor.Facts()) }

// withCurrentFacts reads the facts again before work that would lose something by an outdated one.
func (a *App) withCurrentFacts(work func(context.Context) error) func(context.Context) error {
	return func(ctx context.Context) error {
		if err := a.monitor.Refresh(ctx); err != nil {
			return err
		}
		return work(ctx)
	}
}
