package main

import (
	"cmp"
	"context"
	_ "embed"
	"fmt"
	"slices"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/inbox"
)

const (
	uploader  = 100_000_005
	uploads   = 5000
	favorites = 100
	newsItem  = `id type title body thumbnailImageUrl targetId visibleFrom rank isUnread isLocked isTruncated creator { id nickname profileImageUrl }`
	pageInfo  = `pageInfo { hasNextPage endCursor }`
)

var (
	//go:embed feed.sql
	feedSQL string
	//go:embed controls.sql
	controlsSQL string

	// Both ask for the schema's default sizes: 30 items, and 20 groups of up to 3.
	flatRequest   = operation(`query Flat { followingTab { isLoginRequired news { nodes { ` + newsItem + ` } ` + pageInfo + ` } } }`)
	groupsRequest = operation(`query Groups { followingTab { isLoginRequired newsGroups {
		nodes { id type count unreadCount creator { id nickname profileImageUrl } items { ` + newsItem + ` } } ` + pageInfo + ` } } }`)
)

// feedPlan has three kinds of members, a third each: ordinary ones, those who use every control, and those who follow the uploader.
func (h *harness) feedPlan() plan {
	p := h.fullPlan("feed", 3_000, 1_000)
	p.creators = max(p.creators, 2*favorites)
	p.extraSQL, p.extraArguments = feedSQL, pgx.NamedArgs{
		"controlling": p.creators + 1 + p.members/3, "flooded": p.creators + 1 + 2*(p.members/3),
		"more": favorites - followsEach, "uploader": uploader, "uploads": uploads,
	}
	return p
}

func measureFeed(ctx context.Context, h *harness, res *result) error {
	res.Title = "The member's own feed"
	p := h.feedPlan()
	w, err := h.openWorld(ctx, p, nil)
	if err != nil {
		return err
	}
	if _, err := w.pool.Exec(ctx, controlsSQL, pgx.QueryExecModeSimpleProtocol, p.extraArguments); err != nil {
		return err
	}
	s, err := h.startHomefeed(ctx, w, everyFeature...)
	if err != nil {
		return err
	}
	tokens, third := h.tokens(w.memberIDs()), w.members/3
	ordinary, controlling, flooded := tokens[:third], tokens[third:2*third], tokens[2*third:]
	if err := cmp.Or(requireFullTabs(ctx, s, ordinary), requireControls(ctx, s, controlling[0]), requireFlood(ctx, s, flooded[0])); err != nil {
		return err
	}
	var loads []load
	timed := func(name, request string, tokens []string) key {
		l := load{route: s.post(name, request, ""), tokens: tokens, connections: 1}
		l.route.name = name
		loads = append(loads, l)
		return medianLatency.of(name)
	}
	res.atMost("The home query with 100 favourites, 100 muted words and 1,000 hidden items",
		timed("Home query, every control", homeRequest, controlling), timed("Home query, no control", homeRequest, ordinary), 1.5)
	res.atMost("Groups, against the flat list", timed("Groups", groupsRequest, ordinary), timed("Flat list", flatRequest, ordinary), 1.5)
	res.atMost("The same after a creator's 5,000 uploads in a day",
		timed("Groups, 5,000 uploads", groupsRequest, flooded), timed("Flat list, 5,000 uploads", flatRequest, flooded), 1.5)
	return s.requireInboxReads(ctx, inbox.WasCurrent, func() error {
		for _, l := range loads {
			l.connections = 4 // enough to fill the caches, and no deep read waits for its turn past the deadline
			if _, err := l.runFor(ctx, h.span()/4); err != nil {
				return err
			}
		}
		return takeTurns(ctx, res, 3*h.Rounds, h.span()/30, loads)
	})
}

// requireControls makes sure that the server sees what controls.sql wrote.
func requireControls(ctx context.Context, s *server, token string) error {
	data, err := ask[struct {
		Viewer       struct{ MutedWords []string }
		FollowingTab struct{ FollowingCreators []struct{ IsFavorite bool } }
	}](ctx, s, token, operation(`{ viewer { mutedWords } followingTab { followingCreators { isFavorite } } }`))
	if creators := data.FollowingTab.FollowingCreators; err == nil && (len(data.Viewer.MutedWords) != 100 || len(creators) == 0 || !creators[0].IsFavorite) {
		err = fmt.Errorf("a member who should use every control has %+v", data)
	}
	return err
}

// requireFlood makes sure that the uploads are one full group, and that a whole page of groups goes on past them.
func requireFlood(ctx context.Context, s *server, token string) error {
	type group struct{ Count int }
	data, err := ask[struct {
		FollowingTab struct{ NewsGroups struct{ Nodes []group } }
	}](ctx, s, token, groupsRequest)
	if groups := data.FollowingTab.NewsGroups.Nodes; err == nil && (len(groups) != 20 || !slices.Contains(groups, group{100})) {
		err = fmt.Errorf("a follower of the uploader has groups of %v items", groups)
	}
	return err
}
