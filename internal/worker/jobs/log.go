package jobs

import (
	"context"
	"log/slog"
	"strings"
)

// riverLog passes on those of River's log lines that an operator should read.
type riverLog struct {
	slog.Handler
	stopped func() error // the runner's context's Err
}

// Enabled drops the routine lines.
func (h riverLog) Enabled(ctx context.Context, level slog.Level) bool {
	return level >= slog.LevelWarn && h.Handler.Enabled(ctx, level)
}

// Handle drops what River's listener says at shutdown. A stop that cancels one of its statements closes its connection,
// which it then reports as an error. It only wakes workers, so nothing is lost.
func (h riverLog) Handle(ctx context.Context, record slog.Record) error {
	if h.stopped() != nil && strings.HasPrefix(record.Message, "notifier.Notifier:") {
		return nil
	}
	return h.Handler.Handle(ctx, record)
}
