package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// NewChangeLog exports how long the change log's pruning has made no progress. Like the backlogs,
// that is read from the database at each scrape, and left out while it does not answer.
func NewChangeLog(reg prometheus.Registerer, read func(context.Context) (time.Duration, error)) {
	reg.MustRegister(pruningAge(read))
}

var pruningAgeDesc = prometheus.NewDesc("homefeed_change_log_pruning_age_seconds",
	"How long ago the change log's pruning last made progress. An open transaction that has written stops it.", nil, nil)

type pruningAge func(context.Context) (time.Duration, error)

func (pruningAge) Describe(out chan<- *prometheus.Desc) { out <- pruningAgeDesc }

func (read pruningAge) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), backlogTimeout)
	defer cancel()
	if age, err := read(ctx); err == nil {
		out <- prometheus.MustNewConstMetric(pruningAgeDesc, prometheus.GaugeValue, age.Seconds())
	}
}
