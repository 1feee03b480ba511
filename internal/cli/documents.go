package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/document"
	"github.com/homefeed-bff/homefeed/graph"
	"github.com/homefeed-bff/homefeed/internal/api/graphqlserver"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/documentdb"
)

const nothingPublished = "No documents are published."

type documentsCommand struct {
	Publish documentsPublishCommand `cmd:"" help:"Validate and store an app version's operations as trusted documents."`
	List    documentsListCommand    `cmd:"" help:"List the published versions, and when each was last used."`
	Using   documentsUsingCommand   `cmd:"" help:"List the published operations that select a field, and when each last ran."`
	Check   documentsCheckCommand   `cmd:"" help:"Check the published operations against this release's schema. Exits 1 if any would break."`
	Retire  documentsRetireCommand  `cmd:"" help:"Remove a version, and withdraw the operations that no other version has."`

	Database DatabaseSettings `embed:""`
}

// open names the embedded database, because a pipeline that has forgotten DATABASE_URL would otherwise seem to succeed.
func (c *documentsCommand) open(ctx context.Context, console console) (*database, error) {
	if dir, err := c.Database.dataDir(); c.Database.URL == "" && err == nil {
		fmt.Fprintf(console.Err, "Using the embedded database in %s, because DATABASE_URL is not set.\n", dir)
	}
	return c.Database.openShared(ctx, console.Err)
}

// write opens the database for a change. An app's pipeline may have a newer homefeed than the servers, and must not upgrade their database.
func (c *documentsCommand) write(ctx context.Context, console console, work func(documentdb.Documents) error) error {
	c.Database.prepare = (*postgres.DB).MigrateIfEmpty
	db, err := c.open(ctx, console)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := work(documentdb.New(db.DB)); err != nil {
		return err
	}
	document.AwaitInstances()
	return nil
}

// published is all that the database says of documents.
type published struct {
	versions  []document.Publication
	documents []*document.Document
	uses      map[document.Use]time.Time
}

// read also reads an older release's database, because the next release's program is asked before it is deployed.
func (c *documentsCommand) read(ctx context.Context, console console) (all published, err error) {
	c.Database.prepare = (*postgres.DB).CheckNotEmpty
	db, err := c.open(ctx, console)
	if err != nil {
		return all, err
	}
	defer db.Close()
	store := documentdb.New(db.DB)
	if hasTables, err := store.HasTables(ctx); err != nil || !hasTables {
		return all, err
	}
	var badVersions, badDocuments, badUses error
	all.versions, badVersions = store.Versions(ctx)
	all.documents, badDocuments = store.Published(ctx, nil)
	all.uses, badUses = store.Uses(ctx)
	return all, cmp.Or(badVersions, badDocuments, badUses)
}

func newInspector() graphqlserver.Inspector {
	return graphqlserver.NewInspector(graph.NewExecutableSchema(graph.Config{}).Schema())
}

// ClientVersion names a version of an app.
type ClientVersion struct {
	Client string `required:"" placeholder:"NAME" help:"The app, as it names itself in the header apollographql-client-name."`
	Name   string `required:"" name:"version" placeholder:"V" help:"Its version, as in the header apollographql-client-version."`
}

type documentsPublishCommand struct {
	File    string        `arg:"" help:"Apollo's manifest, or the JSON of ids and texts from Relay's compiler or GraphQL Code Generator."`
	Version ClientVersion `embed:""`
}

func (c *documentsPublishCommand) Run(ctx context.Context, console console, documents *documentsCommand) error {
	version := document.Version(c.Version)
	if err := version.Check(); err != nil {
		return err
	}
	file, err := os.ReadFile(c.File)
	if err != nil {
		return err
	}
	manifest, err := document.ReadManifest(file)
	if err != nil {
		return fmt.Errorf("%s: %w", c.File, err)
	}
	place := func(d *document.Document) string { return c.File + ": " + d.Label() }
	if invalid := checkDocuments(console.Err, manifest, place); invalid > 0 {
		return fmt.Errorf("nothing is published, because a server would refuse %d of the %s in %s", invalid, operations(len(manifest)), c.File)
	}

	var added int64
	err = documents.write(ctx, console, func(store documentdb.Documents) (err error) {
		added, err = store.Publish(ctx, version, manifest, time.Now())
		return err
	})
	if taken, isTaken := errors.AsType[*document.TakenError](err); isTaken {
		for _, d := range manifest {
			if slices.Contains(taken.IDs, d.ID) {
				fmt.Fprintf(console.Err, "%s: this id was published with another text\n", place(d))
			}
		}
		return errors.New("nothing is published, because an id keeps its text: give each changed operation a new id")
	}
	if err != nil {
		return err
	}
	report := fmt.Sprintf("Published %s for %s.", operations(len(manifest)), version)
	if had := len(manifest) - int(added); had > 0 {
		report += fmt.Sprintf(" This version already had %d of them.", had)
	}
	_, err = fmt.Fprintln(console.Out, report)
	return err
}

// checkDocuments prints a line for each fault and warning, and returns how many documents a server would refuse.
func checkDocuments(out io.Writer, documents []*document.Document, place func(*document.Document) string) (invalid int) {
	inspector := newInspector()
	for _, d := range documents {
		warnings, err := inspector.Check(d.Text)
		if err != nil {
			invalid++
			fmt.Fprintf(out, "%s: %v\n", place(d), err)
		}
		for _, warning := range warnings {
			fmt.Fprintf(out, "%s: warning: %s\n", place(d), warning)
		}
	}
	return invalid
}

type documentsListCommand struct{}

func (documentsListCommand) Run(ctx context.Context, console console, documents *documentsCommand) error {
	all, err := documents.read(ctx, console)
	if err != nil {
		return err
	}
	lastUsed := map[document.Version]time.Time{}
	for use, at := range all.uses {
		if at.After(lastUsed[use.Version]) {
			lastUsed[use.Version] = at
		}
	}
	rows := core.Map(all.versions, func(p document.Publication) []string {
		return []string{p.Version.Client, p.Version.Name, fmt.Sprint(p.Documents), minuteOf(p.At), minuteOf(lastUsed[p.Version])}
	})
	return printTable(console.Out, []string{"CLIENT", "VERSION", "OPERATIONS", "PUBLISHED", "LAST USED"}, rows, nothingPublished)
}

type documentsUsingCommand struct {
	Field string `arg:"" help:"A field with its type, like Post.text."`
}

func (c *documentsUsingCommand) Run(ctx context.Context, console console, documents *documentsCommand) error {
	selecting, err := newInspector().Selecting(c.Field)
	if err != nil {
		return err
	}
	all, err := documents.read(ctx, console)
	if err != nil {
		return err
	}
	byVersion := map[document.Version][][]string{}
	for _, d := range all.documents {
		for _, operation := range selecting(d.Text) {
			for _, version := range d.Versions {
				ran := all.uses[document.Use{Version: version, DocumentID: d.ID, Operation: operation}]
				byVersion[version] = append(byVersion[version], []string{version.Client, version.Name, cmp.Or(operation, "(no name)"), minuteOf(ran), d.ID})
			}
		}
	}
	var rows [][]string
	for _, p := range all.versions {
		rows = append(rows, slices.SortedFunc(slices.Values(byVersion[p.Version]), slices.Compare)...)
	}
	return printTable(console.Out, []string{"CLIENT", "VERSION", "OPERATION", "LAST RAN", "ID"}, rows, "No published operation selects "+c.Field+".")
}

type documentsCheckCommand struct{}

func (documentsCheckCommand) Run(ctx context.Context, console console, documents *documentsCommand) error {
	all, err := documents.read(ctx, console)
	if err != nil {
		return err
	}
	broken := checkDocuments(console.Out, all.documents, func(d *document.Document) string {
		return strings.Join(core.Map(d.Versions, document.Version.String), ", ") + ": " + d.Label()
	})
	switch total := operations(len(all.documents)); {
	case broken > 0:
		return fmt.Errorf("this program would refuse %d of the %s published: do not deploy it until those versions are retired", broken, total)
	case len(all.documents) == 0:
		_, err = fmt.Fprintln(console.Out, nothingPublished)
	default:
		_, err = fmt.Fprintf(console.Out, "This program serves all that is published: %s.\n", total)
	}
	return err
}

type documentsRetireCommand struct {
	Version ClientVersion `embed:""`
}

func (c *documentsRetireCommand) Run(ctx context.Context, console console, documents *documentsCommand) error {
	version := document.Version(c.Version)
	if err := version.Check(); err != nil {
		return err
	}
	var had, withdrawn int64
	err := documents.write(ctx, console, func(store documentdb.Documents) (err error) {
		if had, withdrawn, err = store.Retire(ctx, version); err == nil && had == 0 {
			return fmt.Errorf("%s is not published: `homefeed documents list` shows the versions that are", version)
		}
		return err
	})
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(console.Out, "Retired %s: withdrew %s, and kept %d that other versions have.\n", version, operations(int(withdrawn)), had-withdrawn)
	return err
}

func operations(count int) string {
	if count == 1 {
		return "1 operation"
	}
	return fmt.Sprint(count, " operations")
}

func minuteOf(at time.Time) string {
	if at.IsZero() {
		return "never"
	}
	return at.UTC().Format("2006-01-02 15:04 UTC")
}

func printTable(out io.Writer, headings []string, rows [][]string, ifEmpty string) error {
	if len(rows) == 0 {
		_, err := fmt.Fprintln(out, ifEmpty)
		return err
	}
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	for _, row := range slices.Insert(rows, 0, headings) {
		fmt.Fprintln(table, strings.Join(row, "\t"))
	}
	return table.Flush()
}
