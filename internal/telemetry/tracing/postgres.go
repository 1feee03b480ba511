package tracing

import (
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/trace"
)

// statementName matches the name that sqlc puts first, or else a statement's first word.
var statementName = regexp.MustCompile(`^\s*(?:-- name: (\w+)|([A-Za-z]+))`)

// Postgres returns the tracer of SQL statements, which is nil while tracing is off.
func (t *Tracer) Postgres() pgx.QueryTracer {
	if t == nil {
		return nil
	}
	return postgresTracer{t}
}

type postgresTracer struct{ *Tracer }

type statementKey struct{}

func (t postgresTracer) TraceQueryStart(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryStartData) context.Context {
	if !t.isRecording(ctx) {
		return ctx
	}
	var name string
	if match := statementName.FindStringSubmatch(data.SQL); match != nil {
		name = match[1] + strings.ToUpper(match[2])
	}
	_, span := t.statement(ctx, name)
	return context.WithValue(ctx, statementKey{}, span)
}

func (postgresTracer) TraceQueryEnd(ctx context.Context, _ *pgx.Conn, data pgx.TraceQueryEndData) {
	if span, started := ctx.Value(statementKey{}).(Span); started {
		span.endStatement(data.Err)
	}
}

// TraceSharedQuery implements postgres.SharedQueryTracer. The statement itself runs on the context of one of its
// requests, so the context that is returned records nothing: that request would have the span twice.
func (t postgresTracer) TraceSharedQuery(ctx context.Context, name string) (_ context.Context, end func(error)) {
	if !t.isRecording(ctx) {
		return ctx, endNothing
	}
	_, span := t.statement(ctx, name)
	return trace.ContextWithSpanContext(ctx, span.span.SpanContext()), span.endStatement
}

func (t postgresTracer) statement(ctx context.Context, name string) (context.Context, Span) {
	return t.start(ctx, strings.TrimSpace("sql "+name),
		trace.WithSpanKind(trace.SpanKindClient), trace.WithAttributes(attribute.String("db.system.name", "postgresql")))
}

func (s Span) endStatement(err error) {
	if refusal, ok := errors.AsType[*pgconn.PgError](err); ok {
		fail(s.span, refusal.Code)
		err = nil
	}
	s.endCall(err)
}

// endCall ends the span of a call to another server, which failed if it has an error.
func (s Span) endCall(err error) {
	switch {
	case errors.Is(err, context.Canceled):
		fail(s.span, "canceled")
	case errors.Is(err, context.DeadlineExceeded):
		fail(s.span, "timeout")
	case err != nil:
		fail(s.span, "_OTHER")
	}
	s.span.End()
}
