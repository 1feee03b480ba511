package core

import (
	"context"
	"log/slog"
)

// LogServiceCall records which service asked to remove something, and how that ended.
func LogServiceCall(ctx context.Context, log *slog.Logger, mutation string, id int64, err error) {
	result := "OK"
	if err != nil {
		result = string(Public(err).Code)
	}
	log.InfoContext(ctx, "service call", "mutation", mutation, "id", id, "subject", CallerFrom(ctx).ServiceName, "result", result)
}
