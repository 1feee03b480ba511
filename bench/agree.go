package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"strings"

	"github.com/google/go-cmp/cmp"
)

const sampledMembers = 300

type (
	// item holds any section's fields as the server wrote them.
	item = map[string]json.RawMessage

	tab struct {
		IsLoginRequired                                                          bool
		FollowingCreators, OnAirLives, RecentChats, MonthlySchedules, RecentNews []item
	}
)

func (t tab) sections() [5][]item {
	return [...][]item{t.FollowingCreators, t.OnAirLives, t.RecentChats, t.MonthlySchedules, t.RecentNews}
}

func (t tab) isFull() bool {
	for i, limit := range [...]int{20, 10, 10, 3, 30} {
		if len(t.sections()[i]) < limit {
			return false
		}
	}
	return true
}

// sameJSON compares values, not spellings: Go escapes & and <, and JavaScript does not.
var sameJSON = cmp.Transformer("decode", func(text json.RawMessage) (value any) {
	_ = json.Unmarshal(text, &value) // it was cut from a valid document
	return value
})

// requireAgreement makes sure that the servers are about to do the same work, and all of it: for a sample
// of the members, their answers must be equal field by field, and nine in ten tabs must be full.
func requireAgreement(ctx context.Context, homefeed, peer *server, tokens []string) error {
	var sampled, full int
	for i := 0; i < len(tokens); i += max(1, len(tokens)/sampledMembers) {
		ours, err := agreedTab(ctx, homefeed, peer, tokens[i])
		if err != nil {
			ours, err = agreedTab(ctx, homefeed, peer, tokens[i]) // an item's time may have come between two answers
		}
		if err != nil {
			return err
		}
		if sampled++; ours.isFull() {
			full++
		}
	}
	if full*10 < sampled*9 {
		return fmt.Errorf("only %d of %d sampled tabs are full: seed the world again", full, sampled)
	}
	log.Printf("the servers agree on %d sampled tabs, of which %d are full", sampled, full)
	return nil
}

func agreedTab(ctx context.Context, homefeed, peer *server, token string) (tab, error) {
	type data struct{ FollowingTab tab }
	ours, err := ask[data](ctx, homefeed, token, tabRequest)
	if err != nil {
		return tab{}, err
	}
	theirs, err := ask[data](ctx, peer, token, tabRequest)
	if err != nil {
		return tab{}, err
	}
	if diff := cmp.Diff(ours, theirs, sameJSON); diff != "" {
		return tab{}, fmt.Errorf("the servers disagree (-%s +%s):\n%s", homefeed.name, peer.name, diff)
	}
	legacy, err := ask[tab](ctx, homefeed, token, "")
	if err != nil {
		return tab{}, err
	}
	if diff := cmp.Diff(ours.FollowingTab.ids("id", "id", "id", "id", "targetId"),
		legacy.ids("creatorId", "liveId", "roomId", "scheduleId", "targetId")); diff != "" {
		return tab{}, fmt.Errorf("the routes list different items (-GraphQL +legacy):\n%s", diff)
	}
	return ours.FollowingTab, nil
}

// ids lists each section's items by the given field, whether that is a string or a number.
func (t tab) ids(fields ...string) (ids [5][]string) {
	for i, section := range t.sections() {
		for _, item := range section {
			ids[i] = append(ids[i], strings.Trim(string(item[fields[i]]), `"`))
		}
	}
	return ids
}
