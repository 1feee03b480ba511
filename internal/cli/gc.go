package cli

import (
	"os"
	"runtime"
	"runtime/debug"
)

// A server's live heap is small, so by default the garbage collector would run dozens of times a second. A ballast,
// an allocation that is never touched and so takes no memory, spaces the runs out by a fixed amount. That lets the
// percentage be low, which matters once the heap is large: it multiplies a full cache, and every open stream's stacks.
const (
	ballastBytes = 160 << 20
	gcPercent    = 25
)

// tuneGC holds until undo is called. GOGC or GOMEMLIMIT leaves the collector to the operator.
func tuneGC() (undo func()) {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	ballast, before := make([]byte, ballastBytes), debug.SetGCPercent(gcPercent)
	return func() {
		debug.SetGCPercent(before)
		runtime.KeepAlive(ballast)
	}
}
