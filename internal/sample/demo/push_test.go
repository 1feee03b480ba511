package demo_test

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"github.com/homefeed-bff/homefeed/internal/sample/demo"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/hooktest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

type notification struct{ Type, CreatorID string }

func notifications(s *apptest.Server, token string) []notification {
	return apptest.Decode[[]notification](s.Get("/demo/notifications", token))
}

func postAsTheBear(s *apptest.Server) {
	s.GraphQL(s.Token(3), `mutation { postCreate(input: {text: "Hello"}) { userErrors { code } } }`, nil).
		WantData(`{"postCreate": {"userErrors": []}}`)
}

func TestANotificationReachesOnlyThePhonesThatItNames(t *testing.T) {
	t.Parallel()
	s := startDemo(t, at(t, seoul, "2026-06-15 12:00:00"))
	postAsTheBear(s)
	follower := s.Token(demo.MainMember)
	proctest.Await(t, "the notification", func() bool { return len(notifications(s, follower)) > 0 })
	if diff := cmp.Diff([]notification{{"news.published", "3"}}, notifications(s, follower)); diff != "" {
		t.Error(diff)
	}
	if body := s.Get("/demo/notifications", follower).Body; strings.Contains(body, "Hello") {
		t.Errorf("a push holds the item's text, which would outlast a takedown: %s", body)
	}
	for who, token := range map[string]string{"a member who does not follow": s.Token(102), "an anonymous caller": ""} {
		if got := notifications(s, token); len(got) > 0 {
			t.Errorf("%s got %v", who, got)
		}
	}
}

func TestAWebhookThatIsSetGetsTheDemosNotifications(t *testing.T) {
	t.Parallel()
	hook := hooktest.Start(t)
	s := startDemo(t, at(t, seoul, "2026-06-15 12:00:00"), hook.Configure)
	postAsTheBear(s)
	if got := hook.Await(1)[0].Data; got.Body != "Hello" || !slices.Contains(got.MemberIDs, "101") {
		t.Errorf("the receiver got %+v", got)
	}
	if got := notifications(s, s.Token(demo.MainMember)); len(got) > 0 {
		t.Errorf("the phone got %v", got)
	}
}

func TestThePushSenderTakesOnlyWhatItsSecretSigned(t *testing.T) {
	t.Parallel()
	sender, err := demo.NewPushSender(t.Context())
	proctest.Must(t, err)
	stopped := make(chan error, 1)
	go func() { stopped <- sender.Run(t.Context()) }()
	t.Cleanup(func() { proctest.Must(t, <-stopped) })

	const body = `{"type": "live.started", "data": {"memberIds": ["101"]}}`
	for secret, want := range map[string]int{sender.Secret: http.StatusNoContent, hooktest.Secret: http.StatusUnauthorized} {
		signer, err := standardwebhooks.NewWebhook(secret)
		proctest.Must(t, err)
		now := time.Now()
		signature, err := signer.Sign("1", now, []byte(body))
		proctest.Must(t, err)
		request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, sender.URL, strings.NewReader(body))
		proctest.Must(t, err)
		request.Header = http.Header{
			"Webhook-Id": {"1"}, "Webhook-Timestamp": {strconv.FormatInt(now.Unix(), 10)}, "Webhook-Signature": {signature},
		}
		response, err := http.DefaultClient.Do(request)
		proctest.Must(t, err)
		response.Body.Close()
		if response.StatusCode != want {
			t.Errorf("status %d, want %d", response.StatusCode, want)
		}
	}
}
