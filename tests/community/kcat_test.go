//go:build clients

package community_test

import (
	"os/exec"
	"strings"
	"testing"
)

func TestAVisitProducedByKcatIsRecorded(t *testing.T) {
	onBothStores(t, func(t *testing.T, w *world) {
		cluster := w.withKafka()
		producer := exec.CommandContext(t.Context(), "kcat", "-P", "-b", cluster.ListenAddrs()[0], "-t", cluster.Settings.Topic, "-z", "snappy")
		producer.Stdin = strings.NewReader("not JSON\n" + `{"userId":1,"serverId":10,"channelId":103}` + "\n")
		if output, err := producer.CombinedOutput(); err != nil {
			t.Fatalf("kcat: %v\n%s", err, output)
		}
		cluster.AwaitCommitted(2)
		w.lands(ara, garden, board)
	})
}
