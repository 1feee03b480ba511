// Package proctest runs the real homefeed binary for tests, and watches its processes.
package proctest

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
)

// binDir is outside the checkout and open to every user, like an installation.
var binDir string

var build = sync.OnceValues(func() (string, error) {
	root, err := moduleRoot()
	if err != nil {
		return "", err
	}
	if binDir, err = os.MkdirTemp("/tmp", "homefeed-bin-"); err != nil {
		return "", err
	}
	binary := filepath.Join(binDir, "homefeed")
	// Unlike go build, go run keeps what it has linked, so only the first package waits for that. Here it runs `cp program binary`.
	compile := exec.CommandContext(context.Background(), "go", "run", "-C", root, "-exec", "cp", ".", binary)
	if output, err := compile.CombinedOutput(); err != nil {
		return "", fmt.Errorf("%w\n%s", err, output)
	}
	for _, path := range []string{binDir, binary} {
		if err := os.Chmod(path, 0o755); err != nil {
			return "", err
		}
	}
	return binary, nil
})

// Main builds the binary, runs a package's tests, then removes the binary and stops pgtest's server.
// Call it from TestMain, with whatever else must be done at the end.
func Main(m *testing.M, cleanups ...func()) {
	_, _ = build() // now, because it can take a minute that a test would notice; a test that needs the binary reports the error
	code := m.Run()
	for _, cleanup := range cleanups {
		cleanup()
	}
	pgtest.Stop()
	_ = os.RemoveAll(binDir)
	os.Exit(code)
}

// Binary returns the path of the program that is built from the checkout.
func Binary(t testing.TB) string {
	t.Helper()
	Must(t, dependOnSources())
	binary, err := build()
	Must(t, err)
	return binary
}

// Root returns the checkout's folder.
func Root(t testing.TB) string {
	t.Helper()
	root, err := moduleRoot()
	Must(t, err)
	return root
}

func moduleRoot() (string, error) {
	goMod, err := exec.CommandContext(context.Background(), "go", "env", "GOMOD").Output()
	return filepath.Dir(strings.TrimSpace(string(goMod))), err
}

// dependOnSources lists the checkout's folders. Go's test cache notes what a test reads but not
// what a child process does, so it would otherwise replay a pass after the server had changed.
// It notes that only once the tests have begun.
var dependOnSources = sync.OnceValue(func() error {
	root, err := moduleRoot()
	if err != nil {
		return err
	}
	return filepath.WalkDir(root, func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "node_modules") {
			return fs.SkipDir
		}
		return err
	})
})

// Must ends the test on an error.
func Must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
