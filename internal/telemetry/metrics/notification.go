package metrics

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/domain/notification"
)

var (
	notificationsWaiting = prometheus.NewDesc("homefeed_notifications_waiting", "Notifications that are due and not sent to their last follower.", nil, nil)
	oldestNotification   = prometheus.NewDesc("homefeed_notifications_oldest_age_seconds", "How long the oldest of them has been due.", nil, nil)
)

// Notifications is the observer of the webhook.
type Notifications struct {
	requests   *prometheus.CounterVec
	recipients prometheus.Counter
}

// NewNotifications registers the webhook's metrics.
func NewNotifications(reg prometheus.Registerer, readBacklog func(context.Context) (news.Backlog, error)) *Notifications {
	m := &Notifications{
		requests:   counters(reg, "homefeed_webhook_requests_total", "Tries to send a notification, and those given up for their age.", "outcome"),
		recipients: counters(reg, "homefeed_webhook_recipients_total", "Members in the requests that were sent.").WithLabelValues(),
	}
	for _, outcome := range []notification.Outcome{notification.Sent, notification.Failed, notification.Refused, notification.Expired} {
		m.requests.WithLabelValues(string(outcome))
	}
	reg.MustRegister(backlog{notificationsWaiting, oldestNotification, readBacklog})
	return m
}

// Tried counts a try.
func (m *Notifications) Tried(outcome notification.Outcome, recipients int) {
	m.requests.WithLabelValues(string(outcome)).Inc()
	if outcome == notification.Sent {
		m.recipients.Add(float64(recipients))
	}
}
