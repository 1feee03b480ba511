package core

import (
	"context"
	"log/slog"
	"time"
)

// Poll is background work that is repeated at an interval, also while it fails.
type Poll struct {
	Interval time.Duration
	Timeout  time.Duration    // of one turn
	Sooner   <-chan time.Time // if set, asks for an extra turn; there is at most one in each interval
	Log      *slog.Logger
	Warning  string // logged once for each run of failures
}

// Run takes turns, the first at once, until ctx ends.
func (p Poll) Run(ctx context.Context, turn func(context.Context) error) {
	ticker := time.NewTicker(p.Interval)
	defer ticker.Stop()
	for failing, sooner := false, p.Sooner; ; {
		bounded, cancel := context.WithTimeout(ctx, p.Timeout)
		err := turn(bounded)
		cancel()
		if err != nil && !failing && ctx.Err() == nil {
			p.Log.WarnContext(ctx, p.Warning, "error", err)
		}
		failing = err != nil
		select {
		case <-ctx.Done():
			return
		case <-ticker.C:
			sooner = p.Sooner
		case <-sooner:
			sooner = nil
		}
	}
}
