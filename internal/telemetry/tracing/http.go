package tracing

import (
	"context"
	"net/http"
	"strconv"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/trace"

	"github.com/homefeed-bff/homefeed/internal/telemetry/requestid"
)

// Continue joins the trace that a request's traceparent names. It needs no tracer, so the log has the id with tracing off too.
func Continue(ctx context.Context, header http.Header) context.Context {
	if header["Traceparent"] == nil {
		return ctx
	}
	return propagation.TraceContext{}.Extract(ctx, propagation.HeaderCarrier(header))
}

// Request starts the span of a request. It is named by the route's ServeMux pattern, since the URL may hold a secret.
func (t *Tracer) Request(ctx context.Context, method, pattern string) (context.Context, Span) {
	if t == nil {
		return ctx, Span{}
	}
	switch method {
	case http.MethodGet, http.MethodHead, http.MethodPost, http.MethodOptions:
	default:
		method = "_OTHER" // OpenTelemetry's name for whatever else a client makes up
	}
	route := pattern[strings.IndexByte(pattern, ' ')+1:]
	return t.start(ctx, method+" "+route, trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(
		attribute.String("http.request.method", method),
		attribute.String("http.route", route),
		attribute.String("homefeed.request_id", requestid.From(ctx)),
	))
}

// Answered ends the span of a request. A second call does nothing.
func (s Span) Answered(status int) {
	if s.span == nil {
		return
	}
	s.span.SetAttributes(attribute.Int("http.response.status_code", status))
	if status >= http.StatusInternalServerError {
		fail(s.span, strconv.Itoa(status))
	}
	s.span.End()
}
