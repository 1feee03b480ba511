package notify_test

import (
	"testing"
	"time"
)

func TestARestoreNotifiesNobodyButAReleaseThatIsStillAheadDoes(t *testing.T) {
	w := start(t, noCooldown)
	service := w.ServiceToken()
	// All are new by the database's clock too, so hiding them before they are announced makes them drafts.
	w.Clock.Set(time.Now())
	w.Exec(`insert into creator_community (id, member_id, content, created_at) select n, 1, 'Post', $1 from generate_series(1, 2) n`, w.Clock.Now())
	w.Exec(`insert into content (id, member_id, title, created_at, release_date) values (1, 1, 'Audio', $1, $2)`, w.Clock.Now(), w.Clock.Now().Add(time.Hour))
	w.Mutate(service, `postAnnounce(id: 1)`)
	w.want("COMMUNITY_POST:1 to 101 102")
	for _, call := range []string{`postDelete(id: 1)`, `postDelete(id: 2)`, `audioDelete(id: 1)`, `postAnnounce(id: 2)`, `audioAnnounce(id: 1)`} {
		w.Mutate(service, "%s", call)
	}
	w.want()
	for _, call := range []string{`postRestore(id: 1)`, `postRestore(id: 2)`, `audioRestore(id: 1)`} {
		w.Mutate(service, "%s", call)
	}
	w.want()
	w.Clock.Advance(time.Hour)
	w.want("AUDIO_CONTENT:1 to 101 102")
}
