package streams_test

import (
	"context"
	"strings"
	"testing"

	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/domain/member"
)

// panickingReader panics when it is asked for a tab, or already for the member.
type panickingReader struct {
	following.Reader
	hasMember bool
}

func (r panickingReader) ReadViewer(context.Context) (*member.Viewer, error) {
	if !r.hasMember {
		panic("a bug in a read")
	}
	return &member.Viewer{}, nil
}

func (panickingReader) TabOf(context.Context, *member.Viewer) following.Tab { panic("a bug in a read") }

// No request is known to cause a panic, so this test hands the stream a read that does.
func TestAPanicInAStreamsReadEndsThatStreamAndFreesWhatItHeld(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for _, reader := range []panickingReader{{hasMember: false}, {hasMember: true}} {
		watcher := following.NewWatcher(following.WatchConfig{Reader: reader, StreamsPerMember: 1, Concurrency: 1, Deadline: patience})
		for _, which := range []string{"first", "second"} { // the second needs the member's one stream, and the one worker
			stream, err := watcher.Open(fan)
			if err == nil {
				err = stream.Run(ctx, nil)
			}
			if err == nil || !strings.Contains(err.Error(), "a bug in a read") {
				t.Fatalf("the %s stream ended with %v; want the panic as its error", which, err)
			}
		}
	}
}
