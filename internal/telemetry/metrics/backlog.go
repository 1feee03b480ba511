package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/homefeed-bff/homefeed/domain/news"
)

const backlogTimeout = 2 * time.Second

var (
	changesWaiting    = prometheus.NewDesc("homefeed_announcements_waiting", "Changed source rows that wait to be announced.", nil, nil)
	oldestChange      = prometheus.NewDesc("homefeed_announcements_oldest_age_seconds", "How long the oldest of them has waited.", nil, nil)
	deliveriesWaiting = prometheus.NewDesc("homefeed_deliveries_waiting", "Queued deliveries that have not ended.", nil, nil)
	oldestDelivery    = prometheus.NewDesc("homefeed_deliveries_oldest_age_seconds", "How long the oldest of them has waited.", nil, nil)
)

// NewBacklogs exports the news that is still on its way. It asks the database at each scrape, so that the figures
// are right when no worker runs, and leaves them out while the database does not answer.
func NewBacklogs(reg prometheus.Registerer, read func(context.Context) (news.Backlogs, error)) {
	reg.MustRegister(backlogs(read))
}

type backlogs func(context.Context) (news.Backlogs, error)

func (backlogs) Describe(out chan<- *prometheus.Desc) {
	for _, desc := range []*prometheus.Desc{changesWaiting, oldestChange, deliveriesWaiting, oldestDelivery} {
		out <- desc
	}
}

func (read backlogs) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), backlogTimeout)
	defer cancel()
	if waiting, err := read(ctx); err == nil {
		out <- prometheus.MustNewConstMetric(changesWaiting, prometheus.GaugeValue, float64(waiting.Changes.Size))
		out <- prometheus.MustNewConstMetric(oldestChange, prometheus.GaugeValue, waiting.Changes.Oldest.Seconds())
		out <- prometheus.MustNewConstMetric(deliveriesWaiting, prometheus.GaugeValue, float64(waiting.Deliveries.Size))
		out <- prometheus.MustNewConstMetric(oldestDelivery, prometheus.GaugeValue, waiting.Deliveries.Oldest.Seconds())
	}
}

// NewErasures exports the erasures that have not ended.
func NewErasures(reg prometheus.Registerer, read func(context.Context) (news.Backlog, error)) {
	reg.MustRegister(backlog{
		size:   prometheus.NewDesc("homefeed_erasures_waiting", "Erasures of members that have not ended.", nil, nil),
		oldest: prometheus.NewDesc("homefeed_erasures_oldest_age_seconds", "How long ago the oldest of them began.", nil, nil),
		read:   read,
	})
}

// backlog exports one queue. It is read at each scrape, and left out while that fails.
type backlog struct {
	size, oldest *prometheus.Desc
	read         func(context.Context) (news.Backlog, error)
}

func (b backlog) Describe(out chan<- *prometheus.Desc) {
	out <- b.size
	out <- b.oldest
}

func (b backlog) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), backlogTimeout)
	defer cancel()
	if waiting, err := b.read(ctx); err == nil {
		out <- prometheus.MustNewConstMetric(b.size, prometheus.GaugeValue, float64(waiting.Size))
		out <- prometheus.MustNewConstMetric(b.oldest, prometheus.GaugeValue, waiting.Oldest.Seconds())
	}
}
