package redis

import (
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"time"

	goredis "github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/maintnotifications"
)

// Address is a URL that has been read.
type Address struct {
	// Name tells one Valkey or Redis from another, and holds no secret. It has the URL's scheme, its hosts in order,
	// and the master's name and the database's number where those apply.
	Name      string
	newDriver func(timeout time.Duration) driver
}

const (
	// retryPause is short, because a member is waiting and every caller has another way to go on.
	retryPause = 10 * time.Millisecond
	// slotsMaxAge bounds how long a frozen primary is asked after its replica has taken over. The driver would wait a minute.
	slotsMaxAge = time.Second
	// protocol is RESP2. With RESP3 the driver looks for a pushed message before each reply, and nothing here needs those.
	protocol = 2
)

// ParseAddress reads the URL that a setting has. Its error leaves out the driver's message, which can quote the password.
func ParseAddress(setting, text string) (Address, error) {
	scheme, rest, _ := strings.Cut(text, "://")
	transport, _, _ := strings.Cut(scheme, "+")
	parse, example := parseServer, "redis://:password@host:6379/0"
	switch strings.ToLower(strings.TrimPrefix(scheme, transport)) {
	case "+cluster":
		parse, example, text = parseCluster, "redis+cluster://:password@host:6379?addr=host2:6379", transport+"://"+rest
	case "+sentinel":
		parse, example, text = parseSentinel, "redis+sentinel://host:26379?master_name=name&addr=host2:26379&password=password", transport+"://"+rest
	}
	address, err := parse(text)
	// A # in a password ends the URL early, and the password's start would pass for the host.
	if _, fragment, _ := strings.Cut(text, "#"); err != nil || strings.Contains(fragment, "@") {
		return Address{}, fmt.Errorf("%s is malformed: write it like %s, or as off", setting, example)
	}
	address.Name = strings.ToLower(scheme) + "://" + address.Name
	return address, nil
}

func parseServer(text string) (Address, error) {
	parsed, err := goredis.ParseURL(text)
	if err != nil {
		return Address{}, err
	}
	return Address{fmt.Sprintf("%s/%d", parsed.Addr, parsed.DB), func(timeout time.Duration) driver {
		o := *parsed
		o.ContextTimeoutEnabled, o.DialTimeout, o.ReadTimeout, o.WriteTimeout = true, timeout, timeout, timeout
		o.DialerRetries, o.MaxRetryBackoff = 1, retryPause
		o.MaxRetries = 1 // enough to replace a connection that Redis has closed
		o.Protocol, o.DisableIdentity, o.MaintNotificationsConfig = protocol, true, noMaintenanceNotices()
		return goredis.NewClient(&o)
	}}, nil
}

func parseCluster(text string) (Address, error) {
	parsed, err := goredis.ParseClusterURL(text)
	if err != nil {
		return Address{}, err
	}
	if u, err := url.Parse(text); err != nil || !slices.Contains([]string{"", "/", "/0"}, u.Path) {
		return Address{}, errors.New("a cluster has only database 0, and the driver would ignore another")
	}
	return Address{hosts(parsed.Addrs), func(timeout time.Duration) driver {
		o := *parsed
		o.ContextTimeoutEnabled, o.DialTimeout, o.ReadTimeout, o.WriteTimeout = true, timeout, timeout, timeout
		o.DialerRetries, o.MaxRetryBackoff, o.ClusterStateReloadInterval = 1, retryPause, slotsMaxAge
		o.Protocol, o.DisableIdentity, o.MaintNotificationsConfig = protocol, true, noMaintenanceNotices()
		return goredis.NewClusterClient(&o)
	}}, nil
}

func parseSentinel(text string) (Address, error) {
	parsed, err := goredis.ParseFailoverURL(text)
	if err != nil {
		return Address{}, err
	}
	if parsed.MasterName == "" || parsed.ReplicaOnly || parsed.RouteByLatency || parsed.RouteRandomly {
		return Address{}, errors.New("the URL must lead to one primary")
	}
	name := fmt.Sprintf("%s/%d?master_name=%s", hosts(parsed.SentinelAddrs), parsed.DB, url.QueryEscape(parsed.MasterName))
	return Address{name, func(timeout time.Duration) driver {
		o := *parsed
		o.ContextTimeoutEnabled, o.DialTimeout, o.ReadTimeout, o.WriteTimeout = true, timeout, timeout, timeout
		o.DialerRetries, o.MaxRetryBackoff, o.MaxRetries = 1, retryPause, 1
		o.Protocol, o.DisableIdentity = protocol, true
		return goredis.NewFailoverClient(&o)
	}}, nil
}

func hosts(addrs []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(addrs))), ",")
}

func noMaintenanceNotices() *maintnotifications.Config {
	return &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
}
