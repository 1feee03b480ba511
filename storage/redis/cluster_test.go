//go:build chaos

package redis

import (
	"testing"
	"time"

	goredis "github.com/redis/go-redis/v9"

	"github.com/homefeed-bff/homefeed/domain/community"
	"github.com/homefeed-bff/homefeed/domain/core"
	"github.com/homefeed-bff/homefeed/domain/inbox"
	"github.com/homefeed-bff/homefeed/internal/testkit/expect"
	"github.com/homefeed-bff/homefeed/internal/testkit/inboxtest"
	"github.com/homefeed-bff/homefeed/internal/testkit/proctest"
	"github.com/homefeed-bff/homefeed/internal/testkit/redistest"
)

// The faults that members could notice are tested through HTTP, in tests/chaos.

func TestOnACluster(t *testing.T) {
	t.Parallel()
	redistest.OnEachProgram(t, func(t *testing.T, program string) {
		t.Parallel()
		cluster := redistest.ForTest(t, redistest.StartCluster, program)
		store := openInboxes(t, cluster.URL, proctest.Patience)
		t.Run("last channels are saved, found and deleted", func(t *testing.T) { keepsLastChannels(t, cluster) })
		t.Run("inboxes keep their contract", func(t *testing.T) { inboxtest.Contract(t, store) })
		t.Run("the largest inbox takes under 8 KB", func(t *testing.T) { boundsMemory(t, store) })
		t.Run("a full node serves reads and does not grow", func(t *testing.T) { servesWhenFull(t, cluster, store) })
		t.Run("a frozen node fails alone until it thaws or is replaced", func(t *testing.T) { failsAlone(t, cluster, store) })
	})
}

func TestBehindSentinel(t *testing.T) {
	t.Parallel()
	redistest.OnEachProgram(t, func(t *testing.T, program string) {
		t.Parallel()
		group := redistest.ForTest(t, redistest.StartSentinel, program)
		store := openInboxes(t, group.URL, proctest.Patience)
		t.Run("last channels are saved, found and deleted", func(t *testing.T) { keepsLastChannels(t, group) })
		t.Run("inboxes keep their contract", func(t *testing.T) { inboxtest.Contract(t, store) })
		t.Run("the replica takes over", func(t *testing.T) {
			const member = 2000
			replica := group.Replicas[0].Client
			replace(t, store, inboxtest.First(member)...)
			proctest.Await(t, "the replica's copy", func() bool { return replica.Exists(t.Context(), inboxKey(member)).Val() == 1 })
			group.Primaries[0].Kill()
			proctest.Must(t, group.Sentinel.Client.Do(t.Context(), "sentinel", "set", redistest.MasterName, "down-after-milliseconds", 1000, "failover-timeout", 10_000).Err())
			proctest.Await(t, "a write to succeed", func() bool {
				appended, _, _ := store.Append(t.Context(), []int64{member}, inboxtest.Rows(1), 99)
				return appended == 1
			})
			expect.Equal(t, "the replica's last row", replica.LIndex(t.Context(), inboxKey(member), -1).Val(), string(inboxtest.Rows(1)))
		})
	})
}

func keepsLastChannels(t *testing.T, group *redistest.Group) {
	locations, members := open(t, group.URL, proctest.Patience), inboxtest.IDs(1, 30)
	visits := func(channelID, at int64) []community.Visit {
		return core.Map(members, func(id int64) community.Visit {
			return community.Visit{MemberID: id, ServerID: 10, ChannelID: channelID + id, At: time.Unix(at, 0)}
		})
	}
	if stored, err := locations.Save(t.Context(), visits(100, 2)); stored != len(members) || err != nil {
		t.Fatalf("stored %d visits, with the error %v", stored, err)
	}
	if stored, err := locations.Save(t.Context(), visits(200, 1)); stored != 0 || err != nil {
		t.Fatalf("stored %d earlier visits, with the error %v", stored, err)
	}
	for _, id := range members {
		found, err := locations.Find(t.Context(), id, []int64{10})
		proctest.Must(t, err)
		expect.Equal(t, "the last channels", found, map[int64]int64{10: 100 + id})
	}
	expect.Equal(t, "the legacy hash", locations.driver.(goredis.Cmdable).HGetAll(t.Context(), "LOCATION:STATE5").Val(), map[string]string{"10": "105"})

	proctest.Must(t, locations.driver.(goredis.Cmdable).HSet(t.Context(), "homefeed:visited-at:5", "20", "1").Err()) // as one server names it
	proctest.Must(t, locations.DeleteMembers(t.Context(), members))
	for _, primary := range group.Primaries {
		expect.Equal(t, "the keys that are left", primary.Client.Keys(t.Context(), "*").Val(), []string{})
	}
}

func boundsMemory(t *testing.T, store *Inboxes) {
	const member, rows = 2000, 32
	for version := range byte(3) {
		replace(t, store, inbox.Replacement{Old: read(t, store, member), Head: inboxtest.Head(version), Lifetime: time.Hour})
		for row := range byte(rows) {
			_, _, err := store.Append(t.Context(), []int64{member}, inboxtest.Rows(row), rows)
			proctest.Must(t, err)
		}
		bytes, err := store.driver.(goredis.Cmdable).MemoryUsage(t.Context(), inboxKey(member), 0).Result()
		if t.Log("bytes:", bytes); err != nil || bytes > 8000 {
			t.Errorf("the inbox takes %d bytes, with the error %v", bytes, err)
		}
	}
}

func servesWhenFull(t *testing.T, cluster *redistest.Group, store *Inboxes) {
	const member, newcomer = 3000, 3001
	replace(t, store, inboxtest.First(member)...)
	before := read(t, store, member)
	limitMemory := func(bytes string) {
		for _, primary := range cluster.Primaries {
			proctest.Must(t, primary.Client.ConfigSet(t.Context(), "maxmemory", bytes).Err())
		}
	}
	limitMemory("1")
	defer limitMemory("0")

	_, _, appendErr := store.Append(t.Context(), []int64{member}, inboxtest.Rows(1), 99)
	_, replaceErr := store.Replace(t.Context(), []inbox.Replacement{{Old: before, Head: inboxtest.Head(2)}})
	_, createErr := store.Replace(t.Context(), inboxtest.First(newcomer))
	for _, err := range []error{appendErr, replaceErr, createErr} {
		if !core.Is(err, core.Unavailable) || !goredis.IsOOMError(err) {
			t.Errorf("a write gave %v", err)
		}
	}
	expect.Equal(t, "the inbox", read(t, store, member), before)
	expect.Equal(t, "the newcomer's inbox", read(t, store, newcomer), inbox.Stored{MemberID: newcomer})
	proctest.Must(t, store.Delete(t.Context(), []int64{member}))
}

func failsAlone(t *testing.T, cluster *redistest.Group, patient *Inboxes) {
	members, frozen := inboxtest.IDs(4001, 4000+3*pipelineLength), cluster.Primaries[0]
	for _, node := range cluster.Nodes() { // so that no replica takes over, however long this takes
		proctest.Must(t, node.Client.ConfigSet(t.Context(), "cluster-node-timeout", "3600000").Err())
	}
	replace(t, patient, inboxtest.First(members...)...)
	const pattern = "homefeed:inbox:[45]???"
	onFrozen := len(frozen.Client.Keys(t.Context(), pattern).Val())
	store := openInboxes(t, cluster.URL, time.Second)

	proctest.Must(t, frozen.Freeze())
	proctest.Await(t, "the other nodes to be served without a wait", func() bool {
		appended, _, err := store.Append(t.Context(), members, inboxtest.Rows(1), 1000)
		return appended == len(members)-onFrozen && isRefused(err)
	})
	reachesAll := func() bool {
		appended, _, err := store.Append(t.Context(), members, inboxtest.Rows(1), 1000)
		return appended == len(members) && err == nil
	}
	proctest.Must(t, frozen.Thaw())
	proctest.Await(t, "every node to be used again", reachesAll)

	replica := cluster.Replicas[0].Client
	proctest.Await(t, "the replica's copy", func() bool { return len(replica.Keys(t.Context(), pattern).Val()) == onFrozen })
	proctest.Must(t, frozen.Freeze())
	proctest.Must(t, replica.Do(t.Context(), "cluster", "failover", "takeover").Err())
	proctest.Await(t, "the replica to be used", reachesAll)
}
