package demo

import (
	"testing"
	"time"
)

func TestThePlaygroundsNewsIDNamesAPostAtAnyTime(t *testing.T) {
	t.Parallel()
	start := time.Date(2026, 6, 15, 0, 0, 0, 0, time.UTC)
	for i := range stories {
		now := start.Add(time.Duration(i) * slotLength)
		if story := lastPostBy(juniper, now).story(); story != story.asPostBy(juniper) {
			t.Errorf("at %v it names %+v", now, story)
		}
	}
}

// asPostBy keeps only what a post has.
func (s story) asPostBy(creator int64) story { return story{by: creator, text: s.text, image: s.image} }

func TestNoStoryComesDueInTheFirstHour(t *testing.T) {
	t.Parallel()
	next := lastSlotBy(time.Date(2026, 6, 15, 0, 0, 0, 0, time.UTC)) + 1
	w := &World{started: next.due().Add(-time.Second)}
	for after, want := range map[time.Duration]slot{0: next - 1, time.Minute: next - 1, time.Hour - 1: next - 1, time.Hour: next} {
		if got := lastSlotBy(w.storyTime(w.started.Add(after))); got != want {
			t.Errorf("after %v the last story is %d, want %d", after, got, want)
		}
	}
}
