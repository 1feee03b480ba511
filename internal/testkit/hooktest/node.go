//go:build clients || mirror

package hooktest

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// inFrontOf starts the Node.js receiver that passes on to a URL what it has verified, and returns its address.
func inFrontOf(t testing.TB, url string) (address string) {
	t.Helper()
	var complaints proctest.Output
	node := exec.CommandContext(t.Context(), "node", filepath.Join(proctest.Root(t), "tests/clients/webhook-verifier.js"), url)
	node.Env, node.Stderr = append(os.Environ(), "HOMEFEED_WEBHOOK_SECRET="+Secret), &complaints
	output, err := node.StdoutPipe()
	proctest.Must(t, err)
	proctest.Must(t, node.Start())
	t.Cleanup(func() {
		_ = node.Wait() // it was killed
		if text := complaints.String(); text != "" {
			t.Errorf("the Node.js receiver:\n%s", text)
		}
	})
	if _, err := fmt.Fscanln(output, &address); err != nil {
		t.Fatalf("the Node.js receiver did not start, so run `npm --prefix tests/clients ci`: %v", err)
	}
	return address
}
