package metrics

import (
	"context"
	"time"

	"github.com/prometheus/client_golang/prometheus"
)

// MirrorFigures is what the database knows of the mirror.
type MirrorFigures struct {
	Lag                          time.Duration
	Invalid, Duplicates, Stopped int64
	// Copies is by table and cause, and Nulls by table and column.
	Copies, Nulls map[[2]string]int64
}

// MirrorReader reads the mirror's figures from the database.
type MirrorReader func(context.Context) (MirrorFigures, error)

// NewMirror exports the mirror's figures. They come from the database, so a server shows the lag of a mirror that has died.
func NewMirror(reg prometheus.Registerer, read MirrorReader) {
	atScrape(reg, read, func(out samples, figures MirrorFigures) {
		out.gauge("homefeed_mirror_lag_seconds",
			"How long ago the source tables last held all that MySQL had committed. Zero where no mirror follows.", figures.Lag.Seconds(), nil)
		out.gauge("homefeed_mirror_stopped_tables", "Tables that the mirror cannot read.", float64(figures.Stopped), nil)
		for reason, count := range map[string]int64{"invalid": figures.Invalid, "duplicate": figures.Duplicates} {
			out.gauge("homefeed_mirror_unwritten_rows", "Keys whose rows in MySQL cannot be written.", float64(count), prometheus.Labels{"reason": reason})
		}
		for key, count := range figures.Copies {
			out.counter("homefeed_mirror_copies_total", "Copies of a whole table that have begun. The mirror's log explains each cause.",
				float64(count), prometheus.Labels{"table": key[0], "cause": key[1]})
		}
		for key, count := range figures.Nulls {
			out.counter("homefeed_mirror_nulls_read_as_false_total", "NULLs that were read for a boolean.",
				float64(count), prometheus.Labels{"table": key[0], "column": key[1]})
		}
	})
}
