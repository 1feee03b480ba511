package app

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/alecthomas/kong"

	"github.com/homefeed-bff/homefeed/internal/api/auth"
	"github.com/homefeed-bff/homefeed/internal/api/graphqlserver"
	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
	"github.com/homefeed-bff/homefeed/internal/api/languages"
	"github.com/homefeed-bff/homefeed/internal/api/ratelimit"
	"github.com/homefeed-bff/homefeed/internal/api/web"
	"github.com/homefeed-bff/homefeed/internal/worker/kafka"
	"github.com/homefeed-bff/homefeed/internal/worker/webhook"
	"github.com/homefeed-bff/homefeed/storage/redis"
)

// Settings is everything that a server can be told, apart from where its database is and how it logs.
type Settings struct {
	HTTP      httpserver.Settings    `embed:""`
	Auth      auth.Settings          `embed:""`
	RateLimit ratelimit.Settings     `embed:""`
	GraphQL   graphqlserver.Settings `embed:""`
	Pages     web.Settings           `embed:""`
	Languages languages.Settings     `embed:""`

	Facts  `embed:""`
	MaxLag time.Duration `name:"max-lag" env:"HOMEFEED_MAX_LAG" default:"15m" help:"Stop serving members while the mirror is further behind than this. 0 means no limit."`

	CDNURL    string `name:"cdn-url" env:"HOMEFEED_CDN_URL" help:"The base URL of image paths. Without it, an image's URL is /{path}."`
	PublicURL string `name:"public-url" env:"HOMEFEED_PUBLIC_URL" help:"The base of calendar URLs, like https://api.example.com. The default is the request's Host."`

	SectionDeadline time.Duration `name:"section-deadline" env:"HOMEFEED_SECTION_DEADLINE" default:"2s" help:"How long a section may take before the tab is served without it."`
	MutationTimeout time.Duration `name:"mutation-timeout" env:"HOMEFEED_MUTATION_TIMEOUT" default:"5s" help:"The time limit for a mutation."`
	CacheMiB        int           `name:"cache-mib" env:"HOMEFEED_CACHE_MIB" default:"64" help:"Memory for caching creators and their items. publicData can add a quarter to this, and muted words 40 MiB."`

	Publishing      `embed:""`
	DeliveryWorkers int `name:"delivery-workers" env:"HOMEFEED_DELIVERY_WORKERS" default:"1" help:"Background deliveries to run at once. Each can keep a database core busy."`

	StreamsPerMember  int `name:"streams-per-member" env:"HOMEFEED_STREAMS_PER_MEMBER" default:"10" help:"The most subscriptions per member on this instance."`
	StreamConcurrency int `name:"stream-concurrency" env:"HOMEFEED_STREAM_CONCURRENCY" default:"8" help:"Concurrent reads per section for subscriptions. More speeds up events, but slows queries."`

	Webhook webhook.Settings `embed:""`

	Redis redis.Settings `embed:""`
	Kafka kafka.Settings `embed:""`

	// Demo adds the fictional world and its page, which hands out tokens to anybody.
	Demo bool `kong:"-"`
}

// Check refuses the settings that are wrong whatever the database holds. It contacts nobody.
func (s Settings) Check() error {
	if public, err := url.Parse(s.PublicURL); s.PublicURL != "" && (err != nil || public.Scheme == "" || public.Host == "") {
		return errors.New("HOMEFEED_PUBLIC_URL is not a whole URL: write it like https://api.example.com")
	}
	if err := positive("JWKS_REFRESH", s.Auth.JWKSRefresh); err != nil && s.Auth.JWKSURL != "" {
		return err
	}
	if err := positive("REDIS_TIMEOUT", s.Redis.Timeout); err != nil && (s.Redis.Enabled() || redis.IsOn(s.InboxURL)) {
		return err
	}
	_, badFacts := s.givenFacts()
	_, badLanguages := s.Languages.Load()
	return cmp.Or(
		positive("HOMEFEED_MAX_CONNECTIONS", s.HTTP.MaxConnections),
		positive("HOMEFEED_MAX_IN_FLIGHT", s.HTTP.MaxInFlight),
		positive("HOMEFEED_CLIENT_TIMEOUT", s.HTTP.ClientTimeout),
		positive("HOMEFEED_REQUEST_TIMEOUT", s.HTTP.RequestTimeout),
		positive("HOMEFEED_IDLE_TIMEOUT", s.HTTP.IdleTimeout),
		positive("HOMEFEED_SHUTDOWN_TIMEOUT", s.HTTP.ShutdownTimeout),
		positive("HOMEFEED_STREAM_KEEP_ALIVE", s.GraphQL.KeepAlive),
		positive("HOMEFEED_SOCKET_TIMEOUT", s.GraphQL.SocketTimeout),
		positive("HOMEFEED_SECTION_DEADLINE", s.SectionDeadline),
		positive("HOMEFEED_MUTATION_TIMEOUT", s.MutationTimeout),
		positive("HOMEFEED_CACHE_MIB", s.CacheMiB),
		positive("HOMEFEED_DELIVERY_WORKERS", s.DeliveryWorkers),
		positive("HOMEFEED_STREAMS_PER_MEMBER", s.StreamsPerMember),
		positive("HOMEFEED_STREAM_CONCURRENCY", s.StreamConcurrency),
		positive("HOMEFEED_WEBHOOK_TIMEOUT", s.Webhook.Timeout),
		notNegative("HOMEFEED_MAX_LAG", s.MaxLag),
		s.Webhook.Check(),
		badFacts, badLanguages, s.Publishing.Check(), s.Auth.Check(), s.HTTP.Check(), s.Redis.Check(),
	)
}

func positive[T int | time.Duration](name string, value T) error {
	if value <= 0 {
		return fmt.Errorf("%s must be above 0: raise it, or unset it for the default", name)
	}
	return nil
}

func notNegative(name string, value time.Duration) error {
	if value < 0 {
		return fmt.Errorf("%s must not be negative: raise it, or set it to 0 for no limit", name)
	}
	return nil
}

// Defaults returns the settings as they are when nothing is set. It does not read the environment.
func Defaults() (settings Settings, err error) {
	ignoreEnvironment := kong.PostBuild(func(parser *kong.Kong) error {
		for _, flag := range parser.Model.Flags {
			flag.Tag.Envs = nil
		}
		return nil
	})
	err = kong.ApplyDefaults(&settings, ignoreEnvironment)
	return settings, err
}
