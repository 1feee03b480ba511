// Package fact has the settings that hold for a whole database, and are therefore stored in it.
// Instances that differed in one of them would lose data or show too much.
//
// To add a fact, define it here, and add its setting to Facts and Given in internal/app/facts.go. It needs no migration.
package fact

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"
	_ "time/tzdata" // for machines and images without zone files
)

// The facts. Each is stored under the name of the setting that gives it.
var (
	Mirror         = define("HOMEFEED_MIRROR", "false", strconv.ParseBool)
	AutoAnnounce   = define("HOMEFEED_AUTO_ANNOUNCE", "false", strconv.ParseBool)
	InboxRetention = define("HOMEFEED_INBOX_RETENTION", (90 * 24 * time.Hour).String(), time.ParseDuration)
	// InboxIdle is how long a member who does not read their news keeps an inbox. 0 is for good.
	InboxIdle = define("HOMEFEED_INBOX_IDLE", (14 * 24 * time.Hour).String(), time.ParseDuration)
	// IdempotencyRetention is 0 where keys are kept for good.
	IdempotencyRetention = define("HOMEFEED_IDEMPOTENCY_RETENTION", (30 * 24 * time.Hour).String(), time.ParseDuration)
	// TimeZone is where days begin, and so decides which day's AI character snapshot is stored.
	TimeZone = define("HOMEFEED_TIME_ZONE", "Asia/Seoul", loadZone)
	// Notifications says whether notifications are made. The webhook's URL gives it, and is not stored, since it may hold a secret.
	Notifications = define("notifications", "false", strconv.ParseBool)
	// Redis says whether last channels are kept there. REDIS_URL gives it, and is not stored either.
	Redis = define("last channels in Redis", "false", strconv.ParseBool)
	// InboxStore is [InPostgreSQL], or the name of the Valkey or Redis that keeps the inboxes. HOMEFEED_INBOX_URL gives it, without its secrets.
	InboxStore = define("inbox store", InPostgreSQL, func(name string) (string, error) { return name, nil })
)

// InPostgreSQL is the [InboxStore] of a database that keeps the inboxes itself.
const InPostgreSQL = "PostgreSQL"

// Values holds facts as text, by name. A fact that is missing has its default.
type Values map[string]string

// Fact is one setting of a database.
type Fact[T comparable] struct {
	Name  string
	parse func(string) (T, error)
}

var (
	defaults = Values{}
	checks   = map[string]func(string) error{}
)

func define[T comparable](name, fallback string, parse func(string) (T, error)) Fact[T] {
	defaults[name] = fallback
	checks[name] = func(text string) error {
		_, err := parse(text)
		return err
	}
	return Fact[T]{name, parse}
}

// In returns the fact's value among values that have passed Check.
func (f Fact[T]) In(values Values) T {
	value, _ := f.parse(values.Text(f.Name))
	return value
}

// Give adds a value for the fact, unless it is nil.
func (f Fact[T]) Give(values Values, value *T) {
	if value != nil {
		values[f.Name] = fmt.Sprint(*value)
	}
}

// Names lists every fact, sorted.
func Names() []string { return slices.Sorted(maps.Keys(defaults)) }

// Text returns a fact's value, or else its default.
func (v Values) Text(name string) string {
	if text, isSet := v[name]; isSet {
		return text
	}
	return defaults[name]
}

// RetainedFrom returns where the retention of news begins at a time.
func (v Values) RetainedFrom(now time.Time) time.Time { return now.Add(-InboxRetention.In(v)) }

// With returns a copy in which other values replace these.
func (v Values) With(other Values) Values {
	merged := Values{}
	maps.Copy(merged, v)
	maps.Copy(merged, other)
	return merged
}

// Check refuses a stored value that cannot be read, because falling back to the default could lose data.
func (v Values) Check() (err error) {
	for _, name := range Names() {
		if checks[name](v.Text(name)) != nil {
			err = errors.Join(err, fmt.Errorf("the database holds %q for %s, which is not valid: correct it in the table bff.fact", v[name], name))
		}
	}
	return err
}

var zones sync.Map // by name, because loading one reads a file and requests ask for it

func loadZone(name string) (*time.Location, error) {
	cached, _ := zones.Load(name)
	if zone, isCached := cached.(*time.Location); isCached {
		return zone, nil
	}
	zone, err := time.LoadLocation(name)
	if err == nil {
		zones.Store(name, zone)
	}
	return zone, err
}
