package cli

import (
	"errors"
	"fmt"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/internal/api/auth"
)

type tokenCommand struct {
	Member  string        `placeholder:"ID" help:"Sign for this member."`
	Service bool          `help:"Sign for a back-office service."`
	Subject string        `placeholder:"NAME" help:"With --service: who holds the token, as the log will name them."`
	TTL     time.Duration `name:"ttl" default:"24h" help:"How long the token is valid, like 15m or 720h."`

	Auth auth.Settings `embed:""`
}

func (c *tokenCommand) Run(console console) error {
	caller, err := c.caller()
	if err != nil {
		return err
	}
	if c.TTL < time.Second {
		return fmt.Errorf("--ttl %s gives a token that has expired: give 1s or more", c.TTL)
	}
	signer, err := auth.NewSigner(c.Auth, time.Now)
	if err != nil {
		return err
	}
	token, err := signer.Sign(caller, c.TTL)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(console.Out, token)
	return err
}

func (c *tokenCommand) caller() (core.Caller, error) {
	if c.Service == (c.Member != "") {
		return core.Caller{}, errors.New("a token is for one caller: give either --member ID or --service")
	}
	if c.Service {
		return core.Caller{Kind: core.Service, ServiceName: c.Subject}, nil
	}
	if c.Subject != "" {
		return core.Caller{}, errors.New("--subject is only for a service token: add --service, or leave --subject out")
	}
	id := core.ParseID(c.Member)
	if id == core.NoID {
		return core.Caller{}, fmt.Errorf("--member %q is not an id: give a whole number like 42", c.Member)
	}
	return core.Caller{Kind: core.Member, MemberID: id}, nil
}
