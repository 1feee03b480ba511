//go:build browser

// Package browser_test uses the demo page and the playground in headless Chromium. Run it with `make test-browser`.
//
// CHROMIUM names the browser if it is not on the PATH. SCREENSHOT_DIR, an absolute path, asks for pictures.
// The README's picture is demo.png from there, reduced to 256 colours.
package browser_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestMain(m *testing.M) { proctest.Main(m) }

// suites gives each file of tests a server of its own. A function starts it, and returns the suite's environment.
var suites = map[string]func(*testing.T) []string{
	"demo.test.js":               demoCommand,
	"demo-actions.test.js":       demoWithSQL,
	"demo-failures.test.js":      demoWithSQL,
	"demo-feed.test.js":          demoAtOneInstant,
	"demo-languages.test.js":     demoCommand,
	"demo-notifications.test.js": demoCommand,
	"demo-office.test.js":        demoCommand,
	"demo-pages.test.js":         demoCommand,
	"demo-reading.test.js":       demoWithSQL,
	"phrases.test.js":            func(*testing.T) []string { return nil },
	"playground.test.js":         demoCommand,
	"playground-cdn.test.js":     demoBuiltWithoutNpm,
	"playground-serve.test.js":   plainServer,
}

func TestThePagesWorkInABrowser(t *testing.T) {
	browser := findChromium(t)
	files, err := filepath.Glob("*.test.js")
	if len(files) != len(suites) {
		t.Fatalf("there are %d suites, but the files %q (%v)", len(suites), files, err)
	}
	for _, file := range files {
		t.Run(file, func(t *testing.T) {
			node := exec.CommandContext(t.Context(), "node", "--test-reporter=spec", file)
			node.Env = slices.Concat(os.Environ(), suites[file](t), []string{"CHROMIUM=" + browser, "ZONE=" + eveningZone})
			node.Stdout, node.Stderr = t.Output(), t.Output()
			proctest.Must(t, node.Run())
		})
	}
}

func findChromium(t *testing.T) string {
	t.Helper()
	names := []string{"chromium", "chromium-browser", "google-chrome"}
	if name := os.Getenv("CHROMIUM"); name != "" {
		names = []string{name}
	}
	for _, name := range names {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	t.Fatalf("found none of %q: install Chromium, or set CHROMIUM to its path", names)
	return ""
}
