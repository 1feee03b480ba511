package rest

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"log/slog"
	"math"
	"net/http"
	"net/url"
	"strconv"

	"github.com/homefeed-bff/homefeed/domain/community"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/graph/loaders"
	"github.com/homefeed-bff/homefeed/internal/api/httpserver"
)

const legacyPageSize = 30

// Community serves the routes of the legacy community, state and chat services.
type Community struct {
	*loaders.Services
	Community *community.Service
	Log       *slog.Logger
}

// Routes returns the four routes.
func (c *Community) Routes() []httpserver.Route {
	return []httpserver.Route{
		c.route("POST /server/user/location", forClients, c.recordVisit),
		withMessages(c.route("GET /server/{serverId}/{userId}", forClients, c.enterServer)),
		c.route("GET /feign/{serverId}/{userId}", forServices, c.lastChannel),
		withMessages(c.route("GET /feign/server/messages/channel", forServices, c.channelMessages)),
	}
}

func withMessages(route httpserver.Route) httpserver.Route {
	route.IsBulky = true
	return route
}

func (c *Community) recordVisit(w http.ResponseWriter, r *http.Request) error {
	body, err := io.ReadAll(r.Body)
	if err != nil {
		return err
	}
	report, err := community.ParseReport(body)
	if err != nil {
		return err
	}
	visit, err := report.Visit()
	if err != nil {
		return err
	}
	if err := checkUser(r.Context(), visit.MemberID); err != nil {
		return err
	}
	if err := c.Community.RecordNow(r.Context(), visit); err != nil {
		return err
	}
	httpserver.Write(w, r, http.StatusOK, "", nil)
	return nil
}

func (c *Community) enterServer(w http.ResponseWriter, r *http.Request) error {
	server, last, err := c.enter(r)
	if err != nil {
		return err
	}
	read, err := c.serverRead(r.Context(), server, last)
	if err != nil {
		return err
	}
	writeCommunity(w, r, http.StatusOK, communityEnvelope{Success: true, Message: "Ok", Data: read})
	return nil
}

func (c *Community) lastChannel(w http.ResponseWriter, r *http.Request) error {
	_, last, err := c.enter(r)
	if err != nil {
		return err
	}
	writeCommunity(w, r, http.StatusOK, locationOf(last))
	return nil
}

// enter returns the path's server and the last channel of the path's user, which may be nil.
func (c *Community) enter(r *http.Request) (*community.Server, *community.Channel, error) {
	serverID, badServer := community.ParseNumber("serverId", r.PathValue("serverId"))
	userID, badUser := community.ParseNumber("userId", r.PathValue("userId"))
	if err := cmp.Or(badServer, badUser, checkUser(r.Context(), userID)); err != nil {
		return nil, nil, err
	}
	server, err := c.Community.Enter(r.Context(), userID, serverID)
	if err != nil {
		return nil, nil, err
	}
	return server, c.Community.LastChannels(r.Context(), userID, []*community.Server{server})[server.ID], nil
}

func (c *Community) channelMessages(w http.ResponseWriter, r *http.Request) error {
	query := r.URL.Query()
	channelID, badChannel := community.ParseNumber("channelId", query.Get("channelId"))
	number, size, badPage := numberedPage(query, legacyPageSize)
	if err := cmp.Or(badChannel, badPage); err != nil {
		return err
	}
	channel, err := c.Community.Channel(r.Context(), channelID)
	if err != nil {
		return err
	}
	page, err := c.messagePage(r.Context(), channel, number, size)
	if err != nil {
		return err
	}
	writeCommunity(w, r, http.StatusOK, page)
	return nil
}

// numberedPage reads the parameters page, which counts from 0, and size.
func numberedPage(query url.Values, defaultSize int) (number, size int, err error) {
	number, badNumber := numberBetween("page", cmp.Or(query.Get("page"), "0"), 0, math.MaxInt32)
	size, badSize := numberBetween("size", cmp.Or(query.Get("size"), strconv.Itoa(defaultSize)), 1, core.MaxPageSize)
	return number, size, cmp.Or(badNumber, badSize)
}

func numberBetween(field, text string, least, most int64) (int, error) {
	number, err := community.ParseNumber(field, text)
	if err != nil || number < least || number > most {
		return 0, core.FieldError(core.BadUserInput, field, fmt.Sprintf("%s must be a whole number from %d to %d", field, least, most))
	}
	return int(number), nil
}

// checkUser lets a member act only as themselves, and a service as anyone.
func checkUser(ctx context.Context, userID int64) error {
	if caller := core.CallerFrom(ctx); caller.Kind != core.Service && caller.MemberID != userID {
		return errNotYours
	}
	return nil
}
