package api_test

import (
	"encoding/json"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"

	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

var (
	// A name, and either the bracket that makes it a function or its label matchers.
	term = regexp.MustCompile(`\b([a-z_][a-z0-9_]*)(\(|\{[^}]*\})?`)
	// Groupings and ranges, whose words are not metrics.
	notTerms = regexp.MustCompile(`(\w+ )?by \([^)]*\)|\[[^\]]*\]`)
	grouping = regexp.MustCompile(`by \(([^)]*)\)`)
	matcher  = regexp.MustCompile(`(\w+)=~?"([^"]*)"`)
	// What Prometheus adds when it scrapes.
	fromScrape = []string{"up", "job", "instance"}
)

// exposition is the text of /metrics.
type exposition string

// has reports whether one series of the metric holds the label text.
func (e exposition) has(name, label string) bool {
	for line := range strings.Lines(string(e)) {
		if (strings.HasPrefix(line, name+"{") || strings.HasPrefix(line, name+" ")) && strings.Contains(line, label) {
			return true
		}
	}
	return false
}

// missing returns the metrics, labels and label values that a query names and the server does not export.
func (e exposition) missing(query string) (missing []string) {
	for _, found := range term.FindAllStringSubmatch(notTerms.ReplaceAllString(query, ""), -1) {
		name, rest := found[1], found[2]
		if rest == "(" || slices.Contains(fromScrape, name) {
			continue
		}
		for _, label := range append(labelsNamed(query, rest), "") {
			if !e.has(name, label) {
				missing = append(missing, name+" "+label)
			}
		}
	}
	return missing
}

func labelsNamed(query, matchers string) (labels []string) {
	for _, found := range matcher.FindAllStringSubmatch(matchers, -1) {
		for value := range strings.SplitSeq(found[2], "|") {
			labels = append(labels, found[1]+`="`+value+`"`)
		}
	}
	for _, found := range grouping.FindAllStringSubmatch(query, -1) {
		for label := range strings.SplitSeq(found[1], ", ") {
			labels = append(labels, label+"=")
		}
	}
	return slices.DeleteFunc(labels, func(label string) bool {
		name, _, _ := strings.Cut(label, "=")
		return slices.Contains(fromScrape, name)
	})
}

func readFile(t *testing.T, path string) []byte {
	t.Helper()
	text, err := os.ReadFile("../../" + path)
	proctest.Must(t, err)
	return text
}

func dashboardQueries(t *testing.T) (queries []string) {
	t.Helper()
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	proctest.Must(t, json.Unmarshal(readFile(t, "deploy/grafana-dashboard.json"), &dashboard))
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			queries = append(queries, target.Expr)
		}
	}
	return queries
}

func alertQueries(t *testing.T) (queries []string) {
	t.Helper()
	var alerts struct {
		Groups []struct{ Rules []struct{ Expr string } }
	}
	proctest.Must(t, yaml.Unmarshal(readFile(t, "deploy/prometheus-alerts.yml"), &alerts))
	for _, group := range alerts.Groups {
		for _, rule := range group.Rules {
			queries = append(queries, rule.Expr)
		}
	}
	return queries
}

func TestEveryMetricThatIsNamedIsExportedFromTheStart(t *testing.T) {
	t.Parallel()
	exported := exposition(start(t).Metrics())
	var documented []string
	for _, found := range regexp.MustCompile("`(homefeed_\\w+)(?:\\{([^}]*)\\})?`").FindAllStringSubmatch(string(readFile(t, "docs/monitoring.md")), -1) {
		name, labels := found[1], found[2]
		if strings.Contains(string(exported), "# TYPE "+name+" histogram") {
			name += "_count"
		}
		documented = append(documented, "sum by ("+strings.TrimSuffix("job, "+labels, ", ")+") ("+name+")")
	}
	for source, queries := range map[string][]string{"dashboard": dashboardQueries(t), "alerts": alertQueries(t), "manual": documented} {
		if len(queries) == 0 {
			t.Errorf("found no query in the %s", source)
		}
		for _, query := range queries {
			if missing := exported.missing(query); len(missing) > 0 {
				t.Errorf("%s: %s needs %q", source, query, missing)
			}
		}
	}

	for _, mistaken := range []string{
		`rate(homefed_http_requests_total[5m])`,
		`homefeed_http_requests_total{status="500"}`,
		`sum by (path) (homefeed_http_requests_total)`,
	} {
		if len(exported.missing(mistaken)) == 0 {
			t.Errorf("%s passes the check", mistaken)
		}
	}
}

func TestEveryExportedMetricIsInTheManual(t *testing.T) {
	t.Parallel()
	manual := string(readFile(t, "docs/monitoring.md"))
	exported := regexp.MustCompile(`# TYPE (homefeed_\w+)`).FindAllStringSubmatch(start(t).Metrics(), -1)
	if len(exported) == 0 {
		t.Error("no metric is exported")
	}
	for _, found := range exported {
		if name := found[1]; !strings.Contains(manual, name+"`") && !strings.Contains(manual, name+"{") {
			t.Errorf("docs/monitoring.md lacks %s", name)
		}
	}
}

func TestRequestsAreCountedByRouteAndNeverByPath(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.get(t, "/server/1/1", s.member).want(t, 200)
	s.get(t, "/server/2/1", s.member).want(t, 200)
	last := s.get(t, "/some-unknown-path", "").want(t, 404)
	s.AwaitLog(last.header.Get("X-Request-Id"))

	got := s.metrics().want(t, 200,
		`homefeed_http_requests_total{route="GET /server/{serverId}/{userId}",status="2xx"} 2`+"\n",
		`homefeed_http_request_duration_seconds_count{route="GET /server/{serverId}/{userId}"} 2`+"\n",
		`homefeed_http_requests_total{route="other",status="4xx"} 1`+"\n")
	if strings.Contains(got.body, "some-unknown-path") {
		t.Error("a path became a label")
	}
}
