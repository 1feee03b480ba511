package main

import (
	"bytes"
	"os/exec"
	"runtime"
	"testing"
)

func TestACommandsPeakMemoryLeavesOutTheBenchmarksOwn(t *testing.T) {
	const ownMiB = 64
	own := bytes.Repeat([]byte{1}, ownMiB<<20)
	peak, _, err := runWatchingMemory(exec.CommandContext(t.Context(), "sleep", "1"))
	runtime.KeepAlive(own)
	if err != nil || peak <= 0 || peak >= ownMiB {
		t.Errorf("sleep took %.1f MiB beside the test's %d (%v)", peak, ownMiB, err)
	}
}
