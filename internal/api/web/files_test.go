package web

import (
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/domain/news"
)

// The page could not show a list that holds an item of another type.
func TestTheDemoKnowsEveryTypeOfNews(t *testing.T) {
	script, err := embedded.ReadFile("demo/news-types.js")
	if err != nil {
		t.Fatal(err)
	}
	for _, kind := range news.Kinds() {
		if !strings.Contains(string(script), " "+string(kind.Type)+": {") {
			t.Errorf("demo/news-types.js lacks %s", kind.Type)
		}
	}
}
