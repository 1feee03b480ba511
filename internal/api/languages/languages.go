// Package languages picks the language of an answer among those that the server is set to serve.
package languages

import (
	"fmt"
	"slices"
	"strings"

	"github.com/maypok86/otter/v2"
	"golang.org/x/text/language"

	"github.com/homefeed-bff/homefeed/domain/core"
)

const (
	maxHeaderBytes    = 256 // a browser with twenty languages sends less
	rememberedHeaders = 1024
)

// Settings lists the languages that are served.
type Settings struct {
	Codes []string `name:"languages" env:"HOMEFEED_LANGUAGES" default:"ko" help:"The languages of labels, out of ko, en and ja. The first is the default."`
}

// Load checks the list.
func (s Settings) Load() (*Served, error) {
	var served []core.Language
	for code := range strings.FieldsSeq(strings.Join(s.Codes, " ")) {
		tag, err := language.Parse(primary(code))
		i := indexOf(core.Languages, tag)
		if err != nil || i < 0 {
			return nil, fmt.Errorf("HOMEFEED_LANGUAGES holds %q: list some of ko, en and ja, like ko,en", code)
		}
		if !slices.Contains(served, core.Languages[i]) {
			served = append(served, core.Languages[i])
		}
	}
	if served == nil {
		served = []core.Language{core.Korean} // set but empty, as an env file leaves it
	}
	return &Served{list: served, matches: otter.Must(&otter.Options[string, core.Language]{
		MaximumSize: rememberedHeaders,
		Executor:    func(task func()) { task() }, // so that a flood of headers cannot outrun eviction
	})}, nil
}

// Served is the languages that a server answers in.
type Served struct {
	list    []core.Language
	matches matchCache // by header: clients send few different ones, and parsing one allocates
}

// matchCache is an otter.Cache, whose generic methods Go would otherwise compile again in every package that uses this one.
type matchCache interface {
	GetIfPresent(header string) (core.Language, bool)
	Set(header string, best core.Language) (core.Language, bool)
}

// First returns the fallback, which is also the language of what nobody requested.
func (s *Served) First() core.Language { return s.list[0] }

// Several reports whether answers depend on what the client asks for.
func (s *Served) Several() bool { return len(s.list) > 1 }

// Pick returns the best language for an Accept-Language header or a single tag, or the first if that names none that is served.
func (s *Served) Pick(header string) core.Language {
	if header == "" || !s.Several() {
		return s.First()
	}
	if len(header) > maxHeaderBytes {
		header = header[:max(0, strings.LastIndexByte(header[:maxHeaderBytes], ','))]
	}
	best, known := s.matches.GetIfPresent(header)
	if !known {
		best = s.match(header)
		s.matches.Set(strings.Clone(header), best)
	}
	return best
}

// match gives each served language the highest weight of its ranges, or that of "*" if it has none. Regions and scripts
// are ignored. A language.Matcher would go further, and answer in English those who ask only for Welsh or Swahili.
func (s *Served) match(header string) core.Language {
	type preference struct {
		weight float32
		place  int // from 1, in the header
	}
	named, others := make([]preference, len(s.list)), preference{}
	// One range at a time: the library refuses a whole header for one bad range, and drops those with q=0.
	for place, entry := range strings.Split(header, ",") {
		tag, _, _ := strings.Cut(entry, ";")
		name := primary(tag)
		_, weights, err := language.ParseAcceptLanguage(strings.ToLower(name + entry[len(tag):]))
		if err != nil {
			continue
		}
		asked := preference{place: place + 1}
		if len(weights) > 0 {
			asked.weight = weights[0]
		}
		if name == "*" {
			others = asked
		} else if i := indexOf(s.list, language.Make(name)); i >= 0 && (named[i].place == 0 || asked.weight > named[i].weight) {
			named[i] = asked
		}
	}
	best, top := s.First(), preference{}
	for i, asked := range named {
		if asked.place == 0 {
			asked = others
		}
		if asked.weight > top.weight || asked.weight > 0 && asked.weight == top.weight && asked.place < top.place {
			best, top = s.list[i], asked
		}
	}
	return best
}

// primary returns a tag's first part, which names the language. The rest may be anything: clients send regions that
// do not exist, as in en-EN, and POSIX locales, as in en_US.UTF-8.
func primary(tag string) string {
	if end := strings.IndexAny(tag, "-_.@"); end >= 0 {
		tag = tag[:end]
	}
	return strings.TrimSpace(tag)
}

// indexOf finds a tag's language in a list, or returns -1.
func indexOf(list []core.Language, tag language.Tag) int {
	base, _, _ := tag.Raw()
	return slices.IndexFunc(list, func(l core.Language) bool { return l.String() == base.String() })
}
