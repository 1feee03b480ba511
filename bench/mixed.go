package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgxpool"
	"golang.org/x/sync/errgroup"

	"github.com/homefeed-bff/homefeed/domain/core"
)

var (
	writeRate = measure{"Share of the writes that were made in time", ""}
	coresUsed = [...]measure{{"Server CPU", "cores"}, {"PostgreSQL CPU", "cores"}, {"Load generator CPU", "cores"}}
)

const (
	mixedStreams      = 2000
	messagesPerSecond = 500
	followsPerSecond  = 50
	postsPerSecond    = 2
	messageWriters    = 12
	followWriters     = 3
	maxMixedRounds    = 3 // each opens its streams anew

	// writtenText marks the messages and posts that are written here, so that they can be taken away again.
	writtenText = "Written beside the load"

	// The follows are noted, since nothing in their rows tells them from the seed's.
	noteFollowsSQL = `create table if not exists bench_follow (member_id bigint, creator_id bigint)`
	followSQL      = `
		with added as (insert into creator_following (member_id, creator_id) values ($1, $2) on conflict do nothing returning member_id, creator_id)
		insert into bench_follow table added`
	undoMixedWritesSQL = noteFollowsSQL + `;
		delete from creator_following where (member_id, creator_id) in (table bench_follow);
		drop table bench_follow;
		delete from chat_message where message = '` + writtenText + `';
		with posts as (delete from creator_community where content = '` + writtenText + `' returning id)
		delete from bff.news_item where source_key in (select 'COMMUNITY_POST:' || id from posts)`
)

// measureMixedLoad compares tabs beside the rest of an app's traffic with tabs alone.
// The streams select what the tabs do, and belong to members who are picked at random.
func measureMixedLoad(ctx context.Context, h *harness, res *result) (err error) {
	t, _, err := h.newStreamTrial(ctx, 0)
	if err != nil {
		return err
	}
	s, members := t.homefeed, t.homefeed.world.memberIDs()
	defer func() { err = cmp.Or(err, undoMixedWrites(ctx, s.world)) }()
	res.Title = "Tabs beside chat messages, follows, posts and streams"
	tokens := h.tokens(members)
	rand.Shuffle(len(members), func(i, j int) { members[i], members[j] = members[j], members[i] })

	for _, kind := range []struct {
		name         string
		route        route
		subscription string
	}{{"The home query", s.home(), homeSubscription}, {"The plain tab", s.graphQL(), plainSubscription}} {
		alone := load{route: kind.route, tokens: tokens, connections: fullLoad}
		beside := alone
		alone.route.name, beside.route.name = kind.name+", alone", kind.name+", beside the rest"
		res.atLeast(kind.name+" beside 500 chat messages, 50 follows and 2 posts a second and 2,000 streams, against alone",
			tabsPerSecond.of(beside.route.name), tabsPerSecond.of(alone.route.name), 0.6)
		res.atLeast("The share of those writes that were made in time", writeRate.of(beside.route.name), key{}, 0.95)
		if _, err := h.warmUp(ctx, alone); err != nil {
			return err
		}
		for range min(h.Rounds, maxMixedRounds) {
			if err := h.timeLoad(ctx, res, alone); err != nil {
				return err
			}
			if err := t.reopen(ctx, kind.subscription, members[:mixedStreams/h.Shrink]); err != nil {
				return err
			}
			if err := cmp.Or(t.timeBesideWrites(ctx, res, beside, "The rest, without "+strings.ToLower(kind.name)), t.listeners.failure()); err != nil {
				return err
			}
			if err := cmp.Or(t.reopen(ctx, kind.subscription, nil), s.world.updateChatSummaries(ctx)); err != nil {
				return err
			}
		}
	}
	return nil
}

// timeBesideWrites times a load while another system writes chat messages and follows, and creators post.
// It then notes, under a second subject, how much CPU the writes and the streams take without the load, which bounds what is left for it.
func (t *streamTrial) timeBesideWrites(ctx context.Context, res *result, l load, withoutLoad string) error {
	w := t.homefeed.world
	if _, err := w.pool.Exec(ctx, noteFollowsSQL); err != nil {
		return err
	}
	rows, _ := w.pool.Query(ctx, `select id from member where role = 'CREATOR' and is_active`) // CollectRows reports the error
	creators, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil {
		return err
	}
	config := w.pool.Config()
	config.MaxConns = messageWriters + followWriters
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return err
	}
	defer pool.Close()
	member := func() int { return w.creators + 1 + rand.IntN(w.members) } //nolint:gosec // not a secret
	creator := func() int64 { return creators[rand.IntN(len(creators))] } //nolint:gosec // not a secret
	group, ctx := errgroup.WithContext(ctx)
	stop := make(chan time.Time)
	var made atomic.Int64
	write := func(perSecond float64, writers int, do func() error) {
		group.Go(func() error {
			return repeat(ctx, stop, perSecond, writers, func() error { made.Add(1); return do() })
		})
	}
	write(messagesPerSecond, messageWriters, func() error { _, err := pool.Exec(ctx, sendMessageSQL, member(), writtenText); return err })
	write(followsPerSecond, followWriters, func() error { _, err := pool.Exec(ctx, followSQL, member(), creator()); return err })
	write(postsPerSecond, 2, func() error { _, err := t.createPost(ctx, t.homefeed, creator()); return err })
	group.Go(func() error {
		defer close(stop)
		if _, err := t.warmUp(ctx, l); err != nil { // the writers' connections are new, and no statement of a post has been planned
			return err
		}
		made.Store(0)
		start := time.Now()
		if err := t.timeLoad(ctx, res, l); err != nil {
			return err
		}
		share := float64(made.Load()) / time.Since(start).Seconds() / (messagesPerSecond + followsPerSecond + postsPerSecond)
		res.add(writeRate.of(l.route.name), share)
		log.Printf("%.0f%% of the writes were made in time", 100*share)
		return t.noteCoresUsed(ctx, res, withoutLoad)
	})
	return group.Wait()
}

func (t *streamTrial) noteCoresUsed(ctx context.Context, res *result, subject string) error {
	before, err := cpuTimes(t.homefeed)
	if err := cmp.Or(err, core.Sleep(ctx, t.span())); err != nil {
		return err
	}
	after, err := cpuTimes(t.homefeed)
	for i, m := range coresUsed {
		res.add(m.of(subject), (after[i]-before[i]).Seconds()/t.span().Seconds())
	}
	return err
}

// repeat calls do at a rate, with so many calls at once at most, until stop yields or a call fails.
func repeat(ctx context.Context, stop <-chan time.Time, perSecond float64, atOnce int, do func() error) error {
	calls, ctx := errgroup.WithContext(ctx)
	calls.SetLimit(atOnce)
	start := time.Now()
	for n := 0.0; ; n++ {
		select {
		case <-stop:
			return calls.Wait()
		case <-ctx.Done():
			return cmp.Or(calls.Wait(), ctx.Err())
		case <-time.After(time.Until(start.Add(time.Duration(n / perSecond * float64(time.Second))))):
			calls.Go(do)
		}
	}
}

// createPost publishes writtenText as a creator, and returns the post's id.
func (h *harness) createPost(ctx context.Context, s *server, creator int64) (int64, error) {
	data, err := ask[struct {
		PostCreate struct {
			Post *struct {
				ID int64 `json:",string"`
			}
		}
	}](ctx, s, h.token(creator), operation(`mutation { postCreate(input: {text: "`+writtenText+`"}) { post { id } } }`))
	if err != nil || data.PostCreate.Post == nil {
		return 0, cmp.Or(err, fmt.Errorf("creator %d could not post", creator))
	}
	return data.PostCreate.Post.ID, nil
}

// undoMixedWrites puts the world back as it was.
func undoMixedWrites(ctx context.Context, w *world) error {
	if _, err := w.pool.Exec(ctx, undoMixedWritesSQL); err != nil {
		return err
	}
	_, err := w.pool.Exec(ctx, `vacuum chat_message, creator_following, creator_community, bff.news_item`)
	return err
}
