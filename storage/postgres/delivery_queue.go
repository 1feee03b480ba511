package postgres

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/riverqueue/river"
)

// DeliveryQueue is the job queue of large audiences.
const DeliveryQueue = "delivery"

// DeliveryJob asks for a row of bff.delivery to be worked. The row is the truth, so a job may run any number of times.
type DeliveryJob struct {
	DeliveryID int64 `json:"delivery_id"`
}

// Kind implements river.JobArgs.
func (DeliveryJob) Kind() string { return "deliver_news" }

// jobsSQL reads the deliveries in d. An audience's first job goes ahead of other audiences' later ones, and a post
// or audio ahead of a ranking's thousand items, so that no creator waits for a larger delivery to finish.
const jobsSQL = `
select d.id, d.first_member, i.type = 'CREATOR_RANKING' from d join bff.news_item i on i.id = d.item_id order by d.id`

func scanJob(row pgx.CollectableRow) (river.InsertManyParams, error) {
	var (
		job       DeliveryJob
		first     int64
		isRanking bool
	)
	err := row.Scan(&job.DeliveryID, &first, &isRanking)
	options := &river.InsertOpts{Queue: DeliveryQueue, Priority: 1}
	if first != everybody.first {
		options.Priority++
	}
	if isRanking {
		options.Priority += 2
	}
	return river.InsertManyParams{Args: job, InsertOpts: options}, err
}

// enqueue records a delivery for each item and queues its job.
func (s Publications) enqueue(ctx context.Context, tx pgx.Tx, itemIDs []int64, isMove bool, members stretch) error {
	if len(itemIDs) == 0 {
		return nil
	}
	return s.queueJobs(ctx, tx, `with d as (
		insert into bff.delivery (item_id, is_move, first_member, last_member)
		select unnest($1::bigint[]), $2, $3, $4 returning *)`+jobsSQL, itemIDs, isMove, members.first, members.last)
}

// Resume queues a job for every unfinished delivery. A server that starts calls it, so as
// not to wait for the queue to notice that the jobs of a killed one are stuck.
func (s Publications) Resume(ctx context.Context) error {
	return s.db.transact(ctx, "resume deliveries", func(tx pgx.Tx) error {
		return s.queueJobs(ctx, tx, `with d as (select * from bff.delivery)`+jobsSQL)
	})
}

func (s Publications) queueJobs(ctx context.Context, tx pgx.Tx, sql string, args ...any) error {
	jobs, err := collect(ctx, tx, scanJob, sql, args...)
	if err == nil && len(jobs) > 0 {
		_, err = s.db.queue.InsertManyTx(ctx, tx, jobs)
	}
	return err
}
