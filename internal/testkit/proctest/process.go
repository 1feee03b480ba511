package proctest

import (
	"bytes"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// Secret is the JWT_SECRET that a [Command] has unless its Env says otherwise.
const Secret = "a secret that only the tests use: 0123456789"

// waitLimit bounds every wait. It is long because the machine may be busy, and never what a test measures.
const waitLimit = 2 * Patience

var graphqlURL = regexp.MustCompile(`(http://[^\s"']+)/graphql`)

// Env is a set of environment variables.
type Env map[string]string

// Command is a way to run homefeed. It inherits none of the test's settings, and by default has
// [Secret], time-outs of [Patience], a free loopback port and a new data folder.
type Command struct {
	Binary string // the default is built from the checkout
	Env    Env
	User   *syscall.Credential // nil for the test's own
}

// Process is a homefeed that was started. It is killed when its test ends.
type Process struct {
	// URL is where it serves, once it is ready.
	URL            string
	Stdout, Stderr Output

	t      testing.TB
	cmd    *exec.Cmd
	exited chan struct{}
}

// Start starts a command and does not wait for it.
func (c Command) Start(t testing.TB, args ...string) *Process {
	t.Helper()
	if c.Binary == "" {
		c.Binary = Binary(t)
	}
	env := patientEnv()
	maps.Copy(env, Env{
		"PATH": os.Getenv("PATH"), "HOME": os.Getenv("HOME"),
		"JWT_SECRET": Secret, "HOMEFEED_ADDR": "127.0.0.1:0", "HOMEFEED_DATA_DIR": t.TempDir(),
	})
	maps.Copy(env, c.Env)

	p := &Process{t: t, cmd: exec.CommandContext(t.Context(), c.Binary, args...), exited: make(chan struct{})}
	for name, value := range env {
		p.cmd.Env = append(p.cmd.Env, name+"="+value)
	}
	p.cmd.Dir, p.cmd.Stdout, p.cmd.Stderr = "/", &p.Stdout, &p.Stderr
	p.cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: c.User}
	// SIGTERM first, so that an embedded database has stopped writing before its folder is removed.
	p.cmd.Cancel = func() error { return p.cmd.Process.Signal(syscall.SIGTERM) }
	p.cmd.WaitDelay = Patience
	Must(t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // Wait reports the status
		close(p.exited)
	}()
	t.Cleanup(func() {
		<-p.exited
		if log := p.Stderr.String(); t.Failed() && log != "" {
			t.Logf("the end of the log of homefeed %v:\n%s", args, log[max(0, len(log)-3000):])
			if first := strings.Index(log, `"level":"ERROR"`); first >= 0 {
				t.Logf("its first error: %.1000s", log[first:])
			}
		}
	})
	return p
}

// Serve starts a command that serves, and waits until it is ready.
func (c Command) Serve(t testing.TB, args ...string) *Process {
	t.Helper()
	return c.Start(t, args...).AwaitReady()
}

// Run runs a command that must succeed, and returns what it printed.
func (c Command) Run(t testing.TB, args ...string) string {
	t.Helper()
	p := c.Start(t, args...)
	if status := p.Wait(); status != 0 {
		t.Fatalf("homefeed %v exited with %d", args, status)
	}
	return p.Stdout.String()
}

// AwaitReady waits until the process has said where it serves, and /readyz passes.
func (p *Process) AwaitReady() *Process {
	p.t.Helper()
	Await(p.t, "the server to be ready", func() bool {
		select {
		case <-p.exited:
			p.t.Fatalf("the server ended: %v", p.cmd.ProcessState)
		default:
		}
		if p.URL == "" {
			if match := graphqlURL.FindStringSubmatch(p.Stdout.String() + p.Stderr.String()); match != nil {
				p.URL = match[1]
			}
		}
		return p.URL != "" && p.Get("/readyz", "").Status == http.StatusOK
	})
	return p
}

// PID returns the process's id.
func (p *Process) PID() int { return p.cmd.Process.Pid }

// Signal signals the process's whole group, as a terminal does for Ctrl-C.
func (p *Process) Signal(signal syscall.Signal) {
	p.t.Helper()
	Must(p.t, syscall.Kill(-p.PID(), signal))
}

// Wait returns the exit status, which is -1 after a fatal signal.
func (p *Process) Wait() int {
	p.t.Helper()
	select {
	case <-p.exited:
	case <-time.After(waitLimit):
		p.t.Fatal("the process did not end")
	}
	return p.cmd.ProcessState.ExitCode()
}

// Await polls until something is so, less often the longer that takes.
func Await(t testing.TB, what string, isSo func() bool) {
	t.Helper()
	const shortestPause, longestPause = 10 * time.Millisecond, 60 * time.Millisecond
	for began := time.Now(); !isSo(); time.Sleep(min(max(time.Since(began)/4, shortestPause), longestPause)) {
		if time.Since(began) > waitLimit {
			t.Fatalf("gave up waiting for %s", what)
		}
	}
}

// AwaitZero waits until a backlog is worked off. However slow that is, it gives up only when the backlog stands still.
func AwaitZero(t testing.TB, what string, backlog func() int64) {
	t.Helper()
	for left := backlog(); left > 0; {
		before, began := left, time.Now()
		Await(t, what, func() bool {
			left = backlog()
			return left == 0 || left != before && time.Since(began) > time.Second
		})
	}
}

// Output collects what a process prints.
type Output struct {
	mu   sync.Mutex
	text bytes.Buffer
}

func (o *Output) Write(text []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.Write(text)
}

func (o *Output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.text.String()
}
