package members_test

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/homefeed-bff/homefeed/domain/community"
	"github.com/homefeed-bff/homefeed/internal/app"
	"github.com/homefeed-bff/homefeed/internal/testkit/apptest"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/internal/testkit/redistest"
	"github.com/homefeed-bff/homefeed/storage/postgres/communitydb"
)

const (
	fansTab = `{ followingTab { followingCreators { nickname } monthlySchedules { title } recentNews { id isLocked isUnread } } }`
	// The fan's marker was on the leaver's ranking, just below the singer's.
	fansTabAfterwards = `{"followingTab": {"followingCreators": [{"nickname": "singer"}, {"nickname": "host"}], "monthlySchedules": [], "recentNews": [
		{"id": "CREATOR_RANKING:2:w", "isLocked": false, "isUnread": true}, {"id": "COMMUNITY_POST:1", "isLocked": false, "isUnread": false}]}}`

	othersRows = `select (select count(*) from member where id <> $1) + (select count(*) from bff.news_item where creator_id <> $1)
		+ (select count(*) from creator_following where $1 not in (member_id, creator_id))
		+ (select count(*) from block_member where $1 not in (member_id, blocked_member_id))
		+ (select count(*) from creator_community where member_id <> $1) + (select count(*) from content where member_id <> $1)
		+ (select count(*) from live_room where member_id <> $1) + (select count(*) from chat_participant) + (select count(*) from server_member)`
	sourceRows = `select (select count(*) from member) + (select count(*) from creator_following) + (select count(*) from block_member)
		+ (select count(*) from post_purchase) + (select count(*) from creator_community) + (select count(*) from content) + (select count(*) from live_room)`
)

// wantLeaverInEveryTable checks that addLeaver has filled the tables.
func wantLeaverInEveryTable(t *testing.T, s *apptest.Server) {
	t.Helper()
	_, without := searchTables(t, s)
	for _, table := range without {
		if !slices.Contains(tablesWithoutMembers, table) && !strings.HasPrefix(table, "bff.river_") {
			t.Errorf("%s does not hold the id beforehand: have addLeaver fill it, or list it in tablesWithoutMembers", table)
		}
	}
}

func TestAnErasedMemberIsAnonymousAtOnceAndThenInNoTableAndNoKey(t *testing.T) {
	t.Parallel()
	for name, options := range map[string][]apptest.Option{
		"at once": nil, "in chunks": {inSmallChunks}, "mirror at once": {apptest.AsMirror}, "mirror in chunks": {apptest.AsMirror, inSmallChunks},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			redis, isMirror := redistest.Start(t), strings.HasPrefix(name, "mirror")
			owner := startServer(t, withRedis(redis))
			addLeaver(t, owner)
			s := owner.Peer(options...)
			apptest.Data[any](s.GraphQL(s.Token(fan), fansTab, nil)) // fills the caches
			owner.Stop()
			wantLeaverInEveryTable(t, s)
			if len(keysWithLeaver(t, redis)) == 0 {
				t.Error("Redis does not hold the id beforehand")
			}
			calendar := calendarPath(s, leaver)
			if status := s.Get(calendar, "").Status; status != http.StatusOK {
				t.Errorf("their calendar answers %d beforehand", status)
			}
			others, sources := s.Count(othersRows, leaver), s.Count(sourceRows)

			erase(s, leaver)
			wantGone := func() {
				t.Helper()
				s.GraphQL(s.Token(leaver), `{ viewer { id } followingTab { isLoginRequired } }`, nil).WantData(`{"viewer": null, "followingTab": {"isLoginRequired": true}}`)
				s.GraphQL(s.ServiceToken(), fmt.Sprintf(`{ account(id: %d) { id } }`, leaver), nil).WantData(`{"account": null}`)
				s.GraphQL(s.Token(fan), fansTab, nil).WantData(fansTabAfterwards)
				if status := s.Get(calendar, "").Status; status != http.StatusNotFound {
					t.Errorf("their calendar answers %d", status)
				}
			}
			wantGone()
			wantLogLine(t, s, `"mutation":"memberErase"`, `"result":"OK"`)
			erase(s, leaver) // while it is under way
			awaitErasures(t, s)
			wantGone()
			wantNoTrace(t, s, isMirror)
			s.GraphQL(s.Token(fan), `{ viewer { mutedWords favoriteCreators { nodes { id } } } }`, nil).
				WantData(`{"viewer": {"mutedWords": ["kept"], "favoriteCreators": {"nodes": [{"id": "2"}]}}}`)
			if found := keysWithLeaver(t, redis); found != nil || redis.Client.Exists(t.Context(), "LOCATION:STATE10").Val() != 1 {
				t.Errorf("Redis still has %q, or has lost the fan's key", found)
			}
			if now := s.Count(othersRows, leaver); now != others {
				t.Errorf("%d rows of others became %d", others, now)
			}
			if now := s.Count(sourceRows); isMirror && now != sources {
				t.Errorf("the mirror's %d source rows became %d", sources, now)
			}
			erase(s, leaver)
		})
	}
}

func TestErasingNeedsANumberButNoMember(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	wantRefusal(s, s.ServiceToken(), `memberErase(id: "fan")`, "INVALID", "id")
	erase(s, leaver)
	awaitErasures(t, s)
	wantNoTrace(t, s, false)
}

func TestAnErasedIDIsNeverServedAgainWhateverIsWrittenToMember(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	wantErased := func(id int) {
		t.Helper()
		s.GraphQL(s.ServiceToken(), fmt.Sprintf(`mutation { memberUpsert(id: %d, input: {nickname: "newcomer"}) { member { id } userErrors { code field message } } }`, id), nil).
			WantData(`{"memberUpsert": {"member": null, "userErrors": [
				{"code": "INVALID", "field": "id", "message": "the member with this id was erased, and the id cannot be used again: give the new member another id"}]}}`)
		wantRefusal(s, s.ServiceToken(), fmt.Sprintf(`postAccessUpdate(postId: 1, memberId: %d, isGranted: true)`, id), "NOT_FOUND", "memberId")
		s.GraphQL(s.ServiceToken(), fmt.Sprintf(`{ account(id: %d) { id } }`, id), nil).WantData(`{"account": null}`)
		s.GraphQL(s.Token(int64(id)), `{ viewer { nickname } }`, nil).WantData(`{"viewer": null}`)
	}
	addPost(s, 1, host, 30)
	const neverSeen = 99
	erase(s, fan)
	erase(s, neverSeen)
	wantErased(fan)
	awaitErasures(t, s)
	for _, write := range []string{
		`select`,
		`insert into member (id, nickname) values (10, 'inserted'), (99, 'inserted')`,
		`delete from member where id in (10, 99); insert into member (id, nickname) values (10, 'inserted again')`,
		`delete from member where id = 10; update member set id = 10 where id = 11`,
		`truncate member; insert into member (id, nickname) values (10, 'reloaded'), (99, 'reloaded')`,
	} {
		t.Log(write)
		s.Exec(write)
		wantErased(fan)
		wantErased(neverSeen)
	}
}

func TestACopyOfTheDatabaseThatLacksItsSequencesGeneratesNoErasedID(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	const addMember = `insert into member (nickname) values ('generated') returning id`
	erased := s.Count(addMember)
	erase(s, int(erased))
	s.Exec(`alter table member alter id restart`)
	if id := s.Peer().Count(addMember); id <= erased {
		t.Errorf("the next member got %d, and %d was erased", id, erased)
	}
}

func TestTheMutationItselfDeletesAMemberWhoHadLittle(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	n := proctest.InTime(func() int64 {
		erase(s, fan)
		return s.Count(`select (select count(*) from member where id = 10) + (select count(*) from creator_following where member_id = 10)`)
	}, func(left int64) bool { return left == 0 || !strings.Contains(s.Log.String(), "left to the background") })
	if n != 0 {
		t.Errorf("%d of their rows are left", n)
	}
}

func TestAnErasedCreatorLeavesTheMarkersAlsoOfFollowsThatWereDeletedBefore(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	addPost(s, 1, singer, 0)
	s.Exec(`update creator_following set followed_at = '2026-06-16Z' where creator_id = $1`, host) // so that the two dates differ
	for _, member := range []int64{fan, friend} {
		s.Mutate(s.Token(member), `newsMarkSeen(newsId: "COMMUNITY_POST:1")`)
	}
	s.Exec(`delete from creator_following where member_id = $1 and creator_id = $2`, friend, host)
	wantOnlyTheSinger := func(member int64) {
		t.Helper()
		expect.Equal(t, "markers with only the singer's follow", s.Count(`select count(*) from bff.news_marker
			where member_id = $1 and followed_creators = '{2}' and followed_since = '{2026-01-01Z}'`, member), 1)
		s.GraphQL(s.Token(member), `{ followingTab { recentNews { isUnread } } }`, nil).WantData(`{"followingTab": {"recentNews": [{"isUnread": false}]}}`)
	}
	erase(s, host)
	awaitErasures(t, s)
	wantOnlyTheSinger(fan)
	s.RunJob("prune_inbox")
	wantOnlyTheSinger(friend)
}

func TestNeitherStoreKeepsAnErasedMembersInboxOrTheirNewsInAnother(t *testing.T) {
	t.Parallel()
	for name, store := range map[string]func(*testing.T) string{
		"PostgreSQL": func(*testing.T) string { return "" }, "Redis": func(t *testing.T) string { return redistest.Start(t).URL },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startServer(t, apptest.InboxesIn(store(t)), apptest.Queued)
			const bystander = 12
			s.Add(apptest.People{Users: apptest.Nicknames{bystander: "bystander"}, Follows: apptest.Follows{host: {singer}, bystander: {singer}}})
			addPost(s, 1, host, 0)
			addPost(s, 2, singer, 0)
			s.AwaitInboxes(host, fan, friend, bystander)
			s.Mutate(s.Token(friend), `creatorUnfollow(creatorId: %d)`, host) // their inbox keeps the post until they read again
			theirs := s.StoredInbox(host)

			isHeld, release := holdOnce(t, s, "name: FinishErasure")
			erase(s, host)
			proctest.Await(t, "the erasure's last step", func() bool {
				skipWaits(s)
				return isHeld()
			})
			awaitInboxDrops(t, s)
			for _, member := range []int64{host, fan, friend, bystander} {
				expect.Equal(t, fmt.Sprint("member ", member, " has an inbox"), s.HasInbox(member), member == bystander)
			}

			s.PutInboxBack(theirs) // as an instance does that was saving it when the erasure began
			release()
			awaitErasures(t, s)
			awaitInboxDrops(t, s)
			expect.Equal(t, "an inbox that was saved late is left", s.HasInbox(host), false)
			s.GraphQL(s.Token(fan), `{ followingTab { recentNews { id } } }`, nil).WantData(`{"followingTab": {"recentNews": [{"id": "COMMUNITY_POST:2"}]}}`)
		})
	}
}

func TestAWriterThatNamesNoColumnsCanCopyMembers(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	conn, err := s.SQL.Acquire(t.Context())
	proctest.Must(t, err)
	defer conn.Release()
	_, err = conn.Conn().PgConn().CopyFrom(t.Context(), strings.NewReader("12,copied,,USER,HUMAN,NONE,KR,f,f,t,2026-06-01Z,"), `copy member from stdin csv`)
	proctest.Must(t, err)
	s.GraphQL(s.Token(12), `{ viewer { nickname } }`, nil).WantData(`{"viewer": {"nickname": "copied"}}`)
}

func TestALateVisitBringsNoLastChannelBack(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	addLeaver(t, s)
	s.Exec(`insert into server_member (server_id, member_id) values (1, 99)`)
	isAccepted := func(id int64) bool {
		checks, err := communitydb.New(s.DB).CheckVisits(t.Context(), []community.Visit{{MemberID: id, ServerID: 1, ChannelID: 1}})
		proctest.Must(t, err)
		return checks[0].IsMember
	}
	if !isAccepted(leaver) || !isAccepted(99) {
		t.Error("a visit needs only its server_member row")
	}
	erase(s, leaver)
	awaitErasures(t, s)
	if isAccepted(leaver) || !isAccepted(fan) || !isAccepted(99) {
		t.Error("want only the erased member's visit refused")
	}
}

func TestAnErasureThatDoesNotEndShowsInTheMetrics(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	erase(s, fan)
	s.Exec(`update bff.erasure set began_at = now() - interval '2 hours', due_at = now() + interval '1 hour'`)
	erase(s, fan) // repeating it does not hide its age
	s.WantMetric("homefeed_erasures_waiting", 1)
	if age := s.Metric("homefeed_erasures_oldest_age_seconds"); age < 7200 || age >= 7300 {
		t.Errorf("the erasure is %v seconds old, want two hours", age)
	}
	awaitErasures(t, s)
	s.WantMetric("homefeed_erasures_waiting", 0)
}

func TestNoNewsComesBackOnAMirrorThatStillHasTheMembersRows(t *testing.T) {
	t.Parallel()
	owner := startServer(t)
	addLeaver(t, owner)
	s := owner.Peer(apptest.AsMirror)
	owner.Stop()
	erase(s, leaver)
	awaitErasures(t, s)
	wantRefusal(s, s.ServiceToken(), `postAnnounce(id: 101)`, "NOT_FOUND", "id")
	addPost(s, 2, host, 0)
	s.Mutate(s.ServiceToken(), `creatorRankingPublish(input: {periodKey: "x", visibleFrom: "2026-06-15T03:00:00Z", entries: [{creatorId: %d, rank: 1}]})`, leaver)

	auto := s.Peer(func(s *app.Settings) { s.AutoAnnounce = new(true) }) // it begins with a scan of every post and follow
	s.Stop()
	auto.Exec(`insert into creator_community (id, member_id, content, created_at) values (3, 1, 'new', '2026-06-15Z'), (4, $1, 'new', '2026-06-15Z')`, leaver)
	proctest.Await(t, "automatic announcing to catch up", func() bool {
		return auto.Count(`select (select count(*) from bff.news_change) + (select count(*) from bff.delivery)
			+ (select count(*) from bff.auto_announce where scan_table is not null or open_writers is distinct from '{}')`) == 0
	})
	expect.Contains(t, auto.GraphQL(auto.Token(fan), fansTab, nil).Body, `"COMMUNITY_POST:1"`, `"COMMUNITY_POST:2"`, `"COMMUNITY_POST:3"`)
	wantNoTrace(t, auto, true)
}

// holdOnce stops the next statement that has the text, until release is called.
func holdOnce(t *testing.T, s *apptest.Server, text string) (isHeld func() bool, release func()) {
	var held atomic.Bool
	released := make(chan struct{})
	s.Statements.Before(func(ctx context.Context, sql string) {
		if strings.Contains(sql, text) && held.CompareAndSwap(false, true) {
			select {
			case <-released:
			case <-ctx.Done():
			}
		}
	})
	release = sync.OnceFunc(func() { close(released) })
	t.Cleanup(release)
	return held.Load, release
}

func TestADeliveryThatIsUnderWayDuringAnErasureBringsNothingBack(t *testing.T) {
	t.Parallel()
	for name, creator := range map[string]int64{"to the member": singer, "of the member's post": leaver} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := startServer(t, func(s *app.Settings) { s.InlineAudience = 1 })
			addLeaver(t, s)
			isHeld, release := holdOnce(t, s, "name: AppendToInboxes")
			s.Mutate(s.Token(creator), `postCreate(input: {text: "under way"})`)
			proctest.Await(t, "the delivery", isHeld)

			erase(s, leaver)
			awaitErasures(t, s)
			awaitInboxDrops(t, s)
			release()
			proctest.Await(t, "the delivery to end", func() bool {
				return s.Count(`select count(*) from bff.river_job where kind = 'deliver_news' and state <> 'completed'`) == 0
			})
			wantNoTrace(t, s, false)
			expect.Equal(t, "deliveries and inboxes", s.Count(`select (select count(*) from bff.delivery) + (select count(*) from bff.inbox)`), 0)
		})
	}
}

func TestWhatARequestWritesJustAfterTheErasureIsErasedToo(t *testing.T) {
	t.Parallel()
	s := startServer(t)
	addLeaver(t, s)
	isHeld, release := holdOnce(t, s, "name: InsertPost")
	var request sync.WaitGroup
	request.Go(func() {
		s.GraphQL(s.Token(leaver), `mutation { postCreate(input: {text: "late"}) { __typename } }`, nil)
	})
	proctest.Await(t, "the request", isHeld)
	erase(s, leaver)
	release()
	request.Wait()
	awaitErasures(t, s)
	wantNoTrace(t, s, false)
}

func TestAnErasureOutlastsRedisBeingAway(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	s := startServer(t, withRedis(redis), inSmallChunks)
	addLeaver(t, s)
	redis.Cut()
	erase(s, leaver)
	proctest.Await(t, "the job to find Redis away", func() bool {
		skipWaits(s)
		return strings.Contains(s.Log.String(), "an erasure is paused")
	})
	wantLogLine(t, s, "an erasure is paused", "delete locations from Redis")
	if s.Count(`select count(*) from member where id = $1`, leaver) != 0 || keysWithLeaver(t, redis) == nil {
		t.Error("want the tables done and the keys still there")
	}
	redis.Restore()
	awaitErasures(t, s)
	if found := keysWithLeaver(t, redis); found != nil {
		t.Errorf("Redis still has %q", found)
	}
}

func TestAnInstanceWithRedisDeletesTheKeysOfAnErasureThatOneWithoutItFinished(t *testing.T) {
	t.Parallel()
	redis := redistest.Start(t)
	s := startServer(t)
	with := s.Peer(withRedis(redis))
	addLeaver(t, with)
	with.Stop()
	erase(s, leaver)
	awaitErasures(t, s)
	if keysWithLeaver(t, redis) == nil {
		t.Fatal("the keys are gone before any instance could delete them")
	}
	s.Peer(withRedis(redis))
	proctest.Await(t, "the keys to be deleted", func() bool { return s.Count(`select count(*) from bff.redis_erasure`) == 0 })
	if found := keysWithLeaver(t, redis); found != nil || redis.Client.Exists(t.Context(), "LOCATION:STATE10").Val() != 1 {
		t.Errorf("Redis still has %q, or has lost the fan's key", found)
	}
}

func TestAnErasureGoesOnFromWhereAStoppedServerLeftItEvenIfItsJobIsLost(t *testing.T) {
	t.Parallel()
	s := startServer(t, inSmallChunks)
	addLeaver(t, s)
	erase(s, leaver)
	isHeld, _ := holdOnce(t, s, "delete from creator_following where ctid = any ((select places from found)::tid[]) and creator_id")
	proctest.Await(t, "the followers' turn", func() bool {
		if !isHeld() && s.Count(`select count(*) from bff.erasure where due_at > now()`) > 0 {
			skipWaits(s)
		}
		return isHeld()
	})
	s.Stop()
	if s.Count(`select count(*) from bff.erasure where step not in ('', 'finish')`) != 1 {
		t.Fatal("the erasure did not stop between two chunks")
	}
	s.Exec(`delete from bff.river_job`)
	restarted := s.Peer()
	awaitErasures(t, restarted)
	wantNoTrace(t, restarted, false)
}
