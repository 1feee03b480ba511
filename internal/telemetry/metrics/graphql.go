package metrics

import (
	"github.com/prometheus/client_golang/prometheus"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/document"
)

// GraphQL is the observer of the /graphql endpoint.
type GraphQL struct {
	operations, errors    *prometheus.CounterVec
	byClient, unpublished versionCounter
	hits, misses          prometheus.Counter
	subscriptions         *prometheus.GaugeVec
}

// versionCounter counts by the published versions of clients. All other callers share the series with empty labels.
type versionCounter struct {
	published *prometheus.CounterVec
	others    prometheus.Counter
}

func newVersionCounter(reg prometheus.Registerer, name, help string) versionCounter {
	published := counters(reg, name, help, "client", "version")
	return versionCounter{published: published, others: published.WithLabelValues("", "")}
}

func (c versionCounter) count(from *document.Version) {
	if from == nil {
		c.others.Inc()
	} else {
		c.published.WithLabelValues(from.Client, from.Name).Inc()
	}
}

// NewGraphQL registers the endpoint's metrics.
func NewGraphQL(reg prometheus.Registerer) *GraphQL {
	documents := counters(reg, "homefeed_graphql_documents_total", "Query texts looked up in the cache of parsed queries.", "result")
	m := &GraphQL{
		operations:    counters(reg, "homefeed_graphql_operations_total", "Operations that passed validation and the limits.", "type"),
		errors:        counters(reg, "homefeed_graphql_errors_total", "Answers that held an error with this code.", "code"),
		byClient:      newVersionCounter(reg, "homefeed_graphql_client_operations_total", "Operations that passed validation and the limits, by the app that sent them."),
		unpublished:   newVersionCounter(reg, "homefeed_graphql_unpublished_operations_total", "Operations that HOMEFEED_DOCUMENTS logged or refused."),
		hits:          documents.WithLabelValues("hit"),
		misses:        documents.WithLabelValues("miss"),
		subscriptions: gauges(reg, "homefeed_graphql_subscriptions_open", "Subscriptions that are open.", "transport"),
	}
	for _, kind := range []string{"query", "mutation", "subscription"} {
		m.operations.WithLabelValues(kind)
	}
	for _, code := range []core.Code{
		core.Unauthenticated, core.Forbidden, core.BadUserInput, core.LimitExceeded, core.RateLimited, core.Unavailable,
		core.Internal, "GRAPHQL_PARSE_FAILED", "GRAPHQL_VALIDATION_FAILED", "PERSISTED_QUERY_NOT_FOUND",
		"PERSISTED_QUERY_NOT_IN_LIST", "QUERY_NOT_IN_SAFELIST",
	} {
		m.errors.WithLabelValues(string(code))
	}
	for _, transport := range []string{"websocket", "sse", "multipart"} {
		m.subscriptions.WithLabelValues(transport)
	}
	return m
}

// OperationStarted counts a query, mutation or subscription.
func (m *GraphQL) OperationStarted(kind string, from *document.Version) {
	m.operations.WithLabelValues(kind).Inc()
	m.byClient.count(from)
}

// Unpublished counts an operation that was logged or refused because it is not published.
func (m *GraphQL) Unpublished(from *document.Version) { m.unpublished.count(from) }

// Failed counts an answer that held the code.
func (m *GraphQL) Failed(code core.Code) { m.errors.WithLabelValues(string(code)).Inc() }

// DocumentLoaded counts a look-up of a query text.
func (m *GraphQL) DocumentLoaded(cached bool) {
	if cached {
		m.hits.Inc()
	} else {
		m.misses.Inc()
	}
}

// SubscriptionOpened counts a subscription as open until the returned function is called.
func (m *GraphQL) SubscriptionOpened(transport string) (closed func()) {
	open := m.subscriptions.WithLabelValues(transport)
	open.Inc()
	return open.Dec
}
