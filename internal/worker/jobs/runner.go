// Package jobs runs background work on River, in the server's process and on its database.
package jobs

import (
	"context"
	"fmt"
	"log/slog"
	"sync/atomic"
	"time"

	"github.com/riverqueue/river"

	"github.com/homefeed-bff/homefeed/internal/telemetry/tracing"
	"github.com/homefeed-bff/homefeed/storage/postgres"
)

const (
	// A killed job runs again once it is older than both this and its kind's time-out.
	rescueAfter = 10 * time.Second
	// Jobs get this long to finish at shutdown before they are cancelled. All of them can resume.
	stopGrace      = 2 * time.Second
	defaultWorkers = 3
)

// Runner collects the kinds of job and their schedules, then works them.
type Runner struct {
	// SkipsRunsAtStart leaves out the runs that a new leader makes. Set it before any call of Schedule.
	SkipsRunsAtStart bool

	db       *postgres.DB
	log      *slog.Logger
	tracer   *tracing.Tracer
	workers  *river.Workers
	queues   map[string]river.QueueConfig
	periodic []*river.PeriodicJob
	stop     atomic.Pointer[context.CancelFunc] // ends the client that runs at present
}

// NewRunner returns a runner with the default queue and no work. The tracer may be nil.
func NewRunner(db *postgres.DB, log *slog.Logger, tracer *tracing.Tracer) *Runner {
	return &Runner{
		db: db, log: log, tracer: tracer, workers: river.NewWorkers(),
		queues: map[string]river.QueueConfig{river.QueueDefault: {MaxWorkers: defaultWorkers}},
	}
}

// Handle makes work the handler for jobs with arguments of type A. A job that fails is retried with back-off.
func Handle[A river.JobArgs](r *Runner, timeout time.Duration, work func(context.Context, A) error) {
	river.AddWorker(r.workers, &worker[A]{db: r.db, timeout: timeout, work: work, tracer: r.tracer})
}

// Queue adds a queue that this instance works with so many workers.
func (r *Runner) Queue(name string, workers int) {
	r.queues[name] = river.QueueConfig{MaxWorkers: workers}
}

// Schedule makes the leader among the instances enqueue a job on a schedule, and on becoming leader,
// because River forgets the runs that it missed.
func (r *Runner) Schedule(when river.PeriodicSchedule, args river.JobArgs) {
	job := func() (river.JobArgs, *river.InsertOpts) { return args, nil }
	r.periodic = append(r.periodic, river.NewPeriodicJob(when, job, &river.PeriodicJobOpts{RunOnStart: !r.SkipsRunsAtStart}))
}

// Restart makes Run start the queue anew, which elects a leader and runs the scheduled jobs. A restore calls for that.
func (r *Runner) Restart() {
	if stop := r.stop.Load(); stop != nil {
		(*stop)()
	}
}

// Run works jobs until ctx ends.
func (r *Runner) Run(ctx context.Context) (err error) {
	for err == nil && ctx.Err() == nil {
		run, stop := context.WithCancel(ctx)
		r.stop.Store(&stop)
		err = r.work(run)
		stop()
	}
	return err
}

func (r *Runner) work(ctx context.Context) error {
	ctx, driver := r.db.QueueDriver(ctx)
	client, err := river.NewClient(driver, &river.Config{
		Schema:               postgres.PrivateSchema,
		Logger:               slog.New(riverLog{r.log.Handler(), ctx.Err}),
		Workers:              r.workers,
		Queues:               r.queues,
		PeriodicJobs:         r.periodic,
		FetchCooldown:        5 * time.Millisecond,
		FetchPollInterval:    time.Second,
		JobTimeout:           rescueAfter,
		RescueStuckJobsAfter: rescueAfter,
		SoftStopTimeout:      stopGrace,
	})
	if err != nil {
		return fmt.Errorf("configure the job queue: %w", err)
	}
	if err := client.Start(ctx); err != nil {
		if ctx.Err() != nil {
			return nil //nolint:nilerr // stopped before it had started
		}
		return fmt.Errorf("start the job queue: %w", err)
	}
	<-client.Stopped()
	return nil
}

type worker[A river.JobArgs] struct {
	river.WorkerDefaults[A]
	db      *postgres.DB
	tracer  *tracing.Tracer
	timeout time.Duration
	work    func(context.Context, A) error
}

func (w *worker[A]) Timeout(*river.Job[A]) time.Duration { return w.timeout }

func (w *worker[A]) Work(ctx context.Context, job *river.Job[A]) (err error) {
	// A restore fills the queue before the tables that its jobs work on, so an erasure, say, would miss rows.
	// The job also waits if the database cannot tell, which the monitor reports.
	if w.db.On(postgres.JobQueue).RefuseRestored(ctx, w.db.ChangeLogID()) != nil {
		return river.JobSnooze(time.Second)
	}
	ctx, span := w.tracer.Job(ctx, job.Kind, job.ID, job.Attempt)
	defer func() { span.End(err) }()
	return w.work(ctx, job.Args)
}
