package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"

	"github.com/prometheus/client_golang/prometheus"

	"github.com/homefeed-bff/homefeed/domain/fact"
	"github.com/homefeed-bff/homefeed/domain/news"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/telemetry/metrics"
)

// commandRedisTimeout is long, because no member waits for a command, and one failed call ends it.
const commandRedisTimeout = time.Minute

type inboxCommand struct {
	Check   inboxCheckCommand   `cmd:"" help:"Compare the inboxes with the source tables. Exits 1 if they differ."`
	Rebuild inboxRebuildCommand `cmd:"" help:"Make the inboxes agree with the source tables."`

	Database   DatabaseSettings `embed:""`
	Facts      FactSettings     `embed:""`
	Publishing app.Publishing   `embed:""`
}

// run does a check or a rebuild, with its progress shown. The facts that it is given hold for this run, and are stored if it writes.
func (c *inboxCommand) run(ctx context.Context, console console, writes bool, work func(*news.Publisher, news.Progress) (news.Findings, error)) (news.Findings, error) {
	given, err := c.Facts.given()
	if err = cmp.Or(err, c.Publishing.Check()); err != nil {
		return nil, err
	}
	db, err := c.Database.openShared(ctx, console.Err)
	if err != nil {
		return nil, err
	}
	defer db.Close()
	values, err := db.readFacts(ctx, console.log(), given, writes)
	if err != nil {
		return nil, err
	}
	facts := func() fact.Values { return values }
	store, err := c.Facts.Facts.OpenInboxStore(db.DB, facts, commandRedisTimeout)
	if err != nil {
		return nil, err
	}
	defer store.Close()
	unscraped := metrics.NewNews(prometheus.NewRegistry())
	progress := &progressLines{out: console.Err}
	defer progress.print()
	return work(c.Publishing.Publisher(db.DB, store, time.Now, facts, unscraped), progress.advance)
}

type inboxCheckCommand struct {
	Member *int64 `placeholder:"ID" help:"Check this member's inbox only."`
}

func (c *inboxCheckCommand) Run(ctx context.Context, console console, inbox *inboxCommand) error {
	findings, err := inbox.run(ctx, console, false, func(p *news.Publisher, progress news.Progress) (news.Findings, error) {
		return p.Check(ctx, c.Member, progress)
	})
	if err != nil {
		return err
	}
	printFindings(console.Out, findings, "not announced")
	if len(findings) > 0 {
		return errors.New("the inboxes differ from the source tables: run `homefeed inbox rebuild`")
	}
	_, err = fmt.Fprintln(console.Out, "The inboxes agree with the source tables.")
	return err
}

type inboxRebuildCommand struct {
	Announce bool `help:"Also announce every post, audio and album within the retention that is not announced yet."`
	MarkRead bool `help:"Then mark every member's news as read, so that a first load shows nothing as unread."`
}

func (c *inboxRebuildCommand) Run(ctx context.Context, console console, inbox *inboxCommand) error {
	repaired, err := inbox.run(ctx, console, true, func(p *news.Publisher, progress news.Progress) (news.Findings, error) {
		return p.Rebuild(ctx, news.RebuildOptions(*c), progress)
	})
	if err != nil {
		return err
	}
	if len(repaired) == 0 {
		_, err = fmt.Fprintln(console.Out, "Nothing needed repairing.")
		return err
	}
	printFindings(console.Out, repaired, "now announced")
	_, err = fmt.Fprintln(console.Out, "These are repaired: the inboxes agree with the source tables.")
	return err
}

// printFindings takes the words for rows that were found unannounced, since a rebuild has announced them and a check has not.
func printFindings(out io.Writer, findings news.Findings, unannounced string) {
	for _, line := range []struct {
		fault  news.Fault
		label  string
		always bool
	}{
		{news.Missing, "Missing rows", true},
		{news.Unannounced, "Posts, audio and albums " + unannounced, false},
		{news.Outdated, "Posts, audio and albums whose times or creator changed after they were announced", false},
	} {
		finding, found := findings[line.fault]
		if found || line.always {
			fmt.Fprintf(out, "%s: %d\n", line.label, finding.Count)
		}
		for _, example := range finding.Examples {
			// A ranking's key is a caller's text, and may hold a terminal's control codes.
			text := strings.Trim(strconv.QuoteToGraphic(example.SourceKey), `"`)
			if example.MemberID != 0 {
				text += fmt.Sprint(" for member ", example.MemberID)
			}
			fmt.Fprintln(out, "  e.g.", text)
		}
	}
}

func stageLabel(stage news.Stage) string {
	if kind := news.Table(stage).Kind(); kind != nil {
		return kind.Plural + " read"
	}
	return map[news.Stage]string{
		news.ReadingInboxes: "Inboxes read", news.Delivering: "Queued deliveries finished", news.MarkingRead: "Members whose news is marked read",
	}[stage]
}

// progressLines prints a stage's count every two seconds, and when the stage ends.
type progressLines struct {
	out     io.Writer
	stage   news.Stage
	done    int64
	printed time.Time
}

func (p *progressLines) advance(stage news.Stage, done int64) {
	if stage != p.stage || time.Since(p.printed) > 2*time.Second {
		p.print()
	}
	p.stage, p.done = stage, done
}

func (p *progressLines) print() {
	if p.printed = time.Now(); p.stage != "" {
		fmt.Fprintf(p.out, "%s: %d\n", stageLabel(p.stage), p.done)
	}
}
