// Package demo is a small, fictional world that has something in every section on any day.
package demo

import (
	"context"
	"embed"
	"fmt"
	"log/slog"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/domain/recommendation"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

const (
	// The schedule is written this many days ahead, so it is never empty just after midnight.
	daysPlanned = 3
	// The clock is polled, since a timer would not count the time that a laptop sleeps.
	pollInterval = time.Second
	// No story is published for this long after the start, so that what a visitor sees change is their own doing.
	quietStart = time.Hour
	// sql/posts.sql has the ids from 1 to this.
	namedPosts = 3
	// sql/episodes.sql has this many.
	episodes = 5
)

//go:embed sql
var scripts embed.FS

// World plays the other systems: it writes the source tables, and announces what it wrote.
type World struct {
	DB         *postgres.DB
	Publisher  *news.Publisher
	Characters *recommendation.Service
	Clock      core.Clock
	Zone       *time.Location
	Log        *slog.Logger

	started  time.Time // when Fill ran
	today    time.Time // the start of the day that was written last
	lastSlot slot      // the story that was published last
}

// Fill creates the world unless it is there, and brings it up to now. What visitors changed stays.
func (w *World) Fill(ctx context.Context) error {
	w.started = w.Clock.Now()
	var exists bool
	if err := w.DB.Pool().QueryRow(ctx, `select exists (select from member)`).Scan(&exists); err != nil {
		return fmt.Errorf("look for the demo world: %w", err)
	}
	if !exists {
		if err := w.run(ctx, pgx.NamedArgs{"now": w.Clock.Now()}, "people", "chats", "servers"); err != nil {
			return err
		}
	}
	if err := w.writeNamedPosts(ctx); err != nil {
		return err
	}
	if err := w.catchUp(ctx); err != nil || exists {
		return err
	}
	// The past that a new world comes with notifies nobody.
	const forget = `with lives as (delete from bff.webhook_live) delete from bff.webhook_news where visible_at <= $1`
	if _, err := w.DB.Pool().Exec(ctx, forget, w.Clock.Now()); err != nil {
		return fmt.Errorf("drop the notifications of the demo's past: %w", err)
	}
	return nil
}

// writeNamedPosts adds those of sql/posts.sql that the world lacks.
func (w *World) writeNamedPosts(ctx context.Context) error {
	if err := w.run(ctx, pgx.NamedArgs{"now": w.Clock.Now()}, "posts"); err != nil {
		return err
	}
	for id := range int64(namedPosts) {
		if err := unlessDeleted(w.Publisher.Announce(ctx, news.CommunityPost, id+1)); err != nil {
			return fmt.Errorf("publish the demo's posts: %w", err)
		}
	}
	return nil
}

// unlessDeleted drops the error of announcing an item that a visitor has taken down.
func unlessDeleted(err error) error {
	if err != nil && core.Public(err).Code == core.NotFound {
		return nil
	}
	return err
}

// KeepCurrent moves a filled world on with the clock, until ctx ends.
func (w *World) KeepCurrent(ctx context.Context) error {
	for {
		if core.Sleep(ctx, pollInterval) != nil {
			return nil //nolint:nilerr // stopping is no failure
		}
		if err := w.catchUp(ctx); err != nil && ctx.Err() == nil {
			w.Log.WarnContext(ctx, "the demo world is behind the clock", "error", err)
		}
	}
}

// catchUp writes what has become due. Every step can be repeated, so a failure needs no undoing.
func (w *World) catchUp(ctx context.Context) error {
	now := w.Clock.Now()
	if err := w.publishStories(ctx, w.storyTime(now)); err != nil {
		return err
	}
	today := w.dayAfter(now, 0)
	if today.Equal(w.today) {
		return nil
	}
	for ahead := range daysPlanned {
		if err := w.plan(ctx, w.dayAfter(now, ahead), now); err != nil {
			return err
		}
	}
	if err := w.run(ctx, pgx.NamedArgs{"date": dateNumber(today), "start": today, "now": now}, "today"); err != nil {
		return err
	}
	if err := w.uploadEpisodes(ctx, today, now); err != nil {
		return err
	}
	if _, err := w.Characters.Refresh(ctx, now); err != nil {
		return fmt.Errorf("rank the demo's characters: %w", err)
	}
	w.today = today
	return nil
}

// plan schedules a day's live and its audio.
func (w *World) plan(ctx context.Context, day, now time.Time) error {
	audioID := plannedAudioID(day)
	args := pgx.NamedArgs{"date": dateNumber(day), "start": day, "now": now, "audio": audioID, "number": day.YearDay()}
	if err := w.run(ctx, args, "plans"); err != nil {
		return err
	}
	return unlessDeleted(w.Publisher.Announce(ctx, news.AudioContent, audioID))
}

// plannedAudioID ends in 90, past the hours, which end the ids of stories.
func plannedAudioID(day time.Time) int64 { return dateNumber(day)*100 + 90 }

// AudioID returns the id of audio that is released and stays in the world: the first episode of the day on which it started.
func (w *World) AudioID() string {
	return strconv.FormatInt(plannedAudioID(w.dayAfter(w.started, 0))+1, 10)
}

// uploadEpisodes publishes a day's episodes, all within the last few minutes.
func (w *World) uploadEpisodes(ctx context.Context, day, now time.Time) error {
	before := plannedAudioID(day) // their ids follow that of the day's planned audio
	if err := w.run(ctx, pgx.NamedArgs{"before": before, "start": day, "now": now}, "episodes"); err != nil {
		return err
	}
	for n := range int64(episodes) {
		if err := unlessDeleted(w.Publisher.Announce(ctx, news.AudioContent, before+n+1)); err != nil {
			return fmt.Errorf("publish the demo's episodes: %w", err)
		}
	}
	return nil
}

// run executes scripts in one transaction.
func (w *World) run(ctx context.Context, args pgx.NamedArgs, names ...string) error {
	var sql []byte
	for _, name := range names {
		script, err := scripts.ReadFile("sql/" + name + ".sql")
		if err != nil {
			return err
		}
		sql = append(sql, script...)
	}
	// Only the simple protocol takes several statements with arguments.
	if _, err := w.DB.Pool().Exec(ctx, string(sql), pgx.QueryExecModeSimpleProtocol, args); err != nil {
		return fmt.Errorf("write the demo's %v: %w", names, err)
	}
	return nil
}

// dayAfter returns the start of the day that lies so many days after now's.
func (w *World) dayAfter(now time.Time, days int) time.Time {
	year, month, day := now.In(w.Zone).Date()
	return core.StartOfDay(year, month, day+days, w.Zone)
}

// dateNumber writes a date like 20260625.
func dateNumber(t time.Time) int64 {
	year, month, day := t.Date()
	return int64(year*10000 + int(month)*100 + day)
}
