package cli

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net"
	"net/netip"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/api/auth"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/sample/demo"
	"github.com/homefeed-bff/homefeed/internal/telemetry/logging"
	"github.com/homefeed-bff/homefeed/storage/postgres/embedded"
)

const demoQuery = `{ followingTab { followingCreators { nickname } onAirLives { title } recentChats { targetName lastMessage } ` +
	`monthlySchedules { title scheduledAt } recentNews { type title body } } }`

type demoCommand struct {
	Addr string   `name:"addr" env:"HOMEFEED_ADDR" default:"127.0.0.1:8080" help:"The loopback address to serve on."`
	Zone app.Zone `embed:""`

	WebhookURL    string `name:"webhook-url" env:"HOMEFEED_WEBHOOK_URL" help:"Send the notifications here, and not to the page's phone."`
	WebhookSecret string `name:"webhook-secret" env:"HOMEFEED_WEBHOOK_SECRET" help:"The signing secret: whsec_ followed by 24 to 64 bytes in base64."`

	// The variable is the demo's own, because HOMEFEED_INBOX_URL may lead to real members' inboxes.
	InboxURL string `name:"inbox-url" env:"HOMEFEED_DEMO_INBOX_URL" help:"Keep the inboxes in this Valkey or Redis, which nothing else should use. It takes the forms of HOMEFEED_INBOX_URL."`
}

func (c *demoCommand) Run(ctx context.Context, console console) error {
	settings, err := c.settings()
	if err != nil {
		return err
	}
	if settings.Webhook.Enabled() {
		_, _ = fmt.Fprintln(console.Err, "The fictional world's notifications go to HOMEFEED_WEBHOOK_URL. Unset it to see them on the page's phone.")
	}
	return serverRun{
		settings: settings,
		log:      logging.New(logging.Settings{Level: slog.LevelWarn, Format: "text"}, console.Err),
		open: func() (*database, error) {
			return DatabaseSettings{}.startEmbedded(ctx, embedded.Config{Progress: console.Err})
		},
		printAddress: func(url string, _ *database) error { return welcome(console.Out, url, settings.Auth) },
	}.run(ctx)
}

// settings starts from the defaults and not from the environment, which may describe a real deployment.
func (c *demoCommand) settings() (settings app.Settings, err error) {
	host, _, _ := net.SplitHostPort(c.Addr)
	if ip, _ := netip.ParseAddr(host); host != "localhost" && !ip.IsLoopback() {
		return settings, fmt.Errorf("the demo hands out tokens, so it serves on loopback only: set HOMEFEED_ADDR like 127.0.0.1:8080, not %q", c.Addr)
	}
	if settings, err = app.Defaults(); err != nil {
		return settings, err
	}
	settings.Demo, settings.Zone, settings.CDNURL = true, c.Zone, demo.PicturesPath
	settings.InboxURL = c.InboxURL
	settings.HTTP.Addr, settings.HTTP.LoopbackOnly = c.Addr, true
	settings.Languages.Codes = core.Map(core.Languages, core.Language.String)
	settings.Webhook.URL, settings.Webhook.Secret, settings.Webhook.Cooldown = c.WebhookURL, c.WebhookSecret, demo.Cooldown
	settings.Auth.Secret = rand.Text() + rand.Text()
	return settings, nil
}

func welcome(out io.Writer, url string, tokens auth.Settings) error {
	signer, err := auth.NewSigner(tokens, time.Now)
	if err != nil {
		return err
	}
	member, badMember := signer.Sign(core.Caller{Kind: core.Member, MemberID: demo.MainMember}, demo.TokenLife)
	creator, badCreator := signer.Sign(core.Caller{Kind: core.Member, MemberID: demo.MainCreator}, demo.TokenLife)
	service, badService := signer.Sign(demo.BackOffice, demo.TokenLife)
	if err := errors.Join(badMember, badCreator, badService); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, `homefeed is serving a fictional world. Ctrl-C stops it, and nothing is kept.
The demo ignores a server's settings, such as DATABASE_URL and HOMEFEED_DOCUMENTS.

  The app        %[1]s/
  Playground     %[1]s/playground
  GraphQL        %[1]s/graphql
  Legacy route   %[1]s/api/v2/home/following

Tokens for your scripts:

  Member         %[2]s
  Creator        %[4]s
  Service        %[5]s

A member's whole tab:

  curl %[1]s/graphql -H 'Authorization: Bearer %[2]s' -H 'Content-Type: application/json' -d '{"query":"%[3]s"}'

`, url, member, demoQuery, creator, service)
	return err
}
