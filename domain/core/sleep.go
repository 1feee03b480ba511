package core

import (
	"context"
	"time"
)

// Sleep waits for so long, or until ctx ends. It returns why ctx has ended, or nil if it has not.
func Sleep(ctx context.Context, duration time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(duration):
	}
	return context.Cause(ctx)
}
