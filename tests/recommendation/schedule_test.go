package recommendation_test

import (
	"context"
	"log/slog"
	"sync"
	"testing"
	"time"

	"github.com/homefeed-bff/homefeed/domain/recommendation"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/internal/worker/jobs"
)

// countSaves returns a function that tells how many snapshots have been written since, committed or not.
func (w *world) countSaves() func() int64 {
	w.Helper()
	w.exec(`
		create sequence saves;
		create function count_save() returns trigger language plpgsql as $$ begin perform nextval('saves'); return new; end $$;
		create trigger count_save before insert on bff.character_snapshot for each row execute function count_save()`)
	return func() int64 {
		return column[int64](w, `select case when is_called then last_value else 0 end from saves`)[0]
	}
}

// work runs an instance's job queue until the context ends.
func (w *world) work(ctx context.Context, service *recommendation.Service) (wait func()) {
	runner := jobs.NewRunner(w.db, slog.New(slog.DiscardHandler), nil)
	jobs.ScheduleSnapshots(runner, service)
	var running sync.WaitGroup
	running.Go(func() {
		if err := runner.Run(ctx); err != nil {
			w.Error(err)
		}
	})
	w.Cleanup(running.Wait)
	return running.Wait
}

func (w *world) awaitJob(makeUp bool) {
	w.Helper()
	proctest.Await(w, "the snapshot job", func() bool {
		return column[bool](w, `select exists (select from bff.river_job
			where kind = 'character_snapshot' and (args->>'make_up')::boolean = $1 and state = 'completed')`, makeUp)[0]
	})
}

// workUntilNearlySix starts two instances, and returns when it will be 06:00 for them. River keeps to the real
// clock, so it invents a zone in which that is a moment away, and a longer moment if the start took too long.
func (w *world) workUntilNearlySix(moment time.Duration) time.Time {
	w.Helper()
	six := time.Now().Add(moment).Truncate(time.Second)
	zone := time.FixedZone("nearly six", int(6*60*60-six.Unix()%(24*60*60)))
	ctx, stop := context.WithCancel(w.Context())
	w.Cleanup(stop)
	first, second := w.work(ctx, w.serviceOn(time.Now, zone)), w.work(ctx, w.serviceOn(time.Now, zone))
	if w.awaitJob(true); time.Now().Before(six) {
		return six
	}
	stop()
	first()
	second()
	w.exec(`delete from bff.river_job; delete from bff.character_snapshot; alter sequence saves restart`)
	return w.workUntilNearlySix(2 * moment)
}

func TestOneOfTwoInstancesRunsAtSixInTheZone(t *testing.T) {
	w := newWorld(t)
	saves := w.countSaves()
	w.character(1, longAgo)
	w.write(1, firstUser, ai, 1, time.Now().Add(-12*time.Hour))
	six := w.workUntilNearlySix(3 * time.Second)

	w.awaitJob(false)
	expect.Equal(w, "snapshots", w.stamps(), []time.Time{six.Add(-6 * time.Hour)})
	expect.Equal(w, "ranking", column[int64](w, `select character_id from bff.character_rank`), []int64{1})
	expect.Equal(w, "saves", saves(), 1)
	if madeAt := column[time.Time](w, `select taken_at from bff.character_snapshot`)[0]; madeAt.Before(six) {
		t.Errorf("made at %v, before 06:00 (%v)", madeAt, six)
	}
}

func TestScheduledRunsThatRaceStoreOnce(t *testing.T) {
	w := newWorld(t)
	w.ladder(2)
	w.refresh(midnight.Add(3 * time.Hour)) // too early to stand for the daily run
	saves := w.countSaves()
	release := pgtest.Hold(w, w.database.SQL, stallScoring) // or one run could end before the next has begun
	var instances sync.WaitGroup
	for range 4 {
		service := w.service(midnight.Add(6 * time.Hour))
		for _, run := range []func(context.Context) error{service.RunScheduled, service.MakeUp} {
			instances.Go(func() {
				if err := run(t.Context()); err != nil {
					t.Error(err)
				}
			})
		}
	}
	proctest.Await(t, "a run to start", w.isStalled)
	release()
	instances.Wait()
	expect.Equal(w, "saves", saves(), 1)
}

func TestOnlyAMissedRunIsMadeUpAtStart(t *testing.T) {
	at := func(days, hour int) time.Time {
		return midnight.AddDate(0, 0, days).Add(time.Duration(hour) * time.Hour)
	}
	for name, c := range map[string]struct {
		lastRun, start time.Time
		saves          int64
	}{
		"no snapshot at all":             {time.Time{}, at(0, 9), 0},
		"today's run is done":            {at(0, 6), at(0, 9), 0},
		"today's run is still to come":   {at(-1, 6), at(0, 6).Add(-time.Microsecond), 0},
		"today's run was missed":         {at(-1, 6), at(0, 6), 1},
		"today's snapshot is from 03:00": {at(0, 3), at(0, 9), 1},
		"yesterday's run was missed":     {at(-2, 6), at(0, 3), 1},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t)
			if !c.lastRun.IsZero() {
				w.refresh(c.lastRun)
			}
			saves := w.countSaves()
			w.work(t.Context(), w.service(c.start))
			w.awaitJob(true)
			expect.Equal(w, "saves", saves(), c.saves)
			if c.saves > 0 {
				expect.Equal(w, "made up", column[time.Time](w, `select snapshot_at from bff.character_snapshot where taken_at = $1`, c.start), []time.Time{midnight})
			}
		})
	}
}

func TestSnapshotsOver30DaysOldArePrunedExceptTheLatest(t *testing.T) {
	w := newWorld(t)
	w.character(1, longAgo)
	w.write(1, firstUser, ai, 1, yesterday.AddDate(0, 0, -40))
	service := w.service(midnight)
	rerun := func(daysAgo int) time.Time {
		snapshot, err := service.Refresh(t.Context(), midnight.AddDate(0, 0, -daysAgo))
		if err != nil {
			t.Fatal(err)
		}
		return snapshot.SnapshotAt
	}
	old := rerun(40)
	rerun(50)
	expect.Equal(w, "an old snapshot that is the latest", w.stamps(), []time.Time{old})
	expect.Equal(w, "its ranks", column[int64](w, `select character_id from bff.character_rank`), []int64{1})

	rerun(31)
	kept := []time.Time{rerun(30), rerun(0)}
	expect.Equal(w, "snapshots", w.stamps(), kept)
	expect.Equal(w, "ranks of pruned snapshots", column[int64](w, `select character_id from bff.character_rank`), nil)
}
