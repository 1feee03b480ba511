package webhook

import (
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/homefeed-bff/homefeed/domain/notification"
)

// Settings says where notifications go.
type Settings struct {
	URL      string        `name:"webhook-url" env:"HOMEFEED_WEBHOOK_URL" help:"Send notifications to this URL. The value off stops them on every instance."`
	Secret   string        `name:"webhook-secret" env:"HOMEFEED_WEBHOOK_SECRET" help:"The signing secret: whsec_ followed by 24 to 64 bytes in base64. It may be a list."`
	Cooldown time.Duration `name:"webhook-cooldown" env:"HOMEFEED_WEBHOOK_COOLDOWN" default:"5m" help:"The shortest time between a creator's notifications. 0 sends each at once."`
	Timeout  time.Duration `name:"webhook-timeout" env:"HOMEFEED_WEBHOOK_TIMEOUT" default:"10s" help:"How long the webhook may take to answer."`
}

// Enabled reports whether there is a webhook.
func (s Settings) Enabled() bool { return s.URL != "" && !isOff(s.URL) }

// Check refuses settings with which nothing could be sent. Its errors quote neither the URL nor the secret.
func (s Settings) Check() error {
	switch {
	case s.Cooldown < 0 || s.Cooldown >= notification.MaxAge:
		return errors.New("HOMEFEED_WEBHOOK_COOLDOWN must be at least 0 and under an hour, because a notification that is an hour old is not sent")
	case s.URL == "" && s.Secret != "":
		return errors.New("HOMEFEED_WEBHOOK_SECRET is set without HOMEFEED_WEBHOOK_URL: set both, or neither")
	case !s.Enabled():
		return nil
	}
	if _, err := Switch(s.URL); err != nil {
		return err
	}
	_, err := s.signers()
	return err
}

func isHTTP(text string) bool {
	address, err := url.Parse(text)
	if err != nil || address.Hostname() == "" || address.Scheme != "http" && address.Scheme != "https" {
		return false
	}
	_, err = strconv.ParseUint(address.Port(), 10, 16)
	return err == nil || address.Port() == ""
}

// The sizes of a key that Standard Webhooks allows, in bytes.
const minKey, maxKey = 24, 64

func (s Settings) signers() ([]*standardwebhooks.Webhook, error) {
	const advice = "make one with `echo whsec_$(openssl rand -base64 32)`"
	secrets := strings.Fields(strings.ReplaceAll(s.Secret, ",", " "))
	if len(secrets) == 0 {
		return nil, errors.New("HOMEFEED_WEBHOOK_SECRET is missing: " + advice)
	}
	signers := make([]*standardwebhooks.Webhook, len(secrets))
	for i, secret := range secrets {
		name := "HOMEFEED_WEBHOOK_SECRET"
		if len(secrets) > 1 {
			name = fmt.Sprintf("secret %d of %s", i+1, name)
		}
		encoded, hasPrefix := strings.CutPrefix(secret, "whsec_")
		key, err := base64.StdEncoding.DecodeString(encoded)
		if err != nil || !hasPrefix {
			return nil, fmt.Errorf("%s must be whsec_ followed by a key in base64: %s", name, advice)
		}
		if len(key) < minKey || len(key) > maxKey {
			return nil, fmt.Errorf("%s must hold a key of %d to %d bytes, and holds %d: %s", name, minKey, maxKey, len(key), advice)
		}
		if signers[i], err = standardwebhooks.NewWebhookRaw(key); err != nil {
			return nil, err
		}
	}
	return signers, nil
}
