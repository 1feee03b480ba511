package metrics

import (
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/homefeed-bff/homefeed/domain/inbox"
)

// News is the observer of inboxes being written and read.
type News struct {
	succeeded, failed, rows, saved, read, shown, noPurchases prometheus.Counter
	inboxReads                                               map[inbox.Outcome]prometheus.Counter
	delay                                                    prometheus.Observer
}

// NewNews registers the inbox's metrics.
func NewNews(reg prometheus.Registerer) *News {
	deliveries := counters(reg, "homefeed_deliveries_total", "Items that reached their last follower, and attempts that failed.", "outcome")
	reads := counters(reg, "homefeed_inbox_reads_total", "Reads of inboxes, by what they found in the store.", "found")
	inboxReads := map[inbox.Outcome]prometheus.Counter{}
	for _, outcome := range inbox.Outcomes {
		inboxReads[outcome] = reads.WithLabelValues(string(outcome))
	}
	return &News{
		inboxReads:  inboxReads,
		saved:       counters(reg, "homefeed_inboxes_saved_total", "Inboxes that were stored after a read had built them, or to note a visit.").WithLabelValues(),
		succeeded:   deliveries.WithLabelValues("succeeded"),
		failed:      deliveries.WithLabelValues("failed"),
		rows:        counters(reg, "homefeed_inbox_rows_written_total", "Rows added to inboxes.").WithLabelValues(),
		read:        counters(reg, "homefeed_news_read_total", "Inbox rows read.").WithLabelValues(),
		shown:       counters(reg, "homefeed_news_shown_total", "Inbox rows that were read and shown.").WithLabelValues(),
		noPurchases: counters(reg, "homefeed_purchases_missed_total", "Reads that left paid posts locked, because purchases could not be read.").WithLabelValues(),
		delay: histograms(reg, "homefeed_delivery_delay_seconds", "Time from publishing an item to its last inbox row.",
			prometheus.ExponentialBuckets(.005, 4, 9)).WithLabelValues(),
	}
}

// RowsWritten counts new inbox rows.
func (m *News) RowsWritten(rows int) { m.rows.Add(float64(rows)) }

// InboxRead counts a read of an inbox.
func (m *News) InboxRead(outcome inbox.Outcome) { m.inboxReads[outcome].Inc() }

// InboxesSaved counts inboxes that were written whole.
func (m *News) InboxesSaved(count int) { m.saved.Add(float64(count)) }

// DeliverySucceeded records an item that has reached everybody.
func (m *News) DeliverySucceeded(sincePublish time.Duration) {
	m.succeeded.Inc()
	m.delay.Observe(sincePublish.Seconds())
}

// DeliveryFailed counts a failed attempt.
func (m *News) DeliveryFailed() { m.failed.Inc() }

// PurchasesMissed counts news or a look-up that was served without the member's purchases.
func (m *News) PurchasesMissed() { m.noPurchases.Inc() }

// NewsRead counts the rows that one read went through, and those that it showed.
func (m *News) NewsRead(read, shown int) {
	m.read.Add(float64(read))
	m.shown.Add(float64(shown))
}
