package jobs

import (
	"context"
	"log/slog"
	"strings"
	"testing"
)

func TestAStopSilencesRiversListenerAndNoOtherError(t *testing.T) {
	const listener, completer = "notifier.Notifier: Error on draining notification wait", "BatchCompleter: Error"
	var out strings.Builder
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	log := slog.New(riverLog{slog.NewTextHandler(&out, nil), ctx.Err})
	for range 2 {
		log.Info("routine")
		log.Error(listener)
		log.Error(completer)
		stop()
	}
	for message, want := range map[string]int{"routine": 0, listener: 1, completer: 2} {
		if got := strings.Count(out.String(), message); got != want {
			t.Errorf("%q was logged %d times; want %d", message, got, want)
		}
	}
}
