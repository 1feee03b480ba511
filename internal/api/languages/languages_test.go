package languages_test

import (
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/api/languages"
)

func load(t testing.TB, list string) *languages.Served {
	t.Helper()
	served, err := languages.Settings{Codes: strings.Split(list, ",")}.Load()
	if err != nil {
		t.Fatal(err)
	}
	return served
}

func TestTheServedLanguageWithTheHighestWeightIsPicked(t *testing.T) {
	served := load(t, "ko,en,ja")
	for header, want := range map[string]string{
		"":            "ko",
		"en":          "en",
		"EN-gb":       "en",
		"en-EN":       "en",
		"en_US.UTF-8": "en",
		"en.UTF-8;q=0.5, ja_JP@calendar=japanese": "ja",
		"en-EN;q=0.2, ja-JA-#Jpan;q=0.5":          "ja",
		"ja_JP":                                   "ja",
		"ja-Jpan-JP":                              "ja",
		"ja, en":                                  "ja",
		"en;q=0.5, ja;q=0.8":                      "ja",
		"en ; Q=0.5 , ja ; Q=0.8":                 "ja",
		"fr-CH, fr;q=0.9, en;q=0.8, ko;q=0.1, *;q=0.5": "en",
		"en-US;q=0.2, ja;q=0.5, en-GB":                 "en",
		"*":                                            "ko",
		"*, ko;q=0":                                    "en",
		"en;q=0.1, *":                                  "ko",
		"en;q=0":                                       "ko",
		"cy, sw, und-JP":                               "ko",
		"???, xx-123456789, en;q=high, ja;q=0.1":       "ja",
		"\xff,,;":                                      "ko",
		"ja," + strings.Repeat("fr,", 5000):            "ja",
		strings.Repeat("-", 5000):                      "ko",
	} {
		for range 2 { // the second is remembered
			if got := served.Pick(header).String(); got != want {
				t.Errorf("%.60q picks %s, want %s", header, got, want)
			}
		}
	}
}

func TestTheListOfLanguagesMayBeSpelledLoosely(t *testing.T) {
	for list, want := range map[string]struct {
		first   string
		several bool
	}{"": {"ko", false}, " EN , ja,": {"en", true}, "ja-JP ko": {"ja", true}, "en_US.UTF-8,en-EN": {"en", false}} {
		if served := load(t, list); served.First().String() != want.first || served.Several() != want.several {
			t.Errorf("%q: the first is %s and several is %v, want %v", list, served.First(), served.Several(), want)
		}
	}
}

func TestALanguageWithoutLabelsIsRefusedByName(t *testing.T) {
	for _, code := range []string{"fr", "jp", "*", "ko;en", "und"} {
		_, err := languages.Settings{Codes: []string{"ko", code}}.Load()
		if err == nil || !strings.Contains(err.Error(), `HOMEFEED_LANGUAGES holds "`+code+`"`) {
			t.Errorf("%q: %v", code, err)
		}
	}
}

func BenchmarkPick(b *testing.B) {
	served := load(b, "ko,en,ja")
	b.ReportAllocs()
	for b.Loop() {
		served.Pick("en-US,en;q=0.9,ko;q=0.8")
	}
}
