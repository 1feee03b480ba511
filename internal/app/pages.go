package app

import (
	"context"
	"errors"
	"net/http"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/api/auth"
	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
	"github.com/homefeed-bff/homefeed/internal/api/web"
	"github.com/homefeed-bff/homefeed/internal/sample/demo"
	"github.com/homefeed-bff/homefeed/internal/worker/webhook"
	"github.com/homefeed-bff/homefeed/resolvers"
)

// addPages wires the playground and, in the demo, the fictional world with its page.
func (a *App) addPages(ctx context.Context, api *resolvers.Resolver) (err error) {
	signIn := func() (web.Session, error) { return web.Session{Now: a.Clock.Now()}, nil }
	if a.settings.Demo {
		if signIn, err = a.addDemo(ctx, api); err != nil {
			return err
		}
	}
	if a.settings.Pages.Playground {
		a.routes = append(a.routes, web.Playground(signIn)...)
	}
	return nil
}

func (a *App) addDemo(ctx context.Context, api *resolvers.Resolver) (web.SignIn, error) {
	signer, err := auth.NewSigner(a.settings.Auth, a.Clock)
	if err != nil {
		return nil, err
	}
	world := &demo.World{DB: a.DB, Publisher: api.Publisher, Characters: api.Characters, Clock: a.Clock, Zone: a.zone(), Log: a.Log}
	a.background = append(a.background, world.KeepCurrent)
	a.routes = append(append(a.routes, web.DemoPage()...),
		web.Route("GET /demo/personas", world.Personas(signer)),
		web.Route("GET /demo/items", world.ServeItems),
		web.Route("GET "+demo.PicturesPath+"/{path...}", demo.ServePicture))

	return func() (web.Session, error) {
		member, badMember := signer.Sign(core.Caller{Kind: core.Member, MemberID: demo.MainMember}, demo.TokenLife)
		creator, badCreator := signer.Sign(core.Caller{Kind: core.Member, MemberID: demo.MainCreator}, demo.TokenLife)
		service, badService := signer.Sign(demo.BackOffice, demo.TokenLife)
		return web.Session{
			MemberToken: member, CreatorToken: creator, ServiceToken: service,
			NewsID: world.RecentNewsID(), AudioID: world.AudioID(), Now: a.Clock.Now(),
		}, errors.Join(badMember, badCreator, badService)
	}, world.Fill(ctx)
}

// demoWebhook returns the webhook's settings in the demo. They point at the page's phone, unless a receiver was given.
func (a *App) demoWebhook(ctx context.Context) (webhook.Settings, error) {
	hook := a.settings.Webhook
	sender, err := demo.NewPushSender(ctx)
	if err != nil {
		return hook, err
	}
	a.closers, a.background = append(a.closers, sender.Close), append(a.background, sender.Run)
	a.routes = append(a.routes, httpserver.Route{Pattern: "GET /demo/notifications", Handler: http.HandlerFunc(sender.ServeNotifications)})
	if hook.URL == "" {
		hook.URL, hook.Secret = sender.URL, sender.Secret
	}
	return hook, nil
}
