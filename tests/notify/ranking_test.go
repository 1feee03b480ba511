package notify_test

import (
	"testing"
	"time"
)

// rankUpcomingAudio ranks an audio that is released in a day. Then member 101 marks a newer post.
func rankUpcomingAudio(t *testing.T) *world {
	t.Helper()
	w := start(t, noCooldown)
	w.Exec(`insert into content (id, member_id, title, release_date) values (7, 1, 'Song', $1)`, w.Clock.Now().Add(24*time.Hour))
	w.mutate(w.ServiceToken(), `contentRankingPublish(input: {periodKey: "week", visibleFrom: `+w.in(-time.Minute)+`, entries: [{audioId: 7, rank: 1}]})`, "")
	post := w.post(2, `text: "newer"`)
	w.want(post + " to 101 102")
	w.markSeen(101, post)
	return w
}

func TestAudioThatIsRankedBeforeItsReleaseIsUnreadAndNotifiesAtTheRelease(t *testing.T) {
	w := rankUpcomingAudio(t)
	w.wantUnread(101, 0)
	w.Clock.Advance(24 * time.Hour)
	w.wantUnread(101, 1)
	w.want("CONTENT_RANKING:7:week to 101 102")
	w.markSeen(101, "CONTENT_RANKING:7:week")
	w.wantUnread(101, 0)
}

func TestRankedAudioNotifiesWhenItsReleaseIsBroughtForward(t *testing.T) {
	w := rankUpcomingAudio(t)
	w.Exec(`update content set release_date = $1`, w.Clock.Now())
	w.Clock.Advance(time.Minute)
	w.want("CONTENT_RANKING:7:week to 101 102")
}

// rankAudioInAnHour ranks an audio from an hour on. hide runs before that, and then the hour passes.
func rankAudioInAnHour(t *testing.T, hide func(*world)) *world {
	t.Helper()
	w := start(t, noCooldown)
	w.Exec(`insert into content (id, member_id, title, created_at) values (7, 1, 'Song', $1)`, w.Clock.Now().Add(-48*time.Hour))
	w.mutate(w.ServiceToken(), `contentRankingPublish(input: {periodKey: "week", visibleFrom: `+w.in(time.Hour)+`, entries: [{audioId: 7, rank: 1}]})`, "")
	hide(w)
	w.Clock.Advance(3 * time.Hour)
	w.readNewerPost()
	w.WantMetric(suppressed("hidden"), 1)
	return w
}

func TestARankingWhoseAudioIsHiddenAtItsTimeNotifiesOnceWhenItShows(t *testing.T) {
	w := rankAudioInAnHour(t, func(w *world) { w.Exec(`update content set is_active = false`) })
	w.Exec(`update content set is_active = true`)
	w.want("CONTENT_RANKING:7:week to 101 102")
	w.wantUnread(101, 1)

	w.Exec(`update content set is_active = false; update content set is_active = true`)
	w.want()
}

func TestRestoringRankedAudioNotifiesNobody(t *testing.T) {
	w := rankAudioInAnHour(t, func(w *world) { w.Mutate(w.ServiceToken(), `audioDelete(id: 7)`) })
	w.Mutate(w.ServiceToken(), `audioRestore(id: 7)`)
	w.want()
}

func TestRankedAudioThatIsRestoredBeforeItsReleaseNotifiesAtTheRelease(t *testing.T) {
	w := rankUpcomingAudio(t)
	w.Mutate(w.ServiceToken(), `audioDelete(id: 7)`)
	w.Clock.Advance(2 * time.Minute)
	w.want()
	w.WantMetric(suppressed("hidden"), 1)
	w.Mutate(w.ServiceToken(), `audioRestore(id: 7)`)
	w.want()
	w.Clock.Advance(24 * time.Hour)
	w.want("CONTENT_RANKING:7:week to 101 102")
}
