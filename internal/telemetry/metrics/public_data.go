package metrics

import (
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promauto"

	"github.com/homefeed-bff/homefeed/domain/publicdata"
)

// NewOversizedPublicData returns the function that counts a value which is too large to serve.
func NewOversizedPublicData(reg prometheus.Registerer) func(publicdata.Table) {
	counter := promauto.With(reg).NewCounterVec(prometheus.CounterOpts{
		Name: "homefeed_public_data_oversized_total", Help: "Values of public_data that were found to be over 4 KiB, and so are served as null.",
	}, []string{"table"})
	for _, table := range publicdata.Tables {
		counter.WithLabelValues(string(table))
	}
	return func(table publicdata.Table) { counter.WithLabelValues(string(table)).Inc() }
}
