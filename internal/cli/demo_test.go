package cli

import (
	"testing"

	"github.com/homefeed-bff/homefeed/domain/core"
)

func TestTheDemoServesEveryLanguage(t *testing.T) {
	settings, err := (&demoCommand{Addr: "127.0.0.1:0"}).settings()
	if err != nil {
		t.Fatal(err)
	}
	served, err := settings.Languages.Load()
	if err != nil {
		t.Fatal(err)
	}
	for _, language := range core.Languages {
		if got := served.Pick(language.String()); got != language {
			t.Errorf("the demo answers %s in %s", language, got)
		}
	}
}

func TestTheDemoKeepsAWebhookThatIsSet(t *testing.T) {
	settings, err := (&demoCommand{Addr: "127.0.0.1:0", WebhookURL: "http://127.0.0.1:3000", WebhookSecret: "whsec_c2VjcmV0"}).settings()
	if err != nil {
		t.Fatal(err)
	}
	if hook := settings.Webhook; hook.URL != "http://127.0.0.1:3000" || hook.Secret != "whsec_c2VjcmV0" {
		t.Errorf("the webhook is %+v", hook)
	}
}
