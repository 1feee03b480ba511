package main

import (
	"cmp"
	"context"
	"fmt"
	"math/rand/v2"
	"time"
)

const (
	writeInterval     = 100 * time.Millisecond
	messagesPerChange = 10
)

func measureBusy(ctx context.Context, h *harness, res *result) (err error) {
	res.Title = "32 connections, while another system writes"
	ours, theirs, tokens, err := h.serveBesidePeer(ctx, h.smallPlan(), (*world).memberIDs)
	if err != nil {
		return err
	}
	defer keepWriting(ctx, ours.world, &err)()
	res.atLeast("Home queries a second, beside a writer", tabsPerSecond.of(ours.home().name), tabsPerSecond.of(theirs.home().name), 6)
	res.atLeast("Plain tabs a second, beside a writer", tabsPerSecond.of(ours.graphQL().name), tabsPerSecond.of(theirs.graphQL().name), 6)
	res.atLeast("Legacy route tabs a second, beside a writer", tabsPerSecond.of(ours.legacy().name), tabsPerSecond.of(theirs.graphQL().name), 6)
	return h.alternate(ctx, res, loadsOf(tokens, fullLoad, theirs.home(), ours.home(), ours.graphQL(), theirs.graphQL(), ours.legacy())...)
}

const (
	sendMessageSQL = `
		insert into chat_message (chat_room_id, participant_id, message)
		select chat_room_id, id, $2 from chat_participant
		where member_id = $1 and is_active and bff.enum_is(participant_type, 'USER') order by random() limit 1`
	renameCreatorSQL = `update member set nickname = case when nickname like '%*' then rtrim(nickname, '*') else nickname || '*' end where id = $1`
	undoWritesSQL    = `
		delete from chat_message where message = '` + writtenText + `';
		update member set nickname = rtrim(nickname, '*') where nickname like '%*'`
)

// keepWriting sends chat messages and renames creators, each in its own transaction.
// Stopping it puts the world back as it was, and reports a failure into failed.
func keepWriting(ctx context.Context, w *world, failed *error) (stop func()) {
	stopping, stopped := make(chan struct{}), make(chan error, 1)
	go func() {
		ticker := time.NewTicker(writeInterval / messagesPerChange)
		defer ticker.Stop()
		var err error
		for n := 0; err == nil; n++ {
			select {
			case <-stopping:
				if _, err = w.pool.Exec(ctx, undoWritesSQL); err == nil {
					_, err = w.pool.Exec(ctx, `vacuum chat_message, member`)
				}
				stopped <- err
				return
			case <-ticker.C:
			}
			_, err = w.pool.Exec(ctx, sendMessageSQL, w.creators+1+rand.IntN(w.members), writtenText)
			if err == nil && n%messagesPerChange == 0 {
				_, err = w.pool.Exec(ctx, renameCreatorSQL, 1+rand.IntN(w.creators))
			}
		}
		stopped <- fmt.Errorf("write beside the load: %w", err)
	}()
	return func() {
		close(stopping)
		*failed = cmp.Or(*failed, <-stopped)
	}
}
