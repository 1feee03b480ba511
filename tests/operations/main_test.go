// Package operations_test runs the commands as their users do, and tests their settings and their traces.
// The files that begin with database run homefeed on databases that are not set up in the usual way,
// and test what several instances share through one: its facts, its status and its restores.
package operations_test

import (
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

type (
	command = proctest.Command
	env     = proctest.Env
)

// With these sizes, creators have the ids 1 to 3 and members 4 to 8.
var smallSeed = []string{"seed", "--members", "5", "--creators", "3", "--follows", "2"}

func TestMain(m *testing.M) { proctest.Main(m) }

// refused runs a command that must fail with one line holding all the words, and returns that line.
func refused(t *testing.T, c command, args []string, words ...string) string {
	t.Helper()
	p := c.Start(t, args...)
	status, line := p.Wait(), p.Stderr.String()
	if status <= 0 || strings.Count(line, "\n") != 1 || !strings.HasPrefix(line, "homefeed: ") {
		t.Errorf("homefeed %v exited with %d and printed %q; want a failure in one line", args, status, line)
	}
	expect.Contains(t, line, words...)
	return line
}
