package operations_test

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

const viewerQuery = `{ viewer { id adultContentVisible } }`

// asEachUser runs a test as this process's user and, when that is root, as an ordinary one too.
// The data goes to its default place, under a private folder with an awkward name.
func asEachUser(t *testing.T, test func(t *testing.T, c command, dataDir string)) {
	users := map[string]*syscall.Credential{"own user": nil}
	if os.Geteuid() == 0 {
		users["ordinary user"] = &syscall.Credential{Uid: 65534, Gid: 65534} // nobody
	}
	for name, user := range users {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			home, err := os.MkdirTemp("/tmp", "김's $home ") //nolint:usetesting // the other user cannot enter t.TempDir
			proctest.Must(t, err)
			t.Cleanup(func() { proctest.Must(t, os.RemoveAll(home)) })
			c := command{User: user, Env: env{"HOMEFEED_DATA_DIR": "", "XDG_DATA_HOME": home}}
			if user != nil {
				proctest.Must(t, os.Chown(home, int(user.Uid), int(user.Gid)))
				c.Env["HOME"] = home
			}
			test(t, c, filepath.Join(home, "homefeed"))
		})
	}
}

func withDatabase(t *testing.T, server *proctest.Process) []int {
	t.Helper()
	family := proctest.Family(t, server.PID())
	if len(family) < 4 {
		t.Fatalf("the server's processes are %v; want PostgreSQL's among them", family)
	}
	return family
}

func TestDataOutlastsCtrlCAndKillNineAndNoProcessDoes(t *testing.T) {
	t.Parallel()
	asEachUser(t, func(t *testing.T, c command, dataDir string) {
		c.Run(t, smallSeed...)
		member := proctest.Token(t, 4)
		prefer := func(server *proctest.Process, visible string) {
			server.Data(member, `mutation { contentPreferenceUpdate(adultContentVisible: `+visible+`) { userErrors { code } } }`)
		}

		server := c.Serve(t, "serve")
		prefer(server, "true")
		family := withDatabase(t, server)
		server.Signal(syscall.SIGINT)
		if status, left := server.Wait(), proctest.Alive(t, family); status != 0 || len(left) > 0 {
			t.Errorf("Ctrl-C gave status %d and left %v", status, left)
		}

		server = c.Serve(t, "serve")
		expect.Contains(t, server.Data(member, viewerQuery), `"adultContentVisible":true`)
		prefer(server, "false")
		family = withDatabase(t, server)
		server.Signal(syscall.SIGKILL)
		server.Wait()

		server = c.Serve(t, "serve") // at once, while the old database is still shutting down
		expect.Contains(t, server.Data(member, viewerQuery), `"adultContentVisible":false`)
		proctest.Await(t, "the killed server's database to end", func() bool { return len(proctest.Alive(t, family)) == 0 })

		folder, err := os.Stat(filepath.Join(dataDir, "postgres"))
		proctest.Must(t, err)
		if folder.Mode().Perm() != 0o700 {
			t.Errorf("the data folder is %v; want it closed to other users", folder.Mode())
		}
	})
}

func TestASecondServerOnTheSameDataIsRefusedButOtherCommandsJoinTheFirst(t *testing.T) {
	t.Parallel()
	c := command{Env: env{"HOMEFEED_DATA_DIR": t.TempDir()}}
	server := c.Serve(t, "serve")
	refused(t, c, []string{"serve"}, "another homefeed", strconv.Itoa(server.PID()), "HOMEFEED_DATA_DIR")

	for _, args := range [][]string{{"migrate"}, smallSeed, {"snapshot"}} {
		c.Run(t, args...)
	}
	expect.Contains(t, server.Data(proctest.Token(t, 4), viewerQuery), `"id":"4"`)

	list := c.Start(t, "documents", "list")
	expect.Equal(t, "the exit status", list.Wait(), 0)
	expect.Contains(t, list.Stderr.String(), "Using the embedded database in "+c.Env["HOMEFEED_DATA_DIR"])
}

func TestAServerWhoseEmbeddedDatabaseDiesExitsAndSaysSo(t *testing.T) {
	t.Parallel()
	dataDir := t.TempDir()
	c := command{Env: env{"HOMEFEED_DATA_DIR": dataDir}}
	server := c.Serve(t, "serve")
	pidFile, err := os.ReadFile(filepath.Join(dataDir, "postgres", "data", "postmaster.pid"))
	proctest.Must(t, err)
	postmaster, err := strconv.Atoi(strings.Fields(string(pidFile))[0])
	proctest.Must(t, err)
	proctest.Must(t, syscall.Kill(postmaster, syscall.SIGKILL))

	if status := server.Wait(); status != 1 {
		t.Errorf("status %d; want 1, so that a supervisor restarts it", status)
	}
	expect.Contains(t, server.Stderr.String(), "homefeed: the embedded PostgreSQL has stopped")
	c.Serve(t, "serve") // and a restart recovers the data
}
