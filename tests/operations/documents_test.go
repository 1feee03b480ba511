package operations_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/pgtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

// publishing returns the arguments that publish texts, by their ids, as a version of the client "web".
func publishing(t *testing.T, version string, texts map[string]string) []string {
	t.Helper()
	file, err := json.Marshal(texts)
	proctest.Must(t, err)
	path := filepath.Join(t.TempDir(), "manifest.json")
	proctest.Must(t, os.WriteFile(path, file, 0o600))
	return []string{"documents", "publish", path, "--client", "web", "--version", version}
}

// failing runs a command that must exit with status 1, and returns all that it printed.
func failing(t *testing.T, c command, args ...string) string {
	t.Helper()
	p := c.Start(t, args...)
	expect.Equal(t, "the exit status", p.Wait(), 1)
	return p.Stdout.String() + p.Stderr.String()
}

// pagesOfPosts asks for so many pages of posts, each of $n.
func pagesOfPosts(declaration string, pages int) (text string) {
	for i := range pages {
		text += fmt.Sprintf(" p%d: posts(first: $n) { nodes { id text } }", i)
	}
	return fmt.Sprintf("query Pages($n: %s) { viewer {%s } }", declaration, text)
}

func TestDocumentsArePublishedFoundCheckedAndRetired(t *testing.T) {
	t.Parallel()
	s := apptest.Start(t)
	c := command{Env: env{"DATABASE_URL": s.DatabaseURL}}
	ask := func(id string) apptest.Answer {
		return s.Do(http.MethodPost, "/graphql", "", `{"documentId": "`+id+`"}`)
	}
	table := func(args ...string) string {
		text := regexp.MustCompile(` +`).ReplaceAllString(c.Run(t, append([]string{"documents"}, args...)...), " ")
		return strings.ReplaceAll(text, s.Clock.Now().UTC().Format("2006-01-02 15:04 UTC"), "noon")
	}
	const who, name = "query Who { viewer { id } }", "query Name { viewer { ...N } } fragment N on Viewer { name: nickname }"
	expect.Equal(t, "the list", table("list"), "No documents are published.\n")

	expect.Contains(t, failing(t, c, publishing(t, "1", map[string]string{
		"who": who, "a": "query Typo {\n  viewer { nicknam } }", "b": "query Cut { viewer {", "c": pagesOfPosts("Int! = 100", 3),
		"d": "query Deep " + strings.Repeat("{ a ", 16) + strings.Repeat("}", 16), "e": pagesOfPosts("Int!", 90),
		"f": "query Long { followingTab { news(first: 500) { nodes { id } } } }",
	})...),
		`manifest.json: operation Typo (id "a"): line 2, column 12: Cannot query field "nicknam"`, `operation Cut (id "b"): line 1`,
		`(id "c"): the query's cost`, `(id "d"): the query is over the depth limit`, `(id "e"): the query's cost`,
		`(id "f"): FollowingTab.news: first is over the limit of 100`, "nothing is published", "6 of the 7")
	expect.Equal(t, "stored documents", s.Count(`select count(*) from bff.document`), 0)

	first := c.Start(t, publishing(t, "1", map[string]string{"who": who, "name": name, "pages": pagesOfPosts("Int!", 3)})...)
	second := publishing(t, "2", map[string]string{"name": name})
	expect.Equal(t, "publishing", c.Run(t, second...), "Published 1 operation for web 2.\n")
	ask("name").WantData(`{"viewer": null}`)
	expect.Equal(t, "the exit status", first.Wait(), 0)
	expect.Contains(t, first.Stderr.String(), `operation Pages (id "pages"): warning: with the largest pages`)
	expect.Equal(t, "a word of the embedded database", strings.Contains(first.Stderr.String(), "embedded"), false)
	expect.Equal(t, "publishing again", c.Run(t, second...), "Published 1 operation for web 2. This version already had 1 of them.\n")

	proctest.Await(t, "the use to be saved", func() bool { return s.Count(`select count(*) from bff.document_use where version = '2'`) > 0 })
	if list := table("list"); !regexp.MustCompile(`(?m)^web 2 1 .* UTC noon$`).MatchString(list) || !strings.Contains(list, "\nweb 1 3 ") {
		t.Errorf("the list is\n%s", list)
	}
	expect.Contains(t, table("using", "Viewer.nickname"), "\nweb 2 Name noon name\n")
	expect.Equal(t, "using", table("using", "Viewer.id"), "CLIENT VERSION OPERATION LAST RAN ID\nweb 1 Who never who\n")
	expect.Equal(t, "using", table("using", "Post.price"), "No published operation selects Post.price.\n")
	refused(t, c, []string{"documents", "using", "Post.body"}, `no field "Post.body"`, "text")
	expect.Contains(t, table("check"), "serves all that is published: 3 operations")

	retire := []string{"documents", "retire", "--client", "web", "--version", "1"}
	expect.Equal(t, "retiring", c.Run(t, retire...), "Retired web 1: withdrew 2 operations, and kept 1 that other versions have.\n")
	ask("who").WantError("PERSISTED_QUERY_NOT_IN_LIST", "who")
	ask("name").WantData(`{"viewer": null}`)
	refused(t, c, retire, "web 1 is not published")

	expect.Contains(t, failing(t, c, publishing(t, "3", map[string]string{"new": who, "who": name})...),
		`manifest.json: operation Name (id "who"): this id was published with another text`)
	expect.Equal(t, "what the refused file stored", s.Count(`select count(*) from bff.document where id = 'new'`), 0)

	// As if this program's schema had lost a field.
	s.Exec(`update bff.document set body = 'query Name { viewer { gone } }' where id = 'name'`)
	expect.Contains(t, failing(t, c, "documents", "check"), `web 2: operation Name (id "name"): line 1, column 23: Cannot query field "gone"`)
}

func TestTheDocumentsCommandsUpgradeNoDatabase(t *testing.T) {
	t.Parallel()
	refused(t, command{Env: env{"DATABASE_URL": pgtest.EmptyURL(t)}}, []string{"documents", "check"}, "the database is empty")

	older := pgtest.Open(t).Pool()
	_, err := older.Exec(t.Context(), `drop table bff.document, bff.client_document, bff.document_use; delete from homefeed_migration where version_id >= 32`)
	proctest.Must(t, err)
	c := command{Env: env{"DATABASE_URL": older.Config().ConnString()}}
	expect.Equal(t, "the check", c.Run(t, "documents", "check"), "No documents are published.\n")
	refused(t, c, publishing(t, "1", map[string]string{"a": "{ __typename }"}), "older release")
	refused(t, c, publishing(t, " ", nil), "the version is")
	refused(t, c, publishing(t, "1", nil), "manifest.json: the file is not a JSON object", "Apollo's manifest")
}
