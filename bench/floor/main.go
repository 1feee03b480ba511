// Command floor does the least that any server of the tab must do, so that the benchmark can say how far homefeed is from that.
// It checks no token, applies no rule, encodes nothing and logs nothing.
package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"os"
	"strconv"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/homefeed-bff/homefeed/domain/cache"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/following"
	"github.com/homefeed-bff/homefeed/storage/postgres"
	"github.com/homefeed-bff/homefeed/storage/postgres/chatdb"
	"github.com/homefeed-bff/homefeed/storage/postgres/memberdb"
	"github.com/homefeed-bff/homefeed/storage/postgres/newsdb"
)

func main() {
	size, err := strconv.Atoi(os.Getenv("ANSWER_BYTES"))
	if err != nil {
		log.Fatal(err)
	}
	db, err := postgres.Open(context.Background(), os.Getenv("DATABASE_URL"), nil)
	if err != nil {
		log.Fatal(err)
	}
	body := fmt.Appendf(nil, "%-*s", size, `{"isLoginRequired":false}`)
	s := statements{memberdb.New(db), chatdb.New(db), newsdb.NewInboxes(db), cache.NewTracker()}
	http.Handle("/tab", answer(body, s.run))
	log.Fatal(http.ListenAndServe(os.Getenv("ADDR"), nil)) //nolint:gosec // only the benchmark connects
}

// answer does some work for the member whose id stands in place of a token, and sends a fixed body.
func answer(body []byte, work func(context.Context, int64) error) http.HandlerFunc {
	length := strconv.Itoa(len(body))
	return func(w http.ResponseWriter, r *http.Request) {
		if err := work(r.Context(), core.ParseID(strings.TrimPrefix(r.Header.Get("Authorization"), "Bearer "))); err != nil {
			http.Error(w, err.Error(), http.StatusInternalServerError)
			return
		}
		w.Header().Set("Content-Type", "application/json")
		w.Header().Set("Content-Length", length)
		_, _ = w.Write(body)
	}
}

type statements struct {
	members memberdb.Members
	chats   chatdb.Chats
	inboxes newsdb.Inboxes
	tracker *cache.Tracker
}

// run reads a member's rows as a tab does, in the same order and batches, and drops them.
func (s statements) run(ctx context.Context, memberID int64) error {
	if err := s.tracker.CatchUp(func(since cache.Position) (changes cache.Changes, err error) {
		_, changes, err = s.members.Viewer(ctx, memberID, since)
		return changes, err
	}); err != nil {
		return err
	}
	var sections errgroup.Group
	sections.Go(func() error {
		_, err := s.chats.Recent(ctx, memberID, nil, core.PageRequest{}.Start(), following.SectionChats.Limit)
		return err
	})
	sections.Go(func() error {
		_, err := s.inboxes.Read(ctx, memberID)
		return err
	})
	return sections.Wait()
}
