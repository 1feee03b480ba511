// Package redis keeps members' inboxes and last channels in Valkey or Redis: one server, a cluster, or one behind Sentinel.
// The driver and the servers do the sharding and the failover.
package redis

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"slices"
	"strconv"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/homefeed-bff/homefeed/domain/core"
)

// Settings says where last channels are kept, and how long any call to Valkey or Redis may take.
type Settings struct {
	URL     string        `name:"redis-url" env:"REDIS_URL" help:"Keep last channels in this Valkey or Redis, like redis://:password@host:6379/0. The value off returns them to PostgreSQL."`
	Timeout time.Duration `name:"redis-timeout" env:"REDIS_TIMEOUT" default:"400ms" help:"The time limit for a call to Valkey or Redis."`
}

// Enabled reports whether there is a Redis.
func (s Settings) Enabled() bool { return IsOn(s.URL) }

// IsOn reports whether a setting has a URL, and is neither empty nor off.
func IsOn(url string) bool { return url != "" && !strings.EqualFold(url, "off") }

// Check refuses a URL that cannot be read, before the database is told that it has a Redis.
func (s Settings) Check() error {
	if !s.Enabled() {
		return nil
	}
	_, err := ParseAddress("REDIS_URL", s.URL)
	return err
}

func init() { goredis.SetLogger(driverLog{}) } // the driver has one logger for the whole process

// driver holds a goredis.UniversalClient. With that type or a Pipeliner in a field, Go would compile wrappers
// for the client's hundreds of methods again in every package that uses this one, which takes seconds for each.
type driver interface {
	AddHook(hook goredis.Hook)
	LRange(ctx context.Context, key string, start, stop int64) *goredis.StringSliceCmd
	HMGet(ctx context.Context, key string, fields ...string) *goredis.SliceCmd
	Close() error
}

// client connects on first use, so homefeed starts while Redis is away.
type client struct {
	driver  driver
	timeout time.Duration
}

func newClient(address Address, timeout time.Duration, hooks []goredis.Hook) client {
	driver := address.newDriver(timeout)
	for _, hook := range hooks {
		driver.AddHook(hook)
	}
	return client{driver, timeout}
}

// Close closes the connections.
func (c client) Close() error { return c.driver.Close() }

// pipelineLength is few enough commands that they end well within the time-out, and hold up other clients' reads little.
const pipelineLength = 500

// sendAll sends commands in pipelines, which the driver splits among a cluster's nodes. It returns the first error.
// After a failure it goes on, unless the pipeline had no success at all, so that one node's fault costs the others nothing.
func sendAll[C goredis.Cmder](ctx context.Context, c client, commands []C) (firstErr error) {
	for len(commands) > 0 {
		batch := commands[:min(len(commands), pipelineLength)]
		commands = commands[len(batch):]
		pipeline := c.driver.(goredis.UniversalClient).Pipeline()
		for _, command := range batch {
			_ = pipeline.Process(ctx, command) // it only queues
		}
		limited, cancel := context.WithTimeout(ctx, c.timeout)
		_, err := pipeline.Exec(limited)
		cancel()
		firstErr = cmp.Or(firstErr, err)
		if err != nil && !slices.ContainsFunc(batch, func(command C) bool { return command.Err() == nil }) {
			break
		}
	}
	return firstErr
}

// deleteKeys takes a command for each key, since a cluster refuses one whose keys are in different slots.
func (c client) deleteKeys(ctx context.Context, keys []string) error {
	return sendAll(ctx, c, core.Map(keys, func(key string) *goredis.IntCmd { return goredis.NewIntCmd(ctx, "del", key) }))
}

// script returns the command that runs a script for one member. It carries the script's whole text, which is short, so it
// also works on a node that has just started.
func script(ctx context.Context, text string, keys int, keysAndArgs ...any) *goredis.IntCmd {
	command := goredis.NewIntCmd(ctx, append([]any{"eval", text, keys}, keysAndArgs...)...)
	command.SetFirstKeyPos(3)
	return command
}

func sum(commands []*goredis.IntCmd) (total int) {
	for _, command := range commands {
		total += int(command.Val())
	}
	return total
}

// outage returns nil for nil. Every failure of Redis is an outage.
func outage(doing string, err error) error {
	if err == nil {
		return nil
	}
	return core.Outage(fmt.Errorf("%s: %w", doing, err))
}

func decimal(id int64) string { return strconv.FormatInt(id, 10) }

// driverLog keeps the driver off standard error. A failure that matters also comes back from the call.
type driverLog struct{}

func (driverLog) Printf(ctx context.Context, format string, args ...any) {
	slog.DebugContext(ctx, "redis driver", "detail", fmt.Sprintf(format, args...))
}
