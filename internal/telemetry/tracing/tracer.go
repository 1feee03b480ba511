// Package tracing records OpenTelemetry spans. Every attribute is set here, so that it is plain to see that none holds
// a token, a URL, a variable, a query's text, an argument or an error's message.
//
// A trace begins with a request, an operation on a WebSocket, or a job. Other spans are recorded only within one that
// is sampled and still open, so polls and open streams record nothing.
package tracing

import (
	"context"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/following"
)

// Tracer starts spans. A nil *Tracer is tracing turned off: it returns the context as it is, and the zero Span.
type Tracer struct{ spans trace.Tracer }

// Span is work that has begun. The zero Span does nothing.
type Span struct{ span trace.Span }

// End ends the span, with the code of the work's error if it has one.
func (s Span) End(err error) {
	if s.span == nil {
		return
	}
	if err != nil {
		setCode(s.span, core.Public(err).Code)
	}
	s.span.End()
}

// NameClient adds the app that a request says it comes from, if it names one.
func (s Span) NameClient(name, version string) {
	if s.span != nil && (name != "" || version != "") {
		s.span.SetAttributes(attribute.String("homefeed.client.name", name), attribute.String("homefeed.client.version", version))
	}
}

// ID returns the id of the context's trace, or "" if it has none.
func ID(ctx context.Context) string {
	if span := trace.SpanContextFromContext(ctx); span.HasTraceID() {
		return span.TraceID().String()
	}
	return ""
}

// Failed gives the context's span an error's code.
func Failed(ctx context.Context, code core.Code) { setCode(trace.SpanFromContext(ctx), code) }

// setCode marks the span as failed only if the fault is the server's.
func setCode(span trace.Span, code core.Code) {
	if code == core.Internal || code == core.Unavailable {
		fail(span, string(code))
	} else if span.IsRecording() {
		span.SetAttributes(attribute.String("homefeed.refusal", string(code)))
	}
}

func fail(span trace.Span, kind string) {
	if span.IsRecording() {
		span.SetAttributes(attribute.String("error.type", kind))
		span.SetStatus(codes.Error, "")
	}
}

func (t *Tracer) start(ctx context.Context, name string, options ...trace.SpanStartOption) (context.Context, Span) {
	ctx, span := t.spans.Start(ctx, name, options...)
	return ctx, Span{span}
}

func (t *Tracer) isRecording(ctx context.Context) bool {
	return t != nil && trace.SpanFromContext(ctx).IsRecording()
}

// Operation starts the span of a GraphQL operation within its request.
func (t *Tracer) Operation(ctx context.Context, kind, name string) (context.Context, Span) {
	if !t.isRecording(ctx) {
		return ctx, Span{}
	}
	return t.operation(ctx, kind, name)
}

// SocketOperation starts a trace for an operation on a WebSocket, which may be open for days. It links to the upgrade request.
func (t *Tracer) SocketOperation(ctx context.Context, kind, name string) (context.Context, Span) {
	if t == nil {
		return ctx, Span{}
	}
	return t.operation(ctx, kind, name, trace.WithNewRoot(), trace.WithLinks(trace.LinkFromContext(ctx)), trace.WithSpanKind(trace.SpanKindServer))
}

func (t *Tracer) operation(ctx context.Context, kind, name string, options ...trace.SpanStartOption) (context.Context, Span) {
	title, attributes := kind, []attribute.KeyValue{attribute.String("graphql.operation.type", kind)}
	if name != "" {
		title, attributes = kind+" "+name, append(attributes, attribute.String("graphql.operation.name", name))
	}
	return t.start(ctx, title, append(options, trace.WithAttributes(attributes...))...)
}

// Section starts the span of a section of the tab, and returns what ends it.
func (t *Tracer) Section(ctx context.Context, section *following.Section) (_ context.Context, end func(error)) {
	if !t.isRecording(ctx) {
		return ctx, endNothing
	}
	ctx, span := t.start(ctx, "section "+section.Field)
	return ctx, span.End
}

func endNothing(error) {}

// Job starts a trace for one attempt at a job.
func (t *Tracer) Job(ctx context.Context, kind string, id int64, attempt int) (context.Context, Span) {
	if t == nil {
		return ctx, Span{}
	}
	return t.start(ctx, "job "+kind, trace.WithSpanKind(trace.SpanKindConsumer),
		trace.WithAttributes(attribute.Int64("homefeed.job.id", id), attribute.Int("homefeed.job.attempt", attempt)))
}
