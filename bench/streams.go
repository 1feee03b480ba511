package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"log"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
)

var (
	residentMemory  = measure{"Resident memory after full load", "MiB"}
	memoryPerStream = measure{"Memory a stream", "KiB"}
	idleStatements  = measure{"Database statements a second while idle", ""}
	reachTime       = measure{"Time for a live to reach every stream", "s"}
)

const (
	openStreams = 5000
	broadcaster = 1 // the most popular creator
	oneStream   = "1 stream"
)

// listenersSQL picks members who would see the broadcaster's live.
const listenersSQL = `
	select member_id from creator_following f
	where creator_id = $1 and is_active
	  and not exists (select from bff.mute where member_id = f.member_id and creator_id = $1)
	  and not exists (select from block_member where (member_id, blocked_member_id) in ((f.member_id, $1), ($1, f.member_id)))
	order by member_id limit $2`

// streamTrial holds subscriptions open, each for a different member.
type streamTrial struct {
	*harness
	homefeed  *server
	listeners *listeners
	tabs      load
	many      string // the subject's name
}

func measureStreams(ctx context.Context, h *harness, res *result) error {
	s, err := h.serve(ctx, h.smallPlan(), map[string]string{"shared_preload_libraries": "pg_stat_statements"})
	if err != nil {
		return err
	}
	count := openStreams / h.Shrink
	t := &streamTrial{harness: h, homefeed: s, listeners: newListeners(s), many: figure(float64(count)) + " streams"}
	h.onStop(t.listeners.close)
	res.Title = t.many + " over graphql-transport-ws"
	res.atMost("Memory a stream, 5,000 open", memoryPerStream.of(t.many), key{}, 100)
	// Equal but for where the server's own periodic statements fall in the time watched.
	res.atMost("Idle statements, 5,000 streams", idleStatements.of(t.many), idleStatements.of(oneStream), 1.2)

	if _, err := s.world.pool.Exec(ctx, `create extension if not exists pg_stat_statements`); err != nil {
		return err
	}
	if err := t.endLive(ctx); err != nil { // of an interrupted run
		return err
	}
	rows, _ := s.world.pool.Query(ctx, listenersSQL, broadcaster, count) // CollectRows reports the error
	members, err := pgx.CollectRows(rows, pgx.RowTo[int64])
	if err != nil {
		return err
	}
	if len(members) < count {
		return fmt.Errorf("only %d members follow creator %d, and %d must", len(members), broadcaster, count)
	}
	if t.tabs, err = h.quarterLoad(ctx, s); err != nil {
		return err
	}

	usual, err := t.measureIdle(ctx, res, oneStream, members[:1])
	if err != nil {
		return err
	}
	loaded, err := t.measureIdle(ctx, res, t.many, members[1:])
	if err != nil {
		return err
	}
	res.add(memoryPerStream.of(t.many), (loaded-usual)*1024/float64(count-1))
	for range h.Rounds {
		if err := t.broadcast(ctx, res); err != nil {
			return err
		}
	}
	_, peak, err := s.process.memory()
	res.add(peakMemory.of(t.many), peak)
	return err
}

// measureIdle opens more streams, and measures the server while nothing happens on them. Memory is read after
// a full load, so that it includes the room that the garbage collector takes.
func (t *streamTrial) measureIdle(ctx context.Context, res *result, subject string, members []int64) (memory float64, err error) {
	if err := t.listeners.open(ctx, t.tokens(members)); err != nil {
		return 0, err
	}
	if _, err := t.warmUp(ctx, t.tabs); err != nil {
		return 0, err
	}
	if memory, _, err = t.homefeed.process.memory(); err != nil {
		return 0, err
	}
	res.add(residentMemory.of(subject), memory)
	for range t.Rounds {
		rate, err := t.statementRate(ctx)
		if err != nil {
			return 0, err
		}
		res.add(idleStatements.of(subject), rate)
		log.Printf("%-22s %.0f MiB, %.1f statements a second", subject, memory, rate)
	}
	return memory, t.listeners.failure()
}

func (t *streamTrial) statementRate(ctx context.Context) (rate float64, err error) {
	pool := t.homefeed.world.pool
	if _, err := pool.Exec(ctx, `select pg_stat_statements_reset()`); err != nil {
		return 0, err
	}
	if err := core.Sleep(ctx, t.span()); err != nil {
		return 0, err
	}
	err = pool.QueryRow(ctx, `select coalesce(sum(calls), 0)::float8 from pg_stat_statements
		where query not like '%pg_stat_statements%'`).Scan(&rate)
	return rate / t.span().Seconds(), err
}

// broadcast puts a live on air by plain SQL, and times its way to every stream while tabs are being asked for.
func (t *streamTrial) broadcast(ctx context.Context, res *result) error {
	quiet, err := t.tabs.runFor(ctx, t.span())
	if err != nil {
		return err
	}
	title := rand.Text()
	t.listeners.lookFor(title)
	var took time.Duration
	busy, err := t.tabs.runDuring(ctx, func(ctx context.Context) error {
		start := time.Now()
		if _, err := t.homefeed.world.pool.Exec(ctx, `insert into live_room (member_id, title, channel_name, begin_date_time)
			values ($1, $2, 'benchmark', now())`, broadcaster, title); err != nil {
			return err
		}
		err := t.listeners.awaitShowing(ctx, true)
		took = time.Since(start)
		return err
	})
	if err != nil {
		return err
	}
	res.add(reachTime.of(t.many), took.Seconds())
	log.Printf("%-22s reached in %.2f s", t.many, took.Seconds())
	recordTabs(res, t.many, quiet)
	recordTabs(res, "While the live spreads", busy)
	if err := t.endLive(ctx); err != nil {
		return err
	}
	return t.listeners.awaitShowing(ctx, false)
}

func (t *streamTrial) endLive(ctx context.Context) error {
	_, err := t.homefeed.world.pool.Exec(ctx, `delete from live_room where channel_name = 'benchmark'`)
	return err
}
