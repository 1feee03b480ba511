// Package cli is the command line: a file per command.
package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/signal"
	"regexp"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"
)

const (
	exitFailure     = 1
	exitUsage       = 2
	exitInterrupted = 130
)

type commands struct {
	Demo      demoCommand      `cmd:"" help:"Serve a demo on loopback, with fictional data in a temporary database."`
	Serve     serveCommand     `cmd:"" help:"Apply the migrations, and serve."`
	Migrate   migrateCommand   `cmd:"" help:"Apply the migrations, update the stored settings, and exit."`
	Status    statusCommand    `cmd:"" help:"Report on the stored settings, instances, queues and mirror. Exits 1 if something needs attention."`
	Mirror    mirrorCommand    `cmd:"" help:"Copy a MySQL or MariaDB database into the source tables, and follow its binary log."`
	Seed      seedCommand      `cmd:"" help:"Fill an empty database with made-up data."`
	Inbox     inboxCommand     `cmd:"" help:"Check or rebuild the news inboxes."`
	Documents documentsCommand `cmd:"" help:"Publish, list, check or retire the operations that apps send by id."`
	Compare   compareCommand   `cmd:"" help:"Compare members' tabs with the legacy backend's. Exits 1 if they differ."`
	Snapshot  snapshotCommand  `cmd:"" help:"Refresh the AI character snapshot, and explain its ranking."`
	Token     tokenCommand     `cmd:"" help:"Print a token signed with JWT_SECRET."`
	Schema    schemaCommand    `cmd:"" help:"Print the GraphQL schema."`
	Version   versionCommand   `cmd:"" help:"Print the version."`
}

// console is where a command writes: its result to Out, and its progress and log to Err.
type console struct{ Out, Err io.Writer }

// log is for the commands that have no settings for their log.
func (c console) log() *slog.Logger { return slog.New(slog.NewTextHandler(c.Err, nil)) }

// Main runs the command that the arguments name, and returns the exit status.
func Main(args []string, stdout, stderr io.Writer) int {
	parser := newParser(stdout, stderr)
	command, err := parser.Parse(withHelp(args))
	if err != nil {
		printFailure(stderr, fmt.Errorf("%w (see `%s --help`)", err, commandPath(err)))
		return exitUsage
	}

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	command.BindTo(ctx, (*context.Context)(nil))
	switch err := command.Run(console{Out: stdout, Err: stderr}); {
	case err == nil:
		return 0
	case ctx.Err() != nil && errors.Is(err, context.Canceled):
		printFailure(stderr, errors.New("interrupted"))
		return exitInterrupted
	default:
		printFailure(stderr, err)
		return exitFailure
	}
}

func newParser(stdout, stderr io.Writer) *kong.Kong {
	return kong.Must(new(commands),
		kong.Name("homefeed"),
		kong.Description("The home screen of a creator platform, over GraphQL. To look around, run `homefeed demo`."),
		kong.Writers(stdout, stderr),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true}),
	)
}

// BeforeReset makes an empty variable mean the default, since deployment templates leave unused ones empty.
func (*commands) BeforeReset(command *kong.Context) error {
	for _, flag := range command.Flags() {
		for _, name := range flag.Envs {
			if os.Getenv(name) != "" {
				continue
			}
			if err := os.Unsetenv(name); err != nil {
				return err
			}
		}
	}
	return nil
}

// withHelp reads no arguments, and `help COMMAND`, as --help.
func withHelp(args []string) []string {
	switch {
	case len(args) == 0:
		return []string{"--help"}
	case args[0] == "help":
		return append(args[1:len(args):len(args)], "--help")
	default:
		return args
	}
}

// commandPath returns the command whose arguments were refused.
func commandPath(err error) string {
	if refusal, ok := errors.AsType[*kong.ParseError](err); ok && refusal.Context.Selected() != nil {
		return refusal.Context.Selected().FullPath()
	}
	return "homefeed"
}

// urlPassword finds the password of a URL that was given where none belongs, and that an error therefore quotes.
// As a path, the URL has one slash left.
var urlPassword = regexp.MustCompile(`(\w:/+[^\s:/]*:)\S+@`)

// printFailure keeps to one line: a driver's error may have one for each address that it tried.
func printFailure(stderr io.Writer, err error) {
	message := strings.NewReplacer("\n\t", " ", "\n", "; ").Replace(err.Error())
	fmt.Fprintln(stderr, "homefeed:", urlPassword.ReplaceAllString(message, "${1}password@"))
}
