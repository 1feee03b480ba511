// Package status reports on a database and on what runs on it, and says what needs a person.
package status

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/homefeed-bff/homefeed/domain/fact"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/statedb"
)

// Report is the status. Scripts read it as JSON, so its keys must stay.
type Report struct {
	Facts     []Fact     `json:"facts"`
	Instances []Instance `json:"instances"`
	Queues    []Queue    `json:"queues"`
	Mirror    Mirror     `json:"mirror"`
	Problems  []string   `json:"problems"` // each says what to do
}

// Fact is a fact of the database.
type Fact struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	IsSet bool   `json:"isSet"` // false: it has its default
}

// Instance is a running server.
type Instance struct {
	Name      string    `json:"name"`
	Version   string    `json:"version"`
	StartedAt time.Time `json:"startedAt"`
	// DifferingSettings has its values of the settings that are not the same on every instance.
	DifferingSettings map[string]string `json:"differingSettings"`
}

// Read makes the report.
func Read(ctx context.Context, db *postgres.DB, facts fact.Values, now time.Time) (*Report, error) {
	r := &Report{Instances: []Instance{}, Problems: []string{}}
	for _, name := range fact.Names() {
		_, isSet := facts[name]
		r.Facts = append(r.Facts, Fact{name, facts.Text(name), isSet})
	}
	running, err := statedb.NewInstances(db).Running(ctx)
	if err != nil {
		return nil, err
	}
	r.addInstances(running, facts)
	if err := r.addQueues(ctx, db, now); err != nil {
		return nil, err
	}
	return r, r.addMirror(ctx, db)
}

func (r *Report) problem(format string, args ...any) {
	r.Problems = append(r.Problems, fmt.Sprintf(format, args...))
}

func (r *Report) addInstances(running []statedb.Instance, facts fact.Values) {
	for _, in := range running {
		differing := maps.Clone(in.Settings)
		maps.DeleteFunc(differing, func(name, value string) bool {
			return !slices.ContainsFunc(running, func(other statedb.Instance) bool { return other.Settings[name] != value })
		})
		r.Instances = append(r.Instances, Instance{in.Name, in.Version, in.StartedAt, differing})

		for _, name := range fact.Names() {
			if given, isGiven := in.Given[name]; isGiven && given != facts.Text(name) {
				r.problem("The instance %s was given %s for %s, and the database now has %s. Correct its settings, or its next start changes the database back.",
					in.Name, given, name, facts.Text(name))
			}
		}
		if _, isGiven := in.Given[fact.Redis.Name]; !isGiven && fact.Redis.In(facts) {
			r.problem("Last channels are kept in Redis, but the instance %s has no Redis address. Restart it with REDIS_URL.", in.Name)
		}
		if store := fact.InboxStore.In(facts); store != fact.InPostgreSQL && store != fact.InboxStore.In(in.Given) {
			r.problem("Inboxes are kept in %s, and the instance %s lacks that address, so it reads all news from PostgreSQL. Restart it with that HOMEFEED_INBOX_URL.", store, in.Name)
		}
	}
	hasWebhook := func(in statedb.Instance) bool { return fact.Notifications.In(in.Given) }
	if fact.Notifications.In(facts) && !slices.ContainsFunc(running, hasWebhook) {
		r.problem("Notifications are turned on, but no running instance can send them. Start one with HOMEFEED_WEBHOOK_URL, or set HOMEFEED_WEBHOOK_URL to off.")
	}
}
