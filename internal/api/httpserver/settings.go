package httpserver

import (
	"cmp"
	"strings"
	"time"

	"github.com/homefeed-bff/homefeed/internal/api/concurrency"
)

// Settings says where the server listens, how much it takes on, and whom it trusts.
type Settings struct {
	Addr      string `name:"addr" env:"HOMEFEED_ADDR" default:"127.0.0.1:8080" help:"The address to serve on."`
	AdminAddr string `name:"admin-addr" env:"HOMEFEED_ADMIN_ADDR" help:"The address for /metrics and pprof, which need no token. Off when empty."`

	CORSOrigins    []string `name:"cors-origins" env:"HOMEFEED_CORS_ORIGINS" help:"Web origins that may call the API, like https://app.example.com, https://*.example.com or *."`
	TrustedProxies []string `name:"trusted-proxies" env:"HOMEFEED_TRUSTED_PROXIES" help:"Proxies whose X-Forwarded-For and X-Request-Id are trusted, as addresses or CIDR ranges."`

	concurrency.Settings `embed:""`

	ClientTimeout   time.Duration `name:"client-timeout" env:"HOMEFEED_CLIENT_TIMEOUT" default:"10s" help:"How long a client may take to send a request, or stall while reading the answer."`
	RequestTimeout  time.Duration `name:"request-timeout" env:"HOMEFEED_REQUEST_TIMEOUT" default:"10s" help:"The time limit for any request but a subscription."`
	IdleTimeout     time.Duration `name:"idle-timeout" env:"HOMEFEED_IDLE_TIMEOUT" default:"75s" help:"How long an idle connection stays open. Set it above the load balancer's time-out."`
	ShutdownDelay   time.Duration `name:"shutdown-delay" env:"HOMEFEED_SHUTDOWN_DELAY" default:"0s" help:"How long to keep accepting requests after SIGTERM, while /readyz fails."`
	ShutdownTimeout time.Duration `name:"shutdown-timeout" env:"HOMEFEED_SHUTDOWN_TIMEOUT" default:"20s" help:"How long open requests may take to finish at shutdown."`

	// LoopbackOnly refuses every Host but a loopback one, so that a web page cannot reach
	// the server through a name of its own that resolves to 127.0.0.1. The demo sets it.
	LoopbackOnly bool `kong:"-"`
}

// Check refuses a list that cannot be parsed.
func (s Settings) Check() error {
	_, badProxies := parseProxies(s.TrustedProxies)
	_, badOrigins := parseOrigins(s.CORSOrigins)
	return cmp.Or(badProxies, badOrigins)
}

// entries returns a list setting's values without the spaces and empty entries that hand-written lists have.
func entries(list []string) []string {
	return strings.Fields(strings.Join(list, " "))
}
