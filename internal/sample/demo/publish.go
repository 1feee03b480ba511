package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/homefeed-bff/homefeed/domain/news"
)

const slotLength = 3 * time.Hour

// slot numbers the equal intervals since 1970. Each brings the next of the stories, in a cycle.
type slot int64

// lastSlotBy returns the latest slot whose story is out at that time.
func lastSlotBy(now time.Time) slot {
	s := slot(now.Unix() / int64(slotLength.Seconds()))
	if s.due().After(now) {
		s--
	}
	return s
}

func (s slot) story() story { return stories[s%slot(len(stories))] }

// due returns when the story appears: some minutes into the slot, as nobody posts on the hour.
func (s slot) due() time.Time {
	return time.Unix(0, 0).UTC().Add(time.Duration(s)*slotLength + time.Duration(s*37%59)*time.Minute)
}

// id returns the id of the story's row, like 2026062509.
func (s slot) id() int64 { return dateNumber(s.due())*100 + int64(s.due().Hour()) }

// storyTime returns the time up to which stories are published.
func (w *World) storyTime(now time.Time) time.Time {
	if now.Before(w.started.Add(quietStart)) {
		return w.started
	}
	return now
}

// publishStories publishes what has become due, but no more than one round of the stories.
func (w *World) publishStories(ctx context.Context, now time.Time) error {
	last := lastSlotBy(now)
	for s := max(w.lastSlot, last-slot(len(stories))) + 1; s <= last; s++ {
		if err := unlessDeleted(w.publish(ctx, s)); err != nil {
			return fmt.Errorf("publish the demo's news: %w", err)
		}
		w.lastSlot = s
	}
	return nil
}

func (w *World) publish(ctx context.Context, s slot) error {
	story := s.story()
	switch {
	case story.rank > 0:
		kind, targetID := news.CreatorRanking, story.by
		if story.ranksAudio {
			kind, targetID = news.ContentRanking, (s - 1).id()
		}
		_, err := w.Publisher.PublishRanking(ctx, news.Ranking{
			Type: kind, PeriodKey: s.due().Format("2006-01-02T15"), VisibleFrom: s.due(), Entries: []news.RankEntry{{TargetID: targetID, Rank: &story.rank}},
		})
		return err
	case story.audio != "":
		return w.upload(ctx, s, news.AudioContent, story.audio)
	case story.album != "":
		return w.upload(ctx, s, news.PhotoContent, story.album)
	default:
		const insert = `insert into creator_community (id, member_id, content, image_path, is_adult, created_at, public_data)
			values ($1, $2, $3, nullif($4, ''), $5, $6, $7) on conflict do nothing`
		_, err := w.DB.Pool().Exec(ctx, insert, s.id(), story.by, story.text, story.image, story.adult, s.due(), s.publicData())
		if err != nil {
			return err
		}
		return w.Publisher.Announce(ctx, news.CommunityPost, s.id())
	}
}

// publicData makes up a duration for audio, and a count of likes for anything else.
func (s slot) publicData() string {
	if s.story().audio != "" {
		return fmt.Sprintf(`{"seconds": %d}`, 180+s*53%1500)
	}
	return fmt.Sprintf(`{"likes": %d}`, 3+s*29%200)
}

// upload writes and announces audio or an album, whose tables have the same columns.
func (w *World) upload(ctx context.Context, s slot, kind news.Type, title string) error {
	story := s.story()
	insert := `insert into ` + string(kind.Kind().Table) + ` (id, member_id, title, detail, cover_image, is_adult, created_at, public_data)
		values ($1, $2, $3, $4, $5, $6, $7, $8) on conflict do nothing`
	if _, err := w.DB.Pool().Exec(ctx, insert, s.id(), story.by, title, story.text, story.image, story.adult, s.due(), s.publicData()); err != nil {
		return err
	}
	return w.Publisher.Announce(ctx, kind, s.id())
}

// RecentNewsID returns the id of a post in MainMember's news, by a creator whom no playground example hides.
func (w *World) RecentNewsID() string {
	return news.CommunityPost.Key(lastPostBy(juniper, w.storyTime(w.Clock.Now())).id())
}

// lastPostBy returns the slot of the creator's latest story that is a post.
func lastPostBy(creator int64, now time.Time) slot {
	for s := lastSlotBy(now); ; s-- {
		if story := s.story(); story.by == creator && story.rank == 0 && story.audio == "" && story.album == "" {
			return s
		}
	}
}
