//go:build clients

package clients_test

import (
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/hooktest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
)

func TestTheManualsReceiverTakesANotificationAndRefusesAnUnsignedOne(t *testing.T) {
	page, err := os.ReadFile("../../docs/notifications.md")
	proctest.Must(t, err)
	code := regexp.MustCompile("(?s)```js\n(.*?)```").FindSubmatch(page)[1]
	free, err := net.Listen("tcp", "127.0.0.1:0")
	proctest.Must(t, err)
	proctest.Must(t, free.Close())
	url := "http://" + free.Addr().String()

	var output proctest.Output
	node := exec.CommandContext(t.Context(), "node", "--input-type=module", "--eval", string(code))
	node.Env = append(os.Environ(), "HOMEFEED_WEBHOOK_SECRET="+hooktest.Secret, "PORT="+url[strings.LastIndex(url, ":")+1:])
	node.Stdout, node.Stderr = &output, os.Stderr
	proctest.Must(t, node.Start())
	t.Cleanup(func() { _ = node.Wait() }) // it was killed
	proctest.Await(t, "the receiver to refuse an unsigned request", func() bool {
		response, err := http.Post(url, "application/json", strings.NewReader(`{"data": {"title": "Unsigned"}}`))
		return err == nil && response.Body.Close() == nil && response.StatusCode == http.StatusUnauthorized
	})

	s := apptest.Start(t, func(s *app.Settings) { s.Webhook.URL, s.Webhook.Secret = url, hooktest.Secret })
	s.Exec(`insert into member (id, nickname, role) values (1, 'creator', 'CREATOR'), (2, 'fan', 'USER');
		insert into creator_following (member_id, creator_id) values (2, 1)`)
	s.Exec(`insert into live_room (member_id, title, channel_name, begin_date_time) values (1, '라디오', 'on', $1)`, s.Clock.Now())
	proctest.Await(t, "the notification to be taken", func() bool {
		return output.String() == "라디오 to 2\n" && strings.Contains(s.Metrics(), `homefeed_webhook_requests_total{outcome="sent"} 1`)
	})
}
