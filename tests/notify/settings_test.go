package notify_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/hooktest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestABadSettingStopsServeAndIsNamedButNotQuoted(t *testing.T) {
	t.Parallel()
	const url, secret = "HOMEFEED_WEBHOOK_URL", "HOMEFEED_WEBHOOK_SECRET"
	for _, bad := range []struct{ name, value string }{
		{url, ""}, {url, "127.0.0.1/hunter2"}, {url, "ftp://user:hunter2@127.0.0.1"}, {url, "http://user:hunter2%@127.0.0.1"},
		{url, "http:///hunter2"}, {url, "http://127.0.0.1:99999/hunter2"},
		{secret, ""}, {secret, "whsec_"}, {secret, "hunter22"}, {secret, "whsec_hunter2!"},
		{"HOMEFEED_WEBHOOK_COOLDOWN", "1h"}, {"HOMEFEED_WEBHOOK_COOLDOWN", "-1s"},
	} {
		env := proctest.Env{url: "http://127.0.0.1/hunter2", secret: "whsec_hunter22"}
		env[bad.name] = bad.value
		server := proctest.Command{Env: env}.Start(t, "serve")
		if code, log := server.Wait(), server.Stderr.String(); code == 0 || !strings.Contains(log, bad.name) || strings.Contains(log, "hunter2") {
			t.Errorf("%s=%s: exit status %d: %s", bad.name, bad.value, code, log)
		}
	}
}

func TestCredentialsInTheURLAreSentAndStayOutOfTheLog(t *testing.T) {
	w := start(t, func(s *app.Settings) {
		s.Webhook.URL = strings.Replace(s.Webhook.URL, "://", "://hunter2:hunter2@", 1) + "?token=hunter2"
	})
	w.hook.AnswerWith(func(_ http.ResponseWriter, r *http.Request, _ hooktest.Request) {
		if _, password, _ := r.BasicAuth(); password != "hunter2" || r.URL.RawQuery != "token=hunter2" {
			t.Errorf("the password is %q, and the query %q", password, r.URL.RawQuery)
		}
		panic(http.ErrAbortHandler)
	})
	w.goLive(1, 1)
	proctest.Await(t, "the failure to be logged", func() bool { return strings.Contains(w.Log.String(), "the webhook did not take a notification") })
	if log := w.Log.String(); strings.Contains(log, "hunter2") || strings.Contains(log, strings.TrimPrefix(hooktest.Secret, "whsec_")) {
		t.Errorf("the log has a credential:\n%s", log)
	}
}
