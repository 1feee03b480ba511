package document_test

import (
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/homefeed-bff/homefeed/domain/document"
)

func TestAManifestIsReadHoweverItWasSaved(t *testing.T) {
	const text = `{ a(b: "한글") }`
	hash := document.HashOf(text)
	for _, file := range []string{
		fmt.Sprintf("{\r\n %q: %q\r\n}\r\n", hash, text),
		fmt.Sprintf(`{"sha256:%s": %q, %q: %[2]q}`, hash, text, strings.ToUpper(hash)),
		fmt.Sprintf(`{"format": "apollo-persisted-query-manifest", "version": 1, "operations": [{"id": %q, "name": null, "body": %q}]}`, hash, text),
	} {
		little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(file)
		big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(file)
		for _, saved := range []string{file, "\uFEFF" + file, little, big} {
			if got, err := document.ReadManifest([]byte(saved)); err != nil || len(got) != 1 || got[0].ID != hash || got[0].Text != text {
				t.Errorf("%q gives %v and %v", saved, got, err)
			}
		}
	}
}

func TestABadManifestIsRefusedWithItsCause(t *testing.T) {
	for file, want := range map[string]string{
		``:                      "line 1 is not JSON",
		"{\n\"a\": \"b\",\n}":   "line 3 is not JSON",
		`query Home { a }`:      "give Apollo's manifest",
		`["{ a }"]`:             "not a JSON object",
		`{}`:                    "holds no operation",
		`{"operations": []}`:    "holds no operation",
		`{"a": null}`:           `the value of "a" is not an operation's text`,
		"{\"a\": \"\xb0\xa1\"}": "not UTF-8",

		`{"operations": [{"id": "a", "body": "{ a }"}, {"id": "b"}]}`: `entry 2 of "operations"`,
		`{"a": "query A { a }", "a": "query B { b }"}`:                `operation B (id "a"): the file also gives this id another text: give each text its own id`,
		`{"": "fragment F on T { a } query A { a }"}`:                 `operation A (id ""): its id is empty`,
		`{"a\u0000": "{ a }"}`:                                        "no control character",
	} {
		if _, err := document.ReadManifest([]byte(file)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}
