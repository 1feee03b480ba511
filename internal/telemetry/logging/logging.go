// Package logging makes the structured logger.
package logging

import (
	"context"
	"io"
	"log/slog"

	"github.com/homefeed-bff/homefeed/internal/telemetry/requestid"
	"github.com/homefeed-bff/homefeed/internal/telemetry/tracing"
)

// Settings says what is logged, and how.
type Settings struct {
	Level  slog.Level `name:"log-level" env:"HOMEFEED_LOG_LEVEL" default:"info" help:"The lowest level to log: debug, info, warn or error."`
	Format string     `name:"log-format" env:"HOMEFEED_LOG_FORMAT" default:"json" enum:"json,text" help:"The log's format: json or text."`
}

// New returns a logger. A record that is logged with a request's context carries its request_id,
// and one within a trace its trace_id.
func New(settings Settings, out io.Writer) *slog.Logger {
	options := &slog.HandlerOptions{Level: settings.Level}
	if settings.Format == "text" {
		return slog.New(withIDs{slog.NewTextHandler(out, options)})
	}
	return slog.New(withIDs{slog.NewJSONHandler(out, options)})
}

type withIDs struct{ slog.Handler }

func (h withIDs) Handle(ctx context.Context, record slog.Record) error {
	if id := requestid.From(ctx); id != "" {
		record.AddAttrs(slog.String("request_id", id))
	}
	if id := tracing.ID(ctx); id != "" {
		record.AddAttrs(slog.String("trace_id", id))
	}
	return h.Handler.Handle(ctx, record)
}

func (h withIDs) WithAttrs(attrs []slog.Attr) slog.Handler {
	return withIDs{h.Handler.WithAttrs(attrs)}
}

func (h withIDs) WithGroup(name string) slog.Handler {
	return withIDs{h.Handler.WithGroup(name)}
}
